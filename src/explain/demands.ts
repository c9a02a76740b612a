/** What an order that the user names asks of a nest. */
import { loopId } from "../facts/entities.js";
import { loopNames } from "../passes/report.js";
import type { Nest } from "../region/nest.js";
import type { Source } from "../source.js";
import type { Demand } from "./alternatives.js";

/**
 * In each statement that has all the named loops, they are to stand in that order. Other loops and statements are left
 * to the solver. Nothing, if no statement has them all.
 */
export function demandsOf(nest: Nest, order: readonly string[], source: Source): Demand[] | undefined {
  const names = loopNames(nest, source);
  const demands = nest.statements.flatMap(({ loops }, statement) => {
    const depths = order.map((name) => loops.findIndex((loop) => names.get(loop) === name || loop.value.name === name));
    if (depths.includes(-1) || new Set(depths).size < depths.length) return [];
    return depths.flatMap((first, at) =>
      depths.slice(at + 1).map((later) => ({
        outer: loopId(statement, Math.min(first, later)),
        inner: loopId(statement, Math.max(first, later)),
        swapped: later < first,
      })),
    );
  });
  return demands.length > 0 ? demands : undefined;
}
