/** `-affine-loop-interchange`: gives each nest the best legal loop order, distributing it where that helps. */
import { positionsIn } from "../facts/entities.js";
import { lineOfOp } from "../facts/nest.js";
import type { Op } from "../ir/ir.js";
import { generate } from "../rewrite/generate.js";
import { reorder } from "../rewrite/reorder.js";
import { treeOf, type Nest, type Placement } from "../schedule/nest.js";
import { isEmpty, type Decision } from "../select/decide.js";
import { diagnostic } from "../source.js";
import { Analysis, type Study } from "./analysis.js";
import { Judge, type Judgement, type NestStage } from "./judge.js";
import { rewriteNests } from "./nests.js";
import type { PassContext } from "./pass.js";
import { ordersOf, type NestDecision } from "./report.js";

export const ORDER: NestStage = {
  choices: ["swapped", "cut"],
  violation: "violation",
  charge: "charge",
  refusal: "refusal",
};

export function interchange(module: Op, { rules, source, record, warn }: PassContext): Op {
  const analysis = new Analysis(rules, module, source);
  const judge = new Judge(rules.program, ORDER);

  return rewriteNests(module, (loop, functionName) => {
    const nest = analysis.nestAt(loop);
    const study = (): Study => analysis.study(nest, functionName);
    const judgement = nest.statements.some(({ loops }) => loops.length > 1) ? judge.judge(study()) : undefined;
    const decision = judgement && "decision" in judgement ? judgement.decision : {};
    const rewritten = isEmpty(decision) ? undefined : generate(nest, treeOf(placementsOf(nest, decision)));

    const outcome = outcomeOf(judgement, rewritten !== undefined);
    const orders = ordersOf(nest, placementsOf(nest, rewritten ? decision : {}), source);
    const after = rewritten ?? [loop];
    record({
      decision: { function: functionName, line: lineOfOp(source, loop), ...outcome, ...orders },
      nest,
      after,
      study,
      judgement,
    });
    if (judgement?.kind === "impossible") {
      warn(
        diagnostic("warning", `this nest is left as it is: ${outcome.reason}`, {
          source,
          offset: loop.span?.start ?? 0,
        }),
      );
    }
    return after;
  });
}

export function placementsOf(nest: Nest, { swapped = [], cut = [] }: Decision): Placement[] {
  return reorder(nest, {
    swapped: swapped.map(([a, b]) => ({
      statement: positionsIn(a)[0],
      outer: positionsIn(a)[1],
      inner: positionsIn(b)[1],
    })),
    cuts: cut.map(([loop]) => ({ statement: positionsIn(loop)[0] })),
  });
}

function outcomeOf(judgement: Judgement | undefined, changed: boolean): Pick<NestDecision, "status" | "reason"> {
  switch (judgement?.kind) {
    case undefined:
      return { status: "kept", reason: "it has a single loop" };
    case "refused":
    case "too hard":
      return { status: "skipped", reason: `it ${judgement.reason}` };
    case "too large":
      return { status: "skipped", reason: "it is too large for the solver" };
    case "impossible":
      return { status: "skipped", reason: "the rules forbid every order" };
    case "optimal":
    case "capped": {
      const capped = judgement.kind === "capped" ? ", of those tried before the solver's limit" : "";
      const why = judgement.gain ? `it saves most on "${judgement.gain}"` : "the rules forbid the source order";
      if (changed) return { status: "changed", reason: `this is the cheapest legal order${capped}: ${why}` };
      if (!isEmpty(judgement.decision)) return { status: "skipped", reason: "its new bounds are too hard to derive" };
      if (judgement.obstacle) return { status: "skipped", reason: `it ${judgement.obstacle}` };
      return { status: "kept", reason: `the source order is the cheapest legal one${capped}` };
    }
  }
}
