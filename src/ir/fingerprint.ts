/** A text that is the same for ops which differ only in the names and places of what they hold and use. */
import type { Attribute, Op, Value } from "./ir.js";
import type { Definitions } from "./ops.js";
import { byPosition, inline, spellExpr } from "./spell.js";

export interface Fingerprint {
  readonly text: string;
  /** All values that the ops name, and those that these are computed from. Equal texts list them in step. */
  readonly values: readonly Value[];
}

/** Ops whose values come by a longer chain have no fingerprint. */
const LONGEST_CHAIN = 32;

/** Nearly all attributes of a nest are of the first three kinds, which are spelled here without their ornaments. */
function brief(attribute: Attribute): string {
  if (attribute.kind === "integers") return attribute.values.join();
  if (attribute.kind === "integer") return `${attribute.value}${inline.type(attribute.type)}`;
  if (attribute.kind !== "map") return inline.attribute(attribute);
  let text = `${attribute.map.dims}`;
  for (const expr of attribute.map.results) text += `,${spellExpr(expr, byPosition)}`;
  return text;
}

/** A value from outside is followed back through the ops for which `isTraced` holds. */
export function fingerprintOf(
  roots: readonly Op[],
  definitions: Definitions,
  isTraced: (op: Op) => boolean,
): Fingerprint | undefined {
  const numbers = new Map<Value, number>();
  let [text, isKnown] = ["", true];

  function define(value: Value): void {
    numbers.set(value, numbers.size);
    text += value.type ? `:${inline.type(value.type)}` : ":";
  }

  function use(value: Value, chain: number): void {
    const op = numbers.has(value) ? undefined : definitions.get(value);
    if (op && op.regions.length === 0 && isTraced(op)) add(op, chain + 1);
    if (!numbers.has(value)) define(value);
    text += `%${numbers.get(value)}${op?.name ?? ""}`;
  }

  function add(op: Op, chain: number): void {
    isKnown &&= !op.foreign && chain <= LONGEST_CHAIN;
    if (!isKnown) return;
    text += `(${op.name}`;
    for (const operand of op.operands) use(operand, chain);
    for (const [name, attribute] of op.attributes) text += ` ${name}=${brief(attribute)}`;
    for (const { blocks } of op.regions) {
      text += "{";
      for (const { args, ops } of blocks) {
        text += "^";
        args.forEach(define);
        for (const inner of ops) add(inner, chain);
      }
    }
    op.results.forEach(define);
    text += ")";
  }

  for (const root of roots) add(root, 0);
  return isKnown ? { text, values: [...numbers.keys()] } : undefined;
}
