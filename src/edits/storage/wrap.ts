/**
 * Lets integer ops wrap. A sum whose partial totals all fit may overflow on the way once it is regrouped:
 *
 *     %y = arith.addi %x, %t overflow<nsw> : i32      becomes      %y = arith.addi %x, %t : i32
 */
import { opWith, type Op } from "../../ir/ir.js";
import type { Tree } from "../../region/tree.js";
import { replaceInside } from "../../ir/ops.js";

const FLAGS = "overflowFlags";

export function hasOverflowFlags(op: Op): boolean {
  return op.attributes.has(FLAGS);
}

export function withoutFlags(op: Op): Op {
  return opWith(op, { attributes: new Map([...op.attributes].filter(([name]) => name !== FLAGS)) });
}

export function withoutOverflowFlags(tree: readonly Tree[], wrapping: ReadonlySet<Op>): readonly Tree[] {
  if (wrapping.size === 0) return tree;
  const edit = (op: Op): Op => (wrapping.has(op) ? withoutFlags(op) : replaceInside(op, (inner) => [edit(inner)]));
  return tree.map((node) =>
    node.kind === "statement"
      ? { ...node, statement: { ...node.statement, ops: node.statement.ops.map(edit) } }
      : { ...node, body: withoutOverflowFlags(node.body, wrapping) },
  );
}
