/** Writes the body of a loop as the one perfect nest of its embedding. Guards keep each statement to its iterations. */
import { copyOf } from "../ir/ops.js";
import { equal, variable, type Linear } from "../presburger/linear.js";
import type { Embedding } from "../region/embedding.js";
import type { Condition } from "../region/nest.js";
import { treeFrom, type Head, type Leaf, type LoopHead, type Region } from "../region/tree.js";
import { chainOf } from "./chain.js";
import type { LoopRef } from "./edit.js";

export function merge(region: Region, ref: LoopRef, embedding: Embedding): Region {
  const { space } = region.nest;
  const { leaves, path: outer } = chainOf(region, [ref]);
  const merged = embedding.hosts.map((host): LoopHead => {
    const value = copyOf(host.value);
    return { kind: "loop", loop: { ...host, value, variable: space.addLoop(value), lower: [], upper: [] } };
  });
  const conditions = new Map<Condition, Condition>();

  const members = [...embedding.members].map(([statement, coordinates]): Leaf => {
    const own = coordinates.flatMap(({ loop }, at) =>
      loop ? [{ loop, form: variable(merged[at].loop.variable) }] : [],
    );
    const forms = new Map(own.map(({ loop, form }) => [loop.variable, form]));
    const inMerged = (form: Linear): Linear => space.substitute(form, forms);
    const renamed = statement.domain.map((condition) => {
      const constraints = condition.constraints.map(({ expr, equality }) => ({ expr: inMerged(expr), equality }));
      const moves = space
        .variation(condition.constraints.map(({ expr }) => expr))
        .loops.some((name) => forms.has(name));
      if (moves && !conditions.has(condition)) conditions.set(condition, { ...condition, constraints });
      return conditions.get(condition) ?? condition;
    });
    const pins = coordinates.flatMap(({ loop, form }, at): Condition[] => {
      const pin = equal(variable(merged[at].loop.variable), inMerged(form));
      return loop ? [] : [{ constraints: [pin], negated: false, op: merged[at].loop.op }];
    });
    const lets = own.map((each): Head => ({ kind: "let", ...each }));
    return { statement: { ...statement, domain: [...renamed, ...pins] }, path: [...outer, ...merged, ...lets] };
  });

  const first = leaves.findIndex(({ statement }) => embedding.members.has(statement));
  return { ...region, tree: treeFrom(leaves.toSpliced(first, members.length, ...members)) };
}
