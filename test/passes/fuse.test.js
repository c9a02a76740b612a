import test from "ava";
import { changeInResults, checkTransform } from "../support/compare.js";
import { kernel, optimized, ruleFile } from "../support/kernel.js";
import { long, scaled, slow } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const GRID = "?x?xf64";
const GRIDS = { n: "index", m: "index", A: GRID, B: GRID, C: GRID };
const ROWS = { n: "index", m: "index", A: "?xf64", B: "?xf64", C: "?xf64" };
const ALONE = "tile=0 jam=0 vectorize=0";
const SIZES = [0, 1, 2, 3, 4, 7];

/** What the two stages report, and the output, once that has given the source's bits at all sizes. */
function checked(t, text, options = "", settings = {}) {
  const { output, decisions } = optimized(text, { passes: `affine-loop-optimize{${ALONE} ${options}}`, ...settings });
  const dims = Array(text.split("\n")[0].split("?").length - 1).fill(10);
  for (const args of SIZES.flatMap((n) => SIZES.map((m) => [`${n}`, `${m}`]))) {
    t.is(changeInResults(text, output, { args, dims }), undefined, output);
  }
  const steps = decisions.flatMap((nest) => nest.steps ?? []).filter(({ step }) => /^(fuse|time-tile)$/.test(step));
  const said = (wanted) =>
    [...new Set(steps.flatMap(({ taken, reason }) => (taken === wanted ? reason : [])))].join("\n");
  return { output, taken: said(true), declined: said(false), statuses: decisions.map(({ status }) => status) };
}

const loopsIn = (output) => output.match(/affine\.(for|parallel)/g).length;
const over = (statement, loop = "for") => `${loop} i 0 n { for j 0 n { ${statement} } }`;
const PRODUCER = over("B[i, j] = A[i, j];");
const CONSUMER = over("C[i, j] = B[i, j] A[i, j];");
const stencil = (to, from) =>
  `for i 1 (n - 1) { for j 1 (n - 1) { ${to}[i, j] = ${from}[i - 1, j] ${from}[i + 1, j] ${from}[i, j + 1]; } }`;
const JACOBI = `for t 0 m { ${stencil("B", "A")} ${stencil("A", "B")} }`;

test("a producer and its consumer share their outer loop, and keep their inner ones", (t) => {
  const { output, statuses } = checked(t, kernel(GRIDS, PRODUCER + CONSUMER));
  t.is(loopsIn(output), 3);
  t.notRegex(output, /affine\.if/);
  t.deepEqual(statuses, ["changed", "changed"]);
});

test("a consumer that reads ahead runs behind", (t) => {
  const text = kernel(GRIDS, PRODUCER + over("C[i, j] = B[i + 2, j];") + over("A[i, j] = C[i + 1, j];"));
  t.regex(checked(t, text).taken, /with a shift of 3 saves/);
});

test("loops of unrelated lengths are fused up to the longer", (t) => {
  const text = kernel(GRIDS, `${PRODUCER} for i 1 m { for j 0 n { C[i, j] = B[i, j]; } }`);
  t.regex(checked(t, text).output, /affine\.max/);
});

const capped = (cap, size) => `min affine_map<()[s] -> (${cap}, s)>()[%${size}]`;
const ranged = (range, statement) => `\`affine.for %i = ${range} {\` for j 0 4 { ${statement} } }`;
const pair = (first, second) => ranged(first, "B[i, j] = A[i + 1, j];") + ranged(second, "A[i, j] = B[i + 1, j];");
const bothStages = (sweeps) => [
  [kernel(GRIDS, sweeps), "fuse=force"],
  [kernel(GRIDS, `for t 0 3 { ${sweeps} }`), "fuse=0 time-tile=force"],
  [kernel(GRIDS, `for t 0 3 { ${sweeps} }`), "fuse=0 time-tile=force threads=2"],
];

slow("a joint loop keeps to every bound of its sweeps", (t) => {
  const floored = (size) => `max affine_map<()[s] -> (${-(2 ** 40)}, s)>()[%${size}] to 8`;
  for (const sweeps of [
    pair(`0 to ${capped(2 ** 40, "n")}`, `0 to ${capped(2 ** 40, "m")}`),
    pair(`0 to ${capped(2 ** 40, "n")}`, `1 to ${capped(2 ** 40, "n")}`),
    pair(floored("n"), floored("m")),
    pair(floored("n"), floored("n")),
  ]) {
    for (const [text, options] of bothStages(sweeps)) t.not(checked(t, text, options).taken, "");
  }
});

test("the sweeps of a tile are fused within that tile", (t) => {
  const tile = "affine_map<(d) -> (d)>(%ii) to min affine_map<(d)[s] -> (s, d + 3)>(%ii)[%n]";
  const text = kernel(GRIDS, `for ii 0 n step 3 { ${pair(tile, tile)} }`);
  const { taken, output } = checked(t, text, "fuse=force time-tile=0");
  t.regex(taken, /^fusing/);
  t.regex(output, /affine\.for .* to min /);
});

slow("sweeps that may lie far apart stay apart", (t) => {
  const empty = `${2 ** 40} to ${2 ** 40}`;
  for (const sweeps of [pair("0 to 4", empty), pair("0 to 2", "%n to %m")]) {
    for (const [text, options] of bothStages(sweeps)) t.regex(checked(t, text, options).declined, /far more iter/);
  }
});

test("a boundary row far below zero adds no windows", (t) => {
  const rows = "for j 0 n { A[0, j] = C[t, j]; } for j 0 n { A[n - 1, j] = C[t, j]; }";
  const text = kernel(GRIDS, `for t 0 m { ${rows} ${stencil("B", "A")} ${stencil("A", "B")} }`);
  const { output, taken } = checked(t, text, "time-tile=force");
  t.regex(taken, /^tiling/);
  t.is(changeInResults(text, output, { args: [`${-(2 ** 40)}`, "2"], dims: Array(6).fill(10) }), undefined);
});

test("bounds near the end of 64 bits are not shifted", (t) => {
  const range = `0 to ${capped(2n ** 63n - 1n, "n")}`;
  for (const [text, options] of bothStages(pair(range, range))) {
    t.regex(checked(t, text, options).declined, /could overflow/);
  }
});

test("arithmetic between two loops is computed before both", (t) => {
  const between = "`%c = arith.constant 2.0 : f64`";
  const text = kernel(
    GRIDS,
    PRODUCER + between + over(`C[i, j] = B[i, j]; \`affine.store %c, %A[%i, %j] : memref<${GRID}>\``),
  );
  t.is(loopsIn(checked(t, text).output), 3);
});

test("a store between two loops keeps them apart", (t) => {
  t.is(checked(t, kernel(GRIDS, `${PRODUCER} B[0, 0] = A[1, 1]; ${CONSUMER}`), "fuse=force").taken, "");
});

slow("innermost loops take turns in strips", (t) => {
  const text = kernel(ROWS, "for i 0 n { B[i] = A[i]; } for i 0 n { C[i] = B[i + 1] A[i]; }");
  t.regex(checked(t, text, "", { parameters: { assumed_size: 1e7 } }).taken, /in strips of \d+ with a shift of 1/);
  t.regex(checked(t, text, "fuse=force time-tile-size=3").taken, /in strips of 3/);
});

slow("data that stays in the cache is no reason to fuse", (t) => {
  const { taken, declined } = checked(t, kernel(GRIDS, PRODUCER + CONSUMER), "", { parameters: { assumed_size: 50 } });
  t.is(taken, "");
  t.regex(declined, /stays in the cache/);
});

slow("no shift makes up for a transposed read, or for buffers that may overlap", (t) => {
  const transposed = kernel(GRIDS, PRODUCER + over("C[i, j] = B[j, i] B[i, j] A[i, j];"));
  t.regex(checked(t, transposed, "fuse=force").declined, /would reverse a dependence/);
  const aliased = checked(t, kernel(GRIDS, PRODUCER + CONSUMER), "fuse=force", {
    parameters: { arguments_may_alias: 1 },
  });
  t.regex(aliased.declined, /would reverse a dependence/);
});

test("a loop with an op of unknown effect is not fused", (t) => {
  const text = kernel(GRIDS, PRODUCER + over('C[i, j] = B[i, j]; `"other.op"() : () -> ()`'));
  const { decisions } = optimized(text, { passes: "affine-loop-optimize{fuse=force}" });
  t.regex(decisions[0].steps.find(({ step }) => step === "fuse").reason, /unknown effect/);
});

test("parallel loops are fused only into a parallel loop", (t) => {
  const first = over("B[i, j] = A[i, j];", "pfor");
  const { output } = checked(t, kernel(GRIDS, first + over("C[i, j] = B[i, j];", "pfor")));
  t.is(output.match(/affine\.parallel/g).length, 1);
  const declined = (second) => checked(t, kernel(GRIDS, first + second), "fuse=force").declined;
  t.regex(declined(over("C[i, j] = B[i, j];")), /parallel loop sequential: 'affine.for' at line 8/);
  t.regex(declined(over("C[i + 1, j] = B[i + 1, j];", "pfor")), /parallel loop carry a dependence/);
  const behind = "pfor i 1 n { for j 0 n { C[i, j] = B[i, j] B[i - 1, j]; } }";
  t.regex(declined(behind), /parallel loop carry a dependence/);
});

slow("a nest that a user's rule refuses is not fused", (t) => {
  const refusing = ruleFile('refusal("is mine", M) :- buffer_name(M, "C").');
  t.is(checked(t, kernel(GRIDS, PRODUCER + CONSUMER), "fuse=force", refusing).taken, "");
});

test("a time loop over more than the cache holds is tiled", (t) => {
  const { taken, output } = checked(t, kernel(GRIDS, JACOBI));
  t.regex(taken, /with a skew of 2, keeps its rows in L2/);
  t.notRegex(output, /affine\.if/);
});

test("without time tiling, the sweeps of a time loop are fused", (t) => {
  t.regex(checked(t, kernel(GRIDS, JACOBI), "time-tile=0").taken, /^fusing .* with a shift of 1/);
  t.is(checked(t, kernel(GRIDS, JACOBI), "time-tile=0 fuse=0").taken, "");
});

for (const size of [1, 2, 3]) {
  test(`time tiles of ${size} keep the results, with boundary rows and columns`, (t) => {
    const top = "for j 0 n { A[0, j] = C[t, j]; }";
    const bottom = "for j 0 n { A[n - 1, j] = A[n - 1, j] C[t, j]; }";
    const side = "for i 0 n { B[i, 0] = B[i, 1]; }";
    const text = kernel(GRIDS, `for t 0 m { ${top} ${stencil("B", "A")} ${side} ${stencil("A", "B")} ${bottom} }`);
    t.regex(checked(t, text, `time-tile-size=${size}`).taken, new RegExp(`by ${size} steps over ${size} rows`));
  });
}

slow("on several threads, blocks of steps run as a pipeline", (t) => {
  for (const options of ["threads=2", "threads=2 time-tile-size=2", "threads=3 time-tile-size=1"]) {
    const { taken, output } = checked(t, kernel(GRIDS, JACOBI), options);
    t.regex(taken, /on \d threads/);
    t.is(output.match(/affine\.parallel/g).length, 1);
  }
});

test("tile-size neither forces time tiles nor sizes strips", (t) => {
  t.is(checked(t, kernel(GRIDS, JACOBI), "tile-size=2", { parameters: { assumed_size: 50 } }).taken, "");
  const text = kernel(ROWS, "for i 0 n { B[i] = A[i]; } for i 0 n { C[i] = B[i + 1] A[i]; }");
  t.is(checked(t, text, "fuse=force tile-size=3").taken, checked(t, text, "fuse=force").taken);
});

test("a time loop that records each step is declined with a reason, unless it is forced", (t) => {
  const recording = "for i 1 (n - 1) { for j 0 n { C[t, i] = B[i, j]; } }";
  const text = kernel(GRIDS, `for t 0 m { ${stencil("B", "A")} ${stencil("A", "B")} ${recording} }`);
  t.regex(checked(t, text, "fuse=0").declined, /each step stores to other data/);
  t.regex(checked(t, text, "fuse=0 time-tile-size=2").taken, /by 2 steps/);
});

test("loops over two views of one buffer are fused", (t) => {
  const view = (name) => `%${name} = memref.cast %B : memref<${GRID}> to memref<${GRID}>`;
  const body = over("V[i, j] = A[i, j];") + over("C[i, j] = W[i, j];");
  const text = kernel({ ...GRIDS, V: GRID, W: GRID }, body, { before: `${view("V")}\n${view("W")}` });
  t.regex(checked(t, text).taken, /^fusing/);
});

slow("allocations and iter_args are declined with a reason, and vector accesses by fusion alone", (t) => {
  for (const ops of [
    `%w = affine.vector_load %B[%i, %j] : memref<${GRID}>, vector<1xf64>
     affine.vector_store %w, %C[%i, %j] : memref<${GRID}>, vector<1xf64>`,
    "%cell = memref.alloca() : memref<f64>",
    `%z = arith.constant 1.0 : f64
     %r = affine.for %k = 0 to 2 iter_args(%s = %z) -> f64 {
       %u = arith.addf %s, %s : f64
       affine.yield %u : f64
     }
     affine.store %r, %C[%i, %j] : memref<${GRID}>`,
  ]) {
    const sweeps = PRODUCER + over(`C[i, j] = B[i, j]; \`${ops}\``);
    for (const [text, options] of bothStages(sweeps).slice(0, 2)) {
      const { taken, declined } = checked(t, text, `${options} inline=0 contract=0`);
      if (ops.includes("vector") && options.includes("time-tile")) {
        t.regex(taken, /^tiling the time loop/);
        continue;
      }
      const [, op, line] = /is not supported .*: '(.*)' at line (\d+)/.exec(declined);
      t.regex(text.split("\n")[line - 1], new RegExp(`%(w|cell|r) = ${op}`));
    }
  }
});

test("a periodic boundary allows no skew", (t) => {
  const text = kernel(
    GRIDS,
    `for t 0 m { for j 1 (n - 1) { A[0, j] = A[n - 2, j]; } ${stencil("B", "A")} ${stencil("A", "B")} }`,
  );
  t.regex(checked(t, text, "time-tile=force fuse=0").declined, /would reverse a dependence/);
});

test("parallel sweeps are not tiled in time", (t) => {
  const text = kernel(GRIDS, JACOBI.replaceAll("for i 1 (n - 1)", "pfor i 1 n"));
  t.regex(checked(t, text, "time-tile=force").declined, /would break up a parallel loop/);
});

for (const options of ["fuse=force time-tile=0", "fuse=force time-tile=force time-tile-size=2 threads=2"]) {
  long(`random programs keep their results under ${options}`, (t) => {
    const { failure } = checkTransform(transformer(`affine-loop-optimize{${ALONE} ${options}}`), {
      count: scaled(60),
      first: 0,
    });
    t.is(failure, undefined);
  });
}
