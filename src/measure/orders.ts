/** A module once for each legal order of one of its nests, as the cost model ranks them. */
import { Alternatives } from "../explain/alternatives.js";
import { candidateOf } from "../explain/candidate.js";
import { View } from "../explain/view.js";
import type { Op } from "../ir/ir.js";
import type { Account } from "../passes/account.js";
import { carryOut } from "../passes/decision.js";
import { rewriteNests } from "../passes/nests.js";
import { isEmpty, type Decision } from "../select/decide.js";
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
}

/** All orders of five loops. */
export const MOST_ORDERS = 120;

/**
 * The orders are those of the deepest statement, each with the cheapest choices for the others. The module's other
 * nests stand as their `accounts` have them. Nothing, if the solver was not asked about the nest.
 */
export function ordersOf(
  account: Account,
  accounts: readonly Account[],
  module: Op,
  source: Source,
): Orders | undefined {
  const { nest, judgement } = account;
  if (!judgement || !("decision" in judgement)) return undefined;
  const view = View.of(account, source);
  const depths = nest.statements.map(({ loops }) => loops.length);
  const decisions: Decision[] = [];
  let isComplete = true;
  for (const decision of new Alternatives(view).ranked(depths.indexOf(Math.max(...depths)))) {
    isComplete = decisions.length < MOST_ORDERS;
    if (!isComplete) break;
    decisions.push(decision);
  }
  const ranked = decisions.length;
  if (!decisions.some(isEmpty)) decisions.push({});
  const candidates = decisions.map((decision) => candidateOf(view.under(decision)));
  const tiers = [...new Set(candidates.flatMap(({ tiers }) => tiers.map(({ tier }) => tier)))].sort((a, b) => a - b);
  const costs = candidates.map((each) => tiers.map((tier) => each.tiers.find((it) => it.tier === tier)?.cost ?? 0));
  const others = new Map(accounts.map((other) => [other.nest.op, other.rewritten]));
  const orders = decisions.flatMap((decision, at) => {
    const ops = isEmpty(decision) ? [nest.op] : carryOut(view.study, { kind: "optimal", decision });
    if (!ops) return [];
    const replace = (loop: Op): readonly Op[] =>
      loop.span?.start === nest.op.span?.start ? ops : (others.get(loop) ?? [loop]);
    return {
      label: candidates[at].label,
      rank: at < ranked ? costs.findIndex((cost) => cost.join() === costs[at].join()) + 1 : undefined,
      costs: costs[at],
      isSource: isEmpty(decision),
      isChosen: account.rewritten ? at === 0 : isEmpty(decision),
      module: rewriteNests(module, replace),
    };
  });
  return { line: account.decision.line, orders, isComplete };
}
