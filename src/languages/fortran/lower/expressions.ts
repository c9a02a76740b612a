/** Expressions of any rank. */
import { singleOf } from "../../kernel/builder.js";
import { unfit } from "../../kernel/unfit.js";
import { statementFunctionOf } from "../statement-functions.js";
import { pathOf, type Expression, type Path } from "../syntax.js";
import { isIntrinsic, LOGICAL, typeOfLiteral } from "../types.js";
import { always, sectionOf } from "./arrays.js";
import { connected } from "./branches.js";
import { functionValue, statementFunctionValue } from "./calls.js";
import { compiledConstant, namedConstant } from "./constants.js";
import { TRANSCENDENTAL, elemental, elementwise } from "./elementals.js";
import { inquiry } from "./inquiries.js";
import { binary, commonType, constant, equivalent, isComparison, unary } from "./numbers.js";
import type { Reader } from "./reader.js";
import { reduction } from "./reductions.js";
import { rearrangement } from "./rearrangements.js";
import { valueOf } from "./scalars.js";
import type { Elements } from "./values.js";
import { variableOf } from "./variables.js";

export function elementsOf(reader: Reader, expression: Expression): Elements {
  reader.builder.step();
  switch (expression.kind) {
    case "integer":
    case "real": {
      const { kind, text, suffix } = expression;
      const type = typeOfLiteral(expression, reader.scope);
      // A written file tests the value of the kind.
      if (suffix && /^\D/.test(suffix)) namedConstant(reader, pathOf(suffix));
      const real = Number(text.replace("d", "e"));
      const value = kind === "integer" ? BigInt(text) : type.bytes === 4 ? singleOf(real) : real;
      return always(constant(reader, value ?? unfit(`${text} lies halfway between two reals`), type));
    }
    case "logical":
      return always(constant(reader, expression.value, LOGICAL));
    case "group":
      return elementsOf(reader, expression.inner);
    case "unary": {
      const operand = elementsOf(reader, expression.operand);
      return { ...operand, at: (point) => unary(reader, expression.operator, operand.at(point)) };
    }
    case "binary":
      return orConstant(reader, expression, operation(reader, expression), expression.operator === "**");
    case "path":
      return orConstant(
        reader,
        expression,
        reference(reader, expression),
        TRANSCENDENTAL.test(expression.parts[0].name.toLowerCase()),
      );
    default:
      return unfit(`it uses ${expression.kind === "other" ? expression.what : "a range as a value"}`);
  }
}

function orConstant(reader: Reader, expression: Expression, value: Elements, isRounded: boolean): Elements {
  const isReal = value.type.base === "real" && value.shape.length === 0;
  const known = isRounded && isReal && compiledConstant(reader, expression, value.type);
  return known ? always(known) : value;
}

function operation(reader: Reader, { operator, left, right }: Expression & { kind: "binary" }): Elements {
  const isSquare = operator === "**" && right.kind === "real" && Number(right.text.replace("d", "e")) === 2;
  const [a, b] = [elementsOf(reader, left), elementsOf(reader, right)];
  if (!operator.startsWith(".")) {
    const type = commonType(a.type, b.type);
    // Compilers make a product of `x**2.0`.
    const two =
      isSquare && a.type.base === "real" && a.type.bytes >= b.type.bytes
        ? constant(reader, 2n, { base: "integer", bytes: 4 })
        : undefined;
    return elementwise(reader, isComparison(operator) ? LOGICAL : type, [a, b], ([x, y]) =>
      binary(reader, operator, x(), two ?? y()),
    );
  }
  if (a.type.base !== "logical" || b.type.base !== "logical") unfit(`it applies ${operator} to a number`);
  return elementwise(reader, LOGICAL, [a, b], ([x, y]) =>
    operator.endsWith("eqv.")
      ? equivalent(reader, x(), y(), operator === ".neqv.")
      : connected(reader, operator === ".and.", x(), y, b.shape.length > 0),
  );
}

function reference(reader: Reader, path: Path): Elements {
  const { scope } = reader;
  const [{ name, args }, other] = path.parts;
  const entity = scope.lookup(name);
  if (args && !other && !entity?.dimensions && !entity?.attributes.has("associate")) {
    if (entity?.unknown) unfit(entity.unknown.why, entity.unknown.advice);
    const statement = statementFunctionOf(name, scope);
    if (statement) return statementFunctionValue(reader, statement, args);
    if (entity?.definition) return functionValue(reader, entity, args);
    const lower = name.toLowerCase();
    const isHosts = scope.owner.parent && statementFunctionOf(name, scope.owner.parent);
    const value =
      isIntrinsic(name, scope) &&
      !isHosts &&
      [elemental, inquiry, rearrangement, reduction].reduce<Elements | undefined>(
        (found, read) => found ?? read(reader, lower, args),
        undefined,
      );
    return value || unfit(`it calls ${name}, whose effects are not known`, "move the call out of the loops");
  }
  const known = namedConstant(reader, path);
  if (known) return always(known);
  // The index of a `forall`, or the dummy of a statement function.
  const bound = args || other ? undefined : reader.values.get(String(scope.variable(name).id));
  if ((bound?.hidesAt ?? reader.calls.length) !== reader.calls.length)
    unfit(`a function reads ${name}, which its caller hides`);
  if (bound) return always({ ...bound, hidesAt: undefined });
  const variable = variableOf(reader, path);
  const subscripts = path.parts[path.parts.length - 1].args;
  if (variable.rank > 0) return sectionOf(reader, variable, subscripts);
  return subscripts ? unfit(`${variable.text} is no array`) : always(valueOf(reader, variable.key));
}
