import test from "ava";
import { changeInResults } from "../support/compare.js";
import { randomContraction, TINY_MACHINE } from "../support/contractions.js";
import { optimize } from "#dist/index.js";
import { kernel, optimized } from "../support/kernel.js";
import { roundTrip } from "../support/round-trip.js";
import { long, scaled } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const CALL = { args: [], dims: [] };

/** Gives a function from text to the output and the steps that were taken, once the output has given the source's bits. */
function optimizer(options, parameters) {
  let steps = [];
  const onDecision = (decision) => steps.push(...(decision.steps ?? []));
  const transform = transformer(`affine-loop-optimize{${options}}`, { parameters, onDecision });
  return (t, text) => {
    steps = [];
    const output = transform(text) ?? text;
    t.is(changeInResults(text, output, CALL), undefined, `${text}\nbecame\n${output}`);
    return { output, taken: steps.flatMap(({ step, taken }) => (taken ? step : [])) };
  };
}

const byDefault = optimizer("");
const scripted = (text, script) => optimize(text, { schedule: { name: "edits", text: script } });

test("a short row is one tile, in vectors whose lanes are powers of two", (t) => {
  const buffers = { A: "3x12x12xf64", B: "3x12x12xf64", C: "3x12x12xf64" };
  const body =
    "for b 0 3 { for i 0 12 { for j 0 12 { for k 0 12 { C[b, i, j] = A[b, i, k] B[b, k, j] C[b, i, j]; } } } }";
  const { output } = byDefault(t, kernel(buffers, body));
  t.regex(output, /iter_args.*vector<8xf64>, vector<4xf64>/);
  t.notRegex(output, /affine\.store/);
});

test("what whole tiles leave of the rows and the lanes has kernels too", (t) => {
  const buffers = { A: "13x12xf64", B: "12x29xf64", C: "13x29xf64" };
  const { output } = byDefault(
    t,
    kernel(buffers, "for i 0 13 { for j 0 29 { for k 0 12 { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }"),
  );
  t.regex(output, /iter_args.*vector<4xf64>, f64/);
  t.is(output.match(/affine\.store/g).length, 5 + 3, "the last lane of each kernel's rows");
});

test("every second element is shuffled out of vectors that end within the row", (t) => {
  const body = "for y 0 160 { for x 0 28 { B[y, x] = A[y, x * 2] A[y, x * 2 + 1] A[y, x * 2 + 2]; } }";
  const { output } = byDefault(t, kernel({ A: "160x57xf32", B: "160x28xf32" }, body));
  t.regex(output, /vector\.shuffle/);
  t.notRegex(output, /from_elements|affine\.load/);
});

test("elements that the nest writes are not loaded along with their neighbours", (t) => {
  const text = kernel({ A: "32xf32" }, "for x 0 16 { A[x * 2 + 1] = A[x * 2] A[x * 2]; }");
  t.regex(scripted(text, "vectorize x 8").output, /from_elements/);
});

test("a convolution gets a register tile, whose rows take each term in turn", (t) => {
  const buffers = { I: "8x4x18xf32", W: "6x8x3x3xf32", O: "6x2x16xf32" };
  const sum = "for c 0 8 { for p 0 3 { for q 0 3 { O[f, y, x] = I[c, y + p, x + q] W[f, c, p, q] O[f, y, x]; } } }";
  const text = kernel(buffers, `for f 0 6 { for y 0 2 { for x 0 16 { ${sum} } } }`);
  const { output, taken } = optimizer("", { least_executions: 64 })(t, text);
  t.true(["unroll", "jam", "vectorize"].every((step) => taken.includes(step)));
  const ops = output.slice(output.indexOf("iter_args")).match(/vector_load|subf/g);
  t.deepEqual(ops.slice(0, 8), ["vector_load", ...Array(6).fill("subf"), "vector_load"]);
});

const ACROSS = { A: "32x32x8xf64", B: "8x8xf64", C: "32x32x8xf64" };
const across = (more = "") =>
  kernel(
    ACROSS,
    `for a 0 32 { ${more} for b 0 32 { for j 0 8 { for k 0 8 { C[a, b, j] = A[a, b, k] B[j, k] C[a, b, j]; } } } }`,
  );

test("an operand that vectors would cross many times is copied once, transposed", (t) => {
  const { output, taken } = byDefault(t, across());
  t.true(taken.includes("transpose"));
  t.notRegex(output.slice(output.indexOf("iter_args")), /from_elements/);
});

test("no copy is made of an operand that the nest writes, or along a dimension that it lacks", (t) => {
  t.regex(scripted(across("B[1, 2] = C[0, 0, 0];"), "transpose B 1").diagnostics[0].message, /the nest writes to B/);
  t.regex(scripted(across(), "transpose B 2").diagnostics[0].message, /one of the first 1/);
});

const planes = (row) =>
  kernel(
    { A: `96x7x${row}xf32`, G: "96xf32", B: "96x7x7xf32" },
    "for c 0 96 { for y 0 7 { for x 0 7 { B[c, y, x] = A[c, y, x] G[c]; } } }",
  );

test("loops over short rows become one, unless the rows have gaps between them", (t) => {
  const { output, taken } = byDefault(t, planes(7));
  t.true(taken.includes("collapse"));
  t.regex(output, /reinterpret_cast.*memref<96x49xf32>/);
  t.false(byDefault(t, planes(8)).taken.includes("collapse"));
  t.regex(scripted(planes(8), "collapse y").diagnostics[0].message, /do not walk whole rows of A/);
});

test("where the batch comes last, its blocks run outside all other loops", (t) => {
  const buffers = { A: "8x8x40000xf64", B: "8x8x40000xf64", C: "8x8x40000xf64" };
  const body =
    "for b 0 40000 { for i 0 8 { for j 0 8 { for k 0 8 { C[i, j, b] = A[i, k, b] B[k, j, b] C[i, j, b]; } } } }";
  t.regex(
    optimized(kernel(buffers, body), { passes: "affine-loop-optimize" }).output,
    /func.*\n *affine.for %\w+ = 0 to 40000 step \d+ {\n *affine.for %\w+ = 0 to 8 {/,
  );
});

test("sums stay in registers in a buffer that each iteration of an outer loop allocates", (t) => {
  const buffers = { A: "2x12x16xf64", B: "16x16xf64", T: "12x16xf64", C: "2x12x16xf64" };
  const each = (body) => `for i 0 12 { for j 0 16 { ${body} } }`;
  const sum = "for k 0 16 { T[i, j] = A[b, i, k] B[k, j] T[i, j]; }";
  const body = `for b 0 2 { \`%T = memref.alloc() : memref<12x16xf64>\` ${each("T[i, j] = 1.0;")} ${each(sum)} ${each("C[b, i, j] = T[i, j];")}
    \`memref.dealloc %T : memref<12x16xf64>\` }`;
  t.regex(byDefault(t, kernel(buffers, body)).output, /iter_args.*vector<8xf64>/);
});

test("the printed script of these edits gives the pass's bytes", (t) => {
  const trip = roundTrip("affine-loop-optimize");
  for (const text of [across(), planes(7)]) {
    const { script, expected, alone } = trip(text);
    t.is(alone, expected, script);
  }
});

long("random contractions of odd sizes keep their bits, on one thread and on two", (t) => {
  const optimizers = ["", "threads=2"].map((options) => optimizer(options, TINY_MACHINE));
  const seen = new Set();
  for (let seed = 0; seed < scaled(200); seed++)
    for (const step of optimizers[seed % 2](t, randomContraction(seed)).taken) seen.add(step);
  for (const step of ["jam", "vectorize", "transpose", "collapse"]) t.true(seen.has(step), step);
});
