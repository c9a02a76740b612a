import test from "ava";
import { changeInResults } from "../support/compare.js";
import { argumentsFor, BOUNDS, programFor, TYPES, worstOf } from "../support/elementary.js";
import { run } from "../support/interpreter.js";
import { kernel } from "../support/kernel.js";
import { roundTrip } from "../support/round-trip.js";
import { long, scaled } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const FAST = "affine-loop-optimize{fast-math}";
const [exact, fast] = [transformer("affine-loop-optimize"), transformer(FAST)];
const unfused = transformer(FAST, { parameters: { fused_multiply_add: 0n } });

for (const [name, bound] of Object.entries(BOUNDS)) {
  long(`${name} is within ${bound} units in the last place, with and without fma`, (t) => {
    for (const type of Object.keys(TYPES)) {
      const values = argumentsFor(type, scaled(200));
      for (const transform of [fast, unfused]) {
        const output = transform(programFor(name, type, values));
        t.notRegex(output, new RegExp(`math\\.${name}`));
        t.is(output.includes("math.fma"), transform === fast);
        const { error, x } = worstOf(name, type, values, run(output).buffers[0]);
        t.true(error <= bound, `${type}: ${error} at ${x}`);
      }
    }
  });
}

const ROW = "memref<40xf64>";

/** `%y` is computed from `%a`, `%b` and `%c`. */
const elementwise = (...lines) => `func.func @kernel(%A: ${ROW}, %B: ${ROW}, %C: ${ROW}) {
  affine.for %i = 0 to 40 {
    ${[..."abc"].map((name) => `%${name} = affine.load %${name.toUpperCase()}[%i] : ${ROW}`).join("\n")}
    ${lines.map((line) => `${line} : f64`).join("\n")}
    affine.store %y, %C[%i] : ${ROW}
  }
  return
}`;

test("a product is fused with a sum or a difference, on either side", (t) => {
  const forms = {
    "arith.addf %p, %c": "%a, %b, %c",
    "arith.addf %c, %p": "%a, %b, %c",
    "arith.subf %c, %p": "%minus_a, %b, %c",
    "arith.subf %p, %c": "%a, %b, %minus_c",
  };
  for (const [sum, operands] of Object.entries(forms)) {
    const text = elementwise("%p = arith.mulf %a, %b", `%y = ${sum}`);
    const wanted = elementwise("%minus_a = arith.negf %a", "%minus_c = arith.negf %c", `%y = math.fma ${operands}`);
    t.is(changeInResults(wanted, fast(text), {}), undefined, sum);
    t.not(changeInResults(wanted, text, {}), undefined, sum);
  }
});

test("with no option, each op needs its own flag", (t) => {
  const flagged = (product, sum, exp) =>
    exact(
      elementwise(
        `%e = math.exp %a fastmath<${exp}>`,
        `%p = arith.mulf %e, %b fastmath<${product}>`,
        `%y = arith.addf %p, %c fastmath<${sum}>`,
      ),
    );
  t.is(flagged("none", "none", "none"), undefined);
  t.is(flagged("contract", "reassoc,afn", "contract"), undefined);
  t.is(flagged("nnan", "contract", "none"), undefined);
  t.regex(flagged("contract", "fast", "none"), /math\.exp.*\n.*math\.fma .* fastmath<reassoc,contract> :/);
  t.regex(flagged("none", "none", "afn"), /^(?![^]*math\.exp)[^]*arith\.addf/);
});

test("a product with another use, and one with a rounding mode, stay", (t) => {
  t.is(fast(elementwise("%p = arith.mulf %a, %b", "%q = arith.addf %p, %c", "%y = arith.divf %q, %p")), undefined);
  t.is(fast(elementwise("%p = arith.mulf %a, %b upward", "%y = arith.addf %p, %c")), undefined);
});

/** Rows of eighths, whose sums are exact in any order. `body` folds `%t` into `S[i]`. */
function rows(body, { from = "0", to = "n", carried = "", after = "" } = {}) {
  const bound = (text) => `affine_map<(i)[n] -> (${text})>(%i)[%n]`;
  return `func.func @kernel(%A: memref<6x100xi32>, %B: memref<6x100xf32>, %S: memref<6xf32>, %n: index) {
    %eighth = arith.constant -0.125 : f32
    %one = arith.constant 1.0 : f32
    affine.for %i = 0 to 6 {
      affine.store %eighth, %S[%i] : memref<6xf32>
      ${carried && "%r:2 ="} affine.for %j = ${bound(from)} to ${bound(to)} ${carried} {
        %a = affine.load %A[%i, %j] : memref<6x100xi32>
        %f = arith.sitofp %a : i32 to f32
        %t = arith.mulf %f, %eighth : f32
        ${body}
      }
      ${after}
    }
    return
  }`;
}

const intoCell = (fold) => `%x = affine.load %S[%i] : memref<6xf32>
  %y = ${fold} : f32
  affine.store %y, %S[%i] : memref<6xf32>`;
const SUM = intoCell("arith.addf %x, %t");
const CARRIED = {
  carried: "iter_args(%s = %one, %m = %eighth) -> (f32, f32)",
  after: "%d = arith.divf %r#0, %r#1 : f32\naffine.store %d, %S[%i] : memref<6xf32>",
};
const TWO = "%u = arith.subf %s, %t : f32\n%v = arith.minnumf %t, %m : f32\naffine.yield %u, %v : f32, f32";

const PARTIAL = /step \d+ iter_args.*vector<[^]*vector\.shuffle/;

const SUMMED = {
  "a sum": rows(SUM),
  "a maximum with every flag": rows(intoCell("arith.maximumf %t, %x fastmath<fast>")),
  "a row from the diagonal": rows(SUM, { from: "i + 2" }),
  "a row of known length": rows(SUM, { from: "1", to: "100" }),
  "a sum beside a store": rows(`${SUM}\naffine.store %f, %B[%i, %j] : memref<6x100xf32>`),
  "two iter_args": rows(TWO, CARRIED),
  "two iter_args with nothing left over": rows(TWO, { ...CARRIED, to: "96" }),
};

for (const [title, text] of Object.entries(SUMMED)) {
  test(`partial sums keep ${title}`, (t) => {
    const output = fast(text);
    t.regex(output, PARTIAL);
    t.notRegex(output, /fastmath<fast> : vector/);
    for (const n of [0, 5, 16, 17, 100]) t.is(changeInResults(text, output, { args: [n] }), undefined, `n = ${n}`);
  });
}

test("partial sums need the option, or the flag", (t) => {
  t.notRegex(exact(rows(SUM)) ?? "", PARTIAL);
  t.regex(exact(rows(intoCell("arith.addf %x, %t fastmath<reassoc>"))), PARTIAL);
});

test("a row whose iterations see each other's stores gets no partial sums", (t) => {
  const bodies = [
    `${SUM}\naffine.store %y, %B[%i, %j] : memref<6x100xf32>`,
    `${SUM}\n%b = affine.load %B[%i, %j] : memref<6x100xf32>\naffine.store %b, %B[%i, %j + 1] : memref<6x100xf32>`,
    `%z = affine.load %S[%i] : memref<6xf32>\n${intoCell("arith.addf %x, %z")}`,
    `%z = affine.load %S[0] : memref<6xf32>\n%w = arith.addf %z, %t : f32\n${intoCell("arith.addf %x, %w")}`,
    intoCell("arith.subf %t, %x"),
  ];
  for (const body of bodies) t.notRegex(fast(rows(body)) ?? "", PARTIAL, body);
});

test("a product of matrices keeps its register tiles, with fused ops", (t) => {
  const square = "64x64xf64";
  const body = `\`%a = affine.load %A[%i, %k] : memref<${square}>\` \`%b = affine.load %B[%j, %k] : memref<${square}>\`
    \`%c = affine.load %C[%i, %j] : memref<${square}>\` \`%p = arith.mulf %a, %b : f64\` \`%s = arith.addf %c, %p : f64\`
    \`affine.store %s, %C[%i, %j] : memref<${square}>\``;
  const output = fast(
    kernel({ A: square, B: square, C: square }, `for i 0 64 { for j 0 64 { for k 0 64 { ${body} } } }`),
  );
  t.regex(output, /math\.fma .* : vector/);
  t.notRegex(output, PARTIAL);
});

test("a script says which permission it counts on, and is refused without it", (t) => {
  const text = rows(intoCell("arith.addf %x, %t"));
  const { script, expected, alone, beside } = roundTrip(FAST)(text);
  t.regex(script, /fast-math i\n\s*partial-sums j \d+/);
  t.is(beside(), expected);
  t.regex(alone, /needs a pass beside the script that has the option fast-math/);

  const flagged = roundTrip("affine-loop-optimize")(text.replace(/(addf|mulf) %\w+, %\w+/g, "$& fastmath<fast>"));
  t.regex(flagged.script, /relax i\n\s*partial-sums j \d+/);
  t.is(flagged.alone, flagged.expected);
});
