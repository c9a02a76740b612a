/** `-affine-loop-optimize`, and interchange with options: the same journey, for each variant of a nest that is on offer. */
import type { Op } from "../ir/ir.js";
import { withTemporaries } from "../edits/storage/temporaries.js";
import { once } from "../once.js";
import { isEmpty } from "../select/decide.js";
import { historyOf, type NestHistory } from "./history.js";
import { Analysis } from "./analysis.js";
import type { Fault } from "./carry-out.js";
import type { Change } from "./change.js";
import { changeFor, COMPARED, decisionIn } from "./decision.js";
import { isAvoidable, type Failure } from "./failures.js";
import { fuseLoops } from "./fuse.js";
import { hintsIn } from "./hints.js";
import { Scheduler } from "./scheduler.js";
import { rewriteNests } from "./nests.js";
import type { PassContext } from "./pass.js";
import type { Hint } from "./report.js";
import { Repeats, settingOf } from "./repeats.js";
import { reportsOf } from "./step-reports.js";
import { modelOf } from "./models.js";
import { searchVariants, type Search } from "./variants.js";

interface Attempt {
  readonly search: Search;
  /** Absent if the nest stays as it is. */
  readonly rewritten?: readonly Op[];
  readonly change?: Change;
  readonly fault?: Fault;
}

export function optimize(module: Op, context: PassContext): Op {
  const analysis = new Analysis(context.rules, module, context.source);
  const scheduler = new Scheduler(context.rules.program, COMPARED, context.explains);
  const hintsFor = hintsIn(module, context);
  const waiting: NestHistory[] = [];
  // Reports speak of each nest in its own names, so with them no work can be spared.
  const repeats = context.explains ? undefined : new Repeats<NestHistory>(analysis);
  const repeatedRuns = context.explains ? undefined : new Repeats<true>(analysis);

  function attempt(loop: Op, functionName: string, failures: readonly Failure[] = []): Attempt {
    // Judge the nest, and what each enabling step makes of it.
    const search = searchVariants(loop, functionName, analysis, scheduler, failures);
    const { source, best } = search;
    const { model, solution, root } = best;
    const decision = decisionIn(solution);
    if (isEmpty(decision) && best === source) return { search };
    // Edit the schedule of the best variant to match its decision, test it, and generate IR from it.
    const outcome = isEmpty(decision) ? { model, edits: [], ops: [root] } : changeFor(model, decision);
    if (!("kind" in outcome)) {
      for (const change of [...best.applied.map((each) => each.change), outcome]) context.recordChange?.(change);
      return { search, change: outcome, rewritten: withTemporaries(best, outcome.ops) };
    }
    const failed = { search, fault: outcome };
    if (!isAvoidable(decision) || failures.length >= scheduler.limit(model, "most_failures")) return failed;
    // A decision that cannot be generated gives way to the next best. If that changes nothing, the failure is the news.
    const failure = { decision, steps: best.applied.map(({ step }) => step.name) };
    const next = attempt(loop, functionName, [...failures, failure]);
    return next.rewritten ? next : failed;
  }

  function rewrite(loop: Op, functionName: string): readonly Op[] {
    if (context.isClaimed?.(loop)) return [loop];
    const known = repeats?.caseOf([loop], settingOf(analysis.around(loop)));
    const again = known?.outcome && repeated(known.outcome, loop, functionName);
    if (again) {
      waiting.push(again);
      return again.rewritten ?? [loop];
    }
    const { search, rewritten, change, fault } = attempt(loop, functionName);
    const { source, best } = search;
    const shown = rewritten ? best : source;
    const variant =
      shown === source
        ? undefined
        : { source: source.model, edited: best, steps: best.applied.map(({ step }) => step.name) };
    const isReported = context.explains && (rewritten || isEmpty(decisionIn(best.solution)));
    const reports = isReported ? reportsOf(search, scheduler, context) : {};
    const parts = { module, nest: shown.model.nest, model: () => shown.model, solution: shown.solution, rewritten };
    const hint = (): Hint | undefined => hintsFor(loop, functionName);
    const history = historyOf({ ...parts, change, fault, variant, ...reports, hint }, functionName, context);
    waiting.push(history);
    if (!history.warning && search.tried.length === 0) known?.keep(source.model, history);
    return rewritten ?? [loop];
  }

  /** A nest that gets the decision of an earlier one. Fusion may still ask about it. */
  function repeated(history: NestHistory, loop: Op, functionName: string): NestHistory | undefined {
    const edited = { before: [], root: loop, after: [] };
    const model = once(() => modelOf({ analysis, functionName, loop, edited, steps: [], fine: false }));
    if (!history.rewritten) return { ...history, root: loop, model };
    const change = changeFor(model(), decisionIn(history.solution));
    if ("kind" in change) return undefined;
    context.recordChange?.(change);
    return { ...history, root: loop, model, change, rewritten: change.ops };
  }

  // Once the nests of a function are done, fuse neighbouring loops and tile time loops.
  function finish(op: Op, functionName: string): Op {
    const fused = fuseLoops(op, waiting.splice(0), {
      analysis,
      functionName,
      recordChange: context.recordChange,
      explains: context.explains,
      repeats: repeatedRuns,
    });
    for (const history of fused.histories) context.record(history);
    return fused.op;
  }

  return rewriteNests(module, rewrite, finish);
}
