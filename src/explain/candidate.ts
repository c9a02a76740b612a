/** One decision, with its violations and its costs. */
import { ORDER } from "../passes/decision.js";
import { treeOf, type Node } from "../region/nest.js";
import { weightOf, type Weight } from "../select/decide.js";
import type { Candidate, Difference } from "./explanation.js";
import { violationsOf } from "./findings.js";
import type { Names } from "../passes/names.js";
import { _, type View } from "./view.js";

interface Term extends Weight {
  readonly term: string;
  readonly amount: bigint;
}

export function candidateOf(view: View, chosen?: View): Candidate {
  const { placements } = view;
  const terms = termsOf(view);
  return {
    label: labelOf(treeOf(placements), view.names),
    orders: placements.map(({ loops }) => loops.map((loop) => view.names.loop(loop))),
    steps: view.steps(),
    violations: violationsOf(view),
    terms: terms.map(({ term, tier, amount, weight }) => ({
      term,
      tier,
      amount: Number(amount),
      weight: Number(weight),
      cost: Number(amount * weight),
    })),
    tiers: tiersIn(terms).map((tier) => ({ tier, cost: Number(total(terms.filter((term) => term.tier === tier))) })),
    difference: chosen && differenceOf(terms, termsOf(chosen)),
  };
}

function labelOf(nodes: readonly Node[], names: Names): string {
  const loops = (body: readonly Node[]): Extract<Node, { kind: "loop" }>[] =>
    body.filter((node) => node.kind === "loop");
  const chains = loops(nodes).map(({ loop, body }) => {
    const inside = labelOf(body, names);
    return names.loop(loop) + (loops(body).length > 1 ? ` (${inside})` : inside && `, ${inside}`);
  });
  return chains.join("; ");
}

function termsOf(view: View): Term[] {
  const amounts = new Map<string, bigint>();
  for (const [term, , amount] of view.match(ORDER.charge, _, _, _)) {
    amounts.set(String(term), (amounts.get(String(term)) ?? 0n) + BigInt(amount));
  }
  return [...amounts]
    .map(([term, amount]) => ({ term, amount, ...weightOf(view.database, term) }))
    .sort((a, b) => a.tier - b.tier || (a.term < b.term ? -1 : 1));
}

function tiersIn(terms: readonly Term[]): number[] {
  return [...new Set(terms.map(({ tier }) => tier))].sort((a, b) => a - b);
}

function total(terms: readonly Term[]): bigint {
  return terms.reduce((sum, { amount, weight }) => sum + amount * weight, 0n);
}

function differenceOf(terms: readonly Term[], chosen: readonly Term[]): Difference | undefined {
  const signed = [...terms, ...chosen.map((term) => ({ ...term, amount: -term.amount }))];
  for (const tier of tiersIn(signed)) {
    const inTier = signed.filter((term) => term.tier === tier);
    const excess = total(inTier);
    if (excess === 0n) continue;
    const share = ({ term }: Term): bigint => total(inTier.filter((other) => other.term === term)) * excess;
    const { term } = inTier.reduce((best, next) => (share(next) > share(best) ? next : best));
    return { tier, term, cheaper: excess < 0n };
  }
  return undefined;
}
