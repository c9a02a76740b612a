/** What fusion and time tiling add to the histories of a function's nests. */
import type { Tuple, Value } from "../datalog/values.js";
import { loopAt, loopId } from "../facts/entities.js";
import { sweepNumbers } from "../facts/fuse.js";
import type { Op } from "../ir/ir.js";
import { isEmpty, type Decision } from "../select/decide.js";
import type { NestHistory } from "./history.js";
import type { NestModel } from "./analysis.js";
import { SWEEP_SUBJECTS } from "./fuse-solve.js";
import type { Examined, Stretch } from "./fuse-steps.js";
import type { StepReport } from "./report.js";
import type { StageResult } from "./stages.js";

/** A function, and the histories of its nests. */
export interface Fused {
  readonly op: Op;
  readonly histories: readonly NestHistory[];
}

/** What stands for the nest in the function. */
export function opsOf({ rewritten, root }: NestHistory): readonly Op[] {
  return rewritten ?? [root];
}

/** The rules have not refused the nest, so later steps may change it. */
export function isOpen({ solution, rewritten }: NestHistory): boolean {
  return rewritten !== undefined || (solution !== undefined && "decision" in solution && isEmpty(solution.decision));
}

/** For each op with a region in `root`, the position of the history of the innermost nest that holds it. */
export function ownersIn(root: Op, histories: readonly NestHistory[]): Map<Op, number> {
  const owners = new Map(histories.flatMap((history, at) => opsOf(history).map((op) => [op, at] as const)));
  const visit = (op: Op, around: number | undefined): void => {
    const owner = owners.get(op) ?? around;
    if (owner !== undefined) owners.set(op, owner);
    for (const { blocks } of op.regions)
      for (const { ops } of blocks) for (const inner of ops) if (inner.regions.length > 0) visit(inner, owner);
  };
  visit(root, undefined);
  return owners;
}

export function withStage(history: NestHistory, stage: StageResult): NestHistory {
  return { ...history, stages: [...(history.stages ?? []), stage] };
}

/** `sweeps` are those of the candidate that belong to the history's nest. */
export function withExamined(
  history: NestHistory,
  name: string,
  examined: Examined,
  sweeps: readonly number[],
): NestHistory {
  const { model, facts, reports } = examined;
  const staged = withStage(history, {
    name,
    model: () => model,
    facts: { ...facts, reported_sweep: sweeps.map((sweep) => [sweep]) },
    subjects: SWEEP_SUBJECTS,
    inOwnTerms: (own) => inTermsOf(own, examined),
    statements: sweepNumbers(model).flatMap((sweep, statement) => (sweeps.includes(sweep) ? statement : [])),
  });
  const isOwn = ({ first, last }: Stretch): boolean => sweeps.some((sweep) => first <= sweep && sweep <= last);
  return reports.filter(isOwn).reduce((amended, { report }) => withReport(amended, report), staged);
}

/** The rows of `fused` and `tiled`, with the ids of a nest's own model. A loop of another nest has a name of its own. */
function inTermsOf({ nest }: NestModel, { model, facts }: Examined): Decision {
  const ownIds = (id: Value): string[] => {
    const { statement, depth } = loopAt(id);
    const { op, value } = model.nest.statements[statement].loops[depth];
    return nest.statements.flatMap(({ loops }, position) =>
      loops.flatMap((loop, at) =>
        loop.op.span === op.span && loop.value.name === value.name ? loopId(position, at) : [],
      ),
    );
  };
  const decided = model.database.extend({ facts });
  const translated = (relation: string, last: (value: Value) => Value): Tuple[] =>
    decided.rows(relation).flatMap(([loop, value]) => ownIds(loop).map((own) => [own, last(value)]));
  return {
    made_fused: translated("fused", (other) => ownIds(other).at(0) ?? `fused/${String(other).toLowerCase()}`),
    tiled_later: translated("tiled", (size) => size),
  };
}

function withReport(history: NestHistory, step: StepReport): NestHistory {
  const { decision } = history;
  const isFirstChange = step.taken && decision.status !== "changed";
  const outcome = isFirstChange && ({ status: "changed", reason: "its steps need no other order" } as const);
  const afterwards = [...new Set([...(history.afterwards ?? []), ...(step.taken ? [step.step] : [])])];
  return { ...history, afterwards, decision: { ...decision, ...outcome, steps: [...(decision.steps ?? []), step] } };
}

/** Where `op` is one of the nest's outermost ops, `made` stands in its place. */
export function withReplaced(history: NestHistory, op: Op, made: readonly Op[]): NestHistory {
  if (made[0] === op || !opsOf(history).includes(op)) return history;
  return { ...history, rewritten: opsOf(history).flatMap((each) => (each === op ? made : each)) };
}

/** Where some of `loops` are among the nest's outermost ops, `made` stands for them and for those of other nests. */
export function withFused(history: NestHistory, loops: readonly Op[], made: readonly Op[]): NestHistory {
  const ops = history.fusedInto ?? opsOf(history);
  const last = ops.findLast((op) => loops.includes(op));
  if (!last) return history;
  return { ...history, fusedInto: ops.flatMap((op) => (op === last ? made : loops.includes(op) ? [] : op)) };
}
