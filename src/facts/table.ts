import type { Tuple, Value } from "../datalog/values.js";

/** Rows by relation, as they are gathered. */
export class FactTable {
  readonly rows: Record<string, Tuple[]> = {};

  add(relation: string, ...tuple: Value[]): void {
    (this.rows[relation] ??= []).push(tuple);
  }
}
