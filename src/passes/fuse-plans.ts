/** Asks the rules and the solver about one run of sibling loops, or one time loop, and carries out the answer. */
import type { Tuple } from "../datalog/values.js";
import { sweepFacts } from "../facts/fuse.js";
import { lineOfOp } from "../facts/nest.js";
import type { Op } from "../ir/ir.js";
import { lostAnnotation } from "../generate/annotations.js";
import { framed, fuse, tileTime, type Group } from "../edits/fuse.js";
import { addDefinitions } from "../ir/ops.js";
import { pinned, sweepsOf, type Sweep } from "../region/sweeps.js";
import type { Analysis, Study } from "./analysis.js";
import { decisionIn } from "./decision.js";
import { Judge, type NestStage } from "./judge.js";
import type { PassContext } from "./pass.js";
import { listed, type StepReport } from "./report.js";

export const FUSE = "fuse";
export const TIME_TILE = "time-tile";

const SWEEPS: NestStage = {
  choices: ["fused", "time_tiled"],
  violation: "sweep_violation",
  charge: "sweep_charge",
  refusal: "sweep_refusal",
};

/** What becomes of the loops from `first` to `last` of those that were asked about. */
export interface SweepPlan {
  readonly first: number;
  readonly last: number;
  readonly report: StepReport;
  /** What takes their place, if the step is taken. */
  readonly ops?: readonly Op[];
}

interface Answer {
  readonly study: Study;
  readonly ask: (relation: string) => readonly Tuple[];
  readonly groupOf: (first: number, last: number, window: bigint) => Group;
}

export class Planner {
  private readonly judge: Judge;

  constructor(
    private readonly analysis: Analysis,
    private readonly context: PassContext,
  ) {
    this.judge = new Judge(context.rules.program, SWEEPS);
  }

  fusions(loops: readonly Op[], functionName: string): SweepPlan[] {
    const { study, ask, groupOf } = this.answer(framed(loops), functionName, false);
    return ask("fusion_outcome").map(([from, to, window, reason]) => {
      const [first, last] = [Number(from), Number(to)];
      const ops = Number(window) > 0 ? fuse(study.nest, groupOf(first, last, BigInt(window))) : undefined;
      const members = loops.slice(first, last + 1);
      const lines = members.map((loop) => String(lineOfOp(this.context.source, loop)));
      const what = `fusing the loops on lines ${listed(lines)}`;
      return { first, last, ...outcomeOf(FUSE, what, String(reason), Number(window) > 0, { before: members, ops }) };
    });
  }

  timeTile(loop: Op, functionName: string): SweepPlan | undefined {
    const { study, ask, groupOf } = this.answer(loop, functionName, true);
    const outcome = ask("time_tile_outcome").at(0);
    if (!outcome) return undefined;
    const [steps, window, skew, threads, lead] = outcome.slice(0, 5).map(BigInt);
    const ops =
      steps > 0n ? tileTime(study.nest, groupOf(0, Infinity, window), { steps, skew, threads, lead }) : undefined;
    const what = `tiling the time loop on line ${lineOfOp(this.context.source, loop)}`;
    return {
      first: 0,
      last: 0,
      ...outcomeOf(TIME_TILE, what, String(outcome[5]), steps > 0n, { before: [loop], ops }),
    };
  }

  private answer(root: Op, functionName: string, inTime: boolean): Answer {
    const { analysis, judge } = this;
    addDefinitions(analysis.definitions, root);
    const nest = analysis.nestAt(root);
    let sweeps: readonly Sweep[] = sweepsOf(nest);
    const study = analysis.study(nest, functionName, (entities) => {
      if (inTime) sweeps = sweeps.map((sweep) => pinned(sweep, nest, entities.accesses));
      return [sweepFacts(entities, sweeps, inTime)];
    });
    const judgement = judge.judge(study);
    const ask = (relation: string): readonly Tuple[] =>
      "decision" in judgement ? judge.ask(study, decisionIn(judgement), relation) : [];
    const groupOf = (first: number, last: number, window: bigint): Group => {
      const members = sweeps.slice(first, last + 1);
      const shiftOf = (at: number): bigint =>
        BigInt(study.database.match("sweep_shift", [first, first + at, undefined])[0][2]);
      return { sweeps: members, shifts: members.map((_, at) => shiftOf(at)), window };
    };
    return { study, ask, groupOf };
  }
}

function outcomeOf(
  step: string,
  what: string,
  reason: string,
  chosen: boolean,
  { before, ops }: { readonly before: readonly Op[]; readonly ops?: readonly Op[] },
): Pick<SweepPlan, "ops" | "report"> {
  const lost = lostAnnotation(before, ops);
  if (lost !== undefined)
    return { report: { step, taken: false, reason: `${what} would lose the attribute '${lost}'` } };
  const why = chosen && !ops ? "needs bounds that are too hard to derive" : reason;
  return { ops, report: { step, taken: ops !== undefined, reason: `${what} ${why}` } };
}
