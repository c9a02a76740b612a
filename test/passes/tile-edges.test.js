/** What whole tiles leave of the lanes, and the copies that such tiles read. */
import test from "ava";
import { optimize } from "#dist/index.js";
import { changeInResults } from "../support/compare.js";
import { kernel } from "../support/kernel.js";

const GRID = "?x?xf64";
const BUFFERS = { n: "index", A: GRID, B: GRID, C: GRID };
const sum = (a, b, to = "i, j") => `C[${to}] = A[${a}] B[${b}] C[${to}];`;
const BODIES = {
  product: `for i 0 n { for k 0 n { for j 0 n { ${sum("i, k", "k, j")} } } }`,
  "transposed operands": `for i 0 n { for k 0 n { for j 0 n { ${sum("k, i", "j, k")} } } }`,
  "lanes that start at the row": `for i 0 n { for k 0 n { for j (i) n { ${sum("k, i", "k, j")} } } }`,
  "lanes that end at the row": `for i 0 n { for k 0 n { for j 0 (i + 1) { ${sum("i, k", "j, k")} } } }`,
  "lanes that start at the step": `for i 0 n { for k 0 n { for j (k) n { ${sum("k, i", "k, j")} } } }`,
  "lanes that end at the step": `for i 0 n { for k 0 n { for j 0 (k + 1) { ${sum("i, k", "k, j")} } } }`,
  "lanes that run backward": `for i 0 n { for k 0 n { for j 0 n { ${sum("k, i", "k, n - j", "i, n - j")} } } }`,
};
const SCRIPT =
  "function kernel\n  tile j 16, k 9 outside i\n  jam i 3\n  vectorize j 8\n  pack A along i\n  pack B along j\n";

function tiled(body, parameters, script = SCRIPT) {
  const text = kernel(BUFFERS, body);
  return { text, output: optimize(text, { schedule: { name: "s", text: script }, parameters }).output };
}

for (const [name, body] of Object.entries(BODIES))
  test(`narrow tiles and single lanes keep the bits: ${name}`, (t) => {
    const { text, output } = tiled(body, { least_lanes_for_singles: 2 });
    t.regex(output, /-> \(vector<2xf64>[^]*-> \(f64, f64, f64\)/);
    for (const n of [3, 7, 13, 22])
      t.is(changeInResults(text, output, { args: [`${n}`], dims: Array(6).fill(n + 1) }), undefined, `n = ${n}`);
  });

test("a block that ends within a tile has room for the copy of that tile", (t) => {
  for (const block of [4, 10, 12]) {
    const { text, output } = tiled(BODIES.product, {}, SCRIPT.replace("j 16", `j ${block}`));
    t.is(changeInResults(text, output, { args: ["23"], dims: Array(6).fill(23) }), undefined, `blocks of ${block}`);
  }
});

test("a narrow tile reads the copy, unless its lanes bound the stream", (t) => {
  const readsCopy = (name) => /vector_load %alloc.* memref<144xf64>, vector<2xf64>/.test(tiled(BODIES[name]).output);
  t.deepEqual([readsCopy("transposed operands"), readsCopy("lanes that start at the step")], [true, false]);
});

test("rows that lie side by side are copied as vectors", (t) => {
  const inVectors = (name) => /vector_store .* memref<27xf64>/.test(tiled(BODIES[name]).output);
  t.deepEqual([inVectors("transposed operands"), inVectors("product")], [true, false]);
});

test("single lanes follow only wide narrow tiles", (t) => {
  t.notRegex(tiled(BODIES.product).output, /-> \(f64/);
});

test("rows that fill no tile keep their narrow lanes in plain loops", (t) => {
  const { output } = tiled(BODIES.product, { least_lanes_for_singles: 2 });
  // The source's loops end in a scalar store. The last of them walks two lanes, and stands outside the loop over single ones.
  const [, upper] = [
    ...output.matchAll(/to min (#map\d*)\S* \{\n(?:.*(?:affine\.load|arith\.).*\n)+ *affine\.store/g),
  ].at(-1);
  t.regex(output, new RegExp(`^${upper} = .*d0 \\+ 2\\b`, "m"));
});
