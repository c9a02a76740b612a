/** Makes loops of a schedule `affine.parallel`. */
import { statementsIn, type Loop, type Statement } from "../region/nest.js";
import type { Tree } from "../generate/generate.js";

/** Distribution may have made several of one loop. It is the one around `statement` that is meant. */
export function forked(tree: readonly Tree[], statement: Statement, loop: Loop): Tree[] {
  return tree.map((node) => {
    if (node.kind !== "loop" || !statementsIn(node).includes(statement)) return node;
    if (node.loop === loop) return { ...node, loop: { ...loop, parallel: true } };
    return { ...node, body: forked(node.body, statement, loop) };
  });
}
