/** C's arithmetic types, and its rules for converting them. */
import type { Type } from "../../ir/ir.js";
import { scalarType } from "../../ir/types.js";
import type { Dialect } from "./dialect.js";
import type { CType, FloatType, IntegerType } from "./syntax.js";

export type Arithmetic = IntegerType | FloatType;

export const integerType = (bits: number, isSigned: boolean): IntegerType => ({ kind: "integer", bits, isSigned });
export const INT = integerType(32, true);
export const DOUBLE: FloatType = { kind: "float", bits: 64 };
export const FLOAT: FloatType = { kind: "float", bits: 32 };

/** From specifiers such as `unsigned long`. With none, it is an `int`. */
export function typeOfWords(words: readonly string[], { longBits, isCharSigned }: Dialect): CType {
  const count = (pattern: RegExp): number => words.filter((word) => pattern.test(word)).length;
  const longs = count(/^long$/);
  if (
    count(/^(void|_Bool|char|short|int|long|float|double|unsigned|_*signed_*)$/) < words.length ||
    (longs > 0 && count(/^double$/) > 0)
  )
    return { kind: "other", what: `the type ${words.join(" ")}` };
  if (count(/^void$/)) return { kind: "void" };
  if (count(/^(float|double)$/)) return count(/^float$/) ? FLOAT : DOUBLE;
  if (count(/^_Bool$/)) return { ...integerType(8, false), isBool: true };
  const isSigned = !count(/^unsigned$/) && (isCharSigned || !count(/^char$/) || count(/signed/) > 0);
  return integerType(count(/^char$/) ? 8 : count(/^short$/) ? 16 : [32, longBits, 64][longs], isSigned);
}

export function isArithmetic(type: CType): type is CType & Arithmetic {
  return type.kind === "integer" || type.kind === "float";
}

export function promoted(type: IntegerType): IntegerType {
  return type.bits < 32 ? INT : integerType(type.bits, type.isSigned);
}

/** The usual arithmetic conversions. */
export function commonType(a: Arithmetic, b: Arithmetic): Arithmetic {
  if (a.kind === "float" || b.kind === "float")
    return [a, b].some(({ kind, bits }) => kind === "float" && bits === 64) ? DOUBLE : FLOAT;
  const [x, y] = [promoted(a), promoted(b)];
  return x.bits === y.bits ? integerType(x.bits, x.isSigned && y.isSigned) : x.bits > y.bits ? x : y;
}

export function limitsOf({ bits, isSigned, isBool }: IntegerType): [bigint, bigint] {
  const values = 1n << BigInt(isBool ? 1 : bits);
  return isSigned ? [-values / 2n, values / 2n - 1n] : [0n, values - 1n];
}

export function wrapped(value: bigint, { bits, isSigned }: IntegerType): bigint {
  return isSigned ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
}

export function irType({ kind, bits }: Arithmetic): Type {
  return scalarType(`${kind === "float" ? "f" : "i"}${bits}`);
}

export function isSameType(a: CType, b: CType): boolean {
  if (a.kind === "record") return b.kind === "record" && a.record === b.record;
  if (a.kind === "pointer") return b.kind === "pointer" && isSameType(a.target, b.target);
  if (a.kind === "array") return b.kind === "array" && a.length === b.length && isSameType(a.element, b.element);
  if (a.kind === "integer")
    return b.kind === "integer" && a.bits === b.bits && a.isSigned === b.isSigned && a.isBool === b.isBool;
  return a.kind === "float" && b.kind === "float" && a.bits === b.bits;
}

/** What an array holds, at any depth. */
export function cellOf(type: CType): CType {
  return type.kind === "array" ? cellOf(type.element) : type;
}

export function spellType(type: Arithmetic): string {
  if (type.kind === "float") return type.bits === 32 ? "float" : "double";
  const name = { 8: "char", 16: "short", 32: "int" }[type.bits] ?? "long long";
  return type.isSigned ? (type.bits === 8 ? "signed char" : name) : `unsigned ${name}`;
}
