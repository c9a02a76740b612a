/** Puts the temporaries of the enabling steps around a nest. */
import type { Op, Value } from "../../ir/ir.js";
import { walk } from "../../ir/ops.js";
import type { Edited } from "./editor.js";

/** The ops that take the nest's place, without the temporaries that a later step has made needless. */
export function withTemporaries({ before, after }: Edited, ops: readonly Op[]): Op[] {
  const used = new Set<Value>();
  for (const op of [...before, ...ops, ...after]) {
    if (op.name !== "memref.dealloc") walk(op, ({ operands }) => operands.forEach((operand) => used.add(operand)));
  }
  return [
    ...before.filter(({ name, results }) => name !== "memref.alloc" || used.has(results[0])),
    ...ops,
    ...after.filter(({ name, operands }) => name !== "memref.dealloc" || used.has(operands[0])),
  ];
}
