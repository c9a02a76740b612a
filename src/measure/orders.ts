/** A module once for each legal order of one of its nests, as the cost model ranks them. */
import { Alternatives } from "../explain/alternatives.js";
import { candidateOf } from "../explain/candidate.js";
import { View } from "../explain/view.js";
import type { Op } from "../ir/ir.js";
import { sourceLoopOf, type NestHistory } from "../passes/history.js";
import { changeFor } from "../passes/decision.js";
import { rewriteNests } from "../passes/nests.js";
import { withTemporaries } from "../edits/storage/temporaries.js";
import { isEmpty } from "../select/decide.js";
import type { Source } from "../source.js";

export interface Order {
  readonly label: string;
  /** From 1. Orders of equal cost have one rank. The source has none if it is not among the orders ranked. */
  readonly rank?: number;
  /** In each tier, the first of which counts most. */
  readonly costs: readonly number[];
  readonly isSource: boolean;
  readonly isChosen: boolean;
  readonly module: Op;
}

export interface Orders {
  readonly line: number;
  readonly orders: readonly Order[];
  /** False if there are more than these. */
  readonly isComplete: boolean;
  /** The enabling steps that come before each order but the source's. */
  readonly after: readonly string[];
  /** The steps that the pass adds to its order, and that none of these has. */
  readonly without: readonly string[];
}

/** All orders of five loops. */
const MOST_ORDERS = 120;

/**
 * The orders are those of the deepest statement, after the enabling steps that the pass took, each with the cheapest
 * choices for the others and with no blocks. The module's other nests stand as their `histories` have them. If there are
 * no orders to compare, a sentence that says why.
 */
export function ordersOf(history: NestHistory, histories: readonly NestHistory[], source: Source): Orders | string {
  const { solution, variant, decision: outcome } = history;
  const { nest } = history.model();
  const depths = nest.statements.map(({ loops }) => loops.length);
  const deepest = depths.indexOf(Math.max(...depths));
  const none = `The nest on line ${outcome.line} has no table of orders, since`;
  if (depths[deepest] < 2) return `${none} it has a single loop.`;
  if (!solution || !("decision" in solution)) return `${none} ${outcome.reason}.`;
  const view = View.of(history, source);
  const ranked: View[] = [];
  let isComplete = true;
  for (const decision of new Alternatives(view).ranked(deepest)) {
    isComplete = ranked.length < MOST_ORDERS;
    if (!isComplete) break;
    ranked.push(view.under(decision));
  }
  const isSource = ({ model, decision }: View): boolean => model.nest.op === sourceLoopOf(history) && isEmpty(decision);
  const views = ranked.some(isSource) ? ranked : [...ranked, view.asWritten(source)];
  const candidates = views.map((each) => candidateOf(each));
  const tiers = [...new Set(candidates.flatMap(({ tiers }) => tiers.map(({ tier }) => tier)))].sort((a, b) => a - b);
  const costs = candidates.map((each) => tiers.map((tier) => each.tiers.find((it) => it.tier === tier)?.cost ?? 0));
  const chosenOrder = candidateOf(view).orders[deepest].join();
  const others = new Map(histories.map((other) => [sourceLoopOf(other), other.rewritten]));
  const orders = views.flatMap((each, at) => {
    const { model, decision } = each;
    const change = isEmpty(decision) ? { ops: [model.nest.op] } : changeFor(model, decision);
    if ("kind" in change) return [];
    const loops = change.ops;
    const ops = variant && !isSource(each) ? withTemporaries(variant.edited, loops) : loops;
    const replace = (loop: Op): readonly Op[] =>
      loop.span?.start === sourceLoopOf(history).span?.start ? ops : (others.get(loop) ?? [loop]);
    const isRanked = at < ranked.length;
    return {
      label: candidates[at].label,
      rank: isRanked ? costs.findIndex((cost) => cost.join() === costs[at].join()) + 1 : undefined,
      costs: costs[at],
      isSource: isSource(each),
      isChosen: history.rewritten ? isRanked && candidates[at].orders[deepest].join() === chosenOrder : isSource(each),
      module: rewriteNests(history.module, replace),
    };
  });
  const after = variant?.steps ?? [];
  const plain = view.under({ swapped: view.decision.swapped ?? [], cut: view.decision.cut ?? [] }).steps();
  const without = [...view.steps().filter((step) => !plain.includes(step)), ...(history.afterwards ?? [])];
  return { line: outcome.line, orders, isComplete, after, without };
}
