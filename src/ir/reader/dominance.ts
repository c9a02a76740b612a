/** Dominance among the blocks of a region, by Cooper, Harvey and Kennedy's "A Simple, Fast Dominance Algorithm". */

/** The nodes that node 0 reaches, each after its descendants, and for each how many nodes were finished before it began. */
function depthFirst(edges: readonly (readonly number[])[]): { order: number[]; began: Map<number, number> } {
  const order: number[] = [];
  const began = new Map([[0, 0]]);
  const stack = [{ node: 0, next: 0 }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const node = edges[top.node].at(top.next++);
    if (node === undefined) {
      order.push(top.node);
      stack.pop();
    } else if (!began.has(node)) {
      began.set(node, order.length);
      stack.push({ node, next: 0 });
    }
  }
  return { order, began };
}

function immediateDominators(successors: readonly (readonly number[])[]): number[] {
  const { order } = depthFirst(successors);
  const rank: number[] = [];
  const predecessors = successors.map((): number[] => []);
  order.forEach((block, at) => {
    rank[block] = at;
    for (const successor of successors[block]) predecessors[successor].push(block);
  });
  const parents = [0];
  const meet = (a: number, b: number): number => {
    while (a !== b) {
      if (rank[a] < rank[b]) a = parents[a];
      else b = parents[b];
    }
    return a;
  };
  const blocks = order.toReversed().slice(1);
  for (let changed = true; changed;) {
    changed = false;
    for (const block of blocks) {
      const parent = predecessors[block].filter((predecessor) => predecessor in parents).reduce(meet);
      changed ||= parents[block] !== parent;
      parents[block] = parent;
    }
  }
  return parents;
}

/** Says whether every path to block `b` passes block `a`; undefined if there is no path to `b`. */
export function dominance(successors: readonly (readonly number[])[]): (a: number, b: number) => boolean | undefined {
  const children = successors.map((): number[] => []);
  immediateDominators(successors).forEach((parent, block) => block > 0 && children[parent].push(block));
  const { order, began } = depthFirst(children);
  const finished = new Map(order.map((block, at) => [block, at]));
  return (a, b) => {
    const at = finished.get(b);
    return at === undefined ? undefined : (began.get(a) ?? Infinity) <= at && at <= (finished.get(a) ?? -1);
  };
}
