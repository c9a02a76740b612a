/** Evaluates an expression as C does, from left to right. */
import { I1 } from "../../../ir/types.js";
import { casesOf, comparison, decided, negated, type Truth } from "../../kernel/conditions.js";
import { both, constantOf, exactQuotient } from "../../kernel/forms.js";
import { joined } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import { literalOf } from "../constants.js";
import { within, type CType, type Expression } from "../syntax.js";
import { commonType, INT, integerType, irType } from "../types.js";
import { binary, isComparison, unary } from "./arithmetic.js";
import { branch } from "./branches.js";
import { call } from "./calls.js";
import { evaluatedType } from "./declarations.js";
import { addressTaken, distance, load, member, moved, rehearsed, store } from "./memory.js";
import { asNumber, constant, convertedTo, fromForm, fromTruth, knownValue, truthOf } from "./numbers.js";
import { sizeOf } from "./origins.js";
import type { Reader } from "./reader.js";
import { VOID, type Datum, type Integer, type Place } from "./values.js";
import { constantOfEnumeration, placeOf } from "./variables.js";

type Of<Kind> = Extract<Expression, { kind: Kind }>;

export function evaluate(reader: Reader, expression: Expression): Datum {
  const { builder, setting } = reader;
  builder.step();
  switch (expression.kind) {
    case "number":
    case "character": {
      const literal =
        literalOf(expression, setting.dialect) ??
        unfit(`it has the literal ${expression.text}, of a kind that is not read`);
      if (literal.type.kind === "integer") return constant(reader, BigInt(literal.value), literal.type);
      return { kind: "float", type: literal.type, data: builder.constant(literal.value, irType(literal.type)) };
    }
    case "name":
      return expression.entity?.kind === "constant"
        ? constantOfEnumeration(reader, expression.entity)
        : load(reader, place(reader, expression));
    case "member":
      return load(reader, place(reader, expression));
    case "unary": {
      const { operator, operand } = expression;
      if (operator === "*") return load(reader, place(reader, expression));
      if (operator === "&") return addressTaken(reader, place(reader, operand));
      const value = evaluate(reader, operand);
      return operator === "!"
        ? fromTruth(reader, negated(reader.builder, truthOf(reader, value)))
        : unary(reader, operator, asNumber(value));
    }
    case "step": {
      const target = place(reader, expression.operand);
      const before = load(reader, target);
      const after = store(reader, target, combined(reader, expression.operator, before, constant(reader, 1n, INT)));
      return expression.isPrefix ? after : before;
    }
    case "assign": {
      const [right, target] = [evaluate(reader, expression.right), place(reader, expression.left)];
      return store(
        reader,
        target,
        expression.operator ? combined(reader, expression.operator, load(reader, target), right) : right,
      );
    }
    case "binary": {
      const { operator, left, right } = expression;
      if (operator === "&&" || operator === "||") return shortCircuit(reader, expression);
      const [a, b] = [evaluate(reader, left), evaluate(reader, right)];
      return operator === "," ? b : combined(reader, operator, a, b);
    }
    case "conditional":
      return conditional(reader, expression);
    case "cast": {
      const value = evaluate(reader, expression.operand);
      // A null pointer stays the number that it was made of.
      if (expression.type.kind === "pointer" && value.kind === "integer" && knownValue(value) === 0n) return value;
      return convertedTo(reader, value, evaluatedType(reader, expression.type));
    }
    case "sizeof": {
      const type = expression.type
        ? evaluatedType(reader, expression.type)
        : reader.dryly(() => typeOf(reader, expression.operand as Expression));
      return fromForm(reader, integerType(setting.dialect.pointerBits, false), sizeOf(reader, type), true, []);
    }
    case "call":
      return call(reader, expression);
    case "statements": {
      const items = expression.body.kind === "block" ? expression.body.items : [];
      const last = items.at(-1);
      if (within(expression.body).some(({ kind }) => kind === "jump")) unfit("it jumps within an expression");
      reader.run(...(last?.kind === "expression" ? items.slice(0, -1) : items));
      return last?.kind === "expression" ? evaluate(reader, last.value) : VOID;
    }
    case "list":
      return unfit("it has an initializer in braces for a struct or a number");
    case "other":
      return unfit(`it uses ${expression.what}`);
  }
}

function isPlace(expression: Expression): boolean {
  return (
    expression.kind === "member" ||
    (expression.kind === "name"
      ? expression.entity?.kind === "variable"
      : expression.kind === "unary" && expression.operator === "*")
  );
}

function place(reader: Reader, expression: Expression): Place {
  if (!isPlace(expression)) unfit(`it uses ${reader.setting.quote(expression)}, which is no variable of this file`);
  if (expression.kind === "name") return placeOf(reader, expression.entity as NonNullable<typeof expression.entity>);
  const { operand } = expression as Of<"member" | "unary">;
  const value = expression.kind === "member" && isPlace(operand) ? place(reader, operand) : evaluate(reader, operand);
  if (value.kind === "lost") unfit(value.why, value.advice);
  if (expression.kind === "member")
    return member(
      reader,
      value.kind === "record"
        ? value.pointer
        : value.kind === "pointer"
          ? value
          : unfit("it takes a member of no struct"),
      expression.name,
    );
  return value.kind === "pointer" || value.kind === "reference"
    ? value
    : unfit("it follows a pointer that it has made of a number");
}

function typeOf(reader: Reader, expression: Expression): CType {
  const target = isPlace(expression) ? place(reader, expression) : undefined;
  if (target) return target.kind === "pointer" ? target.target : target.entity.type;
  return asNumber(evaluate(reader, expression)).type;
}

function combined(reader: Reader, operator: string, a: Datum, b: Datum): Datum {
  if (a.kind === "lost" || b.kind === "lost") return a.kind === "lost" ? a : b;
  if (a.kind !== "pointer" && b.kind !== "pointer") return binary(reader, operator, asNumber(a), asNumber(b));
  if (a.kind === "pointer" && b.kind === "pointer") {
    const { form: gap, needs } = distance(reader, a, b);
    const type = integerType(reader.setting.dialect.pointerBits, true);
    if (isComparison(operator)) {
      const data = comparison(
        reader.builder,
        operator,
        type,
        fromForm(reader, type, gap, true, needs).data,
        constant(reader, 0n, type).data,
      );
      return fromTruth(reader, { data, cases: casesOf(operator, gap), needs });
    }
    const size = constantOf(sizeOf(reader, a.target));
    return fromForm(
      reader,
      type,
      (size && (exactQuotient(gap, size) ?? rehearsed(reader, gap, size))) ||
        unfit("it subtracts pointers to rows or structs"),
      true,
      needs,
    );
  }
  const [pointer, number] = (a.kind === "pointer" ? [a, asNumber(b)] : [b, asNumber(a)]) as [
    Extract<Datum, { kind: "pointer" }>,
    Integer,
  ];
  if (operator === "+" || operator === "-") return moved(reader, pointer, number, operator === "+" ? 1n : -1n);
  if ((operator !== "==" && operator !== "!=") || knownValue(number) !== 0n)
    unfit("it compares a pointer with a number");
  const truth = truthOf(reader, pointer);
  return fromTruth(reader, operator === "==" ? negated(reader.builder, truth) : truth);
}

function shortCircuit(reader: Reader, { operator, left, right }: Of<"binary">): Datum {
  const isAnd = operator === "&&";
  const first = truthOf(reader, evaluate(reader, left));
  const known = decided(first);
  if (known !== undefined)
    return known === isAnd
      ? fromTruth(reader, truthOf(reader, evaluate(reader, right)))
      : constant(reader, known ? 1n : 0n, INT);
  const carrying = (truth: Truth): Integer => ({ ...constant(reader, 0n, INT), truth });
  const found: Truth[] = [];
  const goOn = (): Datum => carrying(found[found.push(truthOf(reader, evaluate(reader, right))) - 1]);
  const stop = (): Datum => carrying({ data: reader.builder.constant(isAnd ? 0n : 1n, I1), needs: [] });
  const { data } = (branch(reader, first, isAnd ? goOn : stop, isAnd ? stop : goOn) as Integer).truth as Truth;
  const [second] = found;
  const cases =
    first.cases && second.cases && (isAnd ? both(first.cases, second.cases) : [...first.cases, ...second.cases]);
  return fromTruth(reader, {
    data,
    cases,
    needs: cases ? joined(first.needs, second.needs) : [],
    why: first.why ?? second.why,
  });
}

function conditional(reader: Reader, { test, then, otherwise }: Of<"conditional">): Datum {
  const tested = evaluate(reader, test);
  const sides = [() => (then ? evaluate(reader, then) : tested), () => evaluate(reader, otherwise)];
  // Each side is converted to a type that depends on the other.
  const [a, b] = sides.map((side) => reader.dryly(side));
  const type = "type" in a && "type" in b ? commonType(a.type, b.type) : undefined;
  const [first, second] = sides.map((side) => () => (type ? convertedTo(reader, side(), type) : side()));
  return branch(reader, truthOf(reader, tested), first, second) ?? VOID;
}
