/** Why a stage that was on offer is not used: the same problem is solved again, with the stage insisted on. */
import type { Formula } from "../datalog/circuit.js";
import type { Tuple, Value } from "../datalog/values.js";
import { Cone, holds, type Values } from "../select/cone.js";
import { groundStage, type Decision, type Grounded } from "../select/decide.js";
import { minimize, type Problem } from "../select/minimize.js";
import type { NestModel } from "./analysis.js";
import { decisionIn, ORDER } from "./decision.js";
import type { Scheduler, Solution } from "./scheduler.js";
import type { StageResult } from "./stages.js";

/** The inputs of rules/block/rivals.dl. */
const SUBJECTS = ["rival_cost", "rival_fault", "no_rival"];

/** Equal nests share a solution, and so what is found here. */
const found = new WeakMap<Solution, ReadonlyMap<Value, Decision>>();

/** For each such stage, what the best decision that uses it costs, or else what is wrong with it. */
export function rivalStages(model: NestModel, solution: Solution, scheduler: Scheduler): StageResult[] {
  const rivals = found.get(solution) ?? rivalsOf(model, solution, scheduler);
  found.set(solution, rivals);
  return [...rivals].map(([stage, facts]) => ({ name: String(stage), model: () => model, facts, subjects: SUBJECTS }));
}

function rivalsOf(model: NestModel, solution: Solution, scheduler: Scheduler): Map<Value, Decision> {
  const ways = scheduler.conclude(model, solution, "unused_way");
  if (ways.length === 0) return new Map();
  const grounded = groundStage(model.database, ORDER);
  const { choices, circuit } = grounded.grounding;
  const among = (rows: (relation: string) => readonly Tuple[]): Formula[] =>
    choices.flatMap(({ relation, tuple, when }) =>
      rows(relation).some((row) => row.join() === tuple.join()) ? when : [],
    );
  const chosen = new Set(among((relation) => decisionIn(solution)[relation] ?? []));
  const illFormed = new Set(scheduler.ask(model, {}, "ill_formed").flat());
  return new Map(
    [...new Set(ways.map(([stage]) => stage))].map((stage) => {
      const using = among((relation) =>
        ways.flatMap(([of, choice, row]) => (of === stage && choice === relation ? [[row]] : [])),
      );
      const unused = circuit.and(using.map((when) => -when));
      return [stage, rivalOf(stage, grounded, { chosen, unused, illFormed })];
    }),
  );
}

interface Question {
  readonly chosen: ReadonlySet<Formula>;
  /** Holds if a decision does not use the stage. */
  readonly unused: Formula;
  readonly illFormed: ReadonlySet<Value>;
}

function rivalOf(stage: Value, { grounding, problem }: Grounded, { chosen, unused, illFormed }: Question): Decision {
  const violations = grounding.rows(ORDER.violation);
  const roots = [...problem.charges, ...violations].map(({ when }) => when);
  const cone = new Cone(problem.circuit, problem.choices, roots);
  const solve = (changes: Partial<Problem>): Values | undefined => {
    const outcome = minimize({ ...problem, ...changes });
    return "chosen" in outcome ? cone.evaluate((choice) => outcome.chosen.has(choice)) : undefined;
  };

  const legal = solve({ forbidden: [...problem.forbidden, unused] });
  if (legal) {
    const decided = cone.evaluate((choice) => chosen.has(choice));
    const total = (tier: number, values: Values): bigint =>
      problem.charges.reduce(
        (sum, each) => (each.tier === tier && holds(values, each.when) ? sum + each.amount : sum),
        0n,
      );
    const tiers = [...new Set(problem.charges.map(({ tier }) => tier))];
    return { rival_cost: tiers.map((tier) => [stage, tier, total(tier, legal), total(tier, decided)]) };
  }

  // Find the decision with the fewest violations that is still a program.
  const tolerated = violations.filter(({ tuple }) => !illFormed.has(tuple[0]));
  const nearest = solve({
    forbidden: [unused, ...violations.filter(({ tuple }) => illFormed.has(tuple[0])).map(({ when }) => when)],
    charges: tolerated.map(({ when }) => ({ when, tier: 0, amount: 1n })),
  });
  const faults = tolerated.filter(({ when }) => nearest && holds(nearest, when));
  return faults.length > 0 ? { rival_fault: faults.map(({ tuple }) => [stage, ...tuple]) } : { no_rival: [[stage]] };
}
