/** `-affine-loop-optimize`, and interchange with options: the same journey, for each variant of a nest that is on offer. */
import type { Op } from "../ir/ir.js";
import { isEmpty } from "../select/decide.js";
import { accountOf } from "./account.js";
import { Analysis } from "./analysis.js";
import { carryOut, COMPARED, decisionIn } from "./decision.js";
import { Fuser } from "./fuse.js";
import { hintsIn } from "./hints.js";
import { Judge } from "./judge.js";
import { rewriteNests } from "./nests.js";
import type { PassContext } from "./pass.js";
import { stageReports } from "./stages.js";
import { searchVariants, withTemporaries } from "./variants.js";

export function optimize(module: Op, context: PassContext): Op {
  const analysis = new Analysis(context.rules, module, context.source);
  const judge = new Judge(context.rules.program, COMPARED, context.team);
  const hintsFor = hintsIn(module, context);
  const fuser = new Fuser(analysis, context);

  function rewrite(loop: Op, functionName: string): readonly Op[] {
    if (context.team?.takes(loop.span?.start ?? 0) === false) return [loop];
    // Judge the nest, and what each enabling step makes of it.
    const { source, best, steps: weighed } = searchVariants(loop, functionName, analysis, judge);
    const { study, judgement, root } = best;
    const decision = decisionIn(judgement);
    // Edit the schedule of the best variant to match its decision, and generate IR from it.
    const ops = isEmpty(decision) && best !== source ? [root] : carryOut(study, judgement);
    const rewritten = ops && withTemporaries(best, ops);

    const shown = rewritten ? best : source;
    const steps = rewritten || isEmpty(decision) ? [...weighed, ...stageReports(best, judge, context.source)] : [];
    const course = { nest: shown.study.nest, study: () => shown.study, judgement: shown.judgement, rewritten, steps };
    fuser.record(accountOf({ ...course, hints: () => hintsFor(loop, functionName) }, functionName, context));
    return rewritten ?? [loop];
  }

  // Once the nests of a function are done, fuse neighbouring loops and tile time loops.
  return rewriteNests(module, rewrite, (op, functionName) => fuser.finish(op, functionName));
}
