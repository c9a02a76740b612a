/** What is said of the steps that a nest takes, and of those that it declines. */
import type { Source } from "../source.js";
import { decisionIn } from "./decision.js";
import type { Judge } from "./judge.js";
import { Names } from "./names.js";
import type { StepReport } from "./report.js";
import { STEPS } from "./steps.js";
import { contest, type Attempt, type Search, type Variant } from "./variants.js";

export function reportsOf(search: Search, judge: Judge, source: Source): StepReport[] {
  return [
    ...takenReports(search, judge),
    ...declinedReports(search, judge),
    ...stageReports(search.best, judge, source),
  ];
}

/** The enabling steps that lead to the best variant. */
export function takenReports({ source, best }: Search, judge: Judge): StepReport[] {
  if (best === source) return [];
  const outcome = contest({ source, holder: source, challenger: best }, "wins", judge).at(0)?.[0] ?? "pays";
  const others = best.applied.length > 1 ? ", with the other steps" : "";
  return best.applied.map(({ step, offer }) => ({
    step: step.name,
    taken: true,
    reason: `${offer.what} ${outcome}${others}`,
  }));
}

function faultOf({ study }: Variant, judge: Judge): string {
  const [device] = judge.ask(study, {}, "has_no_heap").flat();
  return device === undefined ? "threads would share" : `cannot be allocated in ${device}`;
}

/** Of each other enabling step that was tried, the attempt that came closest. */
function declinedReports({ source, best, tried }: Search, judge: Judge): StepReport[] {
  const shortfallOf = ({ offer, variant, finished }: Attempt): { percent: number; reason: string } => {
    if (!finished)
      return { percent: -Number.MAX_VALUE, reason: `${offer.what} leaves a temporary that ${faultOf(variant, judge)}` };
    const [row] = contest({ source, holder: best, challenger: variant }, "shortfall", judge);
    const [percent, why] = row ?? [0, "saves too little"];
    return { percent: Number(percent), reason: `${offer.what} ${why}` };
  };
  return STEPS.filter((step) => !best.applied.some((each) => each.step === step)).flatMap((step) => {
    const shortfalls = tried.filter((each) => each.step === step).map(shortfallOf);
    const closest = shortfalls.sort((a, b) => b.percent - a.percent).at(0);
    return closest ? { step: step.name, taken: false, reason: closest.reason } : [];
  });
}

/** The stages that the variant's decision uses, or declines. */
function stageReports({ study, judgement }: Variant, judge: Judge, source: Source): StepReport[] {
  if (!("decision" in judgement)) return [];
  const names = new Names(study, source);
  const decided = { ...study, database: study.database.extend({ facts: decisionIn(judgement) }) };
  return [true, false].flatMap((taken) => {
    const rows = judge.ask(decided, {}, taken ? "taken_step" : "declined_step");
    return [...new Set(rows.map(([step]) => step))].map((step) => {
      const reasons = rows.filter(([other]) => other === step).map(([, reason]) => names.inText(reason));
      return { step: String(step), taken, reason: [...new Set(reasons)].join(", and ") };
    });
  });
}
