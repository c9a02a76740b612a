/** Plain nests join the tiles of a matrix product. */
import test from "ava";
import { loopwright } from "../support/command.js";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized, ruleFile } from "../support/kernel.js";
import { sampled, slow } from "../support/suites.js";

const PASSES = "affine-loop-optimize";
/** Caches in which a product of a few dozen rows needs several blocks, and leaves some of each unfilled. */
const SMALL = {
  passes: `${PASSES}{fuse=force}`,
  parameters: { l1_bytes: 2048, l2_bytes: 4096 },
  ...ruleFile('violation("is not fully tiled", S) :- depth(S, 3), loop(L, S, 0), (!fully_tiled(S) ; !jammed(L, _)).'),
};

function layer({
  rows = 14,
  lanes = 42,
  steps = 20,
  type = "f64",
  operand = "B[k, j]",
  epilogue = "D[i, j] = C[i, j] V[j];",
}) {
  const plane = (body) => `for i 0 ${rows} { for j 0 ${lanes} { ${body} } }`;
  const result = `${rows}x${lanes}x${type}`;
  const B = operand === "B[k, j]" ? `${steps}x${lanes}x${type}` : `${lanes}x${steps}x${type}`;
  const product = `for k 0 ${steps} { C[i, j] = A[i, k] ${operand} C[i, j]; }`;
  return kernel(
    { A: `${rows}x${steps}x${type}`, B, V: `${lanes}x${type}`, C: result, D: result },
    ["C[i, j] = 1.0;", product, epilogue, "D[i, j] = D[i, j] V[j];"].map(plane).join(" "),
  );
}

const fusionsIn = ({ decisions }) => decisions.map(({ steps }) => steps.filter(({ step }) => step === "fuse"));
const inTiles = (result) =>
  fusionsIn(result).map((steps) => steps.some(({ taken, reason }) => taken && /in the tiles/.test(reason)));
const outermostIn = ({ output }) => output.match(/^ {4}affine\.(for|parallel)/gm).length;

for (const [index, [name, shape]] of Object.entries({
  f64: {},
  f32: { type: "f32", steps: 36 },
  transposed: { operand: "B[j, k]" },
}).entries()) {
  sampled(index, 3)(`${name}: a fill, a product and two epilogues become one nest with the same bits`, (t) => {
    const text = layer(shape);
    const result = optimized(text, SMALL);
    t.deepEqual(inTiles(result), [true, true, true, true]);
    t.is(outermostIn(result), 1);
    t.regex(result.output, /vector</);
    t.is(changeInResults(text, result.output, {}), undefined);
  });
}

const LARGE = layer({ rows: 512, lanes: 512, steps: 512 });

slow("under default options, the loops are both tiled and fused", (t) => {
  const goal = 'tiled(A, Size), fused(A, B), loop_name(A, "j")';
  const { stdout } = loopwright(["query", `-${PASSES}`, "-", goal, "--json"], { input: LARGE });
  const { nests } = JSON.parse(stdout);
  t.deepEqual(
    nests.map(({ answers }) => answers.length),
    [3, 3, 3, 3],
  );
  t.regex(optimized(LARGE, { passes: PASSES }).output, new RegExp(` step ${nests[1].answers[0].values.Size} `));
});

test("the guests run on the threads of their host", (t) => {
  const result = optimized(LARGE, { passes: `${PASSES}{threads=2}` });
  t.deepEqual(inTiles(result), [true, true, true, true]);
  t.is(outermostIn(result), 1);
});

slow("a violation keeps a nest out of the tiles, and leaves the tiles in place", (t) => {
  const under = (rule) => optimized(LARGE, { passes: PASSES, ...ruleFile(rule) });
  const apart = under('violation("apart", A) :- fused(A, _).');
  t.is(apart.output, optimized(LARGE, { passes: `${PASSES}{fuse=0}` }).output);
  t.regex(fusionsIn(apart)[1][0].reason, /in the tiles .* has the violation "apart"/);
  t.deepEqual(inTiles(under('violation("apart", A) :- fused(A, _), loop_line(A, 2).')), [false, true, true, true]);
});

test("an epilogue that reads another tile stays outside, with a witness", (t) => {
  const text = layer({ rows: 12, lanes: 32, epilogue: "D[i, j] = C[i, j] C[11 - i, j];" });
  const result = optimized(text, SMALL);
  t.deepEqual(inTiles(result), [true, true, false, false]);
  const [, i, j, row, lane] = /from \(i = (\d+), j = (\d+).*\) to \(i = (\d+), j = (\d+)\)/
    .exec(fusionsIn(result)[2][0].reason)
    .map(Number);
  t.deepEqual([i, j], [11 - row, lane]);
  t.is(changeInResults(text, result.output, {}), undefined);
});

slow("the page shows the one nest that is emitted", (t) => {
  const { stdout } = loopwright(["explain", `-${PASSES}`, "-", "--at", "2", "--html", "-"], { input: LARGE });
  t.regex(/After, with the nests[^]*?<\/pre>/.exec(stdout)[0], /vector\.broadcast/);
});

test("a product whose rows a rule keeps from being jammed takes no guests", (t) => {
  const text = layer({ rows: 60, lanes: 400, steps: 500 });
  const result = optimized(text, { passes: PASSES, ...ruleFile('violation("mine", L) :- jammed(L, _).') });
  t.regex(result.output, /vector</);
  t.deepEqual(inTiles(result), [false, false, false, false]);
});
