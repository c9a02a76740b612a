/** What the rows that the solver chose mean for a nest's schedule. */
import { loopAt } from "../facts/entities.js";
import type { Op } from "../ir/ir.js";
import { lostAnnotation } from "../generate/annotations.js";
import { blocked } from "../generate/block/block.js";
import { forked } from "../edits/fork.js";
import { generate, type Tree } from "../generate/generate.js";
import { reorder } from "../edits/reorder.js";
import { withoutOverflowFlags } from "../edits/wrap.js";
import { treeOf, type Nest, type Placement } from "../region/nest.js";
import { isEmpty, type Decision } from "../select/decide.js";
import type { Study } from "./analysis.js";
import { planOf } from "./blocks.js";
import type { Judgement, NestStage } from "./judge.js";
import { wrappingOps } from "./wrapping.js";

export const ORDER: NestStage = {
  choices: ["swapped", "cut", "chosen_plan", "forked"],
  violation: "violation",
  charge: "charge",
  refusal: "refusal",
};

/** The same problem, with the costs that variants of a nest are compared by. */
export const COMPARED: NestStage = { ...ORDER, totals: { except: "steering" } };

export function decisionIn(judgement: Judgement | undefined): Decision {
  return judgement?.kind === "optimal" || judgement?.kind === "capped" ? judgement.decision : {};
}

export function placementsOf(nest: Nest, { swapped = [], cut = [] }: Decision): Placement[] {
  return reorder(nest, {
    swapped: swapped.map(([outer, inner]) => ({ outer: loopAt(outer), inner: loopAt(inner) })),
    cuts: cut.map(([loop]) => loopAt(loop)),
  });
}

/** The ops that take the nest's place. Nothing, if it stays as it is. */
export function carryOut(study: Study, judgement: Judgement): Op[] | undefined {
  const ops = generated(study, judgement);
  return lostAnnotation([study.nest.op], ops) === undefined ? ops : undefined;
}

/** Why `carryOut` gave nothing for a decision that is not empty. */
export function whyNotCarriedOut(study: Study, judgement: Judgement): string {
  const lost = lostAnnotation([study.nest.op], generated(study, judgement));
  return lost === undefined ? "its new bounds are too hard to derive" : `it would lose the attribute '${lost}'`;
}

function generated(study: Study, judgement: Judgement): Op[] | undefined {
  const decision = decisionIn(judgement);
  if (isEmpty(decision)) return undefined;
  const nest = withoutOverflowFlags(study.nest, wrappingOps(study, study.database));
  const { chosen_plan: plans = [], forked: forks = [] } = decision;
  let tree: readonly Tree[] = treeOf(placementsOf(nest, decision));
  const decided = plans.length > 0 ? study.database.extend({ facts: decision }) : study.database;
  for (const [id] of plans) tree = blocked(tree, planOf(id, { ...study, nest }, decided));
  for (const { statement, depth } of forks.map(([loop]) => loopAt(loop))) {
    tree = forked(tree, nest.statements[statement], nest.statements[statement].loops[depth]);
  }
  return generate(nest, tree);
}

export function hasBlocks({ chosen_plan: plans = [] }: Decision): boolean {
  return plans.length > 0;
}
