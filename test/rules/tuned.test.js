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

const WIDE = { vector_bytes: 64, vector_registers: 32, l1_bytes: 49152, l2_bytes: 1048576, l3_bytes: 33554432 };
const scriptOf = (buffers, body, parameters) =>
  schedule(kernel(buffers, body), { passes: "affine-loop-optimize", parameters }).script;

test("structures that LLVM would scatter get vectors of 32 bytes, where the processor can scatter", (t) => {
  const fields = [0, 1, 2, 3, 4, 5, 6, 7, 8];
  const type = "memref<90000x9xf64>";
  const terms = Array.from({ length: 90 }, (_, at) => `%s${at + 1} = arith.mulf %s${at}, %a${at % 9} : f64`);
  const lines = [
    ...fields.map((at) => `%a${at} = affine.load %A[%i, ${at}] : ${type}`),
    "%s0 = arith.addf %a0, %a1 : f64",
    ...terms,
    ...fields.map((at) => `affine.store %s${90 - at}, %B[%i, ${at}] : ${type}`),
  ];
  const script = (parameters) =>
    scriptOf({ A: "90000x9xf64", B: "90000x9xf64" }, `for i 0 90000 { \`${lines.join("\n")}\` }`, parameters);
  t.regex(script(WIDE), /vectorize i 4$/m);
  t.notRegex(script({ ...WIDE, vector_bytes: 32 }), /vectorize/);
});

test("a matrix that comes from memory is read in several streams", (t) => {
  const buffers = { A: "4096x4096xf32", x: "4096xf32", y: "4096xf32" };
  t.regex(scriptOf(buffers, "for k 0 4096 { for j 0 4096 { y[j] = x[k] A[k, j] y[j]; } }", WIDE), /jam k 4/);
});

test("a transposition stores along its lanes, in squares that fill a short row", (t) => {
  const script = (length) =>
    scriptOf(
      { A: `${length}x64x56x80xf64`, B: `80x56x64x${length}xf64` },
      `for a 0 80 { for b 0 56 { for c 0 64 { for d 0 ${length} { B[a, b, c, d] = A[d, c, b, a]; } } } }`,
      WIDE,
    );
  t.regex(script(60), /jam a 4\n {2}vectorize d 4/);
  t.regex(script(56), /jam a 8\n {2}vectorize d 8/);
});

test("rows are not jammed where the loops around them would then hop between short rows in memory", (t) => {
  const buffers = { A: "2048x32x2x64xf32", B: "2048x32x2x64xf32", w: "2x64xf32" };
  const body = "for i 0 2048 { for h 0 32 { for p 0 2 { for j 0 64 { B[i, h, p, j] = A[i, h, p, j] w[p, j]; } } } }";
  t.notRegex(scriptOf(buffers, body, WIDE), /order .*p.*[ih],/);
});
