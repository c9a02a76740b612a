/** What the rules say of the stages that a decision uses, or declines. */
import type { Source } from "../source.js";
import { decisionIn } from "./decision.js";
import type { Judge } from "./judge.js";
import { Names } from "./names.js";
import type { StepReport } from "./report.js";
import type { Variant } from "./variants.js";

export function stageReports({ study, judgement }: Variant, judge: Judge, source: Source): StepReport[] {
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
