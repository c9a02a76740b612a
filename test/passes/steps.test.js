import test from "ava";
import { changeInResults, checkTransform } from "../support/compare.js";
import { kernel, optimized, orders } from "../support/kernel.js";
import { long, scaled } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const SQUARE = "?x?xf64";
const MATRICES = { n: "index", A: SQUARE, B: SQUARE, C: SQUARE };
const passes = (options) => ({ passes: `affine-loop-interchange{${options}}` });
const load = (name, buffer, at) => `\`%${name} = affine.load %${buffer}[${at}] : memref<${SQUARE}>\``;
const store = (name, buffer, at) => `\`affine.store %${name}, %${buffer}[${at}] : memref<${SQUARE}>\``;
const ZERO = "%zero = arith.constant 0.0 : f64";

/** The steps taken and the output, once that has given the source's bits at several sizes. */
function checked(t, text, options) {
  const { output, decisions } = optimized(text, passes(options));
  const dimensions = text.split("\n")[0].split("?").length - 1;
  for (const n of [0, 1, 2, 6]) {
    t.is(changeInResults(text, output, { args: [`${n}`], dims: Array(dimensions).fill(8) }), undefined, output);
  }
  const steps = decisions.flatMap((nest) => nest.steps ?? []).flatMap(({ step, taken }) => (taken ? step : []));
  return { steps, output, orders: orders(text, passes(options)) };
}

const product = (ending) =>
  kernel(
    MATRICES,
    `for i 0 n { for j 0 n {
      \`%s = affine.for %k = 0 to %n iter_args(%sum = %zero) -> f64 {\`
        ${load("a", "A", "%i, %k")} ${load("b", "B", "%k, %j")}
        \`%p = arith.mulf %a, %b : f64\` \`%t = arith.addf %sum, %p : f64\` \`affine.yield %t : f64\` }
      ${ending} } }`,
    { before: ZERO },
  );

test("a triangle is swapped, with bounds by projection", (t) => {
  const text = kernel(MATRICES, "for j 0 n { for i 0 (j + 1) { A[i, j] = A[i, j] B[i, j]; } }");
  t.deepEqual(orders(text), ["j,i"]);
  t.deepEqual(checked(t, text, "non-rectangular").orders, ["i,j"]);
});

test("a guard becomes a bound", (t) => {
  const guard = "`affine.if affine_set<(d0, d1) : (d0 - d1 - 1 >= 0)>(%i, %j) {`";
  const { orders: chosen, output } = checked(
    t,
    kernel(MATRICES, `for j 0 n { for i 0 n { ${guard} A[i, j] = B[i, j]; } } }`),
    "guards",
  );
  t.deepEqual(chosen, ["i,j"]);
  t.notRegex(output, /affine\.if/);
});

test("a sum in iter_args moves outward, into the element that receives it", (t) => {
  const result = checked(t, product(store("s", "C", "%i, %j")), "reductions");
  t.deepEqual(result.steps, ["iter_args to cells", "expand"]);
  t.true(result.orders.includes("i,k,j"));
  t.notRegex(result.output, /alloc/);
});

test("a sum gets an array where that element is still needed", (t) => {
  const ending = `${load("c", "C", "%i, %j")} \`%r = arith.subf %c, %s : f64\` ${store("r", "C", "%i, %j")}`;
  const result = checked(t, product(ending), "reductions");
  t.true(result.orders.includes("i,k,j"));
  t.regex(result.output, /memref\.alloc\(.*memref\.dealloc/s);
});

test("no array is made past scratch_bytes", (t) => {
  const ending = `${load("c", "C", "%i, %j")} \`%r = arith.subf %c, %s : f64\` ${store("r", "C", "%i, %j")}`;
  t.notRegex(
    optimized(product(ending), { ...passes("reductions"), parameters: { scratch_bytes: 64 } }).output,
    /alloc/,
  );
});

test("a temporary that is read afterwards ends with its last value", (t) => {
  const text = kernel({ ...MATRICES, T: "f64" }, "for j 0 n { for i 0 n { T[] = A[i, j]; B[i, j] = T[] B[i, j]; } }");
  t.true(checked(t, text, "expand-scalars").orders.includes("i,j"));
});

test("a temporary that is dead afterwards needs no memory", (t) => {
  const body = "for j 0 n { for i 0 n { T[] = A[i, j]; B[i, j] = T[] B[i, j]; } }";
  const result = checked(
    t,
    kernel({ ...MATRICES, T: "f64" }, body, { before: "%T = memref.alloca() : memref<f64>" }),
    "expand-scalars",
  );
  t.deepEqual(result.orders, ["i,j"]);
  t.notRegex(result.output, /memref\.alloc\(/);
});

test("a temporary that an iteration inherits is not expanded", (t) => {
  const text = kernel({ ...MATRICES, T: "f64" }, "for j 0 n { for i 0 n { B[i, j] = T[] B[i, j]; T[] = A[i, j]; } }");
  t.deepEqual(checked(t, text, "expand-scalars=force").steps, []);
});

test("a hoisted load is repeated at its use, unless a store spoils it", (t) => {
  const hoisted = (buffer) =>
    kernel(
      MATRICES,
      `for j 0 n { ${load("x", buffer, "0, %j")} for i 0 n {
      ${load("y", "B", "%i, %j")} \`%z = arith.subf %y, %x : f64\` ${store("z", "B", "%i, %j")} } }`,
    );
  t.like(checked(t, hoisted("A"), "expand-scalars"), { steps: ["recompute"], orders: ["i,j"] });
  t.like(checked(t, hoisted("B"), "expand-scalars"), { steps: ["values to cells", "expand"], orders: ["j", "i,j"] });
});

test("the two column loops of LU share one loop over k", (t) => {
  const update = "A[i, j] = A[i, k] A[k, j] A[i, j];";
  const body = `for i 0 n { for j 0 (i) { for k 0 (j) { ${update} } A[i, j] = A[i, j] A[j, j]; } for j (i) n { for k 0 (i) { ${update} } } }`;
  const result = checked(t, kernel({ n: "index", A: SQUARE }, body), "non-rectangular");
  t.deepEqual([result.steps, result.orders], [["merge"], ["i,k,j", "i,k,j", "i,k,j"]]);
  t.notRegex(result.output, /affine\.if/);
});

test("Cholesky by columns becomes one nest, with the contiguous loop innermost", (t) => {
  const body = `for i 0 n {
    for j 0 (i) { for k 0 (j) { A[j, i] = A[k, i] A[k, j] A[j, i]; } A[j, i] = A[j, i] A[j, j]; }
    for k 0 (i) { A[i, i] = A[k, i] A[k, i] A[i, i]; }
    A[i, i] = A[i, i] A[i, i]; }`;
  const result = checked(t, kernel({ n: "index", A: SQUARE }, body), "non-rectangular");
  t.deepEqual(result.steps, ["merge"]);
  t.regex(result.orders.at(-1), /,i$/);
});

test("a body is split, so that each store gets its own order", (t) => {
  const text = kernel({ ...MATRICES, D: SQUARE }, "for i 0 n { for j 0 n { A[i, j] = B[i, j]; C[j, i] = D[j, i]; } }");
  t.like(checked(t, text, "split-statements"), { steps: ["split"], orders: ["i,j", "j,i"] });
});

test("statements are sorted, so that a backward dependence can be cut", (t) => {
  const body =
    "for i 1 n { for j 0 n { A[i, j] = A[i, j] C[0, i - 1]; D[j, i] = D[j, i] B[j, i]; C[0, i] = D[j, i]; } }";
  const result = checked(t, kernel({ ...MATRICES, D: SQUARE }, body), "split-statements=force");
  t.deepEqual(result.steps, ["split", "sort"]);
});

const ANTIDIAGONAL = kernel(MATRICES, "for j 1 n { for i 0 n { A[i, j] = A[i + 1, j - 1] B[i, j]; } }");

test("reversal lets a loop out", (t) => {
  t.deepEqual(orders(ANTIDIAGONAL), ["j,i"]);
  t.like(checked(t, ANTIDIAGONAL, "reverse"), { steps: ["reverse"], orders: ["i,j"] });
});

test("a loop that carries a dependence is not reversed", (t) => {
  const text = kernel(MATRICES, "for j 1 n { for i 1 n { A[i, j] = A[i + 1, j - 1] A[i - 1, j]; } }");
  t.deepEqual(checked(t, text, "reverse=force").steps, []);
});

test("skewing lets loops swap, and takes a recurrence out of the inner loop", (t) => {
  const text = kernel(MATRICES, "for j 1 n { for i 1 n { A[i, j] = A[i + 1, j - 1] A[i - 1, j]; } }");
  const want = 'charge("j inside", L, 1) :- loop_name(L, "j"), !innermost(L). weight("j inside", 0, 1).';
  const options = { ...passes("skew"), rules: [{ name: "mine.dl", text: want }] };
  t.deepEqual(orders(text, options), ["i,j"]);
  t.is(changeInResults(text, optimized(text, options).output, { args: ["6"], dims: Array(6).fill(8) }), undefined);
});

const WIDE = { n: "index", A: "600x600xf64" };
const fill = "for j 0 n { for k 0 n { A[k, j] = 1.0; } }";
const guarded = (set, operands, body) => `\`affine.if affine_set<${set}>${operands} {\` ${body} }`;

test("a guard does not shorten a loop that yields a value", (t) => {
  for (const guard of [guarded("(d) : (1 - d >= 0)", "(%t)", fill), guarded("()[s] : (s - 1 >= 0)", "()[%n]", fill)]) {
    const body = `\`%last = affine.for %t = 0 to 3 iter_args(%u = %n) -> index {\` ${guard} \`affine.yield %t : index\` }
      \`memref.store %zero, %A[%last, %last] : memref<600x600xf64>\``;
    const text = kernel(WIDE, body, { before: ZERO });
    t.true(checked(t, text, "guards").orders.includes("t,k,j"));
  }
});

test("a step keeps a guard on invariants inside the nest", (t) => {
  const inside = "for j 0 (i) { for k 0 (j) { A[i, j] = A[i, k] A[k, j] A[i, j]; } A[i, j] = A[i, j] A[j, j]; }";
  const text = kernel({ n: "index", A: SQUARE }, `for i 0 n { ${guarded("()[s] : (s - 2 >= 0)", "()[%n]", inside)} }`);
  t.deepEqual(checked(t, text, "guards non-rectangular").steps, ["merge"]);
});

test("sorting deep statements leaves shallow ones in the order of their dependences", (t) => {
  const body = `for i 0 n { ${load("v", "C", "0, %i")} for j 1 n { for k 1 n { B[j, k] = A[j, k - 1]; A[j, k] = B[j - 1, k]; } }
    ${store("v", "C", "1, %i")} C[2, i] = C[1, i]; }`;
  t.true(checked(t, kernel(MATRICES, body), "split-statements=force").steps.includes("split"));
});

test("a sum is not kept in an element that only memref.store can name", (t) => {
  const ending = `\`memref.store %s, %C[%i, %j] : memref<${SQUARE}>\``;
  t.regex(checked(t, product(ending), "reductions").output, /memref\.alloc/);
});

test("several results of a nest keep their one name in the source", (t) => {
  const text = kernel(
    MATRICES,
    `\`%r:2 = affine.for %j = 0 to %n iter_args(%u = %zero, %w = %zero) -> (f64, f64) {\`
      ${load("x", "A", "0, %j")} for i 0 n { B[i, j] = A[i, j]; } \`affine.yield %x, %u : f64, f64\` }
     ${store("r#1", "C", "0, 0")}`,
    { before: ZERO },
  );
  const { output } = optimized(text, { ...passes("reductions=force"), preserveSource: true });
  t.notRegex(output, /iter_args/);
  t.is(changeInResults(text, output, { args: ["4"], dims: Array(6).fill(5) }), undefined);
});

const FORCED = ["non-rectangular", "reductions", "expand-scalars", "split-statements", "reverse", "skew"];

for (const [index, option] of FORCED.entries()) {
  long(`random programs keep their results with ${option} forced`, (t) => {
    const transform = transformer(`affine-loop-interchange{guards non-rectangular ${option}=force}`);
    const { changed, failure } = checkTransform(transform, { count: scaled(60), first: 1000 * index });
    t.is(failure, undefined);
    t.true(changed > 0);
  });
}
