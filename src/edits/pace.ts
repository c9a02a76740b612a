/**
 * Fuses loops that take several iterations at a time, each at its own pace. A loop whose pace is 1 is left out.
 *
 *     for i in [0, 2 * n): S(i)                          for w in [0, n):
 *     for j in [0, n): T(j)        pace 2, 1               for i in [0, 2): S(2 * w + i)
 *                                                          T(w)
 */
import { opWith } from "../ir/ir.js";
import { copyOf } from "../ir/ops.js";
import { implies } from "../presburger/bounds.js";
import { add, atLeast, constant, offset, scale, subtract, variable, type Linear } from "../presburger/linear.js";
import { inequalities } from "../region/domain.js";
import { boundsOf } from "../region/extract.js";
import type { Loop, Nest } from "../region/nest.js";
import { restricted, type Head, type Leaf } from "../region/tree.js";
import type { Member } from "./windows.js";

/** The member as the loop over all positions sees it: with a loop over the positions at which it runs, and no shift. */
export function positionsOf({ space }: Nest, member: Member, pace: bigint): Member {
  const { head, shift } = member;
  const lower = head.loop.lower.map((start) => space.divide(offset(start, shift), pace));
  const upper = head.loop.upper.map((end) => space.divide(offset(end, shift + pace - 1n), pace));
  return { ...member, head: { ...head, loop: { ...head.loop, lower, upper } }, shift: 0n };
}

/** The nodes that run the member's share of one position. Its leaves start with its own loop. */
export function atPace({ space }: Nest, { head, leaves, shift }: Member, pace: bigint, outer: Loop): Leaf[] {
  const start = offset(scale(variable(outer.variable), pace), -shift);
  if (pace === 1n) {
    const own: Head = { kind: "let", loop: head.loop, form: start };
    return leaves.map(({ statement, path }) => ({ statement, path: [own, ...path.slice(1)] }));
  }
  const known = inequalities(boundsOf(outer), space);
  const [first, end] = [constant(0n), constant(pace)];
  const within = (bound: Linear): Linear => subtract(bound, start);
  const lower = [first, ...head.loop.lower.map(within).filter((bound) => !implies(known, atLeast(first, bound)))];
  const upper = [end, ...head.loop.upper.map(within).filter((bound) => !implies(known, atLeast(bound, end)))];
  const value = copyOf(head.loop.value);
  const loop = {
    ...head.loop,
    op: opWith(head.loop.op, {}),
    value,
    variable: space.addLoop(value),
    lower,
    upper,
    parallel: false,
  };
  const heads: Head[] = [
    { kind: "loop", loop },
    { kind: "let", loop: head.loop, form: add(start, variable(loop.variable)) },
  ];
  const conditions = boundsOf(loop);
  return leaves.map(({ statement, path }) => ({
    statement: restricted(statement, conditions),
    path: [...heads, ...path.slice(1)],
  }));
}
