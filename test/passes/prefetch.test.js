import test from "ava";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized } from "../support/kernel.js";
import { roundTrip } from "../support/round-trip.js";

const product = (shape, size) =>
  kernel(
    { A: shape, B: shape, C: shape, n: "index" },
    `for i 0 ${size} { for j 0 ${size} { for k 0 ${size} { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }`,
  );

test("the tiles of a large product prefetch the next tile's sums, and those of a small one do not", (t) => {
  const large = product("?x?xf64", "n");
  const { expected, alone } = roundTrip("affine-loop-optimize")(large);
  t.regex(expected, /affine\.prefetch %arg2\[/);
  t.is(alone, expected);
  t.is(changeInResults(large, expected, { args: [29], dims: Array(6).fill(29) }), undefined);

  const { output } = optimized(product("128x128xf64", 128), { passes: "affine-loop-optimize" });
  t.regex(output, /vector_load/);
  t.notRegex(output, /prefetch/);
});
