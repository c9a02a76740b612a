/** Makes a loop an `affine.parallel`, or the outermost loop over its strips. */
import { isStripLoop, treeFrom, type Purpose, type Region } from "../region/tree.js";
import { chainOf, MADE_BY, nameOf } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

export function parallel(region: Region, ref: LoopRef, strips?: Purpose): Region {
  const { leaves, path, heads } = chainOf(region, [ref]);
  const [{ loop, purpose }] = heads;
  const head = strips
    ? path
        .filter(isStripLoop)
        .find((each) => each.purpose === strips && each.strips.some((strip) => strip.loop.value === loop.value))
    : heads[0];
  if (!head) throw new Unsupported(`${nameOf(loop)} is not ${MADE_BY[strips ?? "tile"]}`);
  if (!strips && purpose)
    throw new Unsupported(`${nameOf(loop)} is ${MADE_BY[purpose]}, so threads can share only its strips`);
  const made = { ...head, loop: { ...head.loop, parallel: true } };
  const tree = treeFrom(
    leaves.map((leaf) => ({ ...leaf, path: leaf.path.map((each) => (each === head ? made : each)) })),
  );
  return { ...region, tree };
}
