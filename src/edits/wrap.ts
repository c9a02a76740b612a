/**
 * Lets integer ops wrap. A sum whose partial totals all fit may overflow on the way once it is regrouped:
 *
 *     %y = arith.addi %x, %t overflow<nsw> : i32      becomes      %y = arith.addi %x, %t : i32
 */
import type { Op } from "../ir/ir.js";
import type { Nest } from "../region/nest.js";
import { replaceInside } from "../ir/ops.js";

const FLAGS = "overflowFlags";

export function hasOverflowFlags(op: Op): boolean {
  return op.attributes.has(FLAGS);
}

export function withoutFlags(op: Op): Op {
  return { ...op, attributes: new Map([...op.attributes].filter(([name]) => name !== FLAGS)) };
}

export function withoutOverflowFlags(nest: Nest, wrapping: ReadonlySet<Op>): Nest {
  if (wrapping.size === 0) return nest;
  const edit = (op: Op): Op => (wrapping.has(op) ? withoutFlags(op) : replaceInside(op, (inner) => [edit(inner)]));
  return { ...nest, statements: nest.statements.map((statement) => ({ ...statement, ops: statement.ops.map(edit) })) };
}
