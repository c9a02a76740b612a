/** The rows of the rules for a nest, under one decision, which is entered as plain facts. */
import type { Database } from "../datalog/database.js";
import type { Pattern, Tuple } from "../datalog/values.js";
import type { NestModel } from "../passes/analysis.js";
import type { Names } from "../passes/names.js";
import type { Decision } from "../select/decide.js";

export class Rows {
  readonly database: Database;

  constructor(
    readonly model: NestModel,
    readonly names: Names,
    readonly decision: Decision,
  ) {
    this.database = model.database.extend({ facts: decision });
  }

  /** Another rule base may lack the relation, or give it other columns. Then it has no rows. */
  match(relation: string, ...pattern: Pattern): readonly Tuple[] {
    const declared = this.database.program.declarations.get(relation);
    return declared?.columns.length === pattern.length ? this.database.match(relation, pattern) : [];
  }

  declares(relation: string): boolean {
    return this.database.program.declarations.has(relation);
  }

  holds(relation: string, ...pattern: Pattern): boolean {
    return this.match(relation, ...pattern).length > 0;
  }
}
