/**
 * Permutation and distribution, as one edit of the schedule. With `i` cut between the statements, and swapped with `j`
 * in the second:
 *
 *     for i { S; for j { T } }      becomes      for i { S }; for j { for i { T } }
 */
import { sourcePlacements, type LoopPosition, type Nest, type Placement } from "../region/nest.js";

export interface Reordering {
  readonly swapped: readonly { readonly outer: LoopPosition; readonly inner: LoopPosition }[];
  readonly cuts: readonly LoopPosition[];
}

export function reorder(nest: Nest, { swapped, cuts }: Reordering): Placement[] {
  return sourcePlacements(nest).map(({ statement, loops, shared }, position) => {
    // A loop's new depth is the number of loops outside it.
    const depths = loops.map((_, depth) => depth);
    for (const swap of swapped.filter((each) => each.outer.statement === position)) {
      depths[swap.outer.depth]++;
      depths[swap.inner.depth]--;
    }
    return {
      statement,
      loops: loops.map((_, depth) => loops[depths.indexOf(depth)]),
      shared: shared - cuts.filter((cut) => cut.statement === position).length,
    };
  });
}
