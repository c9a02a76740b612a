/** Puts one run of sibling loops, or one time loop, to the rules and the solver. */
import { TRUE, type Formula } from "../datalog/circuit.js";
import type { Database } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import { Cone, holds } from "../select/cone.js";
import {
  decisionOf,
  groundStage,
  type Decision,
  type Grounded,
  type Stage,
  type TermCharge,
} from "../select/decide.js";
import { minimize } from "../select/minimize.js";
import { FUSION_CHOICES, inStage } from "./stages.js";

const FUSION: Stage = { choices: FUSION_CHOICES, violation: "violation", charge: "charge" };

/** What a rule or a goal reads, if it is about this stage. */
export const SWEEP_SUBJECTS = [...FUSION_CHOICES, "sweep", "sweeps_in_time", "reported_sweep"];

export function sweepRules(database: Database): Database {
  return inStage(database, SWEEP_SUBJECTS);
}

/** The chosen rows, and what a user's rules hold against the others. */
export function solveSweeps(database: Database, isSteered: boolean): Decision {
  const grounded = groundStage(database, FUSION);
  const { grounding, problem } = grounded;
  // A violation that no choice of this stage can mend is another stage's business.
  const outcome = minimize({ ...problem, forbidden: problem.forbidden.filter((when) => when !== TRUE) });
  const chosen = "chosen" in outcome ? outcome.chosen : new Set<Formula>();
  return { ...decisionOf(grounding, FUSION, chosen), ...(isSteered && objections(grounded, chosen)) };
}

/** For each option that is not chosen, a violation that it would have alone, and the term that it would raise most. */
function objections({ grounding, problem }: Grounded, chosen: ReadonlySet<Formula>): Decision {
  const { circuit, choices, forbidden } = problem;
  const charges: readonly TermCharge[] = problem.charges;
  const cone = new Cone(circuit, choices, [...forbidden, ...charges.map(({ when }) => when)]);
  const without = cone.evaluate(() => false);
  const [violates, costs]: Tuple[][] = [[], []];
  for (const option of grounding.choices.filter(({ when }) => !chosen.has(when))) {
    const taken = cone.evaluate((choice) => choice === option.when);
    const violation = grounding.rows(FUSION.violation).find(({ when }) => holds(taken, when) && !holds(without, when));
    if (violation) violates.push([...option.tuple, violation.tuple[0]]);
    const changing = charges.filter(({ when }) => holds(taken, when) !== holds(without, when));
    const rise = (some: typeof charges): bigint =>
      some.reduce((sum, { when, amount }) => (holds(taken, when) ? sum + amount : sum - amount), 0n);
    const tiers = [...new Set(changing.map(({ tier }) => tier))].sort((a, b) => a - b);
    const deciding = tiers
      .map((tier) => changing.filter((each) => each.tier === tier))
      .find((each) => rise(each) !== 0n);
    if (!deciding || rise(deciding) < 0n) continue;
    const riseOf = (name: string): bigint => rise(deciding.filter(({ term }) => term === name));
    const term = deciding.map((each) => each.term).reduce((a, b) => (riseOf(b) > riseOf(a) ? b : a));
    const before = charges.reduce(
      (sum, each) => (each.term === term && holds(without, each.when) ? sum + each.amount : sum),
      0n,
    );
    costs.push([...option.tuple, term, before + riseOf(term), before]);
  }
  return { option_violates: violates, option_costs: costs };
}
