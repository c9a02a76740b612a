/** The groups and attribute specifications that definitions are made of. */
import { DYNAMIC, integer, integersIn, integersOf, mapIn, UNIT } from "../attributes.js";
import type { Attribute, Op, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { inline } from "../spell.js";
import { containerOf, dimensionsOf, elementOf, I1, I64, INDEX, isOpaque, rankOf, sameType } from "../types.js";
import type { AttributeSpec, Definition, Group, OpView, Typing } from "./definition.js";

export function typed(description: string, has: (type: Type) => boolean): Group {
  return { is: { description, has } };
}

/** A scalar of one of `kinds`, or a vector or a tensor of those. */
function scalars(description: string, ...kinds: Type["kind"][]): Group {
  return typed(
    description,
    (type) => isOpaque(elementOf(type)) || (type.kind !== "memref" && kinds.includes(elementOf(type).kind)),
  );
}

export const ANY: Group = {};
export const MANY: Group = { count: "rest" };
export const FLOATS = scalars("of a float type", "float");
export const INTEGERS = scalars("of an integer or index type", "integer", "index");
export const MEMREF = typed("a ranked memref", (type) => type.kind === "memref");
export const ANY_MEMREF = typed("a memref", (type) => containerOf(type) === "memref");
export const VECTOR = typed("a vector", (type) => containerOf(type) === "vector");
export const AN_INDEX: Group = { type: () => INDEX };
export const A_BOOLEAN: Group = { type: () => I1 };

export const like = (group: string): Group => ({ type: (op) => op.type(group) });
export const elementIn = (group: string): Group => ({ type: (op) => elementOf(op.type(group)) });
export const indices = (count: Group["count"]): Group => ({ ...AN_INDEX, count });
export const indicesInto = (group: string): Group => indices((op) => rankOf(op.type(group)));

export function inputsOf(name: string): Group {
  return indices(({ attributes }) => mapIn(attributes, name).dims + mapIn(attributes, name).symbols);
}

/** The operands that stand for the dynamic entries of a list of static sizes. */
export function dynamicIn(name: string): Group {
  return indices(({ attributes }) => integersIn(attributes, name).filter((value) => value === DYNAMIC).length);
}

/** The count of a group that only `operandSegmentSizes` records. */
export function segment(position: number): (op: Typing) => number {
  return ({ attributes }) => Number(integersIn(attributes, "operandSegmentSizes").at(position) ?? 0);
}

export function ofKind(kind: Attribute["kind"], description: string): AttributeSpec {
  return { description, accepts: (attribute) => attribute.kind === kind };
}

export const optional = (spec: AttributeSpec): AttributeSpec => ({ ...spec, optional: true });
export const versioned = (spec: AttributeSpec): AttributeSpec => ({ ...optional(spec), versioned: true });

/** One of an op's own attributes that the reader has no need to check. */
export const UNCHECKED: AttributeSpec = { description: "an attribute", optional: true, accepts: () => true };
export const A_MAP = ofKind("map", "an affine map");
export const A_STRING = ofKind("string", "a string");
export const A_SYMBOL = ofKind("symbol", "a symbol");
export const STATIC_SIZES = ofKind("integers", "an array<i64>");
export const INTEGER_LIST: AttributeSpec = {
  description: "a list of integers",
  accepts: (attribute) => integersOf(attribute) !== undefined,
};

export function bareInteger(type: Type): AttributeSpec {
  return { ...ofKind("integer", "an integer"), notation: { kind: "integer", type } };
}

/** The keyword that stands for an attribute. */
export function wordFor(words: ReadonlyMap<string, Attribute>, attribute: Attribute): string | undefined {
  const text = inline.attribute(attribute);
  return [...words].find(([, meaning]) => inline.attribute(meaning) === text)?.[0];
}

/** An integer that is written as a keyword: the first of `names` is 0. */
export function enumeration(names: string, type: Type = I64): AttributeSpec {
  const words = new Map(names.split(" ").map((word, value) => [word, integer(BigInt(value), type)]));
  return {
    description: `one of ${names.replaceAll(" ", ", ")}`,
    accepts: (attribute) => wordFor(words, attribute) !== undefined,
    notation: { kind: "word", words },
  };
}

/** A unit attribute that is written as a keyword. */
export function marker(word: string): AttributeSpec {
  return { ...optional(ofKind("unit", `'${word}'`)), notation: { kind: "word", words: new Map([[word, UNIT]]) } };
}

/** The words of `prefix<a, b>`, if all of them are among `known`. */
function flagsOf(attribute: Attribute, prefix: string, known: readonly string[]): string[] | undefined {
  if (attribute.kind !== "other" || !attribute.text.startsWith(`${prefix}<`)) return undefined;
  const words = attribute.text.slice(prefix.length + 1, -1).split(",");
  const flags = words.map((word) => word.trim());
  return flags.every((flag) => known.includes(flag)) ? flags : undefined;
}

/** `prefix<word>` */
export function choice(prefix: string, names: string): AttributeSpec {
  return {
    description: `one of ${names.replaceAll(" ", ", ")}`,
    accepts: (attribute) => flagsOf(attribute, prefix, names.split(" "))?.length === 1,
    notation: { kind: "angles", prefix },
  };
}

/** `prefix<a, b>`, whose default is `none`. `all` is short for every flag. */
function flagSet(prefix: string, flags: readonly string[], separator: string, all?: string): AttributeSpec {
  const known = [...flags, "none", ...(all ? [all] : [])];
  return {
    description: `a list of ${known.join(", ")}`,
    optional: true,
    accepts: (attribute) => flagsOf(attribute, prefix, known) !== undefined,
    normalize: (attribute) => {
      const given = flagsOf(attribute, prefix, known) ?? [];
      const set = flags.filter((flag) => given.some((word) => word === flag || word === all));
      const text = all && set.length === flags.length ? all : set.join(separator);
      return text ? { kind: "other", text: `${prefix}<${text}>` } : undefined;
    },
    notation: { kind: "angles", prefix },
  };
}

const FAST = "reassoc nnan ninf nsz arcp contract afn".split(" ");

/** The op's `fastmath` flags, with `fast` written out. */
export function fastmathOf({ attributes }: Op): readonly string[] {
  const attribute = attributes.get("fastmath");
  const given = (attribute && flagsOf(attribute, "#arith.fastmath", [...FAST, "fast", "none"])) ?? [];
  return given.includes("fast") ? FAST : given.filter((flag) => flag !== "none");
}

/** The attributes of an op that has these flags. */
export function fastmathWith(flags: readonly string[]): Record<string, Attribute> {
  const text = flags.length === FAST.length ? "fast" : flags.join();
  return text ? { fastmath: { kind: "other", text: `#arith.fastmath<${text}>` } } : {};
}

export const FASTMATH = flagSet("#arith.fastmath", FAST, ",", "fast");
export const OVERFLOW = flagSet("#arith.overflow", ["nsw", "nuw"], ", ");

/** A version that lacks an attribute lets a user give the name any value. */
const anyValue = (): boolean => true;

export const ALIGNMENT: AttributeSpec = { ...versioned(bareInteger(I64)), accepts: anyValue };

/** A versioned boolean that is false unless it is given. */
export const SWITCH: AttributeSpec = {
  ...versioned(enumeration("false true", I1)),
  accepts: anyValue,
  normalize: (attribute) => (attribute.kind === "integer" && attribute.value === 0n ? undefined : attribute),
};

/** A terminator that passes on any values. */
export const YIELD: Definition = {
  operands: { operands: MANY },
  terminator: true,
  syntax: "$attrs{ $operands : $type(operands)}",
};

export const resultTypes = (op: Typing): readonly Type[] => op.types("results");

export function requireSameElement(op: OpView, a: string, b: string): void {
  const [first, second] = [elementOf(op.type(a)), elementOf(op.type(b))];
  if (!sameType(first, second) && !sameType(first, op.type(b))) {
    reject(`has elements of type ${inline.type(first)} in '${a}', but ${inline.type(second)} in '${b}'`);
  }
}

/** Sizes agree where both are known. */
export function requireSameShape(op: OpView, a: string, b: string): void {
  const [first, second] = [dimensionsOf(op.type(a)), dimensionsOf(op.type(b))];
  if (first[0] === "*" || second[0] === "*") return;
  const agree = (size: string, at: number): boolean => size === second[at] || size === "?" || second[at] === "?";
  if (first.length !== second.length || !first.every(agree)) reject(`needs '${a}' and '${b}' to have the same shape`);
}

export function requireCount(what: string, found: number, expected: number): void {
  if (found !== expected) reject(`has the wrong number of ${what}: expected ${expected}, found ${found}`);
}
