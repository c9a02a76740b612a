/** The ops on numbers, as expressions. Parentheses fix the order of each operation on reals. */
import type { Op, Type } from "../../../ir/ir.js";
import { integerOf } from "../../../ir/ops.js";
import { elementOf } from "../../../ir/types.js";
import { unfit } from "../../kernel/unfit.js";
import { pickName } from "./habits.js";
import { bytesOf, integerLiteral, isLogical, realLiteral } from "./text.js";

/** An operand of an operator stands in parentheses unless it binds more tightly. */
export interface Text {
  readonly text: string;
  readonly binding: number;
}

const [LOGICAL, COMPARISON, SUM, PRODUCT, POWER, PRIMARY] = [0, 1, 2, 3, 4, 5];

export const primary = (text: string): Text => ({ text, binding: PRIMARY });

const operand = ({ text, binding }: Text, around: number): string => (binding > around ? text : `(${text})`);
const infix = (operator: string, binding: number, args: readonly Text[]): Text => ({
  text: args.map((each) => operand(each, binding)).join(binding === POWER ? operator : ` ${operator} `),
  binding,
});
const call = (name: string, ...args: readonly (Text | number)[]): Text =>
  primary(`${name}(${args.map((each) => (typeof each === "number" ? each : each.text)).join(", ")})`);
const not = (value: Text): Text => ({ text: `.not. ${operand(value, COMPARISON)}`, binding: LOGICAL });

export const sumText = (text: string): Text => ({ text, binding: /^\w+$/.test(text) ? PRIMARY : SUM });

const INFIX: Readonly<Record<string, readonly [string, number] | undefined>> = {
  addf: ["+", SUM],
  addi: ["+", SUM],
  subf: ["-", SUM],
  subi: ["-", SUM],
  mulf: ["*", PRODUCT],
  muli: ["*", PRODUCT],
  divf: ["/", PRODUCT],
  divsi: ["/", PRODUCT],
  powf: ["**", POWER],
  fpowi: ["**", POWER],
};
const FUNCTIONS: Readonly<Record<string, string | undefined>> = {
  remf: "mod",
  remsi: "mod",
  absf: "abs",
  copysign: "sign",
  trunc: "aint",
  round: "anint",
  andi: "iand",
  ori: "ior",
  xori: "ieor",
  shli: "shiftl",
  shrsi: "shifta",
  shrui: "shiftr",
  maxsi: "max",
  minsi: "min",
  maxnumf: "max",
  minnumf: "min",
  maximumf: "max",
  minimumf: "min",
};
const CONNECTIVES: Readonly<Record<string, string | undefined>> = { andi: ".and.", ori: ".or.", xori: ".neqv." };
const SAME_NAME = /^(sqrt|exp|log|log10|a?(sin|cos|tan)h?|atan2|erfc?)$/;
const INTEGER_PREDICATES = ["==", "/=", "<", "<=", ">", ">="];
/** From `oeq` on. */
const ORDERED_PREDICATES = ["==", ">", ">=", "<", "<="];

function comparedReals(predicate: number, args: readonly Text[]): Text {
  // Each unordered predicate is the negation of an ordered one.
  if (predicate === 13) return infix("/=", COMPARISON, args);
  if (predicate > 7) return not(comparedReals([6, 5, 4, 3, 2, 1, 7, 0][predicate - 8], args));
  if (predicate === 6) return infix(".or.", LOGICAL, [infix("<", COMPARISON, args), infix(">", COMPARISON, args)]);
  if (predicate === 7)
    return infix(
      ".and.",
      LOGICAL,
      args.map((each) => infix("==", COMPARISON, [each, each])),
    );
  return predicate === 0 ? primary(".false.") : infix(ORDERED_PREDICATES[predicate - 1], COMPARISON, args);
}

export function constantText({ attributes, results }: Op): Text {
  const [value, type] = [attributes.get("value"), results[0].type as Type];
  if (value?.kind === "float") return primary(realLiteral(value.value, bytesOf(type)));
  if (value?.kind !== "integer") return unfit("Fortran has no way to write one of its constants");
  return primary(
    isLogical(type) ? (value.value === 0n ? ".false." : ".true.") : integerLiteral(value.value, bytesOf(type)),
  );
}

/** For one lane, if the op is on vectors. With `picks`, a selection among reals is no `merge`. */
export function operationText(op: Op, args: readonly Text[], picks: boolean): Text {
  const name = op.name.replace(/^(arith|math)\./, "");
  const [from, to] = [op.operands[0].type, op.results[0].type] as Type[];
  const [bytes, predicate] = [bytesOf(to), Number(integerOf(op, "predicate"))];
  const [a, b, c] = args;
  const refuse = (): never => unfit(`Fortran has no way to write ${op.name}`);
  if (name === "select") return call(picks && elementOf(to).kind === "float" ? pickName(bytes) : "merge", b, c, a);
  if (isLogical(from)) {
    if (name === "xori" && b.text === ".true.") return not(a);
    if (name === "extui")
      return call("merge", primary(integerLiteral(1n, bytes)), primary(integerLiteral(0n, bytes)), a);
    return infix(CONNECTIVES[name] ?? refuse(), LOGICAL, args);
  }
  switch (name) {
    case "negf":
      return primary(`(-${operand(a, POWER)})`);
    case "fma":
      return infix("+", SUM, [infix("*", PRODUCT, [a, b]), c]);
    case "cmpi":
      return infix(INTEGER_PREDICATES.at(predicate) ?? refuse(), COMPARISON, args);
    case "cmpf":
      return comparedReals(predicate, args);
    case "extf":
    case "truncf":
    case "sitofp":
      return call("real", a, bytes);
    case "extsi":
    case "trunci":
    case "index_cast":
    case "fptosi":
      return isLogical(to) ? refuse() : call("int", a, bytes);
    // These only come before a conversion to an integer.
    case "floor":
    case "ceil":
      return call("real", call(name === "ceil" ? "ceiling" : name, a, 8), bytes);
    case "bitcast":
      return call(
        "transfer",
        a,
        primary(elementOf(to).kind === "float" ? realLiteral(1, bytes) : integerLiteral(0n, bytes)),
      );
  }
  const [operator, binding = 0] = INFIX[name] ?? [];
  return operator
    ? infix(operator, binding, args)
    : call(FUNCTIONS[name] ?? (SAME_NAME.test(name) ? name : refuse()), ...args);
}
