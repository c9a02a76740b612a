import test from "ava";
import { kernel, optimized, ruleFile } from "../support/kernel.js";

const SQUARE = "1500x1500xf64";
const CUBE = "900x900x900xf64";

const reasonOf = (buffers, body, options) => optimized(kernel(buffers, body), options).decisions[0].reason;
const COLUMN_WALK = [{ A: SQUARE }, "for i 0 1500 { for j 0 1500 { A[j, i] = A[j, i]; }}"];

test("a walk down columns gains spatial reuse, and nothing else", (t) => {
  t.regex(reasonOf(...COLUMN_WALK), /: it gains spatial reuse, and saves most on/);
});

test("loads that come to stand still gain temporal reuse", (t) => {
  const buffers = { a: "500xf64", b: "500xf64", c: "500xf64" };
  const loads = ["a[%j]", "b[%j]", "c[%i]"].map((at) => `\`affine.load %${at} : memref<500xf64>\``).join(" ");
  t.regex(reasonOf(buffers, `for i 0 500 { for j 0 500 { ${loads} }}`), /: it gains temporal reuse, and saves/);
});

test("planes that come to meet in the cache gain group reuse, under a parallel loop", (t) => {
  const body = "for i 1 900 { for j 0 900 { for k 0 900 { A[i, j, k] = A[i - 1, j, k]; }}}";
  t.regex(reasonOf({ A: CUBE }, body), /: it gains group reuse and outer parallelism, and saves/);
});

test("a stencil whose rows move outward keeps their group reuse", (t) => {
  const body = "for i 0 1500 { for j 1 1499 { B[j, i] = A[j - 1, i] A[j + 1, i]; }}";
  t.regex(reasonOf({ A: SQUARE, B: SQUARE }, body), /gains spatial reuse, keeps the group reuse/);
});

test("a sum that leaves the innermost loop gains parallelism there", (t) => {
  const body = "for i 0 1500 { for j 0 1500 { for k 0 1500 { C[i, j] = A[i, k] B[k, j] C[i, j]; }}}";
  t.regex(reasonOf({ A: SQUARE, B: SQUARE, C: SQUARE }, body), /spatial reuse.* parallelism in the innermost loop/);
});

test("no reuse is claimed where a user's rules decide", (t) => {
  const charge = 'charge("mine", L, 1) :- loop_name(L, "j"), innermost(L).';
  for (const rules of [`${charge} weight("mine", 0, 1).`, `.override charge\n${charge} weight("mine", 1, 1).`])
    t.regex(reasonOf(...COLUMN_WALK, ruleFile(rules)), /: it saves most on "mine"$/);
});

test("spatial reuse is judged at the loop that is left once channels are unrolled", (t) => {
  const body = "for x 0 40 { for y 0 40 { for c 0 3 { B[y, x, c] = A[y, x, c]; }}}";
  t.regex(reasonOf({ A: "40x40x3xf32", B: "40x40x3xf32" }, body), /it gains spatial reuse/);
});
