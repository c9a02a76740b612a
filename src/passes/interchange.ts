/** `-affine-loop-interchange`: gives each nest the best legal loop order, distributing it where that helps. */
import type { Op } from "../ir/ir.js";
import { isEmpty } from "../select/decide.js";
import { accountOf } from "./account.js";
import { Analysis, type Study } from "./analysis.js";
import { changeFor, decisionIn, ORDER } from "./decision.js";
import { hintsIn } from "./hints.js";
import { Judge } from "./judge.js";
import { rewriteNests } from "./nests.js";
import type { PassContext } from "./pass.js";
import type { Hint } from "./report.js";

export function interchange(module: Op, context: PassContext): Op {
  const analysis = new Analysis(context.rules, module, context.source);
  const judge = new Judge(context.rules.program, ORDER, context.explains);
  const hintsFor = hintsIn(module, context);

  return rewriteNests(module, (loop, functionName) => {
    if (context.isClaimed?.(loop)) return [loop];
    // Read the loop as statements and their domains.
    const nest = analysis.nestAt(loop);
    // State those as facts, from which the rules derive dependences, violations and charges.
    const study = (): Study => analysis.study(nest, functionName);
    // Ask the solver for the cheapest decision that has no violation.
    const judged = nest.statements.some(({ loops }) => loops.length > 1) ? study() : undefined;
    const judgement = judged && judge.judge(judged);
    // Edit the schedule to match, test it, and generate IR from it.
    const decision = decisionIn(judgement);
    const outcome = judged && !isEmpty(decision) ? changeFor(judged, decision) : undefined;
    const [change, fault] = outcome && "kind" in outcome ? [undefined, outcome] : [outcome];
    if (change) context.recordChange?.(change);

    const rewritten = change?.ops;
    const hint = (): Hint | undefined => hintsFor(loop, functionName);
    context.record(accountOf({ module, nest, study, judgement, rewritten, fault, hint }, functionName, context));
    return rewritten ?? [loop];
  });
}
