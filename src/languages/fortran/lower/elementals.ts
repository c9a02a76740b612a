/** The intrinsic functions that work on each element alone. */
import { constantOf, sum } from "../../kernel/forms.js";
import { joined } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import type { Argument, Expression } from "../syntax.js";
import { DOUBLE, INTEGER, integerConstant, LOGICAL, REAL, withKind, type Intrinsic } from "../types.js";
import { conform } from "./bounds.js";
import { branch } from "./branches.js";
import { binary, commonType, computed, constant, converted, selected, transcendental, unary } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Elements, Scalar } from "./values.js";

/** `compute` is given a way to evaluate each operand. */
export function elementwise(
  reader: Reader,
  type: Intrinsic,
  operands: readonly Elements[],
  compute: (values: (() => Scalar)[]) => Scalar,
): Elements {
  return {
    type,
    shape: operands.map(({ shape }) => shape).reduce((a, b) => conform(reader, a, b), []),
    isCostly: operands.some(({ isCostly }) => isCostly),
    at: (point) =>
      compute(
        operands.map(
          ({ at, shape }) =>
            () =>
              at(shape.length > 0 ? point : []),
        ),
      ),
  };
}

/** The arguments in the order of these keywords, of which the first `required` must be there. */
export function matched(
  name: string,
  args: readonly Argument[],
  keywords: readonly string[],
  required = keywords.length,
): (Expression | undefined)[] {
  const found = keywords.map(
    (keyword, at) => args.find((each, position) => (each.keyword ? each.keyword === keyword : position === at))?.value,
  );
  if (found.filter(Boolean).length !== args.length || found.slice(0, required).includes(undefined))
    unfit(`it calls ${name} with arguments that are not understood`);
  return found;
}

export function kindIn(reader: Reader, kind: Expression | undefined, otherwise: Intrinsic): Intrinsic {
  if (!kind) return otherwise;
  // A written file tests the value of a named kind.
  if (kind.kind === "path" && !kind.parts[0].args) reader.elementsOf(kind);
  return withKind(otherwise.base, integerConstant(kind, reader.scope));
}

/** The names of FORTRAN 77, for one type each. */
const SPECIFIC =
  /^(?:d(abs|sqrt|sign|mod|dim|exp|log|log10|sin|cos|tan|asin|acos|atan|atan2|sinh|cosh|tanh)|i(abs|sign|dim)|a(mod|log|log10)|[ad](min|max)1|(min|max)0)$/;
const SYNONYMS: Readonly<Record<string, string | undefined>> = {
  float: "real",
  sngl: "real",
  dfloat: "dble",
  ifix: "int",
  idint: "int",
  idnint: "nint",
  dint: "aint",
  dnint: "anint",
};
export const TRANSCENDENTAL = /^(exp|log|log10|a?(sin|cos|tan)h?|atan2|erfc?)$/;
const ROUNDINGS = new Map([
  ["nint", "round"],
  ["floor", "floor"],
  ["ceiling", "ceil"],
  ["anint", "round"],
  ["aint", "trunc"],
]);
const BITWISE = new Map([
  ["iand", "andi"],
  ["ior", "ori"],
  ["ieor", "xori"],
]);
const ARITIES = new Map([
  ["abs", 1],
  ["sqrt", 1],
  ["not", 1],
  ["sign", 2],
  ["mod", 2],
  ["modulo", 2],
  ["dim", 2],
  ["atan2", 2],
  ["iand", 2],
  ["ior", 2],
  ["ieor", 2],
]);

export function elemental(reader: Reader, given: string, args: readonly Argument[]): Elements | undefined {
  const name =
    SPECIFIC.exec(given)?.slice(1).find(Boolean) ??
    (Object.hasOwn(SYNONYMS, given) ? SYNONYMS[given] : undefined) ??
    given;
  const elementsOf = (expressions: readonly (Expression | undefined)[]): Elements[] =>
    expressions.map((each) => reader.elementsOf(each as Expression));
  if (name === "merge") {
    const [then, otherwise, mask] = elementsOf(matched(name, args, ["tsource", "fsource", "mask"]));
    if (then.type.base !== otherwise.type.base || then.type.bytes !== otherwise.type.bytes)
      unfit("it merges values of two types");
    return elementwise(reader, then.type, [then, otherwise, mask], ([a, b, condition]) =>
      branch(reader, condition(), a, b, mask.shape.length > 0),
    );
  }
  if (/^(real|dble|int|logical)$/.test(name) || ROUNDINGS.has(name)) {
    const [argument, kind] = matched(name, args, [name === "logical" ? "l" : "a", "kind"], 1);
    const [operand] = elementsOf([argument]);
    const rounding = ROUNDINGS.get(name);
    if (rounding && operand.type.base !== "real") unfit(`it calls ${name} of what is no real`);
    const type = kindIn(
      reader,
      kind,
      { real: REAL, dble: DOUBLE, logical: LOGICAL, aint: operand.type, anint: operand.type }[name] ?? INTEGER,
    );
    return elementwise(reader, type, [operand], ([value]) =>
      converted(reader, rounding ? computed(reader, `math.${rounding}`, [value()]) : value(), type),
    );
  }
  const arity =
    name === "min" || name === "max"
      ? Math.max(2, args.length)
      : (ARITIES.get(name) ?? (TRANSCENDENTAL.test(name) ? 1 : undefined));
  if (arity === undefined) return undefined;
  if (args.length !== arity || args.some(({ keyword }) => keyword))
    unfit(`it calls ${name} with arguments that are not understood`);
  const operands = elementsOf(args.map(({ value }) => value));
  const type = operands.map((each) => each.type).reduce(commonType, operands[0].type);
  const compute = type.base === "real" ? ofReals : ofIntegers;
  return elementwise(reader, type, operands, (values) =>
    compute(
      reader,
      name,
      values.map((value) => converted(reader, value(), type)),
    ),
  );
}

function ofReals(reader: Reader, name: string, values: readonly Scalar[]): Scalar {
  const [a, b] = values;
  if (name === "min" || name === "max") return values.reduce((x, y) => computed(reader, `arith.${name}numf`, [x, y]));
  if (name === "mod") return binary(reader, "%", a, b);
  if (name === "dim") {
    const [gap, zero] = [binary(reader, "-", a, b), constant(reader, 0, a.type)];
    return selected(reader, binary(reader, "<=", gap, zero), zero, gap);
  }
  if (TRANSCENDENTAL.test(name)) return transcendental(reader, name, `math.${name}`, values);
  return computed(
    reader,
    `math.${{ abs: "absf", sqrt: "sqrt", sign: "copysign" }[name] ?? unfit(`it calls ${name} of reals`)}`,
    values,
  );
}

function ofIntegers(reader: Reader, name: string, values: readonly Scalar[]): Scalar {
  const { atoms } = reader.builder;
  const [a, b] = values;
  const zero = constant(reader, 0n, a.type);
  const needs = joined(...values.map((each) => each.needs));
  const absolute = (): Scalar => ofIntegers(reader, "max", [a, unary(reader, "-", a)]);
  switch (name) {
    case "min":
    case "max": {
      const forms = values.flatMap(({ form }) => form ?? []);
      const made = values.reduce((x, y) => computed(reader, `arith.${name}si`, [x, y]));
      return forms.length === values.length ? { ...made, form: atoms.computed(name, forms), needs } : made;
    }
    case "abs":
      return absolute();
    case "sign":
      return selected(reader, binary(reader, "<", b, zero), unary(reader, "-", absolute()), absolute());
    case "dim":
      return ofIntegers(reader, "max", [binary(reader, "-", a, b), zero]);
    case "mod":
      return binary(reader, "%", a, b);
    case "modulo": {
      const rest = computed(reader, "arith.remsi", [a, b]);
      const isAcross = [
        binary(reader, "!=", rest, zero),
        binary(reader, "<", computed(reader, "arith.xori", [rest, b]), zero),
      ];
      const made = selected(reader, computed(reader, "arith.andi", isAcross), binary(reader, "+", rest, b), rest);
      const divisor = (b.form && constantOf(b.form)) ?? 0n;
      if (!a.form || !b.form || divisor <= 0n || !atoms.linear(a.form))
        return { ...made, why: "is computed with modulo" };
      return { ...made, form: sum(a.form, atoms.computed("floor", [a.form, b.form]), -divisor), needs };
    }
    case "not":
      return computed(reader, "arith.xori", [a, constant(reader, -1n, a.type)]);
    default:
      return {
        ...computed(reader, `arith.${BITWISE.get(name) ?? unfit(`it calls ${name} of integers`)}`, values),
        why: `is computed with ${name}`,
      };
  }
}
