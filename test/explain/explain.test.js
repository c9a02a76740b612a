import { readFileSync } from "node:fs";
import test from "ava";
import { explain } from "#dist/explain/explain.js";
import { rounded } from "#dist/explain/phrases.js";
import { remarkOf } from "#dist/explain/remark.js";
import { renderText } from "#dist/explain/text.js";
import { PASSES } from "#dist/passes/pipeline.js";
import { kernel } from "../support/kernel.js";
import { accounted, explained } from "./support.js";

const example = (name) => readFileSync(`examples/${name}.mlir`, "utf8");
const lineWith = (text, part) => text.split("\n").findIndex((line) => line.includes(part)) + 1;
const SQUARE = "1000x1000xf64";
const KEEP_K = 'charge("keep k inside", L, 1) :- loop_name(L, "k"), !innermost(L). weight("keep k inside", 0, 1).';

test("a matrix product has its strides, its reuse and its parallel loops", (t) => {
  const [nest] = explained(example("matmul"));
  t.deepEqual(nest.accesses.find(({ text }) => text === "B[k, j]").loops, [
    { loop: "i", stride: 0, reuse: ["self-temporal"] },
    { loop: "j", stride: 8, reuse: ["self-spatial"] },
    { loop: "k", stride: 1100 * 8, reuse: [] },
  ]);
  t.like(nest.statements[0], { parallel: ["i", "j"], threaded: "i" });
  t.like(nest, { source: { label: "i, j, k", difference: { cheaper: false } }, chosen: { label: "i, k, j" } });
  t.true(renderText([nest], "matmul.mlir").split("\n").length <= 33);
});

test("a user's term is named as the one that decided", (t) => {
  const [{ whyNot }] = explained(example("matmul"), { rules: KEEP_K, whyNot: ["i", "k", "j"] });
  t.like(whyNot, { violations: [], difference: { tier: 0, term: "keep k inside", cheaper: false } });
});

test("a user's violation is named with its rule", (t) => {
  const rules = '\nviolation("moves k", L) :- loop_name(L, "k"), !innermost(L).';
  const [{ blocked }] = explained(example("matmul"), { rules });
  t.like(blocked.violations, [{ reason: "moves k", subject: "loop k", line: 5, rule: { file: "mine.dl", line: 2 } }]);
});

test("where the rules forbid every order, the source's violations are shown", (t) => {
  const nests = explained(example("matmul"), { rules: 'violation("displeases me", L) :- outermost(L).' });
  t.regex(renderText(nests, "f"), /"displeases me": loop i at line 3/);
});

test("a distributed nest is compared with the best order that has no cut", (t) => {
  const [{ chosen, distribution }] = explained(example("column-sums"));
  t.is(chosen.label, "column; row, column");
  t.like(distribution, { cuts: [{ loop: "column", line: 7 }], uncut: { label: "column, row" } });
});

test("--why-not cuts a loop where the order needs it", (t) => {
  const [{ whyNot }] = explained(example("column-sums"), { whyNot: ["row", "column"] });
  t.like(whyNot, { label: "column; row, column", violations: [] });
});

test("a kept nest names the SSA value in the way", (t) => {
  const text = kernel(
    { A: SQUARE, p: "1000xf64" },
    `for j 0 1000 { \`%pivot = affine.load %p[%j] : memref<1000xf64>\`
       for i 0 1000 { \`affine.store %pivot, %A[%i, %j] : memref<${SQUARE}>\` } }`,
  );
  t.like(explained(text)[0].blocked.violations[0].value, { name: "pivot", line: lineWith(text, "%pivot =") });
});

test("a kept nest names the subscript that cannot be analysed, and claims no element", (t) => {
  const text = kernel(
    { bins: "1000x1000xindex", H: "64xindex" },
    `for j 0 1000 { for i 0 1000 { \`%bin = affine.load %bins[%i, %j] : memref<1000x1000xindex>\`
       \`memref.store %i, %H[%bin] : memref<64xindex>\` } }`,
  );
  const [{ dependence, witness }] = explained(text)[0].blocked.violations;
  t.is(dependence.doubt, `the subscript bin at line ${lineWith(text, "memref.store")} is not affine`);
  t.is(witness.element, undefined);
});

test("a witness gives the values of symbols that it needs", (t) => {
  const text = kernel({ A: SQUARE, n: "index" }, "for j 1 900 { for i 0 900 { A[i, j] = A[i + n, j - 1]; } }");
  const [{ first, second, given }] = explained(text)[0].blocked.violations.map(({ witness }) => witness);
  t.deepEqual([first.i, first.j], [second.i + given.n, second.j - 1]);
});

test("the advice for an op of unknown effect works", (t) => {
  const text = kernel({ A: SQUARE }, 'for j 0 1000 { for i 0 1000 { `"my.op"() : () -> ()` A[i, j] = 1.0; } }');
  const [{ line, advice }] = explained(text)[0].hindrances;
  t.is(line, lineWith(text, "my.op"));
  t.is(explained(text, { rules: /pure\(.*\)\./.exec(advice)[0] })[0].status, "changed");
});

test("a refusal has the line at fault, and names an option only if the pass has it", (t) => {
  const text = kernel({ A: SQUARE }, "for j 0 1000 { for i 0 (j + 1) { A[i, j] = 1.0; } }");
  const [{ subject, line, advice }] = explained(text)[0].hindrances;
  t.deepEqual([subject, line], ["j is in a bound of loop i", lineWith(text, "for %i")]);
  t.is(advice.includes("non-rectangular=1"), "non-rectangular" in PASSES.get("affine-loop-interchange").options);
});

test("subscripts are spelled as sums, quotients and remainders", (t) => {
  const text = kernel({ A: SQUARE }, "for i 0 9 { for j 0 9 { A[i mod 4, 20 - j * 2] = A[(i + j) floordiv 3, 7]; } }");
  t.deepEqual(
    explained(text)[0].accesses.map((access) => access.text),
    ["A[(i + j) floordiv 3, 7]", "A[i mod 4, -2 * j + 20]"],
  );
});

test("a numbered value keeps its % in a subscript", (t) => {
  const text = kernel({ A: SQUARE, n: "index" }, "for i 0 9 { A[i, n] = 1.0; }").replaceAll("%n", "%7");
  t.is(explained(text)[0].accesses[0].text, "A[i, %7]");
});

test("the steps of a decision appear in the text, the data and the remark", (t) => {
  const { source, histories } = accounted(example("matmul"));
  const steps = [{ step: "tiling", taken: false, reason: "all fits the cache" }];
  const history = { ...histories[0], decision: { ...histories[0].decision, steps } };
  const nest = explain(history, source);
  t.deepEqual(nest.steps, steps);
  t.regex(renderText([nest], "f"), /tiling not taken: all fits the cache/);
  t.regex(remarkOf(history, source).message, /; 1 step not taken$/);
});

test("costs are short, and unequal ones never look equal", (t) => {
  t.deepEqual(rounded([0, 9999, 12_540_000_000, 999_999, -45_600, 2e18]), [
    "0",
    "9,999",
    "12.5G",
    "1M",
    "-45.6k",
    "2e18",
  ]);
  t.deepEqual(rounded([13_883_000_000, 13_884_000_000, 13_883_000_000]), ["13.883G", "13.884G", "13.883G"]);
});

test("an order that a user's charge overrules is the one chosen without it", (t) => {
  const [plain] = explained(example("matmul"));
  const [nest] = explained(example("matmul"), { rules: KEEP_K });
  t.like(nest.overruled, { label: plain.chosen.label, difference: { tier: 0, term: "keep k inside" } });
  t.is(plain.overruled, undefined);
  t.is(explained(example("matmul"), { rules: KEEP_K.replace('"k"', '"j"') })[0].overruled, undefined);
});

const around = (ops) => kernel({ A: "8x8xf64", B: "8x8xf64" }, `for j 0 8 { for i 0 8 { A[i, j] = 1.0; \`${ops}\` } }`);

for (const [ops, expected, rules] of [
  ['"my.op"() : () -> ()', /^the effect of my.op is unknown/],
  ["memref.copy %B, %A : memref<8x8xf64> to memref<8x8xf64>", /^memref.copy may touch any element of/],
  ["%x = affine.load %B[%i, %j] : memref<8x8xf64>", /may share memory/, 'parameter("arguments_may_alias", 1).'],
  [
    '%V = "my.pick"(%i) : (index) -> memref<8xindex>\naffine.store %i, %V[0] : memref<8xindex>',
    /may be other memory in each iteration/,
    'pure("my.pick").',
  ],
]) {
  test(`an assumed dependence says why: ${expected.source}`, (t) => {
    const [{ dependences }] = explained(around(ops), { rules });
    t.true(
      dependences.some(({ doubt = "" }) => expected.test(doubt)),
      JSON.stringify(dependences),
    );
  });
}

test("an op that reads and writes has all three kinds of dependence, none of them in doubt", (t) => {
  const text = around(
    "%c = arith.constant 1.0 : f64\n%x = memref.atomic_rmw addf %c, %B[%j, %j] : (f64, memref<8x8xf64>) -> f64",
  );
  const [{ dependences }] = explained(text);
  t.deepEqual(dependences.map(({ kind, doubt }) => doubt ?? kind).sort(), ["anti", "flow", "output"]);
});
