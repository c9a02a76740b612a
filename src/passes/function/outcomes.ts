/** An edit of a function in the terms of the nests that it touches, for queries and for users' violations and charges. */
import type { Database } from "../../datalog/database.js";
import { bufferId } from "../../facts/entities.js";
import type { Op } from "../../ir/ir.js";
import { once } from "../../once.js";
import { isLoop } from "../../region/extract.js";
import { isStore, type Site } from "../../region/function/sites.js";
import type { Decision } from "../../select/decide.js";
import type { NestModel } from "../analysis.js";
import { modelLoops } from "../change.js";
import { inStage } from "../stages.js";
import { definitionOf, type FunctionEditKind } from "./edits.js";
import type { FunctionSurvey } from "./survey.js";

export interface Outcome {
  /** Of the loops as they stood. */
  readonly model: () => NestModel;
  readonly facts: () => Decision;
}

/** The outermost loop of the nest that holds the site. */
export function nestAround(site: Site): Op | undefined {
  let root: Op | undefined;
  for (let each: Site | undefined = site; each; each = each.parent) {
    if (isLoop(each.op)) root = each.op;
    else if (root && each.op.name !== "affine.if") break;
  }
  return root;
}

/** Nothing, if no public relation speaks of such edits. */
export function outcomeOf(survey: FunctionSurvey, kind: FunctionEditKind, place: number): Outcome | undefined {
  const { sites } = survey;
  const { outcome, names } = definitionOf(kind);
  const site = sites.at(place);
  const store =
    outcome && (names === "producer" ? sites.within(site) : sites.usersOf(site.op.results[0])).findLast(isStore);
  const root = store && nestAround(store);
  if (!outcome || !store || !root) return undefined;
  const model = once(() => modelLoops(survey, [root]));
  return { model, facts: () => ({ [outcome]: [[bufferId(model().buffers.indexOf(store.op.operands[1]))]] }) };
}

/** What a user's rules hold against the outcome: a violation, or charges that outweigh what it saves, in tier 1. */
export function objectionTo({ model, facts }: Outcome, saving: bigint): string | undefined {
  const subjects = Object.keys(facts());
  const [without, made] = [{}, facts()].map((given) => inStage(model().database.extend({ facts: given }), subjects));
  const [violation] = made.rows("violation").filter((row) => without.match("violation", row).length === 0);
  if (violation) return `it has the violation "${violation[0]}"`;
  const [before, after] = [without, made].map(costsIn);
  const rises = [...new Set([...before.keys(), ...after.keys(), 1])]
    .sort((a, b) => a - b)
    .map((tier) => ({ tier, by: (after.get(tier) ?? 0n) - (before.get(tier) ?? 0n) - (tier === 1 ? saving : 0n) }));
  const deciding = rises.find(({ by }) => by !== 0n);
  return deciding && deciding.by > 0n
    ? `your charges make it dearer by ${deciding.by} in tier ${deciding.tier}`
    : undefined;
}

function costsIn(database: Database): Map<number, bigint> {
  const costs = new Map<number, bigint>();
  for (const [term, , amount] of database.rows("charge")) {
    for (const [, tier, weight] of database.match("weight", [term, undefined, undefined]))
      costs.set(Number(tier), (costs.get(Number(tier)) ?? 0n) + BigInt(amount) * BigInt(weight));
  }
  return costs;
}

export function savingOf({ database }: FunctionSurvey, place: number): bigint {
  return BigInt(database.match("edit_saving", [place, undefined]).at(0)?.[1] ?? 0);
}
