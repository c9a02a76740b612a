/** `-affine-loop-interchange`: gives each nest the best legal loop order, distributing it where that helps. */
import type { Op } from "../ir/ir.js";
import { isEmpty } from "../select/decide.js";
import { historyOf } from "./history.js";
import { Analysis, type NestModel } from "./analysis.js";
import { changeFor, decisionIn, ORDER } from "./decision.js";
import { hintsIn } from "./hints.js";
import { Scheduler } from "./scheduler.js";
import { rewriteNests } from "./nests.js";
import type { PassContext } from "./pass.js";
import type { Hint } from "./report.js";

export function interchange(module: Op, context: PassContext): Op {
  const analysis = new Analysis(context.rules, module, context.source);
  const scheduler = new Scheduler(context.rules.program, ORDER, context.explains);
  const hintsFor = hintsIn(module, context);

  return rewriteNests(module, (loop, functionName) => {
    if (context.isClaimed?.(loop)) return [loop];
    // Read the loop as statements and their domains.
    const nest = analysis.nestAt(loop);
    // State those as facts, from which the rules derive dependences, violations and charges.
    const model = (): NestModel => analysis.model(nest, functionName);
    // Ask the solver for the cheapest decision that has no violation.
    const judged = nest.statements.some(({ loops }) => loops.length > 1) ? model() : undefined;
    const solution = judged && scheduler.schedule(judged);
    // Edit the schedule to match, test it, and generate IR from it.
    const decision = decisionIn(solution);
    const outcome = judged && !isEmpty(decision) ? changeFor(judged, decision) : undefined;
    const [change, fault] = outcome && "kind" in outcome ? [undefined, outcome] : [outcome];
    if (change) context.recordChange?.(change);

    const rewritten = change?.ops;
    const hint = (): Hint | undefined => hintsFor(loop, functionName);
    context.record(historyOf({ module, nest, model, solution, rewritten, fault, hint }, functionName, context));
    return rewritten ?? [loop];
  });
}
