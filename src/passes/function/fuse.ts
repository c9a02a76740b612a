/** One round of fusion for temporaries. Each pair goes through the same edits, and the same test, as lines of a script. */
import type { Tuple } from "../../datalog/values.js";
import { refTo } from "../../edits/chain.js";
import type { FusionEdit } from "../../edits/edit.js";
import { loopId } from "../../facts/entities.js";
import { blockWith, opWith, type Op } from "../../ir/ir.js";
import { replaceInside } from "../../ir/ops.js";
import { isLoop } from "../../region/extract.js";
import type { Site } from "../../region/function/sites.js";
import { rootsOf } from "../../region/nest.js";
import { summaryOf } from "../carry-out.js";
import { changeOf, modelLoops, withRootsReplaced, type Change } from "../change.js";
import type { Outcome } from "./outcomes.js";
import type { FunctionSurvey } from "./survey.js";

export interface Fusion {
  /** The orders that it needs, and last the fusion itself. */
  readonly changes: readonly Change[];
  readonly outcome: Outcome;
  /** Something stands between the two nests that fusion alone does not pass. */
  readonly needsMove: boolean;
}

/** The changes for a row of `fusion`, or why they cannot be made. */
export function fusionFor(survey: FunctionSurvey, row: Tuple): Fusion | string {
  const { sites, analysis } = survey;
  const [producer, consumer, first, second, mine, theirs, shift] = row;
  const changes: Change[] = [];
  const roots: Op[] = [];
  for (const [task, loop] of [
    [producer, first],
    [consumer, second],
  ]) {
    const order = task === loop ? undefined : hoisted(survey, sites.at(task), Number(loop));
    if (typeof order === "string") return order;
    changes.push(...(order ? [order] : []));
    roots.push(order?.ops.at(-1) ?? sites.at(task).op);
  }
  if (!roots.every(isLoop)) return "a guard would stand around its loops";

  const model = modelLoops(survey, roots);
  const { statements } = model.nest;
  const leads = roots.map((root) => statements.find(({ loops }) => loops[0].op === root) ?? statements[0]);
  const edit: FusionEdit = {
    kind: "fuse",
    loops: leads.map((statement) => refTo(model.nest, statement.loops[0], statement)),
    shifts: [BigInt(shift)],
    paces: mine === 1 && theirs === 1 ? undefined : [BigInt(mine), BigInt(theirs)],
  };
  const change = changeOf(model, [edit]);
  if ("kind" in change) return summaryOf(change);

  const [ours, others] = roots.map((root) => statements.filter(({ loops }) => loops[0].op === root));
  const fused = ours.flatMap((a) => others.map((b) => [loopId(a.position, 0), loopId(b.position, 0)]));
  const between = (sites.blocks.get(sites.at(producer).block) ?? []).filter(
    ({ number }) => Number(producer) < number && number < Number(consumer),
  );
  const isFree = ({ op }: Site): boolean =>
    op.regions.length === 0 && (sites.isPure(op) || analysis.database.match("steps_aside", [op.name]).length > 0);
  return {
    changes: [...changes, change],
    outcome: { model: () => model, facts: () => ({ made_fused: fused }) },
    needsMove: !between.every(isFree),
  };
}

/** Makes a loop the outermost of its task. */
function hoisted(survey: FunctionSurvey, task: Site, loop: number): Change | string {
  const model = modelLoops(survey, [task.op]);
  const [statement] = model.nest.statements;
  const depth = statement.loops.findIndex(({ value }) => value === survey.sites.counterAt(loop).value);
  const loops = [statement.loops[depth], ...statement.loops.slice(0, depth)].map((each) =>
    refTo(model.nest, each, statement),
  );
  const change = changeOf(model, [{ kind: "order", loops }]);
  return "kind" in change ? summaryOf(change) : change;
}

/** The function, with the ops of the change in the place of its loops. */
export function withChange(func: Op, change: Change): Op {
  const roots = rootsOf(change.model.nest);
  const isHere = ({ ops }: { readonly ops: readonly Op[] }): boolean => ops.includes(roots[0]);
  if (!func.regions.some(({ blocks }) => blocks.some(isHere)))
    return replaceInside(func, (op) => [op.regions.length > 0 ? withChange(op, change) : op]);
  const regions = func.regions.map(({ blocks }) => ({
    blocks: blocks.map((block) =>
      isHere(block) ? blockWith(block, { ops: withRootsReplaced(block.ops, roots, change.ops) }) : block,
    ),
  }));
  return opWith(func, { regions });
}
