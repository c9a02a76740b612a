/** What fusion and time tiling share: one loop over windows of positions, in which each of several loops has its turn. */
import { applyForms } from "../region/maps.js";
import { makeOp } from "../ir/build.js";
import { opWith, type Op, type Value } from "../ir/ir.js";
import { INDEX } from "../ir/types.js";
import { atLeast, offset, type Linear } from "../presburger/linear.js";
import { boundsOf } from "../region/extract.js";
import type { Condition, Loop, Nest } from "../region/nest.js";
import { canSpan, reachOf, type Bound } from "../region/reach.js";
import { restricted, type Head, type Leaf, type LoopHead } from "../region/tree.js";
import { rebounded } from "./chain.js";
import { Unsupported } from "./edit.js";

export interface Member {
  readonly head: LoopHead;
  readonly leaves: readonly Leaf[];
  /** How far it runs behind the first. */
  readonly shift: bigint;
  /** All of it runs at this one position. */
  readonly pin?: Linear;
}

export function shiftsFor(count: number, given: readonly bigint[] | undefined): bigint[] {
  if (given && given.length !== count - 1)
    throw new Unsupported(`it needs a shift for each loop but the first: ${count - 1}, and not ${given.length}`);
  return [0n, ...(given ?? Array.from({ length: count - 1 }, () => 0n))];
}

export function loopLike({ space }: Nest, like: Loop, name: string | undefined): Loop {
  const value: Value = { type: INDEX, name };
  return { ...like, value, variable: space.addLoop(value) };
}

/** The loop over all windows, and the ops that compute its bounds where no one member gives them. */
export function windowLoop(
  nest: Nest,
  members: readonly Member[],
  window: bigint,
  beyond = 0n,
  given?: string,
): { before: Op[]; loop: Loop } {
  const sweeps = members.map(({ head: { loop }, pin }) => ({ loop, pin }));
  if (!canSpan(nest, sweeps)) throw new Unsupported("bounds that hold all the loops cannot be computed ahead of them");
  const before: Op[] = [];
  const extreme = (name: string, forms: readonly Linear[]): Linear => {
    if (forms.length === 1) return forms[0];
    const { map, operands } = applyForms(nest.space, forms);
    const op = makeOp(name, operands, [INDEX], { map: { kind: "map", map } });
    before.push(op);
    return nest.space.formsOf({ dims: 0, symbols: 1, results: [{ kind: "symbol", position: 0 }] }, op.results)[0];
  };
  const { starts, ends } = reachOf(
    sweeps,
    members.map(({ shift }) => shift),
  );
  const joined = (bounds: readonly Bound[], ofEach: string, ofAll: string): Bound => {
    if (bounds.length === 1) return bounds[0];
    const values = bounds.map((forms) => extreme(ofEach, forms));
    return [extreme(ofAll, values)];
  };
  const lower = joined(starts, "affine.max", "affine.min");
  const upper = joined(ends, "affine.min", "affine.max").map((form) => offset(form, beyond));
  const { loop: like } = sweeps.find(({ pin }) => !pin) ?? sweeps[0];
  const parallel = sweeps.every(({ loop }) => loop.parallel);
  const name = given ?? (window > 1n ? "window" : like.value.name);
  return { before, loop: { ...loopLike(nest, like, name), lower, upper, step: window, parallel } };
}

/** Each member keeps its loop, cut down to the window. `start` is the first position of one that has no shift. */
export function inStrips(
  members: readonly Member[],
  outer: readonly Head[],
  conditions: readonly Condition[],
  start: Linear,
  window: bigint,
): Leaf[] {
  return members.flatMap(({ head, leaves, shift, pin }) => {
    const [first, end] = [offset(start, -shift), offset(start, window - shift)];
    const { lower, upper, op } = head.loop;
    const limits = pin ? {} : { lower: [...lower, first], upper: [...upper, end] };
    const pinned = pin
      ? [{ constraints: [atLeast(pin, first), atLeast(offset(end, -1n), pin)], negated: false, op: opWith(op, {}) }]
      : [];
    const depth = leaves[0].path.indexOf(head);
    return rebounded(leaves, head, { ...limits, parallel: false }).map(({ statement, path }) => ({
      statement: restricted(statement, [...conditions, ...pinned]),
      path: [...outer, ...path.slice(depth)],
    }));
  });
}

export function headsOf(loops: readonly Loop[]): { heads: Head[]; conditions: Condition[] } {
  return { heads: loops.map((loop) => ({ kind: "loop", loop })), conditions: loops.flatMap(boundsOf) };
}
