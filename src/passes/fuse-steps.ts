/** One candidate, from its loops to the ops that take their place, and what is said of it. */
import type { Database, Layer } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import { withinLimit, WorkLimitError } from "../datalog/work.js";
import type { ScheduleEdit } from "../edits/apply.js";
import { refTo } from "../edits/chain.js";
import type { FusionEdit, LoopRef, Panel } from "../edits/edit.js";
import { loopAt, type Entities } from "../facts/entities.js";
import { partedAmong, sweepFacts } from "../facts/fuse.js";
import { joinFacts, type Decided } from "../facts/joins.js";
import { affineFor, region } from "../ir/build.js";
import { opWith, type Op } from "../ir/ir.js";
import { addDefinitions, bodyOf } from "../ir/ops.js";
import { INDEX } from "../ir/types.js";
import { isLoop } from "../region/extract.js";
import type { Decision } from "../select/decide.js";
import type { Analysis, NestModel } from "./analysis.js";
import { summaryOf, type Fault } from "./carry-out.js";
import { changeOf, modelLoops, type Change } from "./change.js";
import { solveSweeps, sweepRules } from "./fuse-solve.js";
import { isUsersRule } from "./scheduler.js";
import { Names } from "./names.js";
import type { Repeats } from "./repeats.js";
import type { StepReport } from "./report.js";
import { isSteered } from "./stages.js";

export const FUSE = "fuse";
export const TIME_TILE = "time-tile";

export interface Setting {
  readonly analysis: Analysis;
  readonly functionName: string;
  readonly recordChange?: (change: Change) => void;
  readonly explains: boolean;
  readonly repeats?: Repeats<true>;
}

/** The sweeps from `first` to `last`. */
export interface Stretch {
  readonly first: number;
  readonly last: number;
}

export interface Examined {
  readonly model: NestModel;
  /** The choices that were carried out, and what came of the others. */
  readonly facts: Decision;
  readonly changes: readonly (Stretch & { readonly ops: readonly Op[] })[];
  readonly reports: readonly (Stretch & { readonly report: StepReport })[];
}

/** A chosen row, and what came of its edit. */
interface Attempt extends Stretch {
  readonly row: Tuple;
  readonly made: Change | Fault;
}

export function examineRun(loops: readonly Op[], setting: Setting): Examined | undefined {
  return examine(framed(loops), "fuses", setting, (model, row) => {
    const [first, last] = row.map(Number);
    const window = numberIn(model.database, "fusion_window", first, last);
    const members = loops.slice(first, last + 1);
    const shifts = shiftsOf(model.database, { first, last });
    const edit: FusionEdit = {
      kind: "fuse",
      loops: members.map(refOf),
      shifts,
      strip: window > 1n ? window : undefined,
    };
    return { row, first, last, made: changeOf(modelLoops(setting, members), [edit]) };
  });
}

export function examineTimeLoop(loop: Op, setting: Setting): Examined | undefined {
  return examine(loop, "time_tiled", setting, (model, row) => {
    const { database } = model;
    const all = { first: 0, last: Number(numberIn(database, "last_sweep")) };
    const [threads, pins] = ["time_threads", "pins"].map((relation) => numberIn(database, relation));
    const edit: FusionEdit = {
      kind: "time-tile",
      loops: [refOf(loop)],
      steps: BigInt(row[0]),
      window: BigInt(row[1]),
      skew: numberIn(database, "time_skew"),
      shifts: shiftsOf(database, all),
      pinned: Array.from({ length: all.last + 1 }, (_, at) => at + 1).filter(
        (count) => (pins >> BigInt(count - 1)) & 1n,
      ),
      panel: panelOf(database, all.last),
      ...(threads > 1n && { threads, lead: numberIn(database, "thread_lead", ...row) }),
    };
    return { row, ...all, made: changeOf(modelLoops(setting, [loop]), [edit]) };
  });
}

/** A nest as it stood before its own decision, with that decision. */
export interface Member extends Decided {
  readonly root: Op;
  /** The loop of the module that it comes from. */
  readonly place: Op;
  readonly edits: readonly ScheduleEdit[];
}

/** One of the nests has tiles, which the others may join. */
export function examineParty(nests: readonly Member[], setting: Setting): Examined | undefined {
  const attempt = ({ nest, database }: NestModel, row: Tuple): Attempt => {
    const [first, last] = row.map(Number);
    const members = nests.slice(first, last + 1);
    const loopsIn = (role: string): LoopRef[] =>
      members.map((_, at) => {
        const { statement, depth } = loopAt(database.match("paired", [first + at, role, undefined, undefined])[0][3]);
        return refTo(nest, nest.statements[statement].loops[depth], nest.statements[statement]);
      });
    const join: FusionEdit = { kind: "fuse", loops: loopsIn("rows"), pairs: [loopsIn("lanes")] };
    const roots = members.map(({ root }) => root);
    const place = members.find(({ strips }) => strips.length > 0)?.place;
    const made = changeOf(modelLoops({ ...setting, place }, roots), [...members.flatMap(({ edits }) => edits), join]);
    return { row, first, last, made };
  };
  const frame = framed(nests.map(({ root }) => root));
  return examine(frame, "joins", setting, attempt, (entities) => [joinFacts(entities, nests)]);
}

/** Nothing, if the candidate is past the work limit of the built-in rules, or repeats one that was left. */
function examine(
  root: Op,
  choice: string,
  { analysis, functionName, recordChange, explains, repeats }: Setting,
  attempt: (model: NestModel, row: Tuple) => Attempt,
  more: (entities: Entities) => readonly Layer[] = () => [],
): Examined | undefined {
  const { source, definitions, database: module } = analysis;
  addDefinitions(definitions, root);
  const known =
    choice === "joins"
      ? undefined
      : repeats?.caseOf([root], `${choice} ${partedAmong(bodyOf(root).ops.filter(isLoop)).join(";")}`);
  if (known?.outcome) return undefined;
  const own = analysis.model(analysis.nestAt(root), functionName, (entities) => [
    sweepFacts(entities, choice === "time_tiled", source),
    ...more(entities),
  ]);
  const model = { ...own, database: sweepRules(own.database) };
  try {
    const solved = solveSweeps(model.database, isSteered(module.program, choice));
    const { facts, changes } = settle(
      solved[choice].map((row) => attempt(model, row)),
      choice,
      recordChange,
    );
    if (solved[choice].length === 0) known?.keep(own, true);
    const outcome = { ...solved, ...facts };
    return {
      model,
      facts: outcome,
      changes,
      reports: (explains && withinLimit(() => reportsOf(model, outcome, analysis))) || [],
    };
  } catch (error) {
    if (error instanceof WorkLimitError && !isUsersRule(module.program, error)) return undefined;
    throw error;
  }
}

/** A choice stands if its edit could be carried out. */
function settle(
  attempts: readonly Attempt[],
  choice: string,
  record: Setting["recordChange"],
): Pick<Examined, "facts" | "changes"> {
  const [kept, failed]: Tuple[][] = [[], []];
  const changes = attempts.flatMap(({ row, first, last, made }) => {
    if (!("kind" in made)) {
      kept.push(row);
      record?.(made);
      return { first, last, ops: made.ops };
    }
    failed.push([...row, summaryOf(made)]);
    return [];
  });
  return { facts: { [choice]: kept, option_failed: failed }, changes };
}

function reportsOf(model: NestModel, facts: Decision, { source }: Analysis): Examined["reports"] {
  const rows = model.database.extend({ facts }).rows("sweep_report");
  if (rows.length === 0) return [];
  const names = new Names(model, source);
  return rows.map(([step, first, last, taken, reason]) => ({
    first: Number(first),
    last: Number(last),
    report: { step: String(step), taken: taken === 1, reason: names.inText(reason) },
  }));
}

/** Those of all sweeps but the first. */
function shiftsOf(database: Database, { first, last }: Stretch): bigint[] {
  return Array.from({ length: last - first }, (_, at) => numberIn(database, "sweep_shift", first, first + at + 1));
}

function panelOf(database: Database, last: number): Panel | undefined {
  if (database.rows("panel_width").length === 0) return undefined;
  const [width, skew] = ["panel_width", "panel_skew"].map((relation) => numberIn(database, relation));
  return { width, skew, shifts: Array.from({ length: last }, (_, at) => numberIn(database, "panel_shift", at + 1)) };
}

function refOf(loop: Op): LoopRef {
  return { value: bodyOf(loop).args[0], statement: 0 };
}

/** A loop of one iteration around sibling loops, which makes them one nest. */
export function framed(loops: readonly Op[]): Op {
  const [lower, upper] = [0n, 1n].map((value) => ({
    map: { dims: 0, symbols: 0, results: [{ kind: "constant", value } as const] },
    operands: [],
  }));
  return opWith(affineFor({ lower, upper, step: 1n }, region([{ type: INDEX }], loops)), { span: loops[0].span });
}

/** The last column of the row that starts with `key`. */
function numberIn(database: Database, relation: string, ...key: Tuple): bigint {
  return BigInt(database.match(relation, [...key, undefined])[0][key.length]);
}
