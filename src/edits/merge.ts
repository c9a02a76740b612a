/** Writes the body of a loop as the one perfect nest of its embedding. Guards keep each statement to its iterations. */
import { equal, variable, type Linear } from "../presburger/linear.js";
import { embeddingOf } from "../region/embedding.js";
import { sourcePlacements, treeOf, type Condition, type Loop, type LoopPosition } from "../region/nest.js";
import type { Nest, Placement } from "../region/nest.js";
import { copyOf } from "../ir/ops.js";
import { generate } from "../generate/generate.js";
import { generated, type Edited } from "./edit.js";

export function merge(nest: Nest, around: LoopPosition): Edited | undefined {
  const { space } = nest;
  const embedding = embeddingOf(nest, around);
  if (!embedding) return undefined;
  const outer = nest.statements[around.statement].loops.slice(0, around.depth + 1);
  const merged = embedding.hosts.map((host): Loop => {
    const value = copyOf(host.value);
    return { ...host, value, variable: space.addLoop(value), lower: [], upper: [] };
  });
  const loops = [...outer, ...merged];
  const conditions = new Map<Condition, Condition>();

  const members = [...embedding.members].map(([{ ops, domain }, coordinates]): Placement => {
    const own = coordinates.flatMap(({ loop }, at) => (loop ? [{ loop, form: variable(merged[at].variable) }] : []));
    const forms = new Map(own.map(({ loop, form }) => [loop.variable, form]));
    const inMerged = (form: Linear): Linear => space.substitute(form, forms);
    const renamed = domain.map((condition) => {
      const constraints = condition.constraints.map(({ expr, equality }) => ({ expr: inMerged(expr), equality }));
      const moves = space
        .variation(condition.constraints.map(({ expr }) => expr))
        .loops.some((name) => forms.has(name));
      if (moves && !conditions.has(condition)) conditions.set(condition, { ...condition, constraints });
      return conditions.get(condition) ?? condition;
    });
    const pins = coordinates.flatMap(({ loop, form }, at): Condition[] => {
      const pin = equal(variable(merged[at].variable), inMerged(form));
      return loop ? [] : [{ constraints: [pin], negated: false, op: merged[at].op }];
    });
    const bindings = new Map(own.map(({ loop, form }) => [loop.value, form]));
    return { statement: { ops, loops, domain: [...renamed, ...pins], bindings }, loops, shared: loops.length };
  });

  const placements = sourcePlacements(nest);
  const first = placements.findIndex(({ statement }) => embedding.members.has(statement));
  members[0] = { ...members[0], shared: placements[first].shared };
  return generated(generate(nest, treeOf(placements.toSpliced(first, members.length, ...members)), true));
}
