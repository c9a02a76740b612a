/** What the C may promise its compiler, as the rules tell it: which pointers are `restrict`. */
import type { Database } from "../datalog/database.js";
import type { Pattern, Tuple } from "../datalog/values.js";
import type { Op } from "../ir/ir.js";
import type { Analysis } from "../passes/analysis.js";
import { hasBody, symbolName, type Symbols } from "./symbols.js";

/** Nothing, if another rule base has no such relation. */
export function ask(database: Database, relation: string, ...pattern: Pattern): readonly Tuple[] | undefined {
  const declared = database.program.declarations.get(relation);
  return declared?.columns.length === pattern.length ? database.match(relation, pattern) : undefined;
}

/**
 * The positions of the arguments whose memory meets no other that the function can reach. Memory of unknown origin
 * comes from an argument, a global or an allocation, unless a function from elsewhere hands it over.
 */
export function restrictedIn(func: Op, symbols: Symbols, { database }: Analysis): Set<number> {
  const reached = [...symbols.reachedFrom(func)];
  const isOpaque = (op: Op): boolean =>
    op.name === "func.func" && !hasBody(op) && !ask(database, "effectless", `@${symbolName(op)}`)?.length;
  if (reached.some(isOpaque)) return new Set();
  const args = ask(database, "argument", undefined, `@${symbolName(func)}`, undefined) ?? [];
  const others = new Set<unknown>([...args.map(([value]) => value), ...reached.map((op) => `@${symbolName(op)}`)]);
  const meeting = args.filter(([value]) => {
    const met = ask(database, "origins_meet", value, undefined);
    return !met || met.some(([, other]) => other !== value && others.has(other));
  });
  const restricted = new Set(args.map(([, , position]) => Number(position)));
  for (const [, , position] of meeting) restricted.delete(Number(position));
  return restricted;
}
