/**
 * Reversal and skewing. Each gives a loop another variable, and computes the old one from it.
 *
 *     for j in [0, n) { S(j) }      reversed:  for j in [0, n) { S(n - 1 - j) }
 *                                   skewed:    for j in [i, n + i) { S(j - i) }
 */
import { add, constant, offset, subtract, variable, type Linear } from "../presburger/linear.js";
import type { Loop, Nest } from "../region/nest.js";
import { bodyOf, copyOf } from "../ir/ops.js";
import { affineApply, madeFrom } from "../ir/build.js";
import { edit, rewriteOps, type Edited } from "./edit.js";

export function reverse(nest: Nest, loop: Loop): Edited {
  const { lower, upper } = loop;
  const fixed = lower.length === 1 && upper.length === 1 && nest.space.variation([...lower, ...upper]).invariant;
  const pivot = fixed ? offset(add(lower[0], upper[0]), -1n) : constant(0n);
  const mirrored = (bound: Linear): Linear => subtract(offset(pivot, 1n), bound);
  return renumber(nest, loop, upper.map(mirrored), lower.map(mirrored), (index) => subtract(pivot, index));
}

export function skew(nest: Nest, loop: Loop, by: Loop, factor: bigint): Edited {
  const shifted = (bound: Linear): Linear => add(bound, variable(by.variable), factor);
  const old = (index: Linear): Linear => add(index, variable(by.variable), -factor);
  return renumber(nest, loop, loop.lower.map(shifted), loop.upper.map(shifted), old);
}

function renumber(
  nest: Nest,
  loop: Loop,
  lower: readonly Linear[],
  upper: readonly Linear[],
  old: (index: Linear) => Linear,
): Edited {
  return edit(nest, (editor) => {
    const value = copyOf(loop.value);
    const recover = madeFrom(loop.op, affineApply(editor.apply([old(variable(nest.space.addLoop(value)))])));
    const { args, ops } = bodyOf(loop.op);
    const block = { args: args.with(0, value), ops: [{ ...recover, results: [loop.value] }, ...ops] };
    const made = editor.withBounds(loop, { ...loop.op, regions: [{ blocks: [block] }] }, lower, upper);
    return { root: rewriteOps(nest.op, (op) => (op === loop.op ? [made] : undefined)) };
  });
}
