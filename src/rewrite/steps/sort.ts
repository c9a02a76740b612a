/** Puts neighbouring statements that have the same loops and guards in the order of their ranks. */
import { sourcePlacements, treeOf, type Nest } from "../../schedule/nest.js";
import { generate } from "../generate.js";
import { generated, type Edited } from "./edit.js";

export function sortStatements(nest: Nest, rankOf: (position: number) => number): Edited | undefined {
  const { statements } = nest;
  const runs = statements.map(({ domain }, position) =>
    statements.findLastIndex((other, before) => before < position && other.domain !== domain),
  );
  const order = [...statements.keys()].sort((a, b) => runs[a] - runs[b] || rankOf(a) - rankOf(b));
  if (order.every((from, to) => from === to)) return undefined;
  const placements = sourcePlacements(nest).map((place, to) => ({ ...place, statement: statements[order[to]] }));
  return generated(generate(nest, treeOf(placements), true));
}
