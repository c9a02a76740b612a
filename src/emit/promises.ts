/** What the C may promise its compiler, as the rules tell it: which pointers are `restrict`, and which loops parallel. */
import type { Database } from "../datalog/database.js";
import type { Pattern, Tuple } from "../datalog/values.js";
import { WorkLimitError } from "../datalog/work.js";
import { loopId } from "../facts/entities.js";
import type { Op, Value } from "../ir/ir.js";
import type { Analysis, Study } from "../passes/analysis.js";
import { rewriteNests } from "../passes/nests.js";
import type { Loop } from "../schedule/nest.js";
import { bodyOf, walk } from "../schedule/ops.js";
import { hasBody, symbolName, type Symbols } from "./symbols.js";

/** Nothing, if another rule base has no such relation. */
function ask(database: Database, relation: string, ...pattern: Pattern): readonly Tuple[] | undefined {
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

/** A loop around several statements is parallel if each one's copy is. One that runs once has no use for threads. */
function parallelIn({ nest, database }: Study, inferred: boolean): Loop[] {
  const asWritten = database.extend({ facts: {} });
  const verdicts = new Map<Loop, boolean>();
  const isParallel = (id: string): boolean => {
    try {
      return Boolean(ask(asWritten, "parallel", id)?.length);
    } catch (error) {
      if (!(error instanceof WorkLimitError)) throw error;
      return (inferred = false);
    }
  };
  nest.statements.forEach(({ loops }, statement) =>
    loops.forEach((loop, depth) => {
      const id = loopId(statement, depth);
      const runsOnce = ask(database, "trip_count", id, undefined)?.some(([, trips]) => Number(trips) <= 1);
      verdicts.set(loop, verdicts.get(loop) !== false && !runsOnce && (loop.parallel || (inferred && isParallel(id))));
    }),
  );
  return [...verdicts.keys()].filter((loop) => verdicts.get(loop));
}

/** The variables of the loops that are declared parallel and reduce nothing, and if `inferred`, of those that are. */
export function parallelLoops(func: Op, analysis: Analysis, inferred: boolean): Set<Value> {
  const variables = new Set<Value>();
  walk(func, (op) => {
    if (!/^scf\.(parallel|forall)$/.test(op.name) || op.results.length > 0) return;
    for (const variable of bodyOf(op).args) variables.add(variable);
  });
  rewriteNests(func, (loop, name) => {
    for (const { value } of parallelIn(analysis.study(analysis.nestAt(loop), name), inferred)) variables.add(value);
    return [loop];
  });
  return variables;
}
