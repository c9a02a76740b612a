/** Values and exact arithmetic on them. */
import type { Meter } from "./work.js";

/** An integer is a `number` when it is safe and a `bigint` only otherwise, so `===` is equality. */
export type Value = number | bigint | string;
export type Tuple = readonly Value[];
/** A tuple in which `undefined` matches anything. */
export type Pattern = readonly (Value | undefined)[];
/** Values of variables, by name. */
export type Bindings = ReadonlyMap<string, Value>;

export function normalize(integer: bigint): number | bigint {
  const rounded = Number(integer);
  return Number.isSafeInteger(rounded) ? rounded : integer;
}

/** The same text, as the one copy that V8 keeps of a property's name. Two such strings are compared by address. */
export function interned(text: string): string {
  return Object.keys({ [text]: true })[0];
}

/** The order of all values: numbers, then strings by code unit. */
export function precedes(a: Value, b: Value): boolean {
  return (typeof a === "string") === (typeof b === "string") ? a < b : typeof b === "string";
}

/** Gives `undefined` where there is no result: division by zero, a negative shift, arithmetic on a string. */
export type Operation = (a: Value, b: Value, meter: Meter) => Value | undefined;

/** Large numbers cost their length, which stops those that grow for ever. */
function length(integer: bigint): number {
  return integer.toString(16).length;
}

/** `fast` may give anything but a safe integer, such as NaN, to leave the case to `exact`. */
function arithmetic(
  fast: (a: number, b: number) => number,
  exact: (a: bigint, b: bigint, meter: Meter) => bigint | undefined,
): Operation {
  return (a, b, meter) => {
    if (typeof a === "number" && typeof b === "number") {
      const result = fast(a, b);
      // Adding zero turns -0 into 0.
      if (Number.isSafeInteger(result)) return result + 0;
    }
    if (typeof a === "string" || typeof b === "string") return undefined;
    const result = exact(BigInt(a), BigInt(b), meter);
    if (result === undefined) return undefined;
    meter.spend(length(result));
    return normalize(result);
  };
}

function bitwise(fast: (a: number, b: number) => number, exact: (a: bigint, b: bigint) => bigint): Operation {
  return arithmetic((a, b) => ((a | 0) === a && (b | 0) === b ? fast(a, b) : NaN), exact);
}

function modulo(a: bigint, b: bigint): bigint {
  return ((a % b) + b) % b;
}

function shiftLeft(a: bigint, b: bigint, meter: Meter): bigint | undefined {
  if (b < 0n) return undefined;
  meter.spend(Number(b / 4n));
  return a << b;
}

function smallGcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : smallGcd(b, a % b);
}

function largeGcd(a: bigint, b: bigint, meter: Meter): bigint {
  while (b !== 0n) {
    meter.spend(length(b));
    [a, b] = [b, a % b];
  }
  return a < 0n ? -a : a;
}

function smallPopcount(a: number): number {
  let count = 0;
  for (let rest = a; rest > 0; rest = Math.floor(rest / 2)) count += rest % 2;
  return a < 0 ? NaN : count;
}

function concatenate(a: Value, b: Value, meter: Meter): string {
  const text = `${a}${b}`;
  meter.spend(text.length >> 2);
  return text;
}

export interface Builtin {
  /** With one operand, `b` is `unit`. More than two are combined from the left. */
  readonly apply: Operation;
  readonly unit?: Value;
  readonly arity: readonly [least: number, most: number];
}

const binary = (apply: Operation): Builtin => ({ apply, arity: [2, 2] });
const unary = (apply: Operation): Builtin => ({ apply, unit: 0, arity: [1, 1] });
const chained = (apply: Operation): Builtin => ({ apply, arity: [2, Infinity] });

/** Operators and functions by name. Negation is `0 - X`. */
export const BUILTINS: Readonly<Record<string, Builtin>> = {
  "+": binary(
    arithmetic(
      (a, b) => a + b,
      (a, b) => a + b,
    ),
  ),
  "-": {
    apply: arithmetic(
      (a, b) => a - b,
      (a, b) => a - b,
    ),
    arity: [1, 2],
  },
  "*": binary(
    arithmetic(
      (a, b) => a * b,
      (a, b) => a * b,
    ),
  ),
  // The quotient of safe integers never rounds across an integer.
  "/": binary(
    arithmetic(
      (a, b) => Math.floor(a / b),
      (a, b) => (b === 0n ? undefined : (a - modulo(a, b)) / b),
    ),
  ),
  "%": binary(
    arithmetic(
      (a, b) => ((a % b) * b < 0 ? (a % b) + b : a % b),
      (a, b) => (b === 0n ? undefined : modulo(a, b)),
    ),
  ),
  band: binary(
    bitwise(
      (a, b) => a & b,
      (a, b) => a & b,
    ),
  ),
  bor: binary(
    bitwise(
      (a, b) => a | b,
      (a, b) => a | b,
    ),
  ),
  bxor: binary(
    bitwise(
      (a, b) => a ^ b,
      (a, b) => a ^ b,
    ),
  ),
  bshl: binary(arithmetic((a, b) => (b >= 0 && b < 31 ? a * (1 << b) : NaN), shiftLeft)),
  bshr: binary(
    arithmetic(
      (a, b) => (b >= 0 && b < 31 ? Math.floor(a / (1 << b)) : NaN),
      (a, b) => (b < 0n ? undefined : a >> b),
    ),
  ),
  min: chained((a, b) => (precedes(b, a) ? b : a)),
  max: chained((a, b) => (precedes(a, b) ? b : a)),
  gcd: chained(arithmetic(smallGcd, largeGcd)),
  abs: unary(arithmetic(Math.abs, (a) => (a < 0n ? -a : a))),
  popcount: unary(
    arithmetic(smallPopcount, (a) => (a < 0n ? undefined : BigInt(a.toString(2).replaceAll("0", "").length))),
  ),
  cat: { apply: concatenate, unit: "", arity: [1, Infinity] },
};
