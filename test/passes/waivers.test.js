import test from "ava";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized, ruleFile } from "../support/kernel.js";
import { sampled, slow } from "../support/suites.js";

const OPEN = "?x?xf64";
const PRODUCT = "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }";
const nest = (body) => kernel({ n: "index", A: OPEN, B: OPEN, C: OPEN }, body);

function under(rules, { body = PRODUCT, options = "" } = {}) {
  const { output, decisions } = optimized(nest(body), {
    passes: `affine-loop-optimize{${options}}`,
    ...ruleFile(rules),
  });
  const taken = decisions[0].steps.flatMap(({ step, taken }) => (taken && step !== "prefetch" ? step : []));
  return { output, taken: taken.toSorted(), order: decisions[0].order.join() };
}

function keepsBits(t, output, body = PRODUCT) {
  for (const n of [0, 7, 33])
    t.is(changeInResults(nest(body), output, { args: [`${n}`], dims: Array(6).fill(n + 1) }), undefined, `n = ${n}`);
}

const AGAINST = {
  vectorize: 'violation("scalar j", L) :- vectorized(L, _), loop_name(L, "j").',
  jam: 'violation("rolled", L) :- jammed(L, _).',
  tile: 'violation("whole", L) :- tiled(L, _).',
  pack: 'violation("in place", A) :- packed(A).',
};

// An operand is packed for a tile that has rows, lanes and blocks, so packing goes with any of those.
for (const [index, [stage, left]] of [
  ["vectorize", ["jam", "tile"]],
  ["jam", ["tile", "vectorize"]],
  ["tile", ["jam", "vectorize"]],
  ["pack", ["jam", "tile", "vectorize"]],
].entries()) {
  sampled(index, 4)(`a rule against ${stage} leaves a product ${left.join(" and ")}`, (t) => {
    const { taken, output } = under(AGAINST[stage]);
    t.deepEqual(taken, left);
    t.is(/vector</.test(output), stage !== "vectorize");
    t.notRegex(output, /memref\.alloc/);
    keepsBits(t, output);
  });
}

slow("rules against jamming and vectors together leave the tiles", (t) => {
  const { taken, output } = under(`${AGAINST.jam} violation("scalar", L) :- vectorized(L, _).`);
  t.deepEqual(taken, ["tile"]);
  keepsBits(t, output);
});

slow("a rule against the blocks of one loop leaves those of the other", (t) => {
  const { output } = under('violation("whole k", L) :- tiled(L, _), loop_name(L, "k").');
  const steps = (text) =>
    new Set([...text.matchAll(/ step (\d+)/g)].map(([, step]) => Number(step)).filter((step) => step > 32));
  t.is(steps(under("").output).size, 2);
  t.is(steps(output).size, 1);
});

test("a rule that keeps k inside leaves a product its tiles and vectors", (t) => {
  const { taken, order, output } = under(
    'charge("keep k inside", L, 1) :- loop_name(L, "k"), !innermost(L). weight("keep k inside", 0, 1).',
  );
  t.deepEqual(taken, ["jam", "pack", "tile", "vectorize"]);
  t.is(order, "i,j,k");
  keepsBits(t, output);
});

slow("the points of a tile can take every order, with the same bits", (t) => {
  const body = "for i 0 n { for j 0 n { for k (i + 1) n { B[i, j] = A[k, i] B[k, j] B[i, j]; } } }";
  for (const [first, last] of ["ik", "jk", "ji", "ki", "kj"]) {
    const rules = `violation("order", L) :- (loop_name(L, "${first}"), !outermost(L) ; loop_name(L, "${last}"), !innermost(L)).`;
    const { taken, order, output } = under(rules);
    t.regex(order, new RegExp(`^${first},.,${last}$`));
    t.true(taken.includes("jam") && taken.includes("vectorize"));
    keepsBits(t, output);
  }
  const options = "tile-size=4 jam-factor=2 vector-width=2";
  keepsBits(t, under('violation("order", L) :- loop_name(L, "k"), !innermost(L).', { body, options }).output, body);
});

slow("what is waived keeps its threads, and its bits", (t) => {
  for (const rules of Object.values(AGAINST)) {
    const { output } = under(rules, { options: "threads=2" });
    t.regex(output, /affine\.parallel/);
    keepsBits(t, output);
  }
});

slow("a rule that reads the outcome and forbids nothing changes nothing", (t) => {
  const rules = `violation("never", L) :-
    (tiled(L, _) ; jammed(L, _) ; vectorized(L, _) ; innermost(L) ; packed(A), access(A, S, _), loop(L, S, _)), loop_line(L, 0).`;
  for (const body of [PRODUCT, "for i 0 n { for j 0 n { A[i, j] = B[j, i]; } }"])
    t.is(under(rules, { body }).output, under("", { body }).output);
});
