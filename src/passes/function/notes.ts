/** What the edits of a function add to the accounts of its nests. A nest that they have removed gets an account too. */
import { withinLimit } from "../../datalog/work.js";
import { withoutIds } from "../../facts/function/ids.js";
import type { Op } from "../../ir/ir.js";
import { walk } from "../../ir/ops.js";
import { once } from "../../once.js";
import { accountOf, sourceLoopOf, type Account } from "../account.js";
import type { Analysis } from "../analysis.js";
import { opsOf } from "../fuse-accounts.js";
import { rewriteNests } from "../nests.js";
import type { PassContext } from "../pass.js";
import type { StepReport } from "../report.js";
import type { StageResult } from "../stages.js";
import { studyOf } from "../studies.js";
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

/** `module` is the one before the edits, and `accounts` are of the nests after them. */
export function withNotes(
  accounts: readonly Account[],
  notes: readonly Note[],
  module: Op,
  analysis: Analysis,
  context: PassContext,
): Account[] {
  const homeOf = homesIn(module);
  const byHome = new Map<SourceNest | number, Note[]>();
  for (const note of notes) byHome.set(homeOf(note.offset), [...(byHome.get(homeOf(note.offset)) ?? []), note]);

  const hosts = new Map<SourceNest | number, Account>();
  const noted = accounts.map((account) => {
    for (const op of opsOf(account)) walk(op, ({ span }) => span && hosts.set(homeOf(span.start), account));
    const home = homeOf(sourceLoopOf(account).span?.start ?? 0);
    const own = byHome.get(home) ?? [];
    byHome.delete(home);
    return withOwn(account, own);
  });

  const gone = [...byHome].flatMap(([home, own]) => {
    if (typeof home === "number") return [];
    const { loop, functionName } = home;
    const edited = { before: [], root: loop, after: [] };
    const study = once(() => studyOf({ analysis, functionName, loop, edited, steps: [], fine: false }));
    const host = hosts.get(home);
    const course = { module, nest: analysis.nestAt(loop), study, judgement: { kind: "given", facts: {} } as const };
    const { decision, ...account } = withOwn(accountOf(course, functionName, context), own);
    const reason = host
      ? `its work is now done by the nest at line ${host.decision.line}`
      : "its loops are no longer needed";
    const afterwards = [...new Set(own.filter(({ report }) => report.taken).map(({ report }) => report.step))];
    return {
      ...account,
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

function withOwn(account: Account, all: readonly Note[]): Account {
  const notes = [...new Map(all.map((note) => [`${note.report.step} ${note.report.reason}`, note])).values()];
  if (notes.length === 0) return account;
  const { decision } = account;
  const taken = notes.filter(({ report }) => report.taken).map(({ report }) => report.step);
  const stages = notes.flatMap(({ report: { step }, survey, place, outcome }): StageResult[] => [
    {
      name: step,
      study: () => ({ ...account.study(), database: survey.database }),
      facts: { reported_edit: [[step, place]] },
      subjects: SUBJECTS,
    },
    ...(outcome ? [{ name: step, study: outcome.study, facts: outcome.facts() }] : []),
  ]);
  const isFirstChange = taken.length > 0 && decision.status !== "changed";
  return {
    ...account,
    stages: [...stages, ...(account.stages ?? [])],
    ...(taken.length > 0 && { fusedInto: account.fusedInto ?? opsOf(account) }),
    decision: {
      ...decision,
      ...(isFirstChange && { status: "changed", reason: "its steps need no other order" }),
      steps: [...notes.map(({ report }) => report), ...(decision.steps ?? [])],
    },
  };
}
