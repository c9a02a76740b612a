import test from "ava";
import { loopwright } from "../support/command.js";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized, ruleFile } from "../support/kernel.js";
import { sampled, slow } from "../support/suites.js";

const OPEN = "?x?xf64";
const product = (end, buffers) =>
  kernel(buffers, `for i 0 ${end} { for j 0 ${end} { for k 0 ${end} { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }`);
const LARGE = product(960, { A: "960x960xf64", B: "960x960xf64", C: "960x960xf64" });

const outputUnder = (rules, text = LARGE, options = "") =>
  optimized(text, { passes: `affine-loop-optimize{${options}}`, ...ruleFile(rules) }).output;
const stepsIn = (output) => [...output.matchAll(/ step (\d+)/g)].map(([, step]) => Number(step));

slow("the public relations say what the output does", (t) => {
  const goal = 'tiled(K, Block), jammed(I, Factor), vectorized(J, Lanes), packed(A), loop_name(K, "k")';
  const { stdout } = loopwright(["query", "-affine-loop-optimize", "-", goal, "--json"], { input: LARGE });
  const [{ values, names }] = JSON.parse(stdout).nests[0].answers;
  t.like(names, { I: "i", J: "j" });
  t.regex(names.A, /^B\[k, j\]/);
  const output = outputUnder("");
  t.regex(output, new RegExp(`vector<${values.Lanes}xf64>`));
  for (const size of [values.Block, values.Factor]) t.true(stepsIn(output).includes(size), `${size}`);
});

test("a violation or a charge steers each stage", (t) => {
  t.notRegex(outputUnder('violation("scalar", L) :- vectorized(L, _).'), /vector</);
  const unpacked = outputUnder('charge("copy", A, 1) :- packed(A). weight("copy", 0, 1).');
  t.notRegex(unpacked, /memref\.alloc/);
  t.regex(outputUnder(""), /memref\.alloc/);
});

slow("tile_size replaces the built-in size of each loop, and only in the nest that it names", (t) => {
  const sizes = { i: 90, j: 48, k: 37 };
  for (const [name, size] of Object.entries(sizes)) {
    t.false(stepsIn(outputUnder("")).includes(size));
    t.true(stepsIn(outputUnder(`tile_size(L, ${size}) :- loop_name(L, "${name}").`)).includes(size), name);
  }
  const both = `${LARGE}\n${LARGE.replace("@kernel", "@other")}`;
  const [first, second] = outputUnder('tile_size(L, 37) :- loop_function(L, "other"), loop_name(L, "k").', both).split(
    "@other",
  );
  t.deepEqual(
    [first, second].map((part) => stepsIn(part).includes(37)),
    [false, true],
  );
});

const BODIES = {
  product: "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }",
  "product in place": "for i 0 n { for j 0 n { for k (i + 1) n { B[i, j] = A[k, i] B[k, j] B[i, j]; } } }",
  transpose: "for i 0 n { for j 0 n { A[i, j] = B[j, i]; } }",
  "row sums": "for i 0 n { for j 0 n { C[0, i] = A[i, j] B[0, j] C[0, i]; } }",
  "sweep along rows": "for i 0 n { for j 1 n { A[i, j] = A[i, j - 1] B[i, j] A[i, j]; } }",
  relaxation: "for i 1 n { for j 1 n { A[i, j] = A[i - 1, j] A[i, j - 1] A[i + 1, j]; } }",
};

for (const [index, [name, body]] of Object.entries(BODIES).entries()) {
  sampled(index, 6)(`${name}: no tile_size changes a bit`, (t) => {
    const text = kernel({ n: "index", A: OPEN, B: OPEN, C: OPEN }, body);
    for (const [size, threads] of [
      [-1, 1],
      [3, 2],
      [5, 1],
    ]) {
      const options = `tile=force jam-factor=2 vector-width=2 threads=${threads}`;
      const output = outputUnder(`tile_size(L, ${size}) :- loop(L, _, _).`, text, options);
      t.not(stepsIn(output).length, 0);
      for (const n of [0, 5, 13])
        t.is(changeInResults(text, output, { args: [`${n}`], dims: Array(6).fill(n + 1) }), undefined, `${size} ${n}`);
    }
  });
}
