/** A checked program: what loading produces and every later stage reads. */
import type { Position } from "../source.js";
import type { Aggregate, Atom, Call, Column, Comparison, Literal, Range } from "./syntax.js";

export interface Aggregation extends Aggregate {
  readonly alternatives: readonly Conjunction[];
  /** The variables that the braces share with the rest of the rule. They are bound first. */
  readonly shared: readonly string[];
}

export type Condition = Atom | Call | Comparison | Range | Aggregation;

/** Conditions in the order in which they run. */
export type Conjunction = readonly Condition[];

export interface Rule {
  readonly head: Atom;
  /** As written; empty for a fact. */
  readonly body: readonly Literal[];
  /** The body with its disjunctions multiplied out and its names resolved. It holds if any one of these does. */
  readonly alternatives: readonly Conjunction[];
  /** A `.choice` rule gives the rows that may be chosen. */
  readonly choice: boolean;
  /** An `.always` rule outlasts an `.override`. */
  readonly always: boolean;
  /** 0 in the base files, n in the nth user file. */
  readonly rank: number;
  readonly doc: string;
  readonly position: Position;
}

export interface Declared {
  /** Unique in the program: a name that shadows another has a `'` added. */
  readonly name: string;
  readonly rank: number;
  readonly doc: string;
  readonly position: Position;
}

export interface Declaration extends Declared {
  readonly columns: readonly Column[];
  readonly input: boolean;
  readonly public: boolean;
  readonly open: boolean;
  readonly replaceable: boolean;
  /** Indices of columns. */
  readonly key?: readonly number[];
}

export interface Functor extends Declared {
  readonly parameters: readonly Column[];
  readonly results: readonly Column[];
}

/** What the names in a file mean, by their written spelling. */
export interface Scope {
  readonly relations: ReadonlyMap<string, Declaration>;
  readonly functors: ReadonlyMap<string, Functor>;
}

/** A relation with its rules and its place among the others. */
export interface Relation {
  readonly id: number;
  readonly declaration: Declaration;
  readonly rules: readonly Rule[];
  readonly choice: boolean;
  readonly dependsOnChoices: boolean;
  /** The relations that are defined in terms of each other with this one; empty if it is not recursive. */
  readonly cycle: readonly Relation[];
  /** The relations whose rules read this one, `.choice` rules aside. */
  readonly readers: readonly Relation[];
  /** The relations that its rules read, and the functors that they call. */
  readonly sources: ReadonlySet<Relation>;
  readonly calls: ReadonlySet<string>;
}

export interface Program {
  readonly types: ReadonlyMap<string, Declared>;
  readonly declarations: ReadonlyMap<string, Declaration>;
  readonly functors: ReadonlyMap<string, Functor>;
  readonly rules: readonly Rule[];
  readonly relations: ReadonlyMap<string, Relation>;
  /** For each functor, the relations whose rules call it. */
  readonly callers: ReadonlyMap<string, readonly Relation[]>;
  /** Names as the last file sees them, which is how a goal sees them. */
  readonly scope: Scope;
  /** The relations that an `.override` names. */
  readonly overridden: ReadonlySet<string>;
  dependsOnChoices(name: string): boolean;
}

/** The entry for a name that has been checked, or that the calling code spells out. */
export function named<T>(entries: ReadonlyMap<string, T>, name: string): T {
  const entry = entries.get(name);
  if (entry === undefined) throw new Error(`the rules do not declare '${name}'`);
  return entry;
}

/** A name as it is written in its file. */
export function spelling(name: string): string {
  return name.endsWith("'") ? spelling(name.slice(0, -1)) : name;
}
