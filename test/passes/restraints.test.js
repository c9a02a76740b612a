import test from "ava";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized } from "../support/kernel.js";
import { slow } from "../support/suites.js";

const OPTIMIZE = { passes: "affine-loop-optimize" };
const SQUARE = "400x400xf64";
const BUFFERS = { A: SQUARE, B: SQUARE, C: SQUARE };

/** A product whose loops end with these attributes, by name. */
function product({ i = "", j = "", k = "", before = "", after = "" } = {}) {
  const ends = [k, j, i].map((attributes) => `\`} ${attributes}\``).join(" ");
  const nest = `for i 0 400 { for j 0 400 { for k 0 400 { C[i, j] = A[i, k] B[k, j] C[i, j]; ${ends}`;
  return kernel(BUFFERS, `\`${before}\` ${nest} \`${after}\``);
}

const annotation = (fields) => `{loop_annotation = #llvm.loop_annotation<${fields}>}`;
const stepsOf = (text) => optimized(text, OPTIMIZE).decisions[0].steps;
const takenIn = (text) => stepsOf(text).flatMap(({ step, taken }) => (taken ? step : []));

slow("no statement inside a loop that says so gets vectors, however that is spelled", (t) => {
  const off = annotation("vectorize = <disable = true>");
  const aliases = `#scalar = #llvm.loop_vectorize<disable = true>\n#hints = #llvm.loop_annotation<vectorize = #scalar>\n`;
  const counts = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index";
  for (const text of [
    product({ i: off }),
    product({ j: off }),
    product({ k: annotation("mustProgress = true, vectorize = <width = 1 : i32>") }),
    aliases + product({ k: "{llvm.loop_annotation = #hints}" }),
    product({ before: `${counts}\nscf.for %t = %c0 to %c1 step %c1 {`, after: `} ${off}` }),
  ])
    t.notRegex(optimized(text, { passes: "affine-loop-optimize{raise=0}" }).output, /vector</, text);
  t.regex(stepsOf(product({ k: off })).find(({ step }) => step === "vectorize").reason, /an annotation/);
  t.true(takenIn(product({ k: annotation("vectorize = <disable = false, width = 16 : i32>") })).includes("vectorize"));
});

test("a loop that says so is not unrolled", (t) => {
  const jammed = (text) => stepsOf(text).find(({ step }) => step === "jam").reason;
  t.regex(jammed(product()), /copies of i /);
  for (const field of ["unroll", "unrollAndJam"])
    t.notRegex(jammed(product({ i: annotation(`${field} = <disable = true>`) })), /copies of i /);
});

test("nothing is allocated in a GPU kernel", (t) => {
  const launched = (text) =>
    text
      .replace("{\n", `{\n%one = arith.constant 1 : index\n${LAUNCH} {\n`)
      .replace(/return\s*\}\s*$/, "gpu.terminator\n}\nreturn\n}");
  const LAUNCH = `gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
    threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one)`;
  const sums = kernel(
    BUFFERS,
    `\`%zero = arith.constant 0.0 : f64\` for j 0 400 {
    \`%sum = affine.for %i = 0 to 400 iter_args(%so_far = %zero) -> (f64) {
      %a = affine.load %A[%i, %j] : memref<${SQUARE}>
      %next = arith.addf %so_far, %a : f64
      affine.yield %next : f64
    }
    %b = affine.load %B[0, %j] : memref<${SQUARE}>
    %c = arith.mulf %sum, %b : f64
    affine.store %c, %B[0, %j] : memref<${SQUARE}>\` }`,
  );
  for (const text of [product(), sums]) {
    t.regex(optimized(text, OPTIMIZE).output, /memref\.alloc/);
    t.notRegex(optimized(launched(text), OPTIMIZE).output, /memref\.alloc/);
  }
  t.true(takenIn(launched(product())).includes("vectorize"));
});

test("a decision that cannot be generated gives way to the next best", (t) => {
  // With k outermost, its bound would be 2^80 times n.
  const factor = 2 ** 40;
  const text = kernel(
    { A: "8x8x8xf64", B: "8x8x8xf64", n: "index" },
    `for i 0 n { for j 0 (i * ${factor} + 1) { for k 0 (j * ${factor} + 1) { A[i, j, k] = B[i, j, k]; } } }`,
  );
  const wishes = `charge("k outside", L, 1) :- loop_name(L, "k"), !outermost(L). weight("k outside", -1, 1).
    charge("i inside", L, 1) :- loop_name(L, "i"), outermost(L). weight("i inside", 0, 1).`;
  const options = { ...OPTIMIZE, rules: [{ name: "mine.dl", text: wishes }] };
  const once = optimized(text, { ...options, parameters: { most_failures: 0 } });
  t.like(once.decisions[0], { status: "skipped", reason: "its new bounds are too hard to derive" });
  const { output, decisions } = optimized(text, options);
  t.like(decisions[0], { status: "changed", order: ["j"] });
  t.is(changeInResults(text, output, { args: [1], dims: [] }), undefined);
});

for (const [body, stage, reason] of [
  [
    "for i 0 400 { for j 0 400 { `my.op %A : memref<400x400xf64>` A[i, j] = 1.0; } }",
    "tile",
    /^the effect of my.op.* at line 4 is unknown$/,
  ],
  ["for i 0 8 { for j 0 8 { A[i, j] = B[j, i]; } }", "jam", /^the nest has too few iterations$/],
  ["for i 0 400 step 2 { for j 0 400 step 2 { A[i, j] = B[j, i]; } }", "tile", /^i has a step$/],
  [
    "for i 1 400 { for j 1 400 { A[i, j] = A[i - 1, j] A[i, j - 1]; } }",
    "vectorize",
    /carries the dependence from .* at line \d+ to .* at line \d+$/,
  ],
  ["for i 0 400 { for j 0 400 { A[i, j] = B[i, j]; } }", "jam", /has reuse to gain$/],
]) {
  test(`${stage} is declined for one cause: ${reason.source}`, (t) => {
    const { steps } = optimized(kernel(BUFFERS, body), { passes: "affine-loop-optimize{skew=0}" }).decisions[0];
    t.regex(steps.find(({ step }) => step === stage).reason, reason);
  });
}

const declined = (body, stage, options = "", more = {}) =>
  optimized(kernel(BUFFERS, body), { passes: `affine-loop-optimize{${options}}`, ...more })
    .decisions[0].steps.filter(({ step, taken }) => step === stage && !taken)
    .map(({ reason }) => reason)
    .join(" | ");

test("a stage that is dearer names both costs", (t) => {
  const reason = declined("for i 0 400 { for j 0 400 { A[i, j] = A[i, j] B[0, j]; } }", "jam");
  const [, rival, chosen] = /^the best decision that uses it costs (\d+) in tier 1, and the chosen one (\d+)$/.exec(
    reason,
  );
  t.true(Number(rival) > Number(chosen));
});

test("a stage that needs an illegal cut names the dependence", (t) => {
  const body = "for i 1 400 { for j 0 400 { A[i, 0] = A[i, 0] B[i, j]; } for k 0 400 { B[i + 1, k] = A[i, 0]; } }";
  t.regex(
    declined(body, "jam", "non-rectangular=0"),
    /^the order that it needs cuts a backward dependence, from B\[i \+ 1, k\] at line \d+ to B\[i, j\] at line \d+$/,
  );
});

test("threads that are illegal name the dependence", (t) => {
  t.regex(
    declined("for i 1 400 { A[i, 0] = A[i - 1, 0]; }", "threads", "threads=2"),
    /i carries the one from A\[i, 0\] at line 4 to A\[i - 1, 0\] at line 3$/,
  );
});

test("a stage that a user's rule forbids names the violation", (t) => {
  const rules = [{ name: "mine.dl", text: 'violation("rolled", L) :- jammed(L, _).' }];
  const body = "for i 0 400 { for j 0 400 { A[i, 0] = A[i, 0] B[i, j]; } }";
  t.regex(declined(body, "jam", "", { rules }), /has the violation "rolled" for [ij]$/);
});
