/** The arith and math dialects. */
import type { Attribute, Type } from "../ir.js";
import { reject } from "../malformed.js";
import { I1, I32, sameType, withElement } from "../types.js";
import { each, type Definition, type Dialect, type Group, type Typing } from "./definition.js";
import {
  ANY,
  enumeration,
  FASTMATH,
  FLOATS,
  INTEGERS,
  like,
  marker,
  optional,
  OVERFLOW,
  requireSameShape,
  versioned,
} from "./parts.js";

/** Those of `arith.cmpi`, by their numbers. */
export const INTEGER_PREDICATES: readonly string[] = [
  "eq",
  "ne",
  "slt",
  "sle",
  "sgt",
  "sge",
  "ult",
  "ule",
  "ugt",
  "uge",
];

/** By their numbers. */
export const ROUNDING_MODES: readonly string[] = [
  "to_nearest_even",
  "downward",
  "upward",
  "toward_zero",
  "to_nearest_away",
];

/** Attributes, and the part of a format that shows them. */
interface Flags {
  readonly attributes?: Definition["attributes"];
  readonly syntax: string;
}

const PLAIN: Flags = { syntax: "" };
const FAST: Flags = { attributes: { fastmath: FASTMATH }, syntax: "{ fastmath$fastmath}" };
const WRAPPING: Flags = { attributes: { overflowFlags: OVERFLOW }, syntax: "{ overflow$overflowFlags}" };
const WRAPPING_CAST: Flags = { ...WRAPPING, attributes: { overflowFlags: versioned(OVERFLOW) } };
const EXACT: Flags = { attributes: { isExact: versioned(marker("exact")) }, syntax: "{ $isExact}" };
const NON_NEGATIVE: Flags = { attributes: { nonNeg: versioned(marker("nneg")) }, syntax: "{ $nonNeg}" };
const FAST_TEST: Flags = { ...FAST, attributes: { fastmath: versioned(FASTMATH) } };
/** On a cast, `fastmath<none>` is not the same as no flags. */
const FAST_CAST: Flags = { ...FAST, attributes: { fastmath: { ...FASTMATH, normalize: keepNone } } };
const MODE = optional(enumeration(ROUNDING_MODES.join(" "), I32));
const ROUNDING = both({ attributes: { roundingmode: versioned(MODE) }, syntax: "{ $roundingmode}" }, FAST);
const ROUNDING_CAST: Flags = { ...ROUNDING, attributes: { ...FAST_CAST.attributes, roundingmode: MODE } };

function both(first: Flags, second: Flags): Flags {
  return { attributes: { ...first.attributes, ...second.attributes }, syntax: first.syntax + second.syntax };
}

function keepNone(attribute: Attribute, op: Typing): Attribute {
  return FASTMATH.normalize?.(attribute, op) ?? attribute;
}

const SAME = like("a");
const TRUTHS: Group = { type: (op) => withElement(op.type("a"), I1) };

/** An op on `arity` values of one type. */
function elementwise(
  arity: number,
  kind: Group,
  flags: Flags,
  results: Definition["results"] = { result: SAME },
): Definition {
  const names = ["a", "b", "c"].slice(0, arity);
  return {
    operands: Object.fromEntries(names.map((name) => [name, name === "a" ? kind : SAME])),
    results,
    attributes: flags.attributes,
    syntax: ` $${names.join(", $")}${flags.syntax}$attrs : $type(a)`,
  };
}

function comparison(kind: Group, flags: Flags, predicates: string): Definition {
  return {
    ...elementwise(2, kind, flags, { result: TRUTHS }),
    attributes: { ...flags.attributes, predicate: enumeration(predicates) },
    syntax: ` $predicate, $a, $b${flags.syntax}$attrs : $type(a)`,
  };
}

function cast(from: Group, to: Group, flags: Flags = PLAIN): Definition {
  return {
    operands: { source: from },
    results: { result: to },
    attributes: flags.attributes,
    verify: (op) => requireSameShape(op, "source", "result"),
    syntax: ` $source${flags.syntax}$attrs : $type(source) to $type(result)`,
  };
}

function constantType({ attributes }: Typing): Type {
  const value = attributes.get("value");
  const isTyped = value?.kind === "integer" || value?.kind === "float" || value?.kind === "other";
  return (isTyped ? value.type : undefined) ?? reject("needs a value that has a type");
}

function constantName({ attributes }: Typing): string {
  const value = attributes.get("value");
  if (value?.kind !== "integer") return "cst";
  if (value.type.kind !== "integer") return `c${value.value}`;
  return value.type.bits === 1 ? String(value.value !== 0n) : `c${value.value}_${value.type.name}`;
}

export const ARITH: Dialect = {
  ...each("addf subf mulf divf", elementwise(2, FLOATS, ROUNDING)),
  ...each("remf maximumf minimumf maxnumf minnumf", elementwise(2, FLOATS, FAST)),
  ...each("addi subi muli shli", elementwise(2, INTEGERS, WRAPPING)),
  ...each("divsi divui shrsi shrui", elementwise(2, INTEGERS, EXACT)),
  ...each("andi ori xori remsi remui maxsi maxui minsi minui", elementwise(2, INTEGERS, PLAIN)),
  ...each("ceildivsi ceildivui floordivsi", elementwise(2, INTEGERS, PLAIN)),
  ...each(
    "mulsi_extended mului_extended",
    elementwise(2, INTEGERS, PLAIN, { low: { ...SAME, name: "low" }, high: { ...SAME, name: "high" } }),
  ),
  addui_extended: {
    ...elementwise(2, INTEGERS, PLAIN, { sum: { ...SAME, name: "sum" }, overflow: { ...TRUTHS, name: "overflow" } }),
    syntax: " $a, $b$attrs : $type(a), $type(overflow)",
  },
  negf: elementwise(1, FLOATS, FAST),
  cmpi: comparison(INTEGERS, PLAIN, INTEGER_PREDICATES.join(" ")),
  cmpf: comparison(FLOATS, FAST, "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
  extsi: cast(INTEGERS, INTEGERS),
  extui: cast(INTEGERS, INTEGERS, NON_NEGATIVE),
  sitofp: cast(INTEGERS, FLOATS),
  uitofp: cast(INTEGERS, FLOATS, NON_NEGATIVE),
  ...each("fptosi fptoui", cast(FLOATS, INTEGERS)),
  index_cast: cast(ANY, ANY, EXACT),
  index_castui: cast(ANY, ANY, both(EXACT, NON_NEGATIVE)),
  bitcast: cast(ANY, ANY),
  trunci: cast(INTEGERS, INTEGERS, WRAPPING_CAST),
  extf: cast(FLOATS, FLOATS, FAST_CAST),
  truncf: cast(FLOATS, FLOATS, ROUNDING_CAST),
  constant: {
    results: { result: { type: constantType, name: constantName } },
    attributes: { value: { description: "an attribute", accepts: () => true } },
    syntax: "$attrs $value",
  },
  select: {
    operands: { condition: ANY, whenTrue: like("result"), whenFalse: like("result") },
    results: { result: ANY },
    verify: (op) => {
      const allowed = [I1, withElement(op.type("result"), I1)];
      if (!allowed.some((type) => sameType(type, op.type("condition")))) reject("expects a condition of type i1");
    },
    syntax: (op, out) => {
      const types = [...(sameType(op.type("condition"), I1) ? [] : op.types("condition")), op.type("result")];
      return ` ${out.values(op.op.operands)}${out.attributes(op)} : ${out.spell.typeList(types)}`;
    },
  },
};

export const MATH: Dialect = {
  ...each(
    `absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2 round
     roundeven rsqrt sin sinh sqrt tan tanh trunc`,
    elementwise(1, FLOATS, FAST),
  ),
  ...each("atan2 copysign powf", elementwise(2, FLOATS, FAST)),
  ...each("isfinite isinf isnan isnormal", elementwise(1, FLOATS, FAST_TEST, { result: TRUTHS })),
  ...each("absi ctlz ctpop cttz", elementwise(1, INTEGERS, PLAIN)),
  ipowi: elementwise(2, INTEGERS, PLAIN),
  fma: elementwise(3, FLOATS, ROUNDING),
  sincos: elementwise(1, FLOATS, FAST, { sin: { ...SAME, name: "sin" }, cos: { ...SAME, name: "cos" } }),
  clampf: { ...elementwise(3, FLOATS, FAST), syntax: ` $a to [$b, $c]${FAST.syntax}$attrs : $type(a)` },
  fpowi: {
    ...elementwise(2, FLOATS, FAST),
    operands: { a: FLOATS, b: INTEGERS },
    syntax: ` $a, $b${FAST.syntax}$attrs : $type(a), $type(b)`,
  },
};
