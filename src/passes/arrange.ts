/** The edits that give the loops of a tree the order and the sharing that a decision asks for. */
import { refTo } from "../edits/chain.js";
import { distribute } from "../edits/distribute.js";
import type { LoopRef, TreeEdit } from "../edits/edit.js";
import { order } from "../edits/order.js";
import { statementsIn, treeOf, type Loop, type Node, type Placement } from "../region/nest.js";
import { isPointLoop, leavesOf, type Region } from "../region/tree.js";

/** Works from the outside in. The region may have loops over strips, outside all that is to change. */
export function arrangement(start: Region, placements: readonly Placement[]): TreeEdit[] {
  const { nest } = start;
  const edits: TreeEdit[] = [];
  let region = start;

  function arrange(nodes: readonly Node[], depth: number): void {
    for (const node of nodes) {
      if (node.kind !== "loop") continue;
      const statements = statementsIn(node);
      const [first] = statements;
      const chains = leavesOf(region.tree).map(({ path }) => path.filter(isPointLoop));
      const own = chains[first.position].slice(depth);
      const ref = (loop: Loop): LoopRef => refTo(nest, loop, first);
      // Those before have their own loops already, so the statements start this one.
      if (chains.at(first.position + statements.length)?.[depth] === own[0]) {
        edits.push({ kind: "distribute", loops: [ref(own[0].loop)], after: [statements.length] });
        region = distribute(region, ref(own[0].loop), [statements.length]);
      }
      const wanted = [node];
      for (let { body } = node; body.length === 1 && body[0].kind === "loop"; { body } = body[0]) wanted.push(body[0]);
      const values = wanted.map(({ loop }) => loop.value);
      if (values.some((value, at) => value !== own[at].loop.value)) {
        const passed = own.slice(0, 1 + own.findLastIndex(({ loop }) => values.includes(loop.value)));
        const loops = [...wanted, ...passed.filter(({ loop }) => !values.includes(loop.value))].map(({ loop }) =>
          ref(loop),
        );
        edits.push({ kind: "order", loops });
        region = order(region, loops);
      }
      arrange(wanted[wanted.length - 1].body, depth + wanted.length);
    }
  }

  arrange(treeOf(placements), 0);
  return edits;
}
