/**
 * Reversal, skewing and shifting. Each gives a loop another variable, and computes the old one from it.
 *
 *     for j in [0, n) { S(j) }      reverse j:       for j in [0, n) { S(n - 1 - j) }
 *                                   skew j by i:     for j in [i, n + i) { S(j - i) }
 *                                   shift j 2:       for j in [2, n + 2) { S(j - 2) }
 */
import { copyOf } from "../ir/ops.js";
import { add, constant, offset, scale, subtract, variable, type Linear } from "../presburger/linear.js";
import { boundsOf } from "../region/extract.js";
import type { Loop } from "../region/nest.js";
import { restricted, type Head, type Region } from "../region/tree.js";
import { chainOf, nameOf, replaced } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

export function reverse(region: Region, ref: LoopRef): Region {
  const { lower, upper } = chainOf(region, [ref]).heads[0].loop;
  const fixed = lower.length === 1 && upper.length === 1 && region.nest.space.variation([...lower, ...upper]).invariant;
  const pivot = fixed ? offset(add(lower[0], upper[0]), -1n) : constant(0n);
  const mirrored = (bound: Linear): Linear => subtract(offset(pivot, 1n), bound);
  return renumber(region, ref, { lower: upper.map(mirrored), upper: lower.map(mirrored) }, (index) =>
    subtract(pivot, index),
  );
}

export function skew(region: Region, ref: LoopRef, by: LoopRef, factor: bigint): Region {
  const {
    heads: [inner, outer],
    path,
  } = chainOf(region, [ref, by]);
  if (path.at(-1) !== inner)
    throw new Unsupported(`${nameOf(outer.loop)} does not stand outside ${nameOf(inner.loop)}`);
  return shift(region, ref, scale(variable(outer.loop.variable), factor));
}

export function shift(region: Region, ref: LoopRef, by: Linear): Region {
  const { lower, upper } = chainOf(region, [ref]).heads[0].loop;
  const shifted = (bound: Linear): Linear => add(bound, by);
  return renumber(region, ref, { lower: lower.map(shifted), upper: upper.map(shifted) }, (index) =>
    subtract(index, by),
  );
}

function renumber(
  region: Region,
  ref: LoopRef,
  bounds: Pick<Loop, "lower" | "upper">,
  old: (index: Linear) => Linear,
): Region {
  const chain = chainOf(region, [ref]);
  const [head] = chain.heads;
  const value = copyOf(head.loop.value);
  const loop = { ...head.loop, ...bounds, value, variable: region.nest.space.addLoop(value) };
  const heads: Head[] = [
    { kind: "loop", loop },
    { kind: "let", loop: head.loop, form: old(variable(loop.variable)) },
  ];
  const conditions = boundsOf(loop);
  const made = chain.inside.map(({ statement, path }) => ({
    statement: restricted(statement, conditions),
    path: path.toSpliced(chain.path.length - 1, 1, ...heads),
  }));
  return replaced(region, chain, made);
}
