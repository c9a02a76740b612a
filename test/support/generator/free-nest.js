/** Nests of no particular shape. */
import { plus, times } from "./indices.js";

/** One nest, of depth 1 to 5, over `arrays`; the first of them is the one most often written. */
export function freeNest(draft, arrays) {
  const { random } = draft;
  const depth = random.pick([1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5]);
  // One plan for the nest makes the accesses agree on which order of the loops would be best.
  const columnWise = random.chance(0.7);
  const uses = arrays.map((array) => useOf(draft, array, depth, columnWise));
  return nest({ draft, depth, loops: [], uses, values: [], distant: random.pick([0.1, 0.4, 0.7]) });
}

/** An array, and the level of the loop that usually drives each of its subscripts. */
function useOf({ random }, array, depth, columnWise) {
  const all = random.shuffled(Array.from({ length: Math.max(depth, array.rank) }, (_, level) => level));
  const levels = all.slice(0, array.rank);
  return { array, levels: columnWise && random.chance(0.85) ? levels.sort((a, b) => b - a) : levels };
}

/** The nodes for the next level of a nest. `scope` has the loops, arrays and SSA variables that they may use. */
function nest(scope) {
  const { draft, depth, loops } = scope;
  const loop = (outer, drawLast = () => []) =>
    draft.loop(draft.bounds(loops, depth), (name) => {
      const inner = { ...outer, loops: [...loops, name] };
      return [...level(inner), ...drawLast(inner)];
    });
  const isLast = loops.length === depth - 1;
  if (draft.uses("iterArgs", isLast ? 0.8 : 0.2)) return reduction(scope, { value: draft.fresh("xy") }, loop);
  if (draft.uses("scalarCells", isLast ? 0.5 : 0.1)) {
    const storage = draft.random.pick(["scratch", "scratch", "alloca", "argument"]);
    return reduction(scope, draft.at(draft.array(0, storage), []), loop);
  }
  return [loop(scope)];
}

/** Starts an accumulator, updates it in a loop and stores it. A third of these loops do other work as well. */
function reduction(scope, accumulator, busyLoop) {
  const { draft, depth, loops } = scope;
  const op = draft.random.pick(["sum", "product", "mix"]);
  const update = (inner) => {
    const terms = op === "product" ? [read(inner), read(inner)] : [read(inner)];
    return draft.guarded([draft.assign(accumulator, op, [accumulator, ...terms])], inner.loops, () => read(inner));
  };
  const plainLoop = (outer) =>
    draft.loop(draft.bounds(outer.loops, depth), (name) => {
      const inner = { ...outer, loops: [...outer.loops, name] };
      return inner.loops.length < depth ? [plainLoop(inner)] : update(inner);
    });
  const start = draft.assign(accumulator, "mix", loops.length > 0 ? draft.random.several(0, 1, () => read(scope)) : []);
  const loop = draft.random.chance(0.33) ? busyLoop(scope, update) : plainLoop(scope);
  const target = element(scope, scope.uses[0]);
  return [start, loop, draft.assign(target, "mix", [target, accumulator])];
}

/** The body of a loop. */
function level(outer) {
  const { draft, depth, loops } = outer;
  const isInnermost = loops.length === depth;
  const [prelude, scope] = declarations(outer, isInnermost ? 0.25 : 0.6);
  if (isInnermost) return [...prelude, ...statements(scope, draft.random.pick([1, 1, 1, 2, 2, 3]))];
  const around = (probability) => (draft.uses("imperfect", probability) ? statements(scope, 1) : []);
  const before = around(0.45);
  const inner = [...nest(scope), ...(draft.uses("imperfect", 0.25) ? [...around(0.3), ...nest(scope)] : [])];
  const middle = draft.random.chance(0.2) ? draft.guarded(inner, loops, () => read(scope)) : inner;
  return [...prelude, ...before, ...middle, ...around(0.35)];
}

/** Nodes that define SSA values and local arrays, and the scope after them. */
function declarations(outer, probability) {
  const { draft, depth } = outer;
  const nodes = [];
  const scope = { ...outer };
  if (draft.uses("ssaFlow", probability)) {
    const value = { value: draft.fresh("xy") };
    nodes.push(draft.assign(value, "mix", [read(outer)]));
    scope.values = [...outer.values, value];
  }
  if (draft.uses("locals", probability)) {
    const array = draft.array(draft.random.pick([0, 0, 1]), "local");
    nodes.push({ kind: "local", array: array.names[0] });
    scope.uses = [...outer.uses, { ...useOf(draft, array, depth, false), isTemporary: true }];
  }
  return [nodes, scope];
}

function statements(scope, count) {
  const { draft, loops } = scope;
  const draw = () => statement(scope);
  return Array.from({ length: count }, () => draft.guarded(draw(), loops, () => read(scope), draw)).flat();
}

function statement(scope) {
  const { draft, uses, values } = scope;
  const { random } = draft;
  const use = random.chance(0.65) ? uses[0] : random.pick(uses);
  const target = element(scope, use);
  const others = random.several(1, 2, () => (random.chance(0.4) ? element(scope, use) : read(scope)));
  if (values.length > 0) others.push(random.pick(values));
  const op = random.pick(["mix", "mix", "mix", "mix", "sum", "product"]);
  const reads = op !== "mix" || random.chance(0.75) ? [target, ...others] : others;
  const temporary = uses.findLast((each) => each.isTemporary && each !== use);
  const nodes = temporary ? throughTemporary(scope, temporary, target, reads) : [draft.assign(target, op, reads)];
  // Iterations that differ in no subscript would otherwise do the same update, in any order.
  if (draft.uses("inductionValues")) nodes[0].stamp = scope.loops.reduce((sum, name) => plus(times(sum, 3), name), 0);
  return draft.uses("effects", 0.5) ? [...nodes, effect(scope)] : nodes;
}

/** The temporary is written before it is read, so that it could be private, or else carries a value onward. */
function throughTemporary(scope, temporary, target, reads) {
  const { draft } = scope;
  const cell = element(scope, temporary);
  const nodes = [draft.assign(cell, "mix", reads), draft.assign(target, "mix", [target, cell])];
  return draft.random.chance(0.6) ? nodes : nodes.reverse();
}

function effect(scope) {
  const { draft, uses } = scope;
  const op = draft.random.pick(["call", "copy", "prefetch", "atomic"]);
  const place = element(scope, draft.random.pick(uses));
  if (op === "atomic") return draft.assign(place, op, [read(scope)]);
  return { kind: "effect", op, reads: op === "copy" ? [read(scope), place] : [place] };
}

const read = (scope) => element(scope, scope.draft.random.pick(scope.uses));

function element({ draft, loops, distant }, { array, levels }) {
  const { random } = draft;
  const isDistant = random.chance(distant);
  const subscripts = (random.chance(0.08) ? random.shuffled(levels) : levels).map((level) => {
    const offset = isDistant ? random.pick([-1, -1, 0, 1, 1, 2]) : 0;
    return level < loops.length ? draft.varied(plus(loops[level], offset), loops) : random.integer(0, 2);
  });
  return draft.at(array, subscripts);
}
