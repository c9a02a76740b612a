/**
 * A rewrite may copy an annotation with its op. Where the op would go, as the second of two fused loops does, the
 * annotation would go with it, and the rewrite is not made.
 */
import { annotationsOf } from "../ir/dialects/annotations.js";
import type { Op } from "../ir/ir.js";
import { inline } from "../ir/spell.js";
import { walk } from "../ir/ops.js";

/** The name of each annotation in or on the ops, by its name and value. */
function annotationsIn(ops: readonly Op[]): Map<string, string> {
  const found = new Map<string, string>();
  const add = (op: Op): void => {
    for (const [name, value] of annotationsOf(op)) found.set(`${name} = ${inline.attribute(value)}`, name);
  };
  for (const op of ops) walk(op, add);
  return found;
}

/** The name of an annotation that `before` has and `after` lacks. */
export function lostAnnotation(before: readonly Op[], after: readonly Op[] | undefined): string | undefined {
  const given = annotationsIn(before);
  if (!after || given.size === 0) return undefined;
  const kept = annotationsIn(after);
  return [...given].find(([text]) => !kept.has(text))?.[1];
}
