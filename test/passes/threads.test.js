import test from "ava";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized } from "../support/kernel.js";
import { sampled, slow } from "../support/suites.js";

const threaded = (text, options = "") =>
  optimized(text, { passes: `affine-loop-optimize{threads=2 ${options}}` }).output;

/** A wavefront, and then a statement that reads the end of the row. */
function wave(size, type, after) {
  const [side, last] = size === "n" ? ["?", "n - 1"] : [size + 1, size - 1];
  return kernel(
    { n: "index", A: `${side}x${side}x${type}`, B: `${side}x${type}` },
    `for i 1 ${size} { for j 1 ${size} { A[i, j] = A[i - 1, j] A[i, j - 1]; } ${after} A[i, ${last}]; }`,
  );
}

for (const [index, after] of ["B[i] =", "A[i, 0] =", "B[0] = B[0]"].entries()) {
  sampled(index, 3)(`a wavefront gets a parallel loop, though '${after} ...' reads each row's end`, (t) => {
    for (const [size, type] of [
      [500, "i32"],
      [4000, "f32"],
      ["n", "f64"],
    ])
      t.regex(threaded(wave(size, type, after)), /affine\.parallel/, `${size} ${type}`);
    const text = wave("n", "i32", after);
    const output = threaded(text, "tile-size=4");
    t.regex(output, /affine\.parallel/);
    for (const n of [1, 2, 37])
      t.is(changeInResults(text, output, { args: [`${n}`], dims: Array(3).fill(n + 1) }), undefined, `n = ${n}`);
  });
}

slow("a wavefront gets a parallel loop, though each row's end is changed before the next row reads it", (t) => {
  const text = wave("n", "i32", "A[i, n - 1] = B[i]");
  t.regex(threaded(wave(2000, "f64", "A[i, 1999] = B[i]")), /affine\.parallel/);
  const output = threaded(text, "tile-size=4");
  t.regex(output, /affine\.parallel/);
  for (const n of [1, 2, 19])
    t.is(changeInResults(text, output, { args: [`${n}`], dims: Array(3).fill(n + 1) }), undefined, `n = ${n}`);
});

test("a row that starts with the end of the one before gets no parallel loop", (t) => {
  t.notRegex(threaded(wave(2000, "f64", "A[i + 1, 0] =")), /affine\.parallel/);
});

for (const [name, buffers, body] of [
  [
    "a wavefront would break off the rows of a matrix that is read once",
    { L: "2000x2000xf64", x: "2000xf64" },
    "for i 0 2000 { for j 0 (i) { x[i] = L[i, j] x[j] x[i]; } x[i] = x[i] L[i, i]; }",
  ],
  [
    "a wavefront would have too few blocks",
    { A: "150x150xf64" },
    "for i 1 150 { for j 1 150 { A[i, j] = A[i - 1, j] A[i, j - 1]; } }",
  ],
  [
    "each fork would have a few microseconds of work",
    { A: "160x160xf64", x: "1000x160xf64" },
    "for t 1 1000 { for j 0 160 { for k 0 160 { x[t, j] = x[t - 1, k] A[k, j] x[t, j]; } } }",
  ],
]) {
  test(`threads leave the code as it is on one thread where ${name}`, (t) => {
    const text = kernel(buffers, body);
    t.is(threaded(text), optimized(text, { passes: "affine-loop-optimize" }).output);
  });
}
