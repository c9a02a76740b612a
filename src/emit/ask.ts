/** How the C asks the rules what it may promise its compiler. */
import type { Database } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import { withinLimit } from "../datalog/work.js";

/** None, if the rule base has no stages or the question is too hard. The C then promises nothing. */
export function ask(database: Database, relation: string): readonly Tuple[] {
  return (database.program.declarations.has(relation) && withinLimit(() => database.rows(relation))) || [];
}
