/** Nests in which scalars and the grouping of statements stand in the way. Each function takes a Kit. */
import { FOLDS } from "./folds.js";

/** Draws updates of one accumulator. Now and then one is of another kind, and so does not commute with the rest. */
function folder({ random }) {
  const draw = () => (random.chance(0.55) ? random.pick(["add", "add", "add", "sub"]) : random.pick(FOLDS));
  const [usual, flagged] = [draw(), random.chance(0.5)];
  return (target, ...terms) => {
    const fold = random.chance(0.85) ? usual : draw();
    return {
      kind: "assign",
      target,
      op: "fold",
      fold,
      flagged,
      reads: [target, ...terms],
      salt: random.integer(1, 30),
    };
  };
}

/** One to three sums, each over the loops from some depth inward, of a matrix or a cube. */
export function reductions(kit) {
  const { draft, random } = kit;
  const depth = random.pick([2, 2, 3]);
  const sizes = Array.from({ length: depth }, () => kit.size(depth === 2 ? 9 : 6));
  const inputs = random.several(1, 2, () => kit.array(depth));
  const order = random.shuffled([...sizes.keys()]);
  const term = (loops) => random.pick(inputs)(...order.map((level) => loops[level] ?? 0));
  const drawSum = () => ({ from: random.pick([0, 0, 1, depth - 1]), fold: folder(kit), isDirect: random.chance(0.35) });
  const sums = random.several(1, random.pick([1, 1, 2, 3]), drawSum);

  const update = ({ place, fold }, loops) => {
    const nodes = random.several(1, random.pick([1, 1, 1, 2]), () =>
      fold(place, ...random.several(1, 2, () => term(loops))),
    );
    const guarded = random.chance(0.1) ? [kit.guard(nodes, loops, term(loops))] : nodes;
    // A running total that is looked at may not be regrouped.
    return [...guarded, ...kit.perhaps(0.1, () => kit.copy(kit.array(loops.length)(...loops), place))];
  };
  const open = (sum, loops) => {
    const result = kit.array(loops.length, loops.length === 0 ? "argument" : undefined)(...loops);
    if (sum.isDirect) {
      const place = random.chance(0.25) ? kit.array(1)(random.chance(0.5) ? 0 : ["lookup", loops[0] ?? 1]) : result;
      return { ...sum, place, before: [], after: [] };
    }
    const [allocation, place] = kit.temporary(loops);
    const start = { kind: "assign", target: place, op: "round", reads: kit.perhaps(0.5, () => result), salt: 3 };
    const before = [...allocation, ...(place.value || random.chance(0.8) ? [start] : [])];
    return { ...sum, place, before, after: [draft.assign(result, random.pick(["copy", "mix"]), [place])] };
  };
  const level = (loops, outer) => {
    if (loops.length === depth) return outer.flatMap((sum) => update(sum, loops));
    const own = sums.filter(({ from }) => from === loops.length).map((sum) => open(sum, loops));
    const upper = loops.length > 0 && random.chance(0.12) ? loops.at(-1) : sizes[loops.length];
    return [
      ...own.flatMap(({ before }) => before),
      kit.loop(0, upper, (name) => level([...loops, name], [...outer, ...own])),
      ...outer.flatMap((sum) => kit.perhaps(0.15, () => update(sum, loops))),
      ...own.flatMap(({ after }) => after),
    ];
  };
  return level([], []);
}

/** A temporary that holds a sum, as in symm, or one value between two statements. */
export function temporaries(kit) {
  const { random } = kit;
  const [a, b, c] = [kit.array(2), kit.array(2), kit.array(2)];
  const sizes = [kit.size(7), kit.size(7)];
  if (random.chance(0.3)) {
    return kit.shuffledNest(sizes, (i, j) => {
      const [allocation, cell] = kit.temporary([i, j]);
      const [set, use] = [kit.mix(cell, a(i, j), b(i, j)), kit.mix(c(i, j), c(i, j), cell)];
      const odd = () =>
        random.pick([
          [use, set],
          [kit.guard([set], [i, j], a(i, j)), use],
        ]);
      return [...allocation, ...(cell.value || random.chance(0.65) ? [set, use] : odd())];
    });
  }
  return kit.nest(sizes, (i, j) => {
    const upper = random.chance(0.4) ? i : kit.size(7);
    const update = (sum, k) => [
      ...kit.perhaps(0.4, () => kit.add(c(k, j), b(i, j), a(i, k))),
      kit.add(sum, b(k, j), a(i, k)),
    ];
    return kit.summed(c(i, j), [i, j], (sum) => kit.nest([upper], (k) => update(sum, k)), 1);
  });
}

/** A load that stands outside the loop that uses it. That loop may overwrite what was loaded. */
export function hoistedLoads(kit) {
  const { random } = kit;
  const [b, c] = [kit.array(2), kit.array(2)];
  const a = random.pick([b, c, kit.array(2), kit.array(2)]);
  const isDeep = random.chance(0.6);
  return kit.shuffledNest(isDeep ? [kit.size(7), kit.size(7)] : [kit.size()], (i, k = i) => {
    const value = kit.variable();
    const load = random.chance(0.6) ? kit.copy(value, a(i, k)) : kit.mix(value, a(i, k));
    const inner = () => kit.nest([kit.size(7)], (j) => [kit.add(c(i, j), value, b(k, j))]);
    return [load, ...kit.perhaps(0.15, () => kit.mix(a(i, k), value)), ...inner(), ...kit.perhaps(0.2, inner)];
  });
}

/** Several stores in one body that share loads, as in bicg, and want different orders of the loops. */
export function sharedLoads(kit) {
  const { random } = kit;
  const arrays = random
    .several(3, 4, () => random.pick([1, 2, 2]))
    .map((rank) => ({ rank, at: kit.array(rank), isFlipped: random.chance(0.5) }));
  return kit.nest([kit.size(), kit.size()], (...loops) => {
    const element = ({ rank, at, isFlipped }, reach) =>
      at(...(isFlipped ? loops.toReversed() : loops).slice(0, rank).map((loop) => kit.near(loop, reach)));
    const read = () => element(random.pick(arrays), random.pick([0, 0, 1]));
    const shared = random.several(1, 2, () => kit.hoisted(random.chance(0.6) ? kit.array(2)(...loops) : read(), 1));
    const stores = random
      .shuffled(arrays)
      .slice(0, random.integer(2, 3))
      .map((array) => {
        const [target, [, value]] = [element(array, 0), random.pick(shared)];
        return random.chance(0.5) ? kit.add(target, value, read()) : kit.mix(target, value, read());
      });
    return [...shared.flatMap(([nodes]) => nodes), ...stores];
  });
}

/** Guards with two branches, inside each other, and around loops. */
export function branches(kit) {
  const { random } = kit;
  const [a, b] = [kit.array(2), kit.array(2)];
  const [rows, columns] = [kit.size(), kit.size()];
  const body = (i, j, depth) => {
    const neighbour = () => random.pick([a, b, b])(kit.near(i), kit.near(j));
    if (depth === 0)
      return [kit.mix(random.pick([a, a, b])(i, j), a(i, j), random.chance(0.5) ? b(i, j) : neighbour())];
    const inner = () => body(i, j, random.integer(0, depth - 1));
    return [kit.guard(inner(), [i, j], neighbour(), kit.perhaps(0.6, inner)), ...kit.perhaps(0.25, inner)];
  };
  if (random.chance(0.65)) return kit.shuffledNest([rows, columns], (i, j) => body(i, j, 2));
  return kit.nest([columns], (j) => {
    const inner = () => kit.nest([rows], (i) => body(i, j, random.integer(0, 1)));
    return [kit.guard(inner(), [j], b(0, j), kit.perhaps(0.6, inner))];
  });
}
