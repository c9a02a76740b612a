/** The rule language as parsed. Each `at` is an offset into the text that the node came from. */
import type { Value } from "./values.js";

export type Term =
  | Variable
  | { readonly kind: "constant"; readonly value: Value; readonly at: number }
  | { readonly kind: "operation"; readonly operator: string; readonly operands: readonly Term[]; readonly at: number };

/** Each `_` has a name of its own, which starts with an underscore. */
export interface Variable {
  readonly kind: "variable" | "wildcard";
  readonly name: string;
  readonly at: number;
}

export interface Atom {
  readonly kind: "atom";
  readonly relation: string;
  readonly terms: readonly Term[];
  readonly negated: boolean;
  readonly at: number;
}

export interface Call {
  readonly kind: "call";
  readonly functor: string;
  readonly terms: readonly Term[];
  readonly results: readonly Term[];
  readonly negated: boolean;
  readonly at: number;
}

export interface Comparison {
  readonly kind: "comparison";
  readonly operator: "=" | "!=" | "<" | "<=" | ">" | ">=";
  readonly left: Term;
  readonly right: Term;
  readonly at: number;
}

export interface Range {
  readonly kind: "range";
  readonly result: Term;
  readonly low: Term;
  readonly high: Term;
  readonly at: number;
}

export interface Aggregate {
  readonly kind: "aggregate";
  readonly operator: "count" | "sum" | "product" | "min" | "max";
  readonly result: Term;
  /** Absent for `count`. */
  readonly value?: Term;
  readonly body: readonly Literal[];
  readonly at: number;
}

interface Disjunction {
  readonly kind: "disjunction";
  readonly branches: readonly (readonly Literal[])[];
  readonly at: number;
}

export type SimpleLiteral = Atom | Call | Comparison | Range | Aggregate;
export type Literal = SimpleLiteral | Disjunction;

export interface Name {
  readonly name: string;
  readonly at: number;
}

/** `at` is where the type is written. */
export interface Column extends Name {
  readonly type: string;
}

export interface RuleItem {
  readonly kind: "rule";
  readonly head: Atom;
  readonly body: readonly Literal[];
  readonly choice: boolean;
  readonly always: boolean;
  readonly at: number;
}

export interface RelationItem extends Name {
  readonly kind: "relation";
  readonly columns: readonly Column[];
  readonly qualifiers: readonly ("input" | "public" | "open" | "replaceable")[];
  readonly key: readonly Name[] | null;
}

export interface FunctorItem extends Name {
  readonly kind: "functor";
  readonly parameters: readonly Column[];
  readonly results: readonly Column[];
}

export type Item =
  | RuleItem
  | RelationItem
  | FunctorItem
  | ({ readonly kind: "type" } & Name)
  | ({ readonly kind: "override" } & Name)
  | { readonly kind: "include"; readonly path: string; readonly at: number };

export function isVariable(term: Term): term is Variable {
  return term.kind === "variable" || term.kind === "wildcard";
}

/** Every occurrence of a variable or wildcard in the terms, appended to `found`. */
export function variablesIn(terms: readonly Term[], found: Variable[] = []): Variable[] {
  for (const term of terms) {
    if (term.kind === "operation") variablesIn(term.operands, found);
    else if (term.kind !== "constant") found.push(term);
  }
  return found;
}

/** The terms of a literal, apart from those that an aggregate ranges over. */
export function termsOf(literal: SimpleLiteral): readonly Term[] {
  switch (literal.kind) {
    case "atom":
      return literal.terms;
    case "call":
      return [...literal.terms, ...literal.results];
    case "comparison":
      return [literal.left, literal.right];
    case "range":
      return [literal.low, literal.high, literal.result];
    case "aggregate":
      return [literal.result];
  }
}
