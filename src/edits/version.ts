/** Keeps a plain copy of tiled loops, which runs where one of them turns out too short to repay its tiles. */
import { simplify } from "../presburger/project.js";
import { spanning } from "../region/extent.js";
import { isStripLoop, treeFrom, type Head, type Region } from "../region/tree.js";
import { boundsAt, chainOf, contextIn, statementsAt } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

export function version(region: Region, loops: readonly LoopRef[], least: readonly bigint[]): Region {
  const { nest } = region;
  const { leaves, heads, path } = chainOf(region, loops);
  const depth = path.findIndex(isStripLoop);
  if (depth < 0) throw new Unsupported("these loops have no tiles");
  const context = contextIn(nest, leaves, path.slice(0, depth));
  const lengths = heads.flatMap((head, at) =>
    spanning(boundsAt(nest, context, head.loop, statementsAt(leaves, head)), least[at]),
  );
  const made: Head = { kind: "version", test: simplify(lengths, context.known) };
  if (made.test.length === 0) return region;
  const tree = treeFrom(
    leaves.map((leaf) =>
      leaf.path.includes(path[depth]) ? { ...leaf, path: leaf.path.toSpliced(depth, 0, made) } : leaf,
    ),
  );
  return { ...region, tree };
}
