import type { Tuple, Value } from "../datalog/values.js";

/** Rows by relation, as they are gathered. */
export class FactTable {
  readonly rows: Record<string, Tuple[]> = {};

  add(relation: string, ...tuple: Value[]): void {
    (this.rows[relation] ??= []).push(tuple);
  }
}

/** Relations that are gathered together, when the first of them is read. */
export function lazily(
  relations: readonly string[],
  gather: (facts: FactTable) => void,
): Record<string, () => Tuple[]> {
  let table: FactTable | undefined;
  const rowsOf = (relation: string) => (): Tuple[] => {
    if (!table) gather((table = new FactTable()));
    return table.rows[relation] ?? [];
  };
  return Object.fromEntries(relations.map((relation) => [relation, rowsOf(relation)]));
}
