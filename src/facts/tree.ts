/** The facts and the functor of rules/tree/schema.dl: a schedule tree, beside the source's. */
import type { Layer } from "../datalog/database.js";
import { commonDepth, type Loop, type Nest } from "../region/nest.js";
import { isStripLoop, leavesOf, sharedDepth, type Head, type Leaf, type Tree } from "../region/tree.js";
import { Breaches } from "./breaches.js";
import { accessKeys, masksIn } from "./directions.js";
import { loopId, positionsIn, statementId, type Entities } from "./entities.js";
import { lazily, type FactTable } from "./table.js";

export function treeFacts(entities: Entities, tree: readonly Tree[]): Layer {
  const { nest, accesses } = entities;
  const breaches = new Breaches(entities, tree);
  const leaves = leavesOf(tree);
  const keys = accessKeys(entities);
  const packed = new Set(
    leaves.flatMap(({ path }) => path.flatMap((head) => (head.kind === "pack" ? [...head.loads] : []))),
  );
  const known = new Map<string, Set<string>>();
  /** Whether a dependence that is proved, or one that is assumed, has been found broken. */
  const refuted = new Set<boolean>();
  return {
    facts: lazily(["restated", "recounted", "made_parallel", "hoisted", "distributed", "cut_off"], (facts) => {
      for (const leaf of leaves) addLoops(facts, nest, leaves, leaf);
      for (const { from, to } of nest.flows)
        if (isCutOff(nest, leaves, from, to)) facts.add("cut_off", statementId(from), statementId(to));
    }),
    functors: {
      breaks: (from, to, vector, level, compared) => {
        const [[a], [b]] = [positionsIn(from), positionsIn(to)];
        if (breaches.keeps(accesses[a], accesses[b], masksIn(vector))) return [];
        const isProved = compared !== "anywhere";
        if (refuted.has(true) || refuted.has(isProved)) return [];
        const maySwap = entities
          .concluded("may_swap")
          .some((row) => row[0] === from && row[1] === to && row[2] === compared);
        const key = [keys[a], keys[b], compared, level, packed.has(accesses[b].op), maySwap].join("|");
        const ways = known.get(key) ?? new Set<string>();
        for (const { way } of known.has(key)
          ? []
          : breaches.of(accesses[a], accesses[b], String(compared), Number(level))) {
          ways.add(way);
          if (way === "backward" && maySwap) continue;
          refuted.add(isProved);
          break;
        }
        known.set(key, ways);
        return [...ways].map((way) => [way]);
      },
    },
  };
}

function isOf(head: Head, { variable }: Loop): boolean {
  return (head.kind === "loop" || head.kind === "let") && head.loop.variable === variable;
}

function addLoops(facts: FactTable, { statements }: Nest, leaves: readonly Leaf[], { statement, path }: Leaf): void {
  const { position, loops } = statements[statement.position];
  if (!statement.domain.some((condition) => statements[position].domain.includes(condition)))
    facts.add("restated", statementId(position));
  // A loop starts where the outermost of its strips does.
  const isCutBy = ({ variable }: Loop, strips: Loop): boolean =>
    statement.domain.some(
      ({ strip, constraints }) => strip === strips.variable && constraints.some(({ expr }) => expr.terms.has(variable)),
    );
  const starts = loops.map((loop) =>
    path.findIndex((head) => isOf(head, loop) || (isStripLoop(head) && isCutBy(loop, head.loop))),
  );
  const ends = loops.map((loop) => path.findIndex((head) => isOf(head, loop)));
  loops.forEach((loop, depth) => {
    const [id, head] = [loopId(position, depth), path[ends[depth]]];
    const own = head.kind === "loop" ? head.loop : undefined;
    if (own?.lower !== loop.lower || own.upper !== loop.upper || starts[depth] < ends[depth])
      facts.add("recounted", id);
    if (own?.parallel && !loop.parallel) facts.add("made_parallel", id);
    for (let outer = 0; outer < depth; outer++)
      if (starts[depth] < ends[outer]) facts.add("hoisted", id, loopId(position, outer));
    const holds = (other: number): boolean =>
      leaves.some((leaf) => leaf.statement.position === other && leaf.path[ends[depth]] === head);
    if (statements.at(position + 1)?.loops[depth] === loop && !holds(position + 1)) facts.add("distributed", id);
  });
}

/** Whether some run of `to` no longer follows the same iteration of `from`, in the block in which that ran. */
function isCutOff({ statements }: Nest, leaves: readonly Leaf[], from: number, to: number): boolean {
  const common = statements[from].loops.slice(0, commonDepth(statements[from].loops, statements[to].loops));
  return leaves.some((user, end) => {
    if (user.statement.position !== to) return false;
    const start = leaves.slice(0, end).findLastIndex(({ statement }) => statement.position === from);
    if (start < 0) return true;
    const { statement, path } = leaves[start];
    const shared = path.slice(0, sharedDepth(path, user.path));
    const conditions = statement.domain.filter(
      (each) =>
        user.statement.domain.includes(each) ||
        shared.some((head) => head.kind === "loop" && head.loop.variable === each.strip),
    );
    return (
      !common.every((loop) => shared.some((head) => isOf(head, loop))) ||
      !leaves.slice(start, end + 1).every((leaf) => conditions.every((each) => leaf.statement.domain.includes(each)))
    );
  });
}
