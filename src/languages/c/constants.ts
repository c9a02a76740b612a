/** Literals, and the integer expressions that are plainly constant. */
import { singleOf } from "../kernel/builder.js";
import type { Dialect } from "./dialect.js";
import type { Expression, FloatType, IntegerType } from "./syntax.js";
import { DOUBLE, FLOAT, INT, integerType, limitsOf } from "./types.js";

export type Literal =
  { readonly type: IntegerType; readonly value: bigint } | { readonly type: FloatType; readonly value: number };

const ESCAPES: Readonly<Record<string, number>> = {
  a: 7,
  b: 8,
  t: 9,
  n: 10,
  v: 11,
  f: 12,
  r: 13,
  "\\": 92,
  "'": 39,
  '"': 34,
  "?": 63,
};

/** Nothing for a literal of a type that is not read, or one whose rounding is in doubt. */
export function literalOf({ kind, text }: Expression & { text: string }, { longBits }: Dialect): Literal | undefined {
  if (kind === "character") {
    const [, plain, escape, octal, hex] = /^'(?:([^\\])|\\([^0-7x])|\\([0-7]{1,3})|\\x(\w+))'$/.exec(text) ?? [];
    const code = plain?.charCodeAt(0) ?? ESCAPES[escape] ?? parseInt(octal ?? hex, octal ? 8 : 16);
    return code < 128 ? { type: INT, value: BigInt(code) } : undefined;
  }
  const [, digits, suffix] = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)$/.exec(text.toLowerCase()) ?? [];
  if (digits === undefined) return floatOf(text.toLowerCase());
  const value = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const signs = suffix.includes("u") ? [false] : digits.startsWith("0") ? [true, false] : [true];
  const types = [32, longBits, 64]
    .slice(suffix.replace("u", "").length)
    .flatMap((bits) => signs.map((sign) => integerType(bits, sign)));
  const type = types.find((each) => value <= limitsOf(each)[1]);
  return type && { type, value };
}

function floatOf(text: string): Literal | undefined {
  const [, whole, fraction = "", exponent, mark] = /^0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)(f?)$/.exec(text) ?? [];
  const [, decimal, suffix = mark] = /^((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(f?)$/.exec(text) ?? [];
  const mantissa = whole === undefined ? 0n : BigInt(`0x0${whole}${fraction}`);
  const power = Number(exponent) - 4 * fraction.length;
  if (suffix === undefined || BigInt(Number(mantissa)) !== mantissa || Math.abs(power) > 1022) return undefined;
  const value = decimal === undefined ? Number(mantissa) * 2 ** power : Number(decimal);
  if (!suffix) return { type: DOUBLE, value };
  const single = singleOf(value);
  return single === undefined ? undefined : { type: FLOAT, value: single };
}

const FOLDS: Readonly<Record<string, (a: bigint, b: bigint) => bigint | boolean | undefined>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => (b === 0n ? undefined : a / b),
  "%": (a, b) => (b === 0n ? undefined : a % b),
  "<<": (a, b) => (b >= 0n && b < 64n ? a << b : undefined),
  ">>": (a, b) => (b >= 0n && b < 64n ? a >> b : undefined),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

/** Over all integers. */
export function fold(operator: string, a: bigint, b: bigint): bigint | undefined {
  const value = FOLDS[operator]?.(a, b);
  return value === undefined ? undefined : BigInt(value);
}

/**
 * Nothing, unless each step gives a value from 0 up that any `int` holds, for which types make no difference. The last
 * may negate. With `variables`, a local variable that is never changed counts as its first value.
 */
export function constantValue(expression: Expression, dialect: Dialect, variables = false): bigint | undefined {
  const natural = (each: Expression): bigint | undefined => {
    const value = valueOf(each);
    return value !== undefined && value >= 0n && value <= limitsOf(INT)[1] ? value : undefined;
  };
  const valueOf = (each: Expression): bigint | undefined => {
    switch (each.kind) {
      case "number":
      case "character": {
        const { value } = literalOf(each, dialect) ?? {};
        return typeof value === "bigint" ? value : undefined;
      }
      case "name": {
        const { value, init, type, storage, assignments, escapes, start } = each.entity ?? {};
        if (!variables || !init || type?.kind !== "integer" || type.isVolatile || type.bits < 32) return value;
        const isFixed = type.isConst || (storage === "automatic" && assignments === 0 && !escapes);
        return isFixed && (start as number) < init.start && init.end <= each.start ? natural(init) : undefined;
      }
      case "cast":
        return each.type.kind === "integer" && each.type.bits >= 32 ? natural(each.operand) : undefined;
      case "unary":
        return each.operator === "+" ? natural(each.operand) : undefined;
      case "binary": {
        const [a, b] = [natural(each.left), natural(each.right)];
        return a === undefined || b === undefined ? undefined : fold(each.operator, a, b);
      }
      case "conditional": {
        const test = natural(each.test);
        const [then, otherwise] = [each.then ?? each.test, each.otherwise].map(natural);
        return test === undefined || then === undefined || otherwise === undefined
          ? undefined
          : test
            ? then
            : otherwise;
      }
      default:
        return undefined;
    }
  };
  const isNegated =
    expression.kind === "unary" &&
    expression.operator === "-" &&
    /^\d+$/.test((expression.operand as { text?: string }).text ?? "");
  const value = natural(isNegated ? expression.operand : expression);
  return isNegated && value !== undefined ? -value : value;
}
