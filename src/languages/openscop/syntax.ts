/** A file of OpenScop, as data. A scop is one region: statements, each with the points at which it runs, and their order. */
import type { Span } from "../../ir/ir.js";

/** A conjunction. A row has 0 for `= 0` or 1 for `>= 0`, then the factors of these four kinds of variable, then a constant. */
export interface Part {
  readonly outputs: number;
  readonly inputs: number;
  readonly locals: number;
  readonly parameters: number;
  readonly rows: readonly (readonly bigint[])[];
}

export type AccessType = "READ" | "WRITE" | "MAY_WRITE";

/** The union of its parts. The first output of an access is the number of an array, and the others are its subscripts. */
export interface Relation {
  readonly type: "CONTEXT" | "DOMAIN" | "SCATTERING" | "UNDEFINED" | AccessType;
  readonly parts: readonly Part[];
  readonly span?: Span;
}

export interface Extension {
  readonly tag: string;
  readonly text: string;
  readonly span?: Span;
}

export interface ScopStatement {
  /** At most one domain and one scattering, and the accesses. */
  readonly relations: readonly Relation[];
  readonly extensions: readonly Extension[];
  readonly span?: Span;
}

export interface Scop {
  readonly language: string;
  readonly context: Relation;
  readonly parameters?: readonly string[];
  readonly statements: readonly ScopStatement[];
  readonly extensions: readonly Extension[];
  readonly span?: Span;
  /** Lines of comment that are written before it. */
  readonly notes?: readonly string[];
}

export function relationOf({ relations }: ScopStatement, type: "DOMAIN" | "SCATTERING"): Relation | undefined {
  return relations.find((relation) => relation.type === type);
}

export function accessesIn({ relations }: ScopStatement): Relation[] {
  return relations.filter(({ type }) => /READ|WRITE/.test(type));
}

export function parameterCount({ context, parameters }: Scop): number {
  return context.parts.at(0)?.parameters ?? parameters?.length ?? 0;
}

export function iteratorCount(statement: ScopStatement): number {
  const domain = relationOf(statement, "DOMAIN")?.parts.at(0);
  return domain?.outputs ?? statement.relations.flatMap(({ parts }) => parts).at(0)?.inputs ?? 0;
}
