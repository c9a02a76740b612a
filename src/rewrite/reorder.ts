/**
 * Permutation and distribution, as one edit of the schedule. With `i` cut between the statements, and swapped with `j`
 * in the second:
 *
 *     for i { S; for j { T } }      becomes      for i { S }; for j { for i { T } }
 */
import { sourcePlacements, type Nest, type Placement } from "../schedule/nest.js";

/** Loops are given by their statement's position and their depth in the source. */
export interface Reordering {
  readonly swapped: readonly { readonly statement: number; readonly outer: number; readonly inner: number }[];
  readonly cuts: readonly { readonly statement: number }[];
}

export function reorder(nest: Nest, { swapped, cuts }: Reordering): Placement[] {
  return sourcePlacements(nest).map(({ statement, loops, shared }, position) => {
    // A loop's new depth is the number of loops outside it.
    const depths = loops.map((_, depth) => depth);
    for (const swap of swapped.filter((each) => each.statement === position)) {
      depths[swap.outer]++;
      depths[swap.inner]--;
    }
    return {
      statement,
      loops: loops.map((_, depth) => loops[depths.indexOf(depth)]),
      shared: shared - cuts.filter((cut) => cut.statement === position).length,
    };
  });
}
