/** One candidate, from its loops to the ops that take their place, and what is said of it. */
import type { Database } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import { WorkLimitError } from "../datalog/work.js";
import { framed, fuse, tileTime, type Group } from "../edits/fuse.js";
import { sweepFacts } from "../facts/fuse.js";
import { lostAnnotation } from "../generate/annotations.js";
import type { Op } from "../ir/ir.js";
import { addDefinitions } from "../ir/ops.js";
import { pinnedSweeps } from "../region/sweeps.js";
import type { Decision } from "../select/decide.js";
import type { Analysis, Study } from "./analysis.js";
import { solveSweeps, sweepRules } from "./fuse-solve.js";
import { Names } from "./names.js";
import type { StepReport } from "./report.js";
import { isSteered } from "./stages.js";

export interface Setting {
  readonly analysis: Analysis;
  readonly functionName: string;
}

/** The sweeps from `first` to `last`. */
export interface Stretch {
  readonly first: number;
  readonly last: number;
}

export interface Examined {
  readonly study: Study;
  /** The choices that were carried out, and what came of the others. */
  readonly facts: Decision;
  readonly changes: readonly (Stretch & { readonly ops: readonly Op[] })[];
  readonly reports: readonly (Stretch & { readonly report: StepReport })[];
}

/** A chosen row, with the ops that it is to replace. `made` is absent if they cannot be generated. */
interface Attempt extends Stretch {
  readonly row: Tuple;
  readonly before: readonly Op[];
  readonly made?: readonly Op[];
}

export function examineRun(loops: readonly Op[], setting: Setting): Examined | undefined {
  return examine(framed(loops), "fuses", setting, (study, row) => {
    const [first, last] = row.map(Number);
    const window = numberIn(study.database, "fusion_window", first, last);
    const made = fuse(study.nest, groupOf(study, { first, last }, window));
    return { row, first, last, before: loops.slice(first, last + 1), made };
  });
}

export function examineTimeLoop(loop: Op, setting: Setting): Examined | undefined {
  return examine(loop, "time_tiled", setting, (study, row) => {
    const { database, nest } = study;
    const all = { first: 0, last: Number(numberIn(database, "last_sweep")) };
    const made = tileTime(nest, groupOf(study, all, BigInt(row[1])), {
      steps: BigInt(row[0]),
      skew: numberIn(database, "time_skew"),
      threads: numberIn(database, "time_threads"),
      lead: numberIn(database, "thread_lead", ...row),
    });
    return { row, ...all, before: [loop], made };
  });
}

/** Nothing, if the candidate is past the work limit of the built-in rules. */
function examine(
  root: Op,
  choice: string,
  { analysis, functionName }: Setting,
  attempt: (study: Study, row: Tuple) => Attempt,
): Examined | undefined {
  const { source, definitions, database: module } = analysis;
  addDefinitions(definitions, root);
  const own = analysis.study(analysis.nestAt(root), functionName, (entities) => [
    sweepFacts(entities, choice === "time_tiled", source),
  ]);
  const study = { ...own, database: sweepRules(own.database) };
  try {
    const solved = solveSweeps(study.database, isSteered(module.program, choice));
    const { facts, changes } = settle(
      solved[choice].map((row) => attempt(study, row)),
      choice,
    );
    const outcome = { ...solved, ...facts };
    return { study, facts: outcome, changes, reports: reportsOf(study, outcome, analysis) };
  } catch (error) {
    const isUsers = (file?: string): boolean =>
      module.program.rules.some(({ rank, position }) => rank > 0 && position.source.name === file);
    if (error instanceof WorkLimitError && !isUsers(error.diagnostic.location?.file)) return undefined;
    throw error;
  }
}

/** A choice stands if its ops could be generated, with every attribute of those that they replace. */
function settle(attempts: readonly Attempt[], choice: string): Pick<Examined, "facts" | "changes"> {
  const [kept, failed, losing]: Tuple[][] = [[], [], []];
  const changes = attempts.flatMap(({ row, first, last, before, made }) => {
    const lost = lostAnnotation(before, made);
    if (!made) failed.push(row);
    else if (lost !== undefined) losing.push([...row, lost]);
    else kept.push(row);
    return made && lost === undefined ? { first, last, ops: made } : [];
  });
  return { facts: { [choice]: kept, option_failed: failed, option_loses: losing }, changes };
}

function reportsOf(study: Study, facts: Decision, { source }: Analysis): Examined["reports"] {
  const rows = study.database.extend({ facts }).rows("sweep_report");
  if (rows.length === 0) return [];
  const names = new Names(study, source);
  return rows.map(([step, first, last, taken, reason]) => ({
    first: Number(first),
    last: Number(last),
    report: { step: String(step), taken: taken === 1, reason: names.inText(reason) },
  }));
}

function groupOf({ nest, accesses, database }: Study, { first, last }: Stretch, window: bigint): Group {
  const sweeps = pinnedSweeps(nest, accesses, numberIn(database, "pins")).slice(first, last + 1);
  return { sweeps, shifts: sweeps.map((_, at) => numberIn(database, "sweep_shift", first, first + at)), window };
}

/** The last column of the row that starts with `key`. */
function numberIn(database: Database, relation: string, ...key: Tuple): bigint {
  return BigInt(database.match(relation, [...key, undefined])[0][key.length]);
}
