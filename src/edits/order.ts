/**
 * Permutes loops. Statements that stand in only some of them keep the old order, in copies of the loops.
 *
 *     for i { S; for j { T } }      order j, i      for i { S }; for j { for i { T } }
 */
import { isPointLoop, type Region } from "../region/tree.js";
import { chainOf, replaced } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

export function order(region: Region, loops: readonly LoopRef[]): Region {
  const chain = chainOf(region, loops);
  const waiting = [...chain.heads];
  const ordered = chain.path.map((head) => (chain.heads.some((each) => each === head) && waiting.shift()) || head);
  const moved = [...ordered.keys()].filter((depth) => ordered[depth] !== chain.path[depth]);
  if (moved.length === 0) return region;
  const [first, last] = [moved[0], moved[moved.length - 1]];
  if (!ordered.slice(first, last).every(isPointLoop))
    throw new Unsupported("it would move a loop across a loop over tiles; give the order first");
  const outer = ordered.slice(0, last + 1);
  return replaced(
    region,
    chain,
    chain.inside.map(({ statement, path }) => ({ statement, path: [...outer, ...path.slice(last + 1)] })),
  );
}
