import type { Database } from "../datalog/database.js";
import type { Value } from "../datalog/values.js";

/** The kinds that `dependence` gives two accesses that depend on each other. There is at least one. */
export function kindsOf(database: Database, from: Value, to: Value): string[] {
  const rows = database.match("dependence", [undefined, from, to, undefined]);
  const kinds = [...new Set(rows.map(([, , , kind]) => String(kind)))];
  // A flow dependence tells most, so it stands for the others where only one is shown.
  return kinds.length > 0 ? kinds.sort((a, b) => Number(b === "flow") - Number(a === "flow")) : ["unknown"];
}
