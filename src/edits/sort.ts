/**
 * Puts statements in another order. Each keeps its loops, and neighbours share those that they have in common.
 *
 *     for j { for k { S; T }; U }      becomes      for j { for k { T }; U; for k { S } }
 */
import { sourcePlacements, treeOf, type Nest } from "../region/nest.js";
import { generate } from "../generate/generate.js";
import { generated, type Edited } from "./edit.js";

/** `order` has the positions of the statements. */
export function sortStatements(nest: Nest, order: readonly number[]): Edited | undefined {
  if (order.every((from, to) => from === to)) return undefined;
  const statements = order.map((position) => nest.statements[position]);
  return generated(generate(nest, treeOf(sourcePlacements({ ...nest, statements })), true));
}
