/** Rules and their parts as text that parses back to the same. Bound variables are shown as their values. */
import { spelling, type Declaration, type Rule } from "./program.js";
import type { Literal, Term } from "./syntax.js";
import type { Bindings, Pattern, Value } from "./values.js";

const UNBOUND: Bindings = new Map();

/** Operators from the loosest to the tightest, as in the grammar. */
const LEVELS = [["bor"], ["bxor"], ["band"], ["bshl", "bshr"], ["+", "-"], ["*", "/", "%"]];

export function renderValue(value: Value): string {
  if (typeof value !== "string") return String(value);
  return `"${value.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\t", "\\t")}"`;
}

export function renderRow(name: string, pattern: Pattern): string {
  return `${spelling(name)}(${pattern.map((value) => (value === undefined ? "_" : renderValue(value))).join(", ")})`;
}

export function renderDeclaration(declaration: Declaration): string {
  const { name, columns, key } = declaration;
  return [
    `.decl ${spelling(name)}(${columns.map((column) => `${column.name}: ${column.type}`).join(", ")})`,
    ...(["input", "public", "open", "replaceable"] as const).filter((qualifier) => declaration[qualifier]),
    ...(key ? [`key(${key.map((index) => columns[index].name).join(", ")})`] : []),
  ].join(" ");
}

export function renderRule({ head, body, choice, always }: Rule): string {
  const directive = choice ? ".choice " : always ? ".always " : "";
  return `${directive}${renderLiteral(head)}${body.length > 0 ? ` :- ${renderBody(body, UNBOUND)}` : ""}.`;
}

export function renderLiteral(literal: Literal, bindings: Bindings = UNBOUND): string {
  const list = (...terms: readonly Term[]): string => terms.map((term) => renderTerm(term, bindings, 0)).join(", ");
  switch (literal.kind) {
    case "atom":
      return `${literal.negated ? "!" : ""}${spelling(literal.relation)}(${list(...literal.terms)})`;
    case "call": {
      const { negated, functor, terms, results } = literal;
      const call = `${negated ? "!" : ""}@${spelling(functor)}(${list(...terms)})`;
      if (results.length === 0) return call;
      return results.length === 1 ? `${list(...results)} = ${call}` : `(${list(...results)}) = ${call}`;
    }
    case "comparison":
      return `${list(literal.left)} ${literal.operator} ${list(literal.right)}`;
    case "range":
      return `${list(literal.result)} = range(${list(literal.low, literal.high)})`;
    case "aggregate": {
      const { result, operator, value, body } = literal;
      return `${list(result)} = ${operator}${value ? ` ${list(value)}` : ""} : { ${renderBody(body, bindings)} }`;
    }
    case "disjunction":
      return `(${literal.branches.map((branch) => renderBody(branch, bindings)).join(" ; ")})`;
  }
}

function renderBody(body: readonly Literal[], bindings: Bindings): string {
  return body.map((literal) => renderLiteral(literal, bindings)).join(", ");
}

/** An operator looser than the level `least` needs brackets. */
function renderTerm(term: Term, bindings: Bindings, least: number): string {
  if (term.kind === "constant") return renderValue(term.value);
  if (term.kind !== "operation") {
    const value = bindings.get(term.name);
    return value !== undefined ? renderValue(value) : term.kind === "wildcard" ? "_" : term.name;
  }
  const { operator, operands } = term;
  const level = LEVELS.findIndex((operators) => operators.includes(operator));
  if (level < 0) return `${operator}(${operands.map((operand) => renderTerm(operand, bindings, 0)).join(", ")})`;
  if (operands.length === 1) return `-${renderTerm(operands[0], bindings, LEVELS.length)}`;
  const text = `${renderTerm(operands[0], bindings, level)} ${operator} ${renderTerm(operands[1], bindings, level + 1)}`;
  return level < least ? `(${text})` : text;
}
