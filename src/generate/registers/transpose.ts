/** Transposes a square of elements in registers. Each round swaps the blocks off the diagonal, at twice the size. */
import { integers } from "../../ir/attributes.js";
import type { Value } from "../../ir/ir.js";
import { makeOp } from "../../ir/build.js";
import type { Writer } from "../writer.js";

/** There are as many vectors as each has lanes, and that is a power of two. */
export function transpose(writer: Writer, vectors: readonly Value[]): readonly Value[] {
  const size = vectors.length;
  let current = vectors;
  for (let bit = 1; bit < size; bit *= 2) {
    current = current.map((_, index, all) => {
      const mask = all.map((_, lane) => (lane & bit ? size : 0) + ((lane & ~bit) | (index & bit)));
      const pair = [all[index & ~bit], all[index | bit]];
      return writer.emit(makeOp("vector.shuffle", pair, [pair[0].type], { mask: integers(mask) }));
    });
  }
  return current;
}
