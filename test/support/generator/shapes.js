/** The nests of a program: free ones, and variations on the kernels that optimizers are built for. */
import { freeNest } from "./free-nest.js";
import { plus } from "./indices.js";

const SHAPES = { product, solver, stencil, producerConsumer };

export function drawNests(draft) {
  const { random } = draft;
  const shaped = Object.entries(SHAPES).flatMap(([feature, draw]) => (draft.uses(feature) ? draw(draft) : []));
  if (shaped.length > 0) return shaped;
  const arrays = [
    draft.array(random.pick([1, 2, 2, 2, 2, 2, 3])),
    ...random.several(0, 2, () => draft.array(random.pick([1, 2, 2, 2, 3]))),
  ];
  const cells = draft.uses("scalarCells", 0.5) ? [draft.array(0, random.pick(["argument", "scratch"]))] : [];
  const first = freeNest(draft, [...arrays, ...cells]);
  return draft.uses("siblings") ? [...first, ...freeNest(draft, random.shuffled(arrays))] : first;
}

/** A perfect nest over these bounds, whose body is `drawBody(...names)`. */
function band(draft, bounds, drawBody, names = []) {
  if (names.length === bounds.length) return drawBody(...names);
  const own = bounds[names.length] ?? draft.bounds(names, 3);
  return [draft.loop(own, (name) => band(draft, bounds, drawBody, [...names, name]))];
}

const between = (lower, upper) => ({ lower: [lower], upper: [upper] });

/** `target`, updated in place by a product, perhaps under a guard. */
function accumulate(draft, loops, target, left, right) {
  return draft.guarded([draft.assign(target, "product", [target, left, right])], loops, () => left);
}

/** Where a kernel sums into `target`: there, in iter_args or in a scalar cell. `drawLoops` takes the place. */
function summed(draft, target, drawLoops) {
  const inCell = draft.uses("scalarCells");
  if (!inCell && !draft.uses("iterArgs")) return drawLoops(target);
  const sum = inCell ? draft.at(draft.array(0, "scratch"), []) : { value: draft.fresh("xy") };
  return [draft.assign(sum, "copy", [target]), ...drawLoops(sum), draft.assign(target, "copy", [sum])];
}

/** C += A * B in any order of the loops, with operands that may be transposed, shifted or C itself. */
function product(draft) {
  const { random } = draft;
  const [c, a] = [draft.array(2), draft.array(2)];
  const b = random.pick([a, c, draft.array(2), draft.array(2), draft.array(2), draft.array(2)]);
  const operand = (array, subscripts, loops) => {
    const varied = subscripts.map((index) => (random.chance(0.4) ? draft.varied(index, loops) : index));
    return draft.at(array, random.chance(0.25) ? varied.reverse() : varied);
  };
  const update = (sum, ...loops) => {
    const [i, j, k] = loops;
    return accumulate(draft, loops, sum, operand(a, [i, k], loops), operand(b, [k, j], loops));
  };
  if (!["imperfect", "iterArgs", "scalarCells"].some((feature) => draft.uses(feature))) {
    return band(draft, [undefined, undefined, undefined], (...names) => {
      const [i, j, k] = random.shuffled(names);
      return update(draft.at(c, [i, j]), i, j, k);
    });
  }
  return band(draft, [undefined, undefined], (i, j) => {
    const target = draft.at(c, [i, j]);
    const scale = () => (draft.uses("imperfect", 0.6) ? [draft.assign(target, "mix", [target])] : []);
    const loop = (sum) => band(draft, [draft.bounds([i, j], 3)], (k) => update(sum, i, j, k));
    return [...scale(), ...summed(draft, target, loop), ...scale()];
  });
}

/** The loops of lu, cholesky, trmm or trisolv. A few bounds and subscripts are off by one, which changes what is legal. */
function solver(draft) {
  const { random } = draft;
  const [a, n] = [draft.array(2), draft.size(random.pick([2, 3]))];
  const near = (index) => (random.chance(0.06) ? plus(index, random.pick([-1, 1])) : index);
  const at = (...subscripts) => draft.at(a, subscripts.map(near));
  const over = (lower, upper, drawBody) => band(draft, [between(near(lower), near(upper))], drawBody);
  const dot = (target, lower, upper, drawFactors) =>
    summed(draft, target, (sum) => over(lower, upper, (k) => accumulate(draft, [k], sum, ...drawFactors(k))));
  const scale = (target, pivot) => draft.assign(target, "mix", [target, pivot]);
  const lu = (i) => [
    ...over(0, i, (j) => [...dot(at(i, j), 0, j, (k) => [at(i, k), at(k, j)]), scale(at(i, j), at(j, j))]),
    ...over(i, n, (j) => dot(at(i, j), 0, i, (k) => [at(i, k), at(k, j)])),
  ];
  const cholesky = (i) => [
    ...over(0, i, (j) => [...dot(at(i, j), 0, j, (k) => [at(i, k), at(j, k)]), scale(at(i, j), at(j, j))]),
    ...dot(at(i, i), 0, i, (k) => [at(i, k), at(i, k)]),
    scale(at(i, i), at(i, i)),
  ];
  const trmm = (i, other = draft.array(2)) =>
    over(0, n, (j) => [
      ...dot(at(i, j), plus(i, 1), n, (k) => [draft.at(other, [k, i]), at(k, j)]),
      scale(at(i, j), at(i, j)),
    ]);
  const trisolv = (i, x = draft.array(1)) => [
    ...dot(draft.at(x, [i]), 0, i, (j) => [at(j, i), draft.at(x, [j])]),
    scale(draft.at(x, [i]), at(i, i)),
  ];
  return over(0, n, random.pick([lu, lu, cholesky, cholesky, trmm, trisolv]));
}

/** A sweep that computes each element of `to` from elements of `from` that are `reach` away at most. */
function sweep(draft, bounds, to, from, reach) {
  const { random } = draft;
  const columnWise = random.chance(0.5);
  return band(draft, bounds, (...loops) => {
    const subscripts = columnWise ? loops.toReversed() : loops;
    const neighbour = () => subscripts.map((index) => plus(index, random.integer(-reach, reach)));
    const reads = random.several(1, 3, () => draft.at(from, neighbour()));
    const target = draft.at(to, subscripts);
    return draft.guarded(
      [draft.assign(target, "mix", random.chance(0.5) ? [target, ...reads] : reads)],
      loops,
      () => reads[0],
    );
  });
}

/** Time steps of a sweep in place, or of two sweeps between two arrays. */
function stencil(draft) {
  const rank = draft.random.pick([1, 2, 2]);
  const [a, b] = [draft.array(rank), draft.array(rank)];
  const bounds = Array.from({ length: rank }, () => draft.bounds([], rank + 1));
  return band(draft, [between(0, draft.size(4))], () =>
    draft.random.chance(0.5)
      ? sweep(draft, bounds, a, a, 1)
      : [...sweep(draft, bounds, b, a, 1), ...sweep(draft, bounds, a, b, 1)],
  );
}

/** Sibling nests, each of which reads what the one before wrote, and may overwrite what that one read. */
function producerConsumer(draft) {
  const { random } = draft;
  const rank = random.pick([1, 2, 2, 2]);
  const drawBounds = () => Array.from({ length: rank }, () => draft.bounds([], rank));
  const [bounds, chain] = [drawBounds(), [draft.array(rank), draft.array(rank)]];
  chain.push(...random.several(1, 2, () => (random.chance(0.25) ? chain[0] : draft.array(rank))));
  return chain.slice(1).flatMap((to, stage) => {
    const own = random.chance(0.8) ? bounds : drawBounds();
    return sweep(draft, own, to, chain[stage], random.pick([0, 0, 1, 2]));
  });
}
