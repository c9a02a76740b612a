/** Finds the cheapest decision that nothing forbids. */
import { type Circuit, FALSE, type Formula, TRUE } from "../datalog/circuit.js";
import { Cone, holds, type Values } from "./cone.js";
import { Encoding } from "./encoding.js";
import { Grouping, type Term } from "./groups.js";
import { Exhausted, NEVER, Sat } from "./sat.js";
import { Search } from "./search.js";
import { sumOf } from "./sums.js";

export interface Charge {
  readonly when: Formula;
  readonly tier: number;
  readonly amount: bigint;
}

export interface Problem {
  readonly circuit: Pick<Circuit, "gates">;
  /** Any other choice of the circuit stays false. */
  readonly choices: readonly Formula[];
  readonly forbidden: readonly Formula[];
  readonly charges: readonly Charge[];
}

export interface Limits {
  /** Calls of the solver. */
  readonly calls: number;
  /** Choices, and gates that forbidden formulas and charges depend on. */
  readonly gates: number;
}

export type Outcome =
  /** "capped" is the best decision seen within the limits. It is no worse than all-false, if that is allowed. */
  | { readonly kind: "optimal" | "capped"; readonly chosen: ReadonlySet<Formula> }
  | { readonly kind: "impossible" }
  /** There are too many gates, or the limits were reached before any allowed decision was seen. */
  | { readonly kind: "too large" };

const DEFAULT_LIMITS: Limits = { calls: 10_000, gates: 200_000 };

/** About as many as a search comes to need. */
const CLAUSES_PER_GATE = 2;

type Tier = readonly Term[];

/**
 * No forbidden formula may hold. The charges that hold are summed by tier, and the sums minimized, lowest tier first.
 * Ties go to the decision that is false at the first of `choices` where they differ.
 */
export function minimize(problem: Problem, limits: Limits = DEFAULT_LIMITS): Outcome {
  const { circuit, choices, forbidden } = problem;
  const tiers = tiersOf(problem.charges);
  const cone = new Cone(circuit, choices, [...forbidden, ...tiers.flat().map(({ when }) => when)]);
  const allFalse = cone.evaluate(() => false);
  let best = forbidden.some((formula) => holds(allFalse, formula)) ? undefined : allFalse;
  const outcome = (kind: "optimal" | "capped", values: Values): Outcome => ({
    kind,
    chosen: new Set(choices.filter((choice) => holds(values, choice))),
  });

  if (best && (choices.length === 0 || isUnbeatable(best, tiers))) return outcome("optimal", best);
  if (choices.length === 0 || forbidden.includes(TRUE)) return { kind: "impossible" };
  if (choices.length + cone.conjunctions.length > limits.gates) return { kind: "too large" };

  try {
    const encoding = new Encoding(cone, new Sat(limits.calls, CLAUSES_PER_GATE * cone.conjunctions.length));
    for (const formula of cone.alternatives(forbidden)) encoding.imply(formula, NEVER);
    best ??= encoding.solve([]);
    if (!best) return { kind: "impossible" };
    const search = new Search(encoding, best, (values) => {
      if (!best || isBetter(values, best, tiers, choices)) best = values;
    });
    const grouping = new Grouping(cone);
    for (const terms of tiers) {
      search.settle(sumOf(grouping.groups(terms), encoding));
      if (search.isForced(choices)) return outcome("optimal", best);
    }
    search.breakTies(choices);
    return outcome("optimal", best);
  } catch (error) {
    if (!(error instanceof Exhausted)) throw error;
    return best ? outcome("capped", best) : { kind: "too large" };
  }
}

/** The tiers in ascending order, with one term for each formula, and without what is the same for all decisions. */
function tiersOf(charges: readonly Charge[]): Tier[] {
  const tiers = new Map<number, Map<Formula, bigint>>();
  for (const { when, tier, amount } of charges) {
    if (when === TRUE || when === FALSE) continue;
    const amounts = tiers.get(tier) ?? new Map<Formula, bigint>();
    tiers.set(tier, amounts.set(when, (amounts.get(when) ?? 0n) + amount));
  }
  return [...tiers]
    .sort(([a], [b]) => a - b)
    .map(([, amounts]) =>
      [...amounts].map(([when, amount]) => ({ when, amount })).filter(({ amount }) => amount !== 0n),
    )
    .filter((terms) => terms.length > 0);
}

/** Whether the decision pays nothing and earns every negative amount. */
function isUnbeatable(values: Values, tiers: readonly Tier[]): boolean {
  return tiers.every((terms) => terms.every(({ when, amount }) => holds(values, when) === amount < 0n));
}

function isBetter(a: Values, b: Values, tiers: readonly Tier[], choices: readonly Formula[]): boolean {
  for (const terms of tiers) {
    let saving = 0n;
    for (const { when, amount } of terms) {
      if (holds(a, when) !== holds(b, when)) saving += holds(b, when) ? amount : -amount;
    }
    if (saving !== 0n) return saving > 0n;
  }
  const differing = choices.find((choice) => a[choice] !== b[choice]);
  return differing !== undefined && holds(b, differing);
}
