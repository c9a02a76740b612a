/** C's binary and unary operators on numbers. Each gives its value as data, and as a form where it has one. */
import { casesOf, comparison } from "../../kernel/conditions.js";
import { constantOf, difference, fixed, product, scaled, shifted, sum, type Form } from "../../kernel/forms.js";
import { joined, type Need } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import { fold } from "../constants.js";
import type { IntegerType } from "../syntax.js";
import { commonType, irType, promoted } from "../types.js";
import { constant, converted, exact, fromTruth, integerOf, knownValue } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Integer, Real } from "./values.js";

const FLOAT_OPS: Readonly<Record<string, string | undefined>> = { "+": "addf", "-": "subf", "*": "mulf", "/": "divf" };
/** `#` is `s` or `u`. */
const INTEGER_OPS: Readonly<Record<string, string>> = {
  "+": "addi",
  "-": "subi",
  "*": "muli",
  "/": "div#i",
  "%": "rem#i",
  "&": "andi",
  "|": "ori",
  "^": "xori",
  "<<": "shli",
  ">>": "shr#i",
};

export const isComparison = (operator: string): boolean => /^([<>]=?|[=!]=)$/.test(operator);

export function binary(reader: Reader, operator: string, left: Integer | Real, right: Integer | Real): Integer | Real {
  const isShift = operator === "<<" || operator === ">>";
  const type = isShift && left.kind === "integer" ? promoted(left.type) : commonType(left.type, right.type);
  const [a, b] = [converted(reader, left, type), converted(reader, right, type)];
  if (isComparison(operator)) {
    const data = comparison(reader.builder, operator, type, a.data, b.data);
    if (a.kind === "float" || b.kind === "float") return fromTruth(reader, { data, needs: [] });
    const [x, y] = [exact(reader, a), exact(reader, b)];
    const cases = x.form && y.form && casesOf(operator, difference(x.form, y.form));
    return fromTruth(reader, { data, cases, needs: cases ? joined(x.needs, y.needs) : [], why: x.why ?? y.why });
  }
  if (a.kind === "integer" && b.kind === "integer") return integers(reader, operator, a, b, a.type);
  const name = FLOAT_OPS[operator] ?? unfit(`it applies ${operator} to a float`);
  return { ...(a as Real), data: reader.builder.op(`arith.${name}`, [a.data, b.data], irType(type)) };
}

function integers(reader: Reader, operator: string, a: Integer, b: Integer, type: IntegerType): Integer {
  const [x, y] = [knownValue(a), knownValue(b)];
  const folded = x === undefined || y === undefined ? undefined : fold(operator, x, y);
  if (folded !== undefined) return constant(reader, folded, type);
  const name = `arith.${INTEGER_OPS[operator].replace("#", type.isSigned ? "s" : "u")}`;
  const data = reader.builder.op(name, [a.data, b.data], irType(type));
  // Where signed arithmetic overflows, the program has no meaning.
  const cannotWrap = type.isSigned && !reader.setting.dialect.wraps;
  const isRing = "+-*".includes(operator) || operator === "<<";
  const [left, right] = [a, b].map((each) => (cannotWrap || !isRing ? exact(reader, each) : each));
  const made = left.form && right.form ? formOf(reader, operator, left.form, right.form) : undefined;
  const why = left.why ?? right.why ?? `is computed with ${operator}`;
  return integerOf(
    type,
    data,
    made?.form,
    !isRing || (cannotWrap && operator !== "<<"),
    joined(left.needs, right.needs, made?.needs ?? []),
    why,
  );
}

function formOf({ builder }: Reader, operator: string, a: Form, b: Form): { form: Form; needs?: Need[] } | undefined {
  const { atoms } = builder;
  const known = constantOf(b);
  const floor = (divisor: bigint): Form => atoms.computed("floor", [a, fixed(divisor)]);
  const isDivisible = known !== undefined && known >= 0n && atoms.linear(a) !== undefined;
  switch (operator) {
    case "+":
      return { form: sum(a, b) };
    case "-":
      return { form: difference(a, b) };
    case "*":
      return { form: product(a, b) };
    case "<<":
      return isDivisible && known < 32n ? { form: scaled(a, 1n << known) } : undefined;
    case ">>":
      return isDivisible && known < 32n ? { form: floor(1n << known) } : undefined;
    case "&":
      return isDivisible && (known & (known + 1n)) === 0n
        ? { form: sum(a, floor(known + 1n), -known - 1n) }
        : undefined;
    case "/":
    case "%": {
      if (!atoms.varies(a) && !atoms.varies(b) && known !== 0n)
        return { form: atoms.computed(operator === "/" ? "quotient" : "remainder", [a, b]) };
      if (!isDivisible || known === 0n) return undefined;
      // C rounds toward zero, and the affine dialect down.
      const needs = builder.holds(a, `${atoms.describe(a)} is not negative`);
      return { form: operator === "/" ? floor(known) : sum(a, floor(known), -known), needs };
    }
    default:
      return undefined;
  }
}

export function unary(reader: Reader, operator: string, given: Integer | Real): Integer | Real {
  if (given.kind === "float")
    return operator === "+"
      ? given
      : { ...given, data: reader.builder.op("arith.negf", [given.data], irType(given.type)) };
  const type = promoted(given.type);
  const value = converted(reader, given, type) as Integer;
  if (operator === "+") return value;
  if (operator === "-") return binary(reader, "-", constant(reader, 0n, type), value);
  const flipped = binary(reader, "^", value, constant(reader, -1n, type)) as Integer;
  return flipped.form || !value.form
    ? flipped
    : integerOf(type, flipped.data, shifted(scaled(value.form, -1n), -1n), false, value.needs);
}
