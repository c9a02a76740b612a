import test from "ava";
import { changeInResults } from "../support/compare.js";
import { EAGER } from "../support/eager.js";
import { HAZARDS, inArena, LONG_CHAIN, RESHAPING_CALL, SAFE } from "../support/hazards.js";
import { kernel, optimized, orders, ruleFile } from "../support/kernel.js";
import { slow } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

// Loading a rule file takes longer than judging a nest, so each is loaded once.
const TRANSFORMS = [{}, ...EAGER].map(({ rules }) => transformer("affine-loop-interchange", { files: rules }));
const [, swapping] = TRANSFORMS;

for (const [name, text] of Object.entries(HAZARDS)) {
  test(`no rule file changes the result of a nest with ${name}`, (t) => {
    for (const transform of TRANSFORMS) t.is(changeInResults(text, transform(text) ?? text, {}), undefined);
  });
}

for (const [name, text] of Object.entries(SAFE)) {
  test(`a nest with ${name} is reordered, and keeps its result`, (t) => {
    const output = swapping(text);
    t.not(output, undefined);
    t.is(changeInResults(text, output, {}), undefined);
  });
}

slow("a function that reshapes reads the shape", (t) => {
  for (const options of EAGER) t.deepEqual(orders(RESHAPING_CALL, options), ["j,i"]);
});

slow("a long chain of arithmetic between two loops is computed again", (t) => {
  const { output, decisions } = optimized(LONG_CHAIN, EAGER[0]);
  t.like(decisions[0], { order: ["i", "j"] });
  t.is(changeInResults(LONG_CHAIN, output, {}), undefined);
});

slow("a transfer touches as many elements as its vector has, along the dimension that its map names", (t) => {
  const column = "{permutation_map = affine_map<(d0, d1) -> (d0)>}";
  const orderOf = (steps, map) => {
    const body = `for j 0 8 step ${steps.j} { for i 0 8 step ${steps.i} { \`%pad = arith.constant 0.0 : f64
      %x = vector.transfer_read %A[%i, %j], %pad ${map} : memref<8x8xf64>, vector<4xf64>
      %y = vector.shuffle %x, %x [1, 2, 3, 0] : vector<4xf64>, vector<4xf64>
      vector.transfer_write %y, %A[%i, %j] : vector<4xf64>, memref<8x8xf64>\` }}`;
    return orders(kernel({ A: "8x8xf64" }, body), EAGER[0]).join();
  };
  t.is(orderOf({ i: 1, j: 1 }, ""), "i,j");
  // Iteration (j, i) reads A[i + 1, j], which the earlier (j - 1, i + 1) wrote, unless steps keep them apart.
  t.is(orderOf({ i: 1, j: 1 }, column), "j,i");
  t.is(orderOf({ i: 1, j: 3 }, column), "j,i");
  t.is(orderOf({ i: 1, j: 4 }, column), "i,j");
  t.is(orderOf({ i: 4, j: 1 }, column), "i,j");
});

const BIG = "900x900xf64";
const SKEWED = "for j 1 899 { for i 0 899 { A[i, j] = B[i + 1, j - 1]; }}";

test("arguments_may_alias takes back the assumption that arguments are distinct", (t) => {
  const text = kernel({ A: BIG, B: BIG }, SKEWED);
  t.deepEqual(orders(text), ["i,j"]);
  t.deepEqual(orders(text, { parameters: { arguments_may_alias: 1 } }), ["j,i"]);
});

test("a function whose address is taken may be called with anything", (t) => {
  const taker = `func.func @taker() { %f = func.constant @kernel : (memref<${BIG}>, memref<${BIG}>) -> ()  return }`;
  t.deepEqual(orders(kernel({ A: BIG, B: BIG }, SKEWED, { after: taker })), ["j,i"]);
});

const BOTH = `(%a, %a) : (memref<${BIG}>, memref<${BIG}>) -> ()`;
const generic = (parts) => `"my.call"${BOTH.replace(" :", ` ${parts} :`)}`;

for (const [where, aliases, op] of [
  ["custom syntax", "", `my.call @kernel${BOTH}`],
  ["an escaped name", "", `my.call @"\\6Bernel"${BOTH}`],
  ["an alias", "#c = #my.ref<@kernel>", generic("{callee = #c}")],
  ["an alias in custom syntax", "#c = @kernel", `my.call #c ${BOTH}`],
  ["an alias of a type", "!t = !my.ref<@kernel>", generic("{callee = !t}")],
  ["a type among its attributes", "", generic("{callee = !my.ref<@kernel>}")],
  ["its properties", "", generic("<@kernel>")],
  ["the type of its result", "", '%r = "my.closure"() : () -> !my.ref<@kernel>'],
]) {
  test(`an unknown op that names a function in ${where} may call it with anything`, (t) => {
    const after = `func.func @caller(%a: memref<${BIG}>) { ${op}\nreturn }`;
    const text = `${aliases}\n${kernel({ A: BIG, B: BIG }, SKEWED, { after })}`;
    t.deepEqual(orders(text), ["j,i"]);
    t.deepEqual(orders(text.replace("func.func @kernel", "func.func @other")), ["i,j"]);
  });
}

test("an op with effects is not lost in the text of a pure one before it", (t) => {
  const orderWith = (ops) =>
    orders(
      kernel({ A: BIG }, `for j 0 900 { for i 0 900 { \`${ops}\` A[i, j] = 1.0; }}`, {
        after: "func.func private @e()",
      }),
    ).join();
  for (const pure of ["%q = index.add %i, %j", "%q = index.sizeof", "%q = index.casts %i : index to i32 {my.tag}"]) {
    t.is(orderWith(pure), "i,j");
    for (const effect of [
      "gpu.barrier",
      "vector.print %i : index",
      '"my.put"(%i) : (index) -> ()',
      "call @e() : () -> ()",
    ])
      for (const gap of [" ", "\t", "\n"]) t.is(orderWith(pure + gap + effect), "j,i", pure + gap + effect);
  }
});

test("a buffer that foreign syntax seems to define anew may be handed on all the same", (t) => {
  const orderAfter = (op) => {
    const before = `%A = memref.alloc() : memref<${BIG}>\n${op}\n%B = "my.get"() : () -> memref<${BIG}>`;
    return orders(kernel({ A: BIG, B: BIG }, SKEWED, { before }));
  };
  t.deepEqual(orderAfter("my.keep with(%other = 1) { my.end %other }"), ["i,j"]);
  t.deepEqual(orderAfter("my.keep with(%A = 1) { my.end %A }"), ["j,i"]);
});

test("a promise may name a function of another dialect", (t) => {
  const text = kernel({ A: BIG, B: BIG }, SKEWED).replace("func.func", "gpu.func").replace("return", "gpu.return");
  t.like(optimized(text).decisions, [{ function: "kernel", status: "kept" }]);
  t.deepEqual(orders(text, ruleFile('distinct_buffers("kernel", "A", "B").')), ["i,j"]);
});

slow("views of one arena are distinct exactly if their bytes are", (t) => {
  for (const offset of [0, 8, 504, 512, 1024, 1536, 1544, 2040, 2048]) {
    const overlap = Math.abs(offset - 1024) < 8 * 8 * 8;
    t.deepEqual(orders(inArena(1024, offset), EAGER[0]), [overlap ? "j,i" : "i,j"], `at ${offset}`);
  }
});

test("an argument may be a global that other modules can name", (t) => {
  const before = `%B = memref.get_global @g : memref<${BIG}>`;
  t.deepEqual(orders(kernel({ A: BIG, B: BIG }, SKEWED, { before, after: `memref.global @g : memref<${BIG}>` })), [
    "j,i",
  ]);
});

slow("the argument of a block may be any buffer, unless the user promises otherwise", (t) => {
  const text = kernel({ A: BIG, B: BIG }, SKEWED, {
    before: `cf.br ^next(%A : memref<${BIG}>)\n^next(%B: memref<${BIG}>):`,
  });
  const renamed = text.replace(`, %B: memref<${BIG}>) {`, ") {");
  t.deepEqual(orders(renamed), ["j,i"]);
  t.deepEqual(orders(renamed, ruleFile('distinct_buffers("kernel", "A", "B").')), ["i,j"]);
  t.deepEqual(orders(renamed, ruleFile('distinct_buffers("other", "A", "B").')), ["j,i"]);
});

for (const [syntax, op] of [
  ["generic", `"mine.scale"(%A, %i) : (memref<${BIG}>, index) -> ()`],
  ["custom", `mine.scale %A[%i] : memref<${BIG}>`],
]) {
  slow(`an unknown op in ${syntax} form holds its loops, until the table of effects describes it`, (t) => {
    const text = kernel({ A: BIG, B: BIG }, `for j 0 900 { for i 0 900 { \`${op}\` B[i, j] = 1.0; }}`);
    t.like(optimized(text).decisions[0], { status: "skipped", reason: "it holds an op of unknown effect" });
    for (const promise of ['pure("mine.scale").', 'pure_dialect("mine").', 'reads_operand("mine.scale", 0).']) {
      t.deepEqual(orders(text, ruleFile(promise)), ["i,j"], promise);
    }
    t.deepEqual(orders(text, ruleFile('writes_operand("mine.scale", 0).')), ["j,i"]);
  });
}

test("loops inside an op of unknown effect, or inside iter_args, are still reordered", (t) => {
  const inner = "for j 0 900 { for i 0 900 { A[i, j] = 1.0; }}";
  t.deepEqual(orders(kernel({ A: BIG }, `for t 0 9 { \`"mine.tick"() : () -> ()\` ${inner} }`)), ["t,i,j"]);
  const carried = `\`%z = arith.constant 0.0 : f64\n%r = affine.for %t = 0 to 9 iter_args(%s = %z) -> f64 {\` ${inner} \`affine.yield %s : f64 }\``;
  t.deepEqual(orders(kernel({ A: BIG }, carried)), ["t,i,j"]);
});
