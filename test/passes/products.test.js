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

test("an operand that lies along the stream is packed in squares, whatever steps are left over", (t) => {
  const M = "memref<?x?xf32>";
  const scaled = `\`%b = affine.load %B[%j, %k] : ${M}\` \`%w = arith.index_cast %k : index to i32\`
    \`%f = arith.sitofp %w : i32 to f32\` \`%a = affine.load %A[%i, %k] : ${M}\` \`%c = affine.load %C[%i, %j] : ${M}\`
    \`%d = arith.mulf %b, %b : f32\` \`%e = arith.addf %a, %f : f32\` \`%p = arith.mulf %e, %d : f32\`
    \`%s = arith.subf %p, %c : f32\` \`affine.store %s, %C[%i, %j] : ${M}\``;
  const bodies = [
    "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[j, k] C[i, j]; } } }",
    "for i 0 n { for j 0 (i + 1) { for k 3 n { C[i, j] = A[i, k] B[j, k - 1] C[i, j]; } } }",
    `for i 0 n { for j 0 n { for k 0 n { ${scaled} } } }`,
  ];
  for (const body of bodies) {
    const text = kernel({ A: "?x?xf32", B: "?x?xf32", C: "?x?xf32", n: "index" }, body);
    const { output } = optimized(text, { passes: "affine-loop-optimize" });
    t.regex(output, /vector\.shuffle[^]*vector_store %\w+, %alloc/, body);
    for (const n of [48, 53])
      t.is(changeInResults(text, output, { args: [n], dims: Array(6).fill(n) }), undefined, body);
  }
});
