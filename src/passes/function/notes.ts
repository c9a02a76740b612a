/** What the edits of a function add to the histories of its nests. A nest that they have removed gets a history too. */
import { withinLimit } from "../../datalog/work.js";
import { withoutIds } from "../../facts/function/ids.js";
import type { Op } from "../../ir/ir.js";
import { walk } from "../../ir/ops.js";
import { once } from "../../once.js";
import { historyOf, sourceLoopOf, type NestHistory } from "../history.js";
import type { Analysis } from "../analysis.js";
import { opsOf } from "../fuse-histories.js";
import { rewriteNests } from "../nests.js";
import type { PassContext } from "../pass.js";
import type { StepReport } from "../report.js";
import type { StageResult } from "../stages.js";
import { modelOf } from "../models.js";
import type { Outcome } from "./outcomes.js";
import type { FunctionSurvey } from "./survey.js";

export interface Note {
  /** In the source. The note goes to the nest that holds it. */
  readonly offset: number;
  readonly report: StepReport;
  readonly survey: FunctionSurvey;
  readonly place: number;
  readonly outcome?: Outcome;
}

/** What a goal reads, if it is about the edits of the function. */
const SUBJECTS = ["considered_edit", "reported_edit", "used_at", "allocated_at", "loop_at", "task_at"];

export function notesOn(survey: FunctionSurvey, outcomeAt: (place: number) => Outcome | undefined): Note[] {
  const rows = withinLimit(() => survey.database.rows("function_report")) ?? [];
  return rows.flatMap(([step, place, about, taken, reason]) => {
    const offset = survey.sites.at(about).op.span?.start;
    if (offset === undefined) return [];
    const report = { step: String(step), taken: taken === 1, reason: withoutIds(reason) };
    return {
      offset,
      report,
      survey,
      place: Number(place),
      outcome: taken === 1 ? outcomeAt(Number(place)) : undefined,
    };
  });
}

interface SourceNest {
  readonly loop: Op;
  readonly functionName: string;
}

/** `module` is the one before the edits, and `histories` are of the nests after them. */
export function withNotes(
  histories: readonly NestHistory[],
  notes: readonly Note[],
  module: Op,
  analysis: Analysis,
  context: PassContext,
): NestHistory[] {
  const homeOf = homesIn(module);
  const byHome = new Map<SourceNest | number, Note[]>();
  for (const note of notes) byHome.set(homeOf(note.offset), [...(byHome.get(homeOf(note.offset)) ?? []), note]);

  const hosts = new Map<SourceNest | number, NestHistory>();
  const noted = histories.map((history) => {
    for (const op of opsOf(history)) walk(op, ({ span }) => span && hosts.set(homeOf(span.start), history));
    const home = homeOf(sourceLoopOf(history).span?.start ?? 0);
    const own = byHome.get(home) ?? [];
    byHome.delete(home);
    return withOwn(history, own);
  });

  const gone = [...byHome].flatMap(([home, own]) => {
    if (typeof home === "number") return [];
    const { loop, functionName } = home;
    const edited = { before: [], root: loop, after: [] };
    const model = once(() => modelOf({ analysis, functionName, loop, edited, steps: [], fine: false }));
    const host = hosts.get(home);
    const parts = { module, nest: analysis.nestAt(loop), model, solution: { kind: "given", facts: {} } as const };
    const { decision, ...history } = withOwn(historyOf(parts, functionName, context), own);
    const reason = host
      ? `its work is now done by the nest at line ${host.decision.line}`
      : "its loops are no longer needed";
    const afterwards = [...new Set(own.filter(({ report }) => report.taken).map(({ report }) => report.step))];
    return {
      ...history,
      afterwards,
      decision: { ...decision, reason },
      fusedInto: host ? (host.fusedInto ?? opsOf(host)) : [],
    };
  });
  return [...noted, ...gone].sort((a, b) => a.decision.line - b.decision.line);
}

/** For an offset, the innermost nest of the module that holds it, or else the offset itself. */
function homesIn(module: Op): (offset: number) => SourceNest | number {
  const nests: SourceNest[] = [];
  rewriteNests(module, (loop, functionName) => (loop.span && nests.push({ loop, functionName }), [loop]));
  // Inner nests come first, so these are in the order of their ends.
  const endOf = ({ loop }: SourceNest): number => loop.span?.end ?? 0;
  return (offset) => {
    let [low, high] = [0, nests.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = endOf(nests[middle]) <= offset ? [middle + 1, high] : [low, middle];
    }
    for (let at = low; at < nests.length; at++) if ((nests[at].loop.span?.start ?? 0) <= offset) return nests[at];
    return offset;
  };
}

function withOwn(history: NestHistory, all: readonly Note[]): NestHistory {
  const notes = [...new Map(all.map((note) => [`${note.report.step} ${note.report.reason}`, note])).values()];
  if (notes.length === 0) return history;
  const { decision } = history;
  const taken = notes.filter(({ report }) => report.taken).map(({ report }) => report.step);
  const stages = notes.flatMap(({ report: { step }, survey, place, outcome }): StageResult[] => [
    {
      name: step,
      model: () => ({ ...history.model(), database: survey.database }),
      facts: { reported_edit: [[step, place]] },
      subjects: SUBJECTS,
    },
    ...(outcome ? [{ name: step, model: outcome.model, facts: outcome.facts() }] : []),
  ]);
  const isFirstChange = taken.length > 0 && decision.status !== "changed";
  return {
    ...history,
    stages: [...stages, ...(history.stages ?? [])],
    ...(taken.length > 0 && { fusedInto: history.fusedInto ?? opsOf(history) }),
    decision: {
      ...decision,
      ...(isFirstChange && { status: "changed", reason: "its steps need no other order" }),
      steps: [...notes.map(({ report }) => report), ...(decision.steps ?? [])],
    },
  };
}
