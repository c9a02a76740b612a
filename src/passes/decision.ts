/** What the rows that the solver chose mean for a nest's schedule. */
import { loopAt } from "../facts/entities.js";
import type { Op } from "../ir/ir.js";
import { generate } from "../rewrite/generate.js";
import { reorder } from "../rewrite/reorder.js";
import { treeOf, type Nest, type Placement } from "../schedule/nest.js";
import { isEmpty, type Decision } from "../select/decide.js";
import type { Judgement, NestStage } from "./judge.js";

export const ORDER: NestStage = {
  choices: ["swapped", "cut"],
  violation: "violation",
  charge: "charge",
  refusal: "refusal",
};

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
export function carryOut(nest: Nest, judgement: Judgement): Op[] | undefined {
  const decision = decisionIn(judgement);
  return isEmpty(decision) ? undefined : generate(nest, treeOf(placementsOf(nest, decision)));
}
