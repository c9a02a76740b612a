/** Schedules that the clock prefers, and that the rules give under their default weights. */
import test from "ava";
import { schedule } from "#dist/index.js";
import { kernel } from "../support/kernel.js";

const BUFFERS = { A: "1800x2200xf64", x: "2200xf64", y: "2200xf64", p: "1800xf64", q: "1800xf64" };
const scriptFor = (body, parameters) =>
  schedule(kernel(BUFFERS, body), { passes: "affine-loop-optimize", parameters }).script;
const rowsOf = (script) => Number(/jam i\S* (\d+)/.exec(script)?.[1]);

test("rows of scalar sums that share a store are jammed, but too few for LLVM to gather", (t) => {
  const both = "for i 0 1800 { for j 0 2200 { y[j] = p[i] A[i, j] y[j]; q[i] = A[i, j] x[j] q[i]; } }";
  t.is(rowsOf(scriptFor(both)), 3);
  t.is(rowsOf(scriptFor(both, { most_sharing_rows: 6 })), 6);
});

test("vectors for a sum repay a second pass over the matrix", (t) => {
  const script = scriptFor(`for i 0 1800 {
    for j 0 2200 { q[i] = A[i, j] x[j] q[i]; }
    for k 0 2200 { y[k] = A[i, k] q[i] y[k]; }
  }`);
  t.regex(script, /distribute i/);
  t.regex(script, /vectorize i/);
});
