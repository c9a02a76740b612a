/** Which ops stand around each loop of a module. */
import type { Op, Value } from "../ir/ir.js";
import { isLoop } from "./extract.js";
import { bodyOf } from "../ir/ops.js";

/** By the first variable of the loop, which a rewrite of its body keeps. The outermost op comes first. */
export function enclosuresIn(module: Op): Map<Value, readonly Op[]> {
  const enclosures = new Map<Value, readonly Op[]>();
  function visit(op: Op, around: readonly Op[]): void {
    if (op.regions.length === 0) return;
    if (isLoop(op)) enclosures.set(bodyOf(op).args[0], around);
    const inside = [...around, op];
    for (const { blocks } of op.regions) for (const { ops } of blocks) for (const inner of ops) visit(inner, inside);
  }
  visit(module, []);
  return enclosures;
}
