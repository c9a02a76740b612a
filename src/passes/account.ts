/** The course of one nest through a pass, and the reason for its outcome. */
import { lineOfOp } from "../facts/nest.js";
import type { Op } from "../ir/ir.js";
import type { Nest } from "../schedule/nest.js";
import { isEmpty } from "../select/decide.js";
import { diagnostic, type Diagnostic, type Source } from "../source.js";
import type { Study } from "./analysis.js";
import { decisionIn, ORDER, placementsOf } from "./decision.js";
import type { Judgement } from "./judge.js";
import { ordersOf, type NestDecision, type StepReport } from "./report.js";

interface Course {
  readonly nest: Nest;
  readonly study: () => Study;
  /** Absent if there was nothing to choose. */
  readonly judgement?: Judgement;
  /** What stands in the nest's place, if it changed. */
  readonly rewritten?: readonly Op[];
  readonly steps?: readonly StepReport[];
  /** The steps that other options would take. Finding them is slow. */
  readonly hints?: () => readonly StepReport[];
}

export interface Account extends Course {
  readonly decision: NestDecision;
  readonly warning?: Diagnostic;
}

export function accountOf(
  course: Course,
  functionName: string,
  { pass, source }: { pass: string; source: Source },
): Account {
  const { nest, judgement, rewritten, steps = [] } = course;
  const outcome = outcomeOf(judgement, rewritten !== undefined);
  const orders = ordersOf(nest, placementsOf(nest, rewritten ? decisionIn(judgement) : {}), source);
  const decision = {
    pass,
    function: functionName,
    line: lineOfOp(source, nest.op),
    ...outcome,
    ...orders,
    ...(steps.length > 0 && { steps }),
  };
  if (judgement?.unfinished) {
    const message = `the nest on line ${decision.line} is left as it is: ${judgement.unfinished.message}`;
    return { ...course, decision, warning: { ...judgement.unfinished, severity: "warning", message } };
  }
  if (judgement?.kind !== "impossible") return { ...course, decision };
  const position = { source, offset: nest.op.span?.start ?? 0 };
  const [violation] = course.study().database.rows(ORDER.violation);
  const cause = violation ? `; the source order has the violation "${violation[0]}"` : "";
  const message = `this nest is left as it is: ${outcome.reason}${cause}`;
  const warning = diagnostic("warning", message, position);
  return { ...course, decision, warning };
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
      if (changed && isEmpty(judgement.decision)) return { status: "changed", reason: `its steps need no other order` };
      if (changed) return { status: "changed", reason: `this is the cheapest legal order${capped}: ${why}` };
      if (!isEmpty(judgement.decision)) return { status: "skipped", reason: "its new bounds are too hard to derive" };
      if (judgement.obstacle) return { status: "skipped", reason: `it ${judgement.obstacle}` };
      return { status: "kept", reason: `the source order is the cheapest legal one${capped}` };
    }
  }
}
