/**
 * The kinds of `memref.atomic_rmw` and of the reductions of `affine.parallel`. Custom form names a kind, and the IR
 * holds that name as a string. Generic form numbers it, and MLIR 22 changed the numbers, so a number stays a number.
 */
import { required, UNIT } from "../attributes.js";
import type { Attribute, Op, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { elementOf } from "../types.js";
import { typeOf, type AttributeSpec } from "./definition.js";

const UNTIL_21 = "addf addi assign maximumf maxs maxu minimumf mins minu mulf muli ori andi maxnumf minnumf".split(" ");
const SINCE_22 = "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori".split(
  " ",
);

/** What some version means by the attribute, the older meaning first. */
function meaningsOf(kind: Attribute): string[] {
  if (kind.kind === "string") return SINCE_22.filter((name) => name === kind.value);
  if (kind.kind !== "integer") return [];
  return [...new Set([UNTIL_21, SINCE_22].flatMap((names) => names[Number(kind.value)] ?? []))];
}

/** Nothing, for a number that versions read differently. */
export function certainName(kind: Attribute): string | undefined {
  const meanings = meaningsOf(kind);
  return meanings.length === 1 ? meanings[0] : undefined;
}

/** The name of a kind that combines values of `type`. A meaning that is for other types cannot be the one. */
function kindName(kind: Attribute, type: Type): string {
  const isFloat = elementOf(type).kind === "float";
  const meanings = meaningsOf(kind);
  const fitting = meanings.filter((name) => name === "assign" || name.endsWith("f") === isFloat);
  if (meanings.length === 1 || fitting.length === 1) return meanings.length === 1 ? meanings[0] : fitting[0];
  return reject(
    `its kind is a number that means '${meanings[0]}' up to MLIR 21 and '${meanings[1]}' from 22 on; ` +
      "have your own mlir-opt print the file in custom form",
  );
}

/** Rejects an op that may mean either of two things. */
export function atomicKindOf({ attributes, results }: Op): string {
  return kindName(attributes.get("kind") ?? UNIT, typeOf(results[0]));
}

/** Likewise, for each result of an `affine.parallel`. */
export function reductionsOf({ attributes, results }: Op): string[] {
  return required(attributes, "reductions", "array").elements.map((kind, at) => kindName(kind, typeOf(results[at])));
}

const named = (value: string): Attribute => ({ kind: "string", value });

export const KIND: AttributeSpec = {
  description: `one of ${SINCE_22.join(", ")}`,
  accepts: (kind) => meaningsOf(kind).length > 0,
  needsGenericForm: (kind) => certainName(kind) === undefined,
  normalize: (kind) => named(certainName(kind) ?? ""),
  notation: { kind: "word", words: new Map(SINCE_22.map((name) => [name, named(name)])) },
};

export const KINDS: AttributeSpec = {
  description: `a list of ${SINCE_22.join(", ")}`,
  accepts: (list) => list.kind === "array" && list.elements.every(KIND.accepts),
  needsGenericForm: (list) => list.kind === "array" && list.elements.some((kind) => certainName(kind) === undefined),
};
