/** Conversions of numbers, and conditions. */
import type { Value } from "../../../ir/ir.js";
import { I1 } from "../../../ir/types.js";
import { abs } from "../../../presburger/integers.js";
import { casesOf, comparison, decided, type Truth } from "../../kernel/conditions.js";
import { constantOf, fixed, scaled, shifted, type Form } from "../../kernel/forms.js";
import { joined, type Need } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import type { CType, IntegerType } from "../syntax.js";
import { INT, irType, isSameType, limitsOf, spellType, wrapped, type Arithmetic } from "../types.js";
import type { Reader } from "./reader.js";
import type { Datum, Integer, Real } from "./values.js";

/** A form with a greater coefficient, or more terms, is no subscript. */
const GREATEST_FACTOR = 2n ** 40n;
const MOST_TERMS = 24;
const MOST_FACTORS = 5;

export function integerOf(
  type: IntegerType,
  data: Value,
  form: Form | undefined,
  isExact: boolean,
  needs: readonly Need[],
  why?: string,
): Integer {
  const isPlain =
    form &&
    form.size <= MOST_TERMS &&
    [...form].every(
      ([monomial, factor]) => abs(factor) <= GREATEST_FACTOR && monomial.split(" ").length <= MOST_FACTORS,
    );
  return isPlain
    ? { kind: "integer", type, data, form, isExact, needs }
    : { kind: "integer", type, data, isExact: false, needs: [], why };
}

export function constant({ builder }: Reader, given: bigint, type: IntegerType): Integer {
  const value = wrapped(given, type);
  const form = value > GREATEST_FACTOR ? BigInt.asIntN(type.bits, value) : value;
  return integerOf(type, builder.constant(value, irType(type)), fixed(form), form === value, []);
}

/** Its value, if that is a constant whatever the region assumes. */
export function knownValue({ form, needs, type }: Integer): bigint | undefined {
  const value = form && needs.length === 0 ? constantOf(form) : undefined;
  return value === undefined ? undefined : wrapped(value, type);
}

export function fromForm(
  { builder }: Reader,
  type: IntegerType,
  form: Form,
  isExact: boolean,
  needs: readonly Need[],
): Integer {
  return integerOf(type, builder.valueOf(form, needs, irType(type)), form, isExact, needs);
}

/** The same, assumed not to have wrapped. */
export function exact({ builder }: Reader, value: Integer): Integer {
  const { form, type, isExact } = value;
  if (!form || isExact) return value;
  const [low, high] = limitsOf(type);
  const claim = `${builder.atoms.describe(form)} fits in ${spellType(type)}`;
  // The test keeps each form that it computes within 64 bits.
  const sides = type.bits < 64 ? [shifted(form, -low), shifted(scaled(form, -1n), high)] : type.isSigned ? [] : [form];
  return {
    ...value,
    isExact: true,
    needs: joined(
      value.needs,
      sides.flatMap((side) => builder.holds(side, claim)),
    ),
  };
}

export function asNumber(value: Datum): Integer | Real {
  if (value.kind === "integer" || value.kind === "float") return value;
  return value.kind === "lost"
    ? unfit(value.why, value.advice)
    : unfit(`it computes with a ${value.kind === "record" ? "struct" : "pointer"} as with a number`);
}

export function converted(reader: Reader, value: Integer | Real, type: Arithmetic): Integer | Real {
  const { builder } = reader;
  const [from, to] = [value.type, irType(type)];
  if (type.kind === "float") {
    const known = value.kind === "integer" ? knownValue(value) : undefined;
    if (known !== undefined && abs(known) < 2n ** 24n)
      return { kind: "float", type, data: builder.constant(Number(known), to) };
    const name =
      from.kind === "integer" ? (from.isSigned ? "sitofp" : "uitofp") : from.bits < type.bits ? "extf" : "truncf";
    return {
      kind: "float",
      type,
      data:
        from.kind === "float" && from.bits === type.bits ? value.data : builder.op(`arith.${name}`, [value.data], to),
    };
  }
  if (type.isBool && !(from.kind === "integer" && from.isBool)) return fromTruth(reader, truthOf(reader, value), type);
  if (value.kind === "float")
    return integerOf(
      type,
      builder.op(type.isSigned ? "arith.fptosi" : "arith.fptoui", [value.data], to),
      undefined,
      false,
      [],
      "is converted from a float",
    );
  const known = knownValue(value);
  if (known !== undefined) return constant(reader, known, type);
  const [[low, high], [least, most]] = [limitsOf(value.type), limitsOf(type)];
  const widens = type.bits > from.bits;
  const { form, isExact, needs, why } = widens ? exact(reader, value) : value;
  const name = widens ? (value.type.isSigned ? "arith.extsi" : "arith.extui") : "arith.trunci";
  const data = type.bits === from.bits ? value.data : builder.op(name, [value.data], to);
  return { ...integerOf(type, data, form, isExact && least <= low && high <= most, needs, why), truth: value.truth };
}

export function convertedTo(reader: Reader, value: Datum, type: CType): Datum {
  if (type.kind === "void") return { kind: "lost", why: "it uses a value of type void" };
  if (type.kind === "integer" && type.isBool && value.kind === "pointer")
    return fromTruth(reader, truthOf(reader, value), type);
  if (type.kind === "integer" || type.kind === "float") return converted(reader, asNumber(value), type);
  if (type.kind === "other") return unfit(`it uses ${type.what}`);
  if (type.kind === "record") return value.kind === "record" ? value : unfit("it makes a struct");
  if (type.kind !== "pointer" || value.kind === "lost") return value;
  if (value.kind === "pointer") return { ...value, target: type.target };
  const isOwnType = value.kind === "reference" && !type.target.isVolatile && isSameType(value.entity.type, type.target);
  return isOwnType ? value : { kind: "lost", why: "it makes a pointer of something else" };
}

export function fromTruth(reader: Reader, truth: Truth, type: IntegerType = INT): Integer {
  const known = decided(truth);
  if (known !== undefined) return constant(reader, known ? 1n : 0n, type);
  return {
    ...integerOf(
      type,
      reader.builder.op("arith.extui", [truth.data], irType(type)),
      undefined,
      false,
      [],
      "is the result of a comparison",
    ),
    truth,
  };
}

export function truthOf(reader: Reader, value: Datum): Truth {
  const { builder } = reader;
  if (value.kind === "reference") return { data: builder.constant(1n, I1), cases: [[]], needs: [] };
  if (value.kind === "pointer") {
    const { address, table, kind } = value.origin.base;
    if (table || value.offset.size > 0) unfit("it tests whether a pointer that it has computed is null");
    if (kind === "object") return { data: builder.constant(1n, I1), cases: [[]], needs: [] };
    if (kind === "scratch" || kind === "zeros") unfit("it tests whether a temporary is null");
    const given = {
      ...address,
      key: `${address.key} != 0`,
      spell: (form: (form: Form) => string) => `${address.spell(form)} != 0`,
    };
    return { data: builder.input(`has_${value.origin.base.name}`, I1, given, value.needs), needs: [] };
  }
  const number = asNumber(value);
  if (number.kind === "integer" && number.truth) return number.truth;
  const data = comparison(reader.builder, "!=", number.type, number.data, builder.constant(0, irType(number.type)));
  const { form, needs = [] } = number.kind === "integer" ? exact(reader, number) : {};
  return { data, cases: form && casesOf("!=", form), needs };
}
