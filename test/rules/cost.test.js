import test from "ava";
import { kernel, optimized, orders, permutations, ruleFile, models } from "../support/kernel.js";

const PRODUCTS = [
  [2048, 2048, 2048, "f64"],
  [1000, 1100, 1200, "f64"],
  [512, 640, 384, "f32"],
  [4096, 1024, 512, "f32"],
  [500, 3000, 2000, "f64"],
  [3000, 700, 5000, "i32"],
  [256, 256, 256, "i64"],
  [1024, 1024, 1024, "f16"],
  [1500, 1500, 1500, "i8"],
  [8192, 8192, 8192, "f32"],
];

for (const [m, n, p, element] of PRODUCTS) {
  test(`a ${m} x ${n} x ${p} product of ${element} runs rows, then the sum, then columns, from any order`, (t) => {
    const buffers = { A: `${m}x${p}x${element}`, B: `${p}x${n}x${element}`, C: `${m}x${n}x${element}` };
    for (const loops of permutations([`for row 0 ${m} {`, `for col 0 ${n} {`, `for sum 0 ${p} {`])) {
      const text = kernel(buffers, `${loops.join(" ")} C[row, col] = A[row, sum] B[sum, col] C[row, col]; }}}`);
      t.deepEqual(orders(text), ["row,sum,col"], loops.join(" "));
    }
  });
}

test("a product of unknown sizes and strides is taken as large and row-major", (t) => {
  const shape = "?x?xf32, strided<[?, ?], offset: ?>";
  for (const loops of permutations(["for i 0 m {", "for j 0 n {", "for k 0 p {"])) {
    const buffers = { m: "index", n: "index", p: "index", A: shape, B: shape, C: shape };
    t.deepEqual(orders(kernel(buffers, `${loops.join(" ")} C[i, j] = A[i, k] B[k, j] C[i, j]; }}}`)), ["i,k,j"]);
  }
});

test("a column walk with symbolic bounds is swapped, bounds included", (t) => {
  const text = kernel({ A: "?x?xf64", N: "index", M: "index" }, "for i 0 N { for j 0 M { A[j, i] = A[j, i]; }}");
  t.regex(optimized(text).output, /for %arg3 = 0 to %arg2 \{\s+affine.for %arg4 = 0 to %arg1 \{\s+.*\[%arg3, %arg4\]/);
});

test("strides come from the layout, not from the last subscript", (t) => {
  for (const layout of [
    "strided<[1, 900]>",
    "affine_map<(d0, d1) -> (d1, d0)>",
    "affine_map<(d0, d1) -> (d0 + d1 * 900)>",
    "strided<[1, ?]>",
  ]) {
    t.deepEqual(orders(kernel({ A: `900x900xf64, ${layout}` }, "for i 0 900 { for j 0 900 { A[i, j] = 1.0; }}")), [
      "j,i",
    ]);
  }
});

test("at equal locality the parallel loop goes outermost", (t) => {
  const text = kernel(
    { A: "900x900x900xf64", B: "900x900x900xf64" },
    "for i 1 900 { for j 0 900 { for k 0 900 { A[i, j, k] = A[i - 1, j, k]; }}}",
  );
  t.deepEqual(orders(text), ["j,i,k"]);
});

test("an outer parallel loop is not bought with a strided inner one", (t) => {
  t.deepEqual(orders(kernel({ A: "900x900xf64" }, "for i 1 900 { for j 0 900 { A[i, j] = A[i - 1, j]; }}")), ["i,j"]);
});

test("a loop of one trip stays where it is", (t) => {
  const text = kernel({ A: "1x900x900xf64" }, "for n 0 1 { for i 0 900 { for j 0 900 { A[n, i, j] = 1.0; }}}");
  t.is(optimized(text).decisions[0].status, "kept");
});

test("a nest is distributed only where that lets a better order through", (t) => {
  const buffers = { A: "900x900xf64", s: "900xf64" };
  const sums = (subscripts) =>
    optimized(kernel(buffers, `for i 0 900 { A[0, i] = 0.0; for j 0 900 { A[${subscripts}] = s[j]; }}`));
  t.is(sums("i, j").decisions[0].status, "kept");
  t.deepEqual(sums("j, i").decisions[0].parts, [
    { loops: ["i"], order: ["i"] },
    { loops: ["i", "j"], order: ["j", "i"] },
  ]);
});

test("the four kinds of reuse are those of the textbook", (t) => {
  const text = kernel(
    { A: "99x99xf64", x: "99xf64" },
    "for i 1 99 { for j 1 99 { x[i] = A[i, j] A[i - 1, j] A[i, j - 1]; }}",
  );
  const [{ database }] = models(text);
  const rows = (name) =>
    database
      .rows(name)
      .map((row) => row.join(" ").replace("S0.L0", "i").replace("S0.L1", "j"))
      .sort();
  t.deepEqual(rows("self_temporal"), ["A3 j"]);
  t.deepEqual(rows("self_spatial"), ["A0 j", "A1 j", "A2 j", "A3 i"]);
  t.deepEqual(
    rows("group_temporal").filter((row) => row.startsWith("A0")),
    ["A0 A1 i", "A0 A2 j"],
  );
  t.true(rows("group_spatial").includes("A1 A2 i"));
});

/** The orders that a perfect nest ends in, from all the orders that it can be written in. */
function endings(buffers, loops, statement, edit = (text) => text) {
  const heads = Object.entries(loops).map(([name, trips]) => `for ${name} 0 ${trips} {`);
  const texts = permutations(heads).map((each) =>
    kernel(buffers, `${each.join(" ")} ${statement}; ${"}".repeat(heads.length)}`),
  );
  return [...new Set(texts.flatMap((text) => orders(edit(text))))];
}

for (const [channels, element] of [
  [3, "i8"],
  [4, "f32"],
  [2, "f64"],
]) {
  test(`${channels} interleaved channels of ${element} stay innermost, where unrolling makes them contiguous`, (t) => {
    const image = `1080x1920x${channels}x${element}`;
    const loops = { y: 1080, x: 1920, c: channels };
    t.deepEqual(endings({ A: image, B: image }, loops, "A[y, x, c] = A[y, x, c] B[y, x, c]"), ["y,x,c"]);
  });
}

test("an unrolled sum goes outside the interleaved stores, unless the source has it between them", (t) => {
  const buffers = { A: "1080x1920x3xf32", B: "1080x1920x3xf32", M: "3x3xf32" };
  const statement = "B[y, x, c] = A[y, x, k] M[c, k] B[y, x, c]";
  t.deepEqual(endings(buffers, { y: 1080, x: 1920, c: 3, k: 3 }, statement), ["y,x,c,k", "y,x,k,c"]);
  const reversed = `for c 0 3 { for k 0 3 { for x 0 1920 { for y 0 1080 { ${statement}; }}}}`;
  t.deepEqual(orders(kernel(buffers, reversed)), ["y,x,k,c"]);
});

test("a recurrence through a division leaves the innermost loop, where no loop walks all accesses contiguously", (t) => {
  const statement = "A[i, j + 1] = A[i, j] B[j, i] A[i, j + 1]";
  const dividing = (text) => text.replace("arith.mulf", "arith.divf");
  t.deepEqual(endings({ A: "200x401xf64", B: "400x200xf64" }, { i: 200, j: 400 }, statement, dividing), ["j,i"]);
});

test("rows are not unrolled to save the starts of a contiguous loop", (t) => {
  for (const rows of [2, 7, 56])
    t.deepEqual(endings({ A: `${rows}x128xf32` }, { i: rows, j: 128 }, "A[i, j] = 0.0"), ["i,j"]);
});

// The lengths are those from which the code of LLVM 22 is a vector loop, and no longer unrolled scalars.
for (const [statement, length] of [
  ["B[i, j] = A[i, j]", 60],
  ["B[i, j] = A[i, j] B[i, j]", 44],
  ["B[i, j] = A[i, j] C[i, j] B[i, j]", 34],
]) {
  test(`${statement} on rows of ${length} is too long to unroll, and keeps its contiguous loop innermost`, (t) => {
    const shape = `${length}x${length}xf32`;
    t.deepEqual(endings({ A: shape, B: shape, C: shape }, { i: length, j: length }, statement), ["i,j"]);
  });
}

test("with the sum held innermost, a product keeps its rows outermost", (t) => {
  const buffers = { A: "1000x1200xf64", B: "1200x1100xf64", C: "1000x1100xf64" };
  const text = kernel(buffers, "for i 0 1000 { for j 0 1100 { for k 0 1200 { C[i, j] = A[i, k] B[k, j] C[i, j]; }}}");
  t.deepEqual(orders(text, ruleFile('violation("k is outside", L) :- loop_name(L, "k"), !innermost(L).')), ["i,j,k"]);
});

test("a sum is not traded for gathers, where no loop walks all accesses contiguously", (t) => {
  for (const [m, n, p] of [
    [470, 530, 560],
    [200, 300, 250],
    [900, 700, 800],
  ]) {
    const buffers = { A: `${p}x${m}xf64`, B: `${n}x${p}xf64`, C: `${m}x${n}xf64` };
    const body = `for i 0 ${m} { for j 0 ${n} { for k 0 ${p} { C[i, j] = A[k, i] B[j, k] C[i, j]; }}}`;
    t.deepEqual(orders(kernel(buffers, body)), ["i,j,k"]);
  }
});

test("a convolution of integers that sums its channels innermost is left alone", (t) => {
  const buffers = { I: "1x42x42x48xi16", F: "96x3x3x48xi16", R: "1x40x40x96xi16" };
  const heads = "for n 0 1 { for y 0 40 { for x 0 40 { for o 0 96 { for p 0 3 { for q 0 3 { for c 0 48 {";
  const statement = "R[n, y, x, o] = I[n, y + p, x + q, c] F[o, p, q, c] R[n, y, x, o];";
  t.is(optimized(kernel(buffers, `${heads} ${statement} }}}}}}}`)).decisions[0].status, "kept");
});
