/**
 * Puts the statements of a loop in another order. Each keeps its loops, and neighbours share those that they have in common.
 *
 *     for j { for k { S; T }; U }      sort j 2, 3, 1      for j { for k { T }; U; for k { S } }
 */
import type { Region } from "../region/tree.js";
import { chainOf, nameOf, replaced } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

/** `order` counts the loop's statements from 1. */
export function sort(region: Region, ref: LoopRef, order: readonly number[]): Region {
  const chain = chainOf(region, [ref]);
  const { inside, heads } = chain;
  if (order.length !== inside.length || inside.some((_, at) => !order.includes(at + 1)))
    throw new Unsupported(
      `it must give each number from 1 to ${inside.length} once, for the statements of ${nameOf(heads[0].loop)}`,
    );
  return replaced(
    region,
    chain,
    order.map((count) => inside[count - 1]),
  );
}
