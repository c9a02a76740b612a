/** The course of one nest through a pass, and the reason for its outcome. */
import { lineOfOp } from "../facts/nest.js";
import type { Op } from "../ir/ir.js";
import type { Edited } from "../edits/storage/editor.js";
import type { Nest } from "../region/nest.js";
import type { Saving } from "../select/decide.js";
import { diagnostic, type Diagnostic, type Source } from "../source.js";
import type { Invocation } from "./advice.js";
import type { Study } from "./analysis.js";
import { decisionIn, ORDER, placementsOf } from "./decision.js";
import { summaryOf, type Fault } from "./carry-out.js";
import type { Change } from "./change.js";
import type { Judgement } from "./judge.js";
import { listed, ordersOf, type Hint, type NestDecision, type StepReport } from "./report.js";
import type { StageResult } from "./stages.js";

/** From this tier on, terms estimate no time: they only break ties. */
export const FIRST_TIE_TIER = 97;

/** How the source's nest became the one that was judged. */
interface Derivation {
  readonly source: Study;
  readonly steps: readonly string[];
  readonly edited: Edited;
}

interface Course {
  /** What the pass was given. */
  readonly module: Op;
  /** Present if enabling steps were taken. `nest` and `study` are then what they leave. */
  readonly variant?: Derivation;
  readonly nest: Nest;
  readonly study: () => Study;
  /** Absent if there was nothing to choose. */
  readonly judgement?: Judgement;
  /** What stands in the nest's place, if it changed. */
  readonly rewritten?: readonly Op[];
  /** The edits of the decision, if it changed. */
  readonly change?: Change;
  /** Why the decision was not carried out. */
  readonly fault?: Fault;
  readonly steps?: readonly StepReport[];
  /** What was decided about the nest outside its own solve. `query` reads these too. */
  readonly stages?: readonly StageResult[];
  /** The steps that other options would take. Finding them is slow. */
  readonly hint?: () => Hint | undefined;
}

export interface Account extends Omit<Course, "nest"> {
  /** The outermost loop of the nest that was judged. */
  readonly root: Op;
  readonly decision: NestDecision;
  readonly invocation: Invocation;
  /** The steps that were taken after the nest was judged, such as fusion. Its study knows nothing of them. */
  readonly afterwards?: readonly string[];
  /** Present if the nest was fused with its neighbours: the ops that stand for all of them. */
  readonly fusedInto?: readonly Op[];
  /** The options of the hint, once it has been asked for. */
  readonly suggested?: readonly string[];
  readonly warning?: Diagnostic;
}

/** The loop as it stands in the account's module. */
export function sourceLoopOf({ variant, root }: Account): Op {
  return variant?.source.nest.op ?? root;
}

export function accountOf(
  course: Course,
  functionName: string,
  { pass, given, enabled, source }: Invocation & { readonly source: Source },
): Account {
  const { nest, judgement, rewritten, variant, steps = [] } = course;
  const outcome = outcomeOf(course);
  const orders = ordersOf(nest, placementsOf(nest, rewritten ? decisionIn(judgement) : {}), source);
  const decision = {
    pass,
    function: functionName,
    line: lineOfOp(source, nest.op),
    ...outcome,
    ...orders,
    ...(variant && writtenAs(variant, source)),
    ...(steps.length > 0 && { steps }),
  };
  const account = { ...course, root: nest.op, decision, invocation: { pass, given, enabled } };
  if (judgement?.unfinished) {
    const message = `the nest on line ${decision.line} is left as it is: ${judgement.unfinished.message}`;
    return { ...account, warning: { ...judgement.unfinished, severity: "warning", message } };
  }
  if (judgement?.kind !== "impossible") return account;
  const position = { source, offset: nest.op.span?.start ?? 0 };
  const [violation] = course.study().database.rows(ORDER.violation);
  const cause = violation ? `; the source order has the violation "${violation[0]}"` : "";
  const message = `this nest is left as it is: ${outcome.reason}${cause}`;
  const warning = diagnostic("warning", message, position);
  return { ...account, warning };
}

function writtenAs({ source: { nest }, steps }: Derivation, source: Source): Pick<NestDecision, "loops" | "variant"> {
  const { loops, parts = [{ loops }] } = ordersOf(nest, placementsOf(nest, {}), source);
  return { loops, variant: { steps, source: parts.map((part) => part.loops) } };
}

function whyOf([saving]: readonly Saving[], advantages: Judgement["advantages"]): string {
  if (!saving) return "the rules forbid the source order";
  if (saving.term === "not forced") return "an option forces it";
  if (saving.tier >= FIRST_TIE_TIER)
    return `it takes the same time as the source order, and wins the tie on "${saving.term}"`;
  const { gained = [], kept = [] } = advantages ?? {};
  const clauses = [
    ...(gained.length > 0 ? [`gains ${listed(gained)}`] : []),
    ...kept.map((phrase) => `keeps ${phrase}`),
    `saves most on "${saving.term}"`,
  ];
  return `it ${clauses.length > 1 ? `${clauses.slice(0, -1).join(", ")}, and ${clauses.at(-1)}` : clauses[0]}`;
}

function outcomeOf({ judgement, rewritten, variant, fault }: Course): Pick<NestDecision, "status" | "reason"> {
  switch (judgement?.kind) {
    case undefined:
      return { status: "kept", reason: "it has a single loop" };
    case "given":
      return { status: "changed", reason: "the script says so" };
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
      const { swapped = [], cut = [] } = judgement.decision;
      if (rewritten && swapped.length + cut.length === 0)
        return { status: "changed", reason: "its steps need no other order" };
      // The gain is over the variant as it stands, whose costs the source may not have.
      if (variant) return { status: "changed", reason: `this is the cheapest legal order after its steps${capped}` };
      if (rewritten) {
        const why = whyOf(judgement.savings ?? [], judgement.advantages);
        return { status: "changed", reason: `this is the cheapest legal order${capped}: ${why}` };
      }
      if (fault) return { status: "skipped", reason: summaryOf(fault) };
      if (judgement.obstacle) return { status: "skipped", reason: `it ${judgement.obstacle}` };
      return { status: "kept", reason: `the source order is the cheapest legal one${capped}` };
    }
  }
}
