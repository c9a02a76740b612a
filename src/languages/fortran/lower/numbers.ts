/** Fortran's operators and conversions, on scalars. */
import { I1 } from "../../../ir/types.js";
import { abs } from "../../../presburger/integers.js";
import { casesOf, comparison, negated } from "../../kernel/conditions.js";
import { constantOf, difference, fixed, product, sum, type Form } from "../../kernel/forms.js";
import { joined, type Need } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import { folded, INTEGER, irType, LOGICAL, type Intrinsic } from "../types.js";
import type { Reader } from "./reader.js";
import type { Scalar } from "./values.js";

/** A form with a greater coefficient, or more terms, is no subscript. */
const GREATEST_FACTOR = 2n ** 40n;
const MOST_TERMS = 24;
const MOST_FACTORS = 5;
const GREATEST_POWER = 8n;

const isPlain = (form: Form): boolean =>
  form.size <= MOST_TERMS &&
  [...form].every(([monomial, factor]) => abs(factor) <= GREATEST_FACTOR && monomial.split(" ").length <= MOST_FACTORS);

export function constant({ builder }: Reader, value: bigint | number | boolean, type: Intrinsic): Scalar {
  const data = builder.constant(type.base === "real" ? Number(value) : BigInt(value), irType(type));
  const form = type.base === "integer" && isPlain(fixed(BigInt(value))) ? fixed(BigInt(value)) : undefined;
  return { type, data, form, cases: type.base === "logical" ? (value ? [[]] : []) : undefined, needs: [] };
}

export function fromForm({ builder }: Reader, form: Form, needs: readonly Need[] = [], type = INTEGER): Scalar {
  return { type, data: builder.valueOf(form, needs, irType(type)), form, needs };
}

/** Its value, if that is a constant whatever the region assumes. */
export function knownValue({ form, needs }: Scalar): bigint | undefined {
  return form && needs.length === 0 ? constantOf(form) : undefined;
}

/** The result of an op. */
export function computed(
  { builder }: Reader,
  name: string,
  operands: readonly Scalar[],
  type = operands[0].type,
): Scalar {
  const data = builder.op(
    name,
    operands.map((each) => each.data),
    irType(type),
  );
  return { type, data, needs: [], why: operands.find(({ why }) => why)?.why };
}

export function selected({ builder }: Reader, condition: Scalar, then: Scalar, otherwise: Scalar): Scalar {
  const data = { type: irType(then.type) };
  builder.select(condition.data, then.data, otherwise.data, data);
  return { type: then.type, data, needs: [], why: "depends on a condition" };
}

export function converted(reader: Reader, value: Scalar, type: Intrinsic): Scalar {
  const from = value.type;
  if ((from.base === "logical") !== (type.base === "logical")) unfit("it mixes logicals and numbers");
  if (from.base === type.base && (from.bytes === type.bytes || type.base === "logical")) return { ...value, type };
  const known = knownValue(value);
  const isExact = known !== undefined && abs(known) < 2n ** BigInt(type.base === "real" ? 24 : 8 * type.bytes - 1);
  if (isExact) return constant(reader, known, type);
  if (from.base !== type.base)
    return {
      ...computed(reader, type.base === "real" ? "arith.sitofp" : "arith.fptosi", [value], type),
      why: "is converted from a real",
    };
  const widens = type.bytes > from.bytes;
  const made = computed(
    reader,
    type.base === "real" ? (widens ? "arith.extf" : "arith.truncf") : widens ? "arith.extsi" : "arith.trunci",
    [value],
    type,
  );
  // Programs do rely on narrow integers to wrap.
  return widens || type.bytes === 4 ? { ...made, form: value.form, needs: value.needs } : made;
}

export const isComparison = (operator: string): boolean => /^([<>]=?|[=!]=)$/.test(operator);

export function commonType(a: Intrinsic, b: Intrinsic): Intrinsic {
  if (a.base === "logical" || b.base === "logical") unfit("it computes with a logical as with a number");
  return a.base === b.base ? (a.bytes >= b.bytes ? a : b) : a.base === "real" ? a : b;
}

const STEMS: Readonly<Record<string, string | undefined>> = {
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "div",
  "%": "rem",
};

/** `%` is `mod`. */
export function binary(reader: Reader, operator: string, left: Scalar, right: Scalar): Scalar {
  if (operator === "**") return power(reader, left, right);
  const type = commonType(left.type, right.type);
  const [a, b] = [converted(reader, left, type), converted(reader, right, type)];
  const needs = joined(a.needs, b.needs);
  if (isComparison(operator)) {
    const data = comparison(
      reader.builder,
      operator,
      { kind: type.base === "real" ? "float" : "integer", isSigned: true },
      a.data,
      b.data,
    );
    const cases = a.form && b.form && casesOf(operator, difference(a.form, b.form));
    return { type: LOGICAL, data, cases, needs: cases ? needs : [] };
  }
  const stem = STEMS[operator] ?? unfit(`it uses the operator ${operator}`);
  if (type.base === "real") return computed(reader, `arith.${stem}f`, [a, b]);
  const known = folded(operator, knownValue(a), knownValue(b));
  if (known !== undefined) return constant(reader, known, type);
  const made = computed(reader, `arith.${stem}${"/%".includes(operator) ? "si" : "i"}`, [a, b]);
  const own = a.form && b.form && type.bytes >= 4 ? formOf(reader, operator, a.form, b.form) : undefined;
  return own && isPlain(own.form)
    ? { ...made, form: own.form, needs: joined(needs, own.needs ?? []) }
    : { ...made, why: made.why ?? `is computed with ${operator === "%" ? "mod" : operator}` };
}

function formOf({ builder }: Reader, operator: string, a: Form, b: Form): { form: Form; needs?: Need[] } | undefined {
  const { atoms } = builder;
  if (!"/%".includes(operator))
    return { form: operator === "*" ? product(a, b) : sum(a, b, operator === "+" ? 1n : -1n) };
  const known = constantOf(b);
  if (!atoms.varies(a) && !atoms.varies(b) && (known ?? 1n) > 0n)
    return { form: atoms.computed(operator === "/" ? "quotient" : "remainder", [a, b]) };
  if (known === undefined || known <= 0n || !atoms.linear(a)) return undefined;
  // Fortran rounds toward zero, and the affine dialect down.
  const [floor, needs] = [atoms.computed("floor", [a, b]), builder.holds(a, `${atoms.describe(a)} is not negative`)];
  return { form: operator === "/" ? floor : sum(a, floor, -known), needs };
}

function power(reader: Reader, base: Scalar, exponent: Scalar): Scalar {
  const [type, known] = [commonType(base.type, exponent.type), knownValue(exponent)];
  if (known === 1n) return converted(reader, base, type);
  if (type.base === "integer") {
    if (known === undefined || known < 0n || known > GREATEST_POWER)
      unfit("it raises an integer to a power that is no small constant");
    const factors = Array.from({ length: Number(known) }, () => base);
    return factors.reduce((all, each) => binary(reader, "*", all, each), constant(reader, 1n, type));
  }
  if (known === 2n) return binary(reader, "*", base, base);
  // Compilers multiply higher powers out in ways of their own, so those are written as powers again.
  if (exponent.type.base === "integer") return computed(reader, "math.fpowi", [base, exponent]);
  return transcendental(reader, "a power of reals", "math.powf", [
    converted(reader, base, type),
    converted(reader, exponent, type),
  ]);
}

export function transcendental(reader: Reader, what: string, name: string, operands: readonly Scalar[]): Scalar {
  if (!reader.setting.hasSteadyFunctions && !reader.setting.isInexact)
    unfit(
      `it computes ${what}, which gfortran rounds differently in a loop that gets vectors`,
      "-affine-loop-optimize=fast-math=1 takes it anyway",
    );
  return computed(reader, name, operands);
}

export function unary(reader: Reader, operator: string, value: Scalar): Scalar {
  if ((operator === ".not.") !== (value.type.base === "logical")) unfit("it mixes logicals and numbers");
  if (operator === ".not.") return { type: value.type, ...negated(reader.builder, value) };
  if (operator === "+") return value;
  return value.type.base === "real"
    ? computed(reader, "arith.negf", [value])
    : binary(reader, "-", constant(reader, 0n, value.type), value);
}

export function equivalent(reader: Reader, a: Scalar, b: Scalar, isNegated: boolean): Scalar {
  const differs = { type: LOGICAL, data: reader.builder.op("arith.xori", [a.data, b.data], I1), needs: [] };
  return isNegated ? differs : unary(reader, ".not.", differs);
}
