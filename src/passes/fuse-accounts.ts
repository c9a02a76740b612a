/** What fusion and time tiling add to the accounts of a function's nests. */
import type { Tuple, Value } from "../datalog/values.js";
import { loopAt, loopId } from "../facts/entities.js";
import { sweepNumbers } from "../facts/fuse.js";
import type { Op } from "../ir/ir.js";
import { isEmpty, type Decision } from "../select/decide.js";
import type { Account } from "./account.js";
import type { Study } from "./analysis.js";
import { SWEEP_SUBJECTS } from "./fuse-solve.js";
import type { Examined, Stretch } from "./fuse-steps.js";
import type { StepReport } from "./report.js";
import type { StageResult } from "./stages.js";

/** A function, and the accounts of its nests. */
export interface Fused {
  readonly op: Op;
  readonly accounts: readonly Account[];
}

/** What stands for the nest in the function. */
export function opsOf({ rewritten, root }: Account): readonly Op[] {
  return rewritten ?? [root];
}

/** The rules have not refused the nest, so later steps may change it. */
export function isOpen({ judgement, rewritten }: Account): boolean {
  return rewritten !== undefined || (judgement !== undefined && "decision" in judgement && isEmpty(judgement.decision));
}

/** For each op with a region in `root`, the position of the account of the innermost nest that holds it. */
export function ownersIn(root: Op, accounts: readonly Account[]): Map<Op, number> {
  const owners = new Map(accounts.flatMap((account, at) => opsOf(account).map((op) => [op, at] as const)));
  const visit = (op: Op, around: number | undefined): void => {
    const owner = owners.get(op) ?? around;
    if (owner !== undefined) owners.set(op, owner);
    for (const { blocks } of op.regions)
      for (const { ops } of blocks) for (const inner of ops) if (inner.regions.length > 0) visit(inner, owner);
  };
  visit(root, undefined);
  return owners;
}

export function withStage(account: Account, stage: StageResult): Account {
  return { ...account, stages: [...(account.stages ?? []), stage] };
}

/** `sweeps` are those of the candidate that belong to the account's nest. */
export function withExamined(account: Account, name: string, examined: Examined, sweeps: readonly number[]): Account {
  const { study, facts, reports } = examined;
  const staged = withStage(account, {
    name,
    study: () => study,
    facts: { ...facts, reported_sweep: sweeps.map((sweep) => [sweep]) },
    subjects: SWEEP_SUBJECTS,
    inOwnTerms: (own) => inTermsOf(own, examined),
    statements: sweepNumbers(study).flatMap((sweep, statement) => (sweeps.includes(sweep) ? statement : [])),
  });
  const isOwn = ({ first, last }: Stretch): boolean => sweeps.some((sweep) => first <= sweep && sweep <= last);
  return reports.filter(isOwn).reduce((amended, { report }) => withReport(amended, report), staged);
}

/** The rows of `fused` and `tiled`, with the ids of a nest's own study. A loop of another nest has a name of its own. */
function inTermsOf({ nest }: Study, { study, facts }: Examined): Decision {
  const ownIds = (id: Value): string[] => {
    const { statement, depth } = loopAt(id);
    const { op, value } = study.nest.statements[statement].loops[depth];
    return nest.statements.flatMap(({ loops }, position) =>
      loops.flatMap((loop, at) =>
        loop.op.span === op.span && loop.value.name === value.name ? loopId(position, at) : [],
      ),
    );
  };
  const decided = study.database.extend({ facts });
  const translated = (relation: string, last: (value: Value) => Value): Tuple[] =>
    decided.rows(relation).flatMap(([loop, value]) => ownIds(loop).map((own) => [own, last(value)]));
  return {
    made_fused: translated("fused", (other) => ownIds(other).at(0) ?? `fused/${String(other).toLowerCase()}`),
    tiled_later: translated("tiled", (size) => size),
  };
}

function withReport(account: Account, step: StepReport): Account {
  const { decision } = account;
  const isFirstChange = step.taken && decision.status !== "changed";
  const outcome = isFirstChange && ({ status: "changed", reason: "its steps need no other order" } as const);
  const afterwards = [...new Set([...(account.afterwards ?? []), ...(step.taken ? [step.step] : [])])];
  return { ...account, afterwards, decision: { ...decision, ...outcome, steps: [...(decision.steps ?? []), step] } };
}

/** Where `op` is one of the nest's outermost ops, `made` stands in its place. */
export function withReplaced(account: Account, op: Op, made: readonly Op[]): Account {
  if (made[0] === op || !opsOf(account).includes(op)) return account;
  return { ...account, rewritten: opsOf(account).flatMap((each) => (each === op ? made : each)) };
}

/** Where some of `loops` are among the nest's outermost ops, `made` stands for them and for those of other nests. */
export function withFused(account: Account, loops: readonly Op[], made: readonly Op[]): Account {
  const ops = account.fusedInto ?? opsOf(account);
  const last = ops.findLast((op) => loops.includes(op));
  if (!last) return account;
  return { ...account, fusedInto: ops.flatMap((op) => (op === last ? made : loops.includes(op) ? [] : op)) };
}
