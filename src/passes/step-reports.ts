/** What is said of the steps that a nest takes, and of those that it declines. */
import type { Tuple } from "../datalog/values.js";
import type { Decision } from "../select/decide.js";
import type { Source } from "../source.js";
import type { Scheduler } from "./scheduler.js";
import { Names } from "./names.js";
import type { PassContext } from "./pass.js";
import type { StepReport } from "./report.js";
import { rivalStages } from "./rivals.js";
import { inStage, subjectsOf, type StageResult } from "./stages.js";
import {
  challengeFacts,
  contest,
  stepsInOrder,
  type Applied,
  type Attempt,
  type Search,
  type Variant,
} from "./variants.js";

export interface Reports {
  readonly steps: readonly StepReport[];
  /** For each enabling step among them, the facts from which the rules derive its report. */
  readonly stages: readonly StageResult[];
}

/** The inputs of rules/enable/keeping.dl and rules/enable/reports.dl. */
const SUBJECTS = ["variant_cost", "variant_step", "kept_edit", "dropped_edit", "disabled_edit", "challenger_fault"];

export function reportsOf(search: Search, scheduler: Scheduler, { source }: PassContext): Reports {
  const { model, solution } = search.best;
  const enabling = reportsIn([...takenStages(search), ...declinedStages(search, scheduler)], scheduler);
  const rivals = reportsIn(rivalStages(model, solution, scheduler), scheduler);
  const names = rivals.steps.length > 0 ? new Names(model, source) : undefined;
  const passedOver = rivals.steps.map((step) => ({ ...step, reason: names?.inText(step.reason) ?? step.reason }));
  return {
    steps: [...enabling.steps, ...stageReports(search.best, scheduler, source), ...passedOver],
    stages: [...enabling.stages, ...rivals.stages, ...searchStages(search)],
  };
}

function searchStages({ source, searchFacts }: Search): StageResult[] {
  return searchFacts ? [{ name: "search", model: () => source.model, facts: searchFacts }] : [];
}

/** The steps that lead to the best variant, as declined for want of the options that the advice names. */
export function disabledReports({ source, best }: Search, advice: string, scheduler: Scheduler): Reports {
  const costs = challengeFacts({ source, holder: source, challenger: best });
  const stages = best.applied.map((each, at) => {
    const row = [...editOf(each), at === best.applied.length - 1 ? `; ${advice}` : ""];
    return stageOf(each, { ...costs, disabled_edit: [row] });
  });
  return reportsIn(stages, scheduler);
}

function editOf({ step, offer }: Applied): Tuple {
  return [step.name, offer.what];
}

function stageOf({ step, offeredIn }: Applied, facts: Decision): StageResult {
  return { name: step.name, model: () => offeredIn, facts, subjects: SUBJECTS };
}

function reportsIn(stages: readonly StageResult[], scheduler: Scheduler): Reports {
  const steps = stages.flatMap((stage) => {
    const { name, model, facts } = stage;
    const staged = { ...model(), database: inStage(model().database, subjectsOf(stage)) };
    const taken = "kept_edit" in facts;
    const rows = scheduler.ask(staged, facts, taken ? "taken_step" : "declined_step");
    return rows.slice(0, 1).map(([, reason]) => ({ step: name, taken, reason: String(reason) }));
  });
  return { steps, stages };
}

function takenStages({ source, best }: Search): StageResult[] {
  return best.applied.map((each) =>
    stageOf(each, { ...challengeFacts({ source, holder: source, challenger: best }), kept_edit: [editOf(each)] }),
  );
}

/** Of each other enabling step that was tried, the attempt that came closest. */
function declinedStages({ source, best, tried }: Search, scheduler: Scheduler): StageResult[] {
  const declined = tried.filter(({ step }) => !best.applied.some((each) => each.step === step));
  if (declined.length === 0) return [];
  const savingOf = ({ variant, finished }: Attempt): number =>
    finished
      ? Number(contest({ source, holder: best, challenger: variant }, "shortfall", scheduler).at(0)?.[0] ?? 0)
      : -Number.MAX_VALUE;
  return stepsInOrder(source.model, scheduler).flatMap((step) => {
    const attempts = declined.filter((each) => each.step === step).map((each) => ({ ...each, saving: savingOf(each) }));
    const closest = attempts.sort((a, b) => b.saving - a.saving).at(0);
    if (!closest) return [];
    const faults = closest.finished ? [] : scheduler.ask(closest.variant.model, {}, "unfinished");
    return stageOf(closest, {
      ...challengeFacts({ source, holder: best, challenger: closest.variant }),
      dropped_edit: [editOf(closest)],
      challenger_fault: faults.slice(0, 1).map(([, reason]) => [reason]),
    });
  });
}

/** The stages that the variant's decision uses, or declines. */
function stageReports({ model, solution }: Variant, scheduler: Scheduler, source: Source): StepReport[] {
  if (!("decision" in solution)) return [];
  const names = new Names(model, source);
  return [true, false].flatMap((taken) => {
    const rows = scheduler.conclude(model, solution, taken ? "taken_step" : "declined_step");
    return [...new Set(rows.map(([step]) => step))].map((step) => {
      const reasons = rows.filter(([other]) => other === step).map(([, reason]) => names.inText(reason));
      return { step: String(step), taken, reason: [...new Set(reasons)].join(", and ") };
    });
  });
}
