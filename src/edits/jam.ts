/**
 * Unroll-and-jam, and vectorization. Each cuts a loop into short strips and marks it; the marked loops of a statement
 * make its register tile.
 *
 *     for i { for k { for j { S } } }      jam i 4, then vectorize j 8
 *     for i_tile { for j_tile { for i, unrolled { for k { for j, as a vector { S } } } } }
 */
import { isPointLoop, type Region } from "../region/tree.js";
import { chainOf, MADE_BY, nameOf } from "./chain.js";
import { Unsupported } from "./edit.js";
import { strip, type Tiling } from "./tile.js";

export function markForRegisters(region: Region, { loops, sizes, outside }: Tiling, purpose: "jam" | "vector"): Region {
  const chain = chainOf(region, outside ? [...loops, outside] : loops);
  const taken = chain.inside.flatMap(({ path }) => path.filter(isPointLoop)).find((head) => head.purpose === purpose);
  if (taken)
    throw new Unsupported(`${nameOf(taken.loop)} is ${MADE_BY[purpose]} already, and a statement has one such loop`);
  // The loop over strips goes outside the other side of the tile too.
  const marked = chain.path.filter(isPointLoop).filter((head) => head.purpose);
  return strip(region, { ...chain, heads: [...chain.heads, ...marked] }, 0, sizes[0], purpose);
}
