/** Reads `#llvm.loop_annotation<vectorize = <disable = true>>`, as it is typed or with the aliases that mlir-opt prints. */
import type { Attribute, Op } from "./ir.js";

export type Aliases = ReadonlyMap<string, Attribute> | undefined;

/** An annotation may be an alias, and so may each of its fields. */
const ALIAS_LEVELS = 2;
const FIELD = /(\w+)\s*=\s*(?:#llvm\.\w+)?\s*<([^<>]*)/g;
/** LLVM takes a width or a count of 1 as "do not". */
const OFF = /\b(?:disable\s*=\s*true|(?:width|count)\s*=\s*1)\b/;

function textOf(attribute: Attribute | undefined): string | undefined {
  return attribute?.kind === "other" ? attribute.text : undefined;
}

/** The fields of a loop's annotation that switch something off, such as "vectorize" and "unroll". */
export function disabledBy({ attributes }: Op, aliases: Aliases): string[] {
  let text = textOf(attributes.get("loop_annotation") ?? attributes.get("llvm.loop_annotation")) ?? "";
  for (let level = 0; level < ALIAS_LEVELS; level++)
    text = text.replace(/#[\w$.-]+/g, (name) => textOf(aliases?.get(name)) ?? name);
  return [...text.matchAll(FIELD)].flatMap(([, field, options]) => (OFF.test(options) ? [field] : []));
}
