/** Forms and statements as C. */
import type { Op, Value } from "../ir/ir.js";
import { accessedBy } from "../ir/ops.js";
import { I1, sameType } from "../ir/types.js";
import type { Linear } from "../presburger/linear.js";
import type { Access } from "../region/accesses.js";
import type { Nest, Statement } from "../region/nest.js";
import type { Space } from "../region/space.js";
import type { Identifiers } from "./names.js";

/** `nameOf` is asked for each variable but a division. */
export function formText({ terms, constant }: Linear, space: Space, nameOf: (name: string) => string): string {
  const parts = [...terms].map(([name, factor]) => {
    const meaning = space.get(name);
    const text =
      meaning.kind === "division"
        ? `floord(${formText(meaning.numerator, space, nameOf)}, ${meaning.divisor})`
        : nameOf(name);
    return factor === 1n ? text : factor === -1n ? `-${text}` : `${factor} * ${text}`;
  });
  if (constant !== 0n || parts.length === 0) parts.push(String(constant));
  return parts.join(" + ").replaceAll("+ -", "- ");
}

const OPERATORS = new Map(
  Object.entries({
    addf: "+",
    subf: "-",
    mulf: "*",
    divf: "/",
    addi: "+",
    subi: "-",
    muli: "*",
    divsi: "/",
    remsi: "%",
  }),
);
const FUNCTIONS = new Map(
  Object.entries({ sqrt: "sqrt", exp: "exp", log: "log", powf: "pow", absf: "fabs", tanh: "tanh" }),
);
/** By the predicates of `arith.cmpf` and of `arith.cmpi`. */
const TESTS = {
  cmpf: ["", "==", ">", ">=", "<", "<=", ...Array<string>(7).fill(""), "!="],
  cmpi: ["==", "!=", "<", "<=", ">", ">="],
};
const TYPES = new Map(Object.entries({ f32: "float", f64: "double", i1: "_Bool", i32: "int", i64: "long long" }));

export interface Naming {
  /** Nothing, for one that changes in a way that the scop does not say. */
  readonly ofVariable: (name: string) => string | undefined;
  /** Of a buffer, or of a value from outside the region. */
  readonly ofValue: (value: Value) => string;
  readonly locals: Identifiers;
}

class NoText extends Error {}

function refuse(): never {
  throw new NoText();
}

/** Nothing, if one of its ops has no plain counterpart in C. */
export function statementText(
  { ops }: Statement,
  nest: Nest,
  accesses: readonly Access[],
  naming: Naming,
): string | undefined {
  const { space } = nest;
  const texts = new Map<Value, string>();
  const typeOf = ({ type }: Value): string => (type && "name" in type && TYPES.get(type.name)) || refuse();
  const indexText = (form: Linear): string => formText(form, space, (name) => naming.ofVariable(name) ?? refuse());

  function elementText(op: Op): string {
    const { buffer = refuse(), subscripts = refuse() } = accesses.find((access) => access.op === op) ?? {};
    // Which buffer that is would take more than the statement's own text to say.
    if (nest.depths.has(buffer)) refuse();
    return naming.ofValue(buffer) + subscripts.map(({ form }) => `[${indexText(form)}]`).join("");
  }

  function textOf(value: Value): string {
    if (value.type?.kind === "index")
      return `(${formText(space.formOf(value), space, (name) => `(long long)${naming.ofVariable(name) ?? refuse()}`)})`;
    const op = space.definitions.get(value);
    const isComputed = op && (nest.floating.has(value) || op.name === "arith.constant");
    return texts.get(value) ?? (isComputed ? expressionOf(op) : naming.ofValue(value));
  }

  function expressionOf(op: Op): string {
    if (accessedBy(op)) return elementText(op);
    const [[, kind], [result], type] = [op.name.split("."), op.results, typeOf(op.results.at(0) ?? {})];
    const [a, b, c] = op.operands.map(textOf);
    // As a number, a true bit is -1 in MLIR, and 1 in C.
    if (op.operands.some((operand, at) => sameType(operand.type ?? I1, I1) && (kind !== "select" || at > 0))) refuse();
    const given = op.attributes.get("value") ?? op.attributes.get("predicate");
    const suffix = type === "float" ? "f" : "";
    if (op.name === "arith.constant")
      return given?.kind === "integer"
        ? `(${given.value}${type === "long long" ? "LL" : ""})`
        : given?.kind === "float" && Number.isFinite(given.value) && /\./.test(given.text)
          ? `(${given.text}${suffix})`
          : refuse();
    const operator =
      (kind === "cmpf" || kind === "cmpi") && given?.kind === "integer"
        ? TESTS[kind].at(Number(given.value))
        : OPERATORS.get(kind);
    if (op.name.startsWith("math."))
      return `${FUNCTIONS.get(kind) ?? refuse()}${suffix}(${op.operands.map(textOf).join(", ")})`;
    if (!op.name.startsWith("arith.")) return refuse();
    if (operator) return `(${a} ${operator} ${b})`;
    if (kind === "select") return `(${a} ? ${b} : ${c})`;
    return kind === "negf"
      ? `(-${a})`
      : /^(sitofp|fptosi|extf|truncf|index_cast)$/.test(kind)
        ? `(${typeOf(result)})${a}`
        : refuse();
  }

  try {
    const own = ops.filter(({ results }) => !nest.floating.has(results[0]));
    const lines = own.flatMap((op, at) => {
      if (op.results.length === 0)
        return accessedBy(op) ? `${elementText(op)} = ${bare(textOf(op.operands[0]))};` : refuse();
      const [[result], text] = [op.results, expressionOf(op)];
      const users = own.flatMap((other, place) =>
        other.operands.flatMap((operand) => (operand === result ? place : [])),
      );
      // A value waits in a variable if it is used twice, or if a store may change what it reads.
      const isInline = users.length === 1 && own.slice(at, users[0]).every(({ results }) => results.length > 0);
      texts.set(result, isInline ? text : naming.locals.fresh(result.name));
      return isInline ? [] : `${typeOf(result)} ${texts.get(result)} = ${bare(text)};`;
    });
    return lines.length === 1 ? lines[0] : `{ ${lines.join(" ")} }`;
  } catch (error) {
    if (error instanceof NoText) return undefined;
    throw error;
  }
}

/** Without parentheses around the whole, or around a number or a name. */
function bare(text: string): string {
  const plain = text.replace(/(?<!\w)\((?!float|double|int|_Bool)([\w.]+(?:e[+-]\d+f?)?)\)/g, "$1");
  let depth = 0;
  const closing = [...plain].findIndex((letter) => (depth += Number(letter === "(") - Number(letter === ")")) === 0);
  return plain.startsWith("(") && closing === plain.length - 1 ? plain.slice(1, -1) : plain;
}
