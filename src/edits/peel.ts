/**
 * Splits a loop around one iteration.
 *
 *     for j in [0, n)      becomes      for j in [0, k); for j in [k, k + 1); for j in [k + 1, n)
 */
import { offset, type Linear } from "../presburger/linear.js";
import type { Loop, Nest } from "../region/nest.js";
import { edit, rewriteOps, type Edited } from "./edit.js";

export function peel(nest: Nest, loop: Loop, at: Linear): Edited {
  const { lower, upper, op } = loop;
  const past = offset(at, 1n);
  return edit(nest, (editor) => {
    const parts = [
      editor.withBounds(loop, op, lower, [...upper, at]),
      editor.withBounds(loop, op, [...lower, at], [...upper, past]),
      editor.withBounds(loop, op, [...lower, past], upper),
    ];
    return { root: rewriteOps(nest.op, (each) => (each === op ? parts : undefined)) };
  });
}
