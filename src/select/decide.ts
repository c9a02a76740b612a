/** From rules to a decision: ground them, ask the solver, and check its answer by running the rules on it. */
import type { Formula } from "../datalog/circuit.js";
import type { Database } from "../datalog/database.js";
import { ground, type Grounding } from "../datalog/ground.js";
import type { Tuple, Value } from "../datalog/values.js";
import { UserError } from "../source.js";
import { Cone, holds, type Values } from "./cone.js";
import { minimize, type Charge, type Problem } from "./minimize.js";

/** The relations that state one problem. */
export interface Stage {
  readonly choices: readonly string[];
  readonly violation: string;
  readonly charge: string;
  /** If present, the verdict has `costs`. They leave out the terms that this relation lists. */
  readonly totals?: { readonly except: string };
}

/** What one tier costs under the decision, and if nothing is chosen. */
export interface TierCost {
  readonly tier: number;
  readonly best: bigint;
  readonly untouched: bigint;
}

export interface Saving {
  readonly term: string;
  readonly tier: number;
}

/** The chosen rows of each choice relation. */
export type Decision = Readonly<Record<string, readonly Tuple[]>>;

export type Verdict =
  | {
      readonly kind: "optimal" | "capped";
      readonly decision: Decision;
      /** The terms that cost less than if nothing were chosen: by tier, and the greatest saving first. */
      readonly savings?: readonly Saving[];
      readonly costs?: readonly TierCost[];
    }
  | { readonly kind: "impossible" | "too large" };

export interface Weight {
  readonly tier: number;
  readonly weight: bigint;
}

export interface TermCharge extends Charge {
  readonly term: string;
}

export interface Grounded {
  readonly grounding: Grounding;
  readonly problem: Problem & { readonly charges: readonly TermCharge[] };
}

export function weightOf(database: Database, term: Value): Weight {
  const rows = database.match("weight", [term, undefined, undefined]);
  if (rows.length === 0) throw mistake(database, "charge", term, `has no weight; add weight("${term}", TIER, WEIGHT).`);
  if (rows.length > 1) throw mistake(database, "weight", term, "has more than one weight");
  const [[, tier, weight]] = rows;
  // A column of type `any` can pass a string on to one of numbers.
  if (typeof tier === "string" || typeof weight === "string") {
    throw mistake(database, "weight", term, "has a tier or a weight that is not a number");
  }
  return { tier: Number(tier), weight: BigInt(weight) };
}

/** An error at the last rule that gives the term a weight, or a charge; or else at the last that computes its term. */
function mistake({ program }: Database, relation: string, term: Value, problem: string): UserError {
  const rules = program.rules.filter(({ head }) => head.relation.endsWith(relation));
  const rule =
    rules.findLast(({ head: { terms } }) => terms[0]?.kind === "constant" && terms[0].value === term) ??
    rules.findLast(({ head: { terms } }) => terms[0]?.kind !== "constant");
  return new UserError(`the term "${term}" ${problem}`, rule?.position);
}

export function groundStage(database: Database, stage: Stage): Grounded {
  const grounding = ground(database, [...stage.choices, stage.violation, stage.charge]);
  const weights = new Map<Value, Weight>();
  const charges = grounding.rows(stage.charge).map(({ tuple, when }) => {
    const term = tuple[0];
    let known = weights.get(term);
    if (!known) weights.set(term, (known = weightOf(database, term)));
    const { tier, weight } = known;
    if (typeof tuple[2] === "string") throw mistake(database, "charge", term, "has an amount that is not a number");
    return { term: String(term), when, tier, amount: BigInt(tuple[2]) * weight };
  });
  const choices = grounding.choices.map(({ when }) => when);
  const forbidden = grounding.rows(stage.violation).map(({ when }) => when);
  return { grounding, problem: { circuit: grounding.circuit, choices, forbidden, charges } };
}

export function decisionOf({ choices }: Grounding, stage: Stage, chosen: ReadonlySet<Formula>): Decision {
  const rowsOf = (name: string): Tuple[] =>
    choices.filter(({ relation, when }) => relation === name && chosen.has(when)).map(({ tuple }) => tuple);
  return Object.fromEntries(stage.choices.map((name) => [name, rowsOf(name)]));
}

export function isEmpty(decision: Decision): boolean {
  return Object.values(decision).every((rows) => rows.length === 0);
}

export function decide(database: Database, stage: Stage): Verdict {
  const { grounding, problem } = groundStage(database, stage);
  const outcome = minimize(problem);
  if (!("chosen" in outcome)) return outcome;
  const decision = decisionOf(grounding, stage, outcome.chosen);
  if (isEmpty(decision) && !stage.totals) return { kind: outcome.kind, decision };
  const { charges } = problem;
  const states = statesOf(problem, outcome.chosen);
  const costs = stage.totals && totalsOf(without(stage.totals.except, charges, database), states);
  if (isEmpty(decision)) return { kind: outcome.kind, decision, costs };
  const violations = database.extend({ facts: decision }).rows(stage.violation);
  if (violations.length > 0) throw new Error(`the solver's decision ${violations[0].join(": ")}`);
  return { kind: outcome.kind, decision, costs, savings: savingsOf(charges, states) };
}

function without(relation: string, charges: readonly TermCharge[], database: Database): readonly TermCharge[] {
  const terms = new Set(database.program.declarations.has(relation) ? database.rows(relation).flat() : []);
  return charges.filter(({ term }) => !terms.has(term));
}

/** Which charges hold if nothing is chosen, and under the decision. */
interface States {
  readonly before: Values;
  readonly after: Values;
}

function statesOf({ circuit, choices, charges }: Grounded["problem"], chosen: ReadonlySet<Formula>): States {
  const cone = new Cone(
    circuit,
    choices,
    charges.map(({ when }) => when),
  );
  return { before: cone.evaluate(() => false), after: cone.evaluate((choice) => chosen.has(choice)) };
}

function totalsOf(charges: readonly TermCharge[], { before, after }: States): TierCost[] {
  return [...new Set(charges.map(({ tier }) => tier))].map((tier) => {
    const total = (values: Values): bigint =>
      charges.reduce((sum, each) => (each.tier === tier && holds(values, each.when) ? sum + each.amount : sum), 0n);
    return { tier, best: total(after), untouched: total(before) };
  });
}

function savingsOf(charges: readonly TermCharge[], { before, after }: States): Saving[] {
  const savings = new Map<string, { term: string; tier: number; saved: bigint }>();
  for (const { term, tier, when, amount } of charges) {
    if (holds(before, when) === holds(after, when)) continue;
    savings.set(term, {
      term,
      tier,
      saved: (savings.get(term)?.saved ?? 0n) + (holds(before, when) ? amount : -amount),
    });
  }
  const all = [...savings.values()];
  // A tier whose gains and losses cancel has decided nothing.
  const differs = (tier: number): boolean =>
    all.reduce((sum, each) => (each.tier === tier ? sum + each.saved : sum), 0n) !== 0n;
  const gains = all.filter(({ saved, tier }) => saved > 0n && differs(tier));
  return gains.sort((a, b) => a.tier - b.tier || Number(b.saved - a.saved) || (a.term < b.term ? -1 : 1));
}
