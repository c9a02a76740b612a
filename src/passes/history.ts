/** What a pass has done with one nest, and the reason for its outcome. */
import { lineOfOp } from "../facts/nest.js";
import type { Op } from "../ir/ir.js";
import type { Edited } from "../edits/storage/editor.js";
import type { Nest } from "../region/nest.js";
import type { Saving } from "../select/decide.js";
import { diagnostic, type Diagnostic, type Source } from "../source.js";
import type { Invocation } from "./advice.js";
import type { NestModel } from "./analysis.js";
import { decisionIn, ORDER, placementsOf } from "./decision.js";
import { summaryOf, type Fault } from "./carry-out.js";
import type { Change } from "./change.js";
import type { Solution } from "./scheduler.js";
import { listed, ordersOf, type Hint, type NestDecision, type StepReport } from "./report.js";
import type { StageResult } from "./stages.js";

/** From this tier on, terms estimate no time: they only break ties. */
export const FIRST_TIE_TIER = 97;

/** How the source's nest became the one that was judged. */
interface Derivation {
  readonly source: NestModel;
  readonly steps: readonly string[];
  readonly edited: Edited;
}

interface HistoryParts {
  /** What the pass was given. */
  readonly module: Op;
  /** Present if enabling steps were taken. `nest` and `model` are then what they leave. */
  readonly variant?: Derivation;
  readonly nest: Nest;
  readonly model: () => NestModel;
  /** Absent if there was nothing to choose. */
  readonly solution?: Solution;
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

export interface NestHistory extends Omit<HistoryParts, "nest"> {
  /** The outermost loop of the nest that was judged. */
  readonly root: Op;
  readonly decision: NestDecision;
  readonly invocation: Invocation;
  /** The steps that were taken after the nest was judged, such as fusion. Its model knows nothing of them. */
  readonly afterwards?: readonly string[];
  /** Present if the nest was fused with its neighbours: the ops that stand for all of them. */
  readonly fusedInto?: readonly Op[];
  /** The options of the hint, once it has been asked for. */
  readonly suggested?: readonly string[];
  readonly warning?: Diagnostic;
}

/** The loop as it stands in the history's module. */
export function sourceLoopOf({ variant, root }: NestHistory): Op {
  return variant?.source.nest.op ?? root;
}

export function historyOf(
  parts: HistoryParts,
  functionName: string,
  { pass, given, enabled, source }: Invocation & { readonly source: Source },
): NestHistory {
  const { nest, solution, rewritten, variant, steps = [] } = parts;
  const outcome = outcomeOf(parts);
  const orders = ordersOf(nest, placementsOf(nest, rewritten ? decisionIn(solution) : {}), source);
  const decision = {
    pass,
    function: functionName,
    line: lineOfOp(source, nest.op),
    ...outcome,
    ...orders,
    ...(variant && writtenAs(variant, source)),
    ...(steps.length > 0 && { steps }),
  };
  const history = { ...parts, root: nest.op, decision, invocation: { pass, given, enabled } };
  if (solution?.unfinished) {
    const message = `the nest on line ${decision.line} is left as it is: ${solution.unfinished.message}`;
    return { ...history, warning: { ...solution.unfinished, severity: "warning", message } };
  }
  if (solution?.kind !== "impossible") return history;
  const position = { source, offset: nest.op.span?.start ?? 0 };
  const [violation] = parts.model().database.rows(ORDER.violation);
  const cause = violation ? `; the source order has the violation "${violation[0]}"` : "";
  const message = `this nest is left as it is: ${outcome.reason}${cause}`;
  const warning = diagnostic("warning", message, position);
  return { ...history, warning };
}

function writtenAs({ source: { nest }, steps }: Derivation, source: Source): Pick<NestDecision, "loops" | "variant"> {
  const { loops, parts = [{ loops }] } = ordersOf(nest, placementsOf(nest, {}), source);
  return { loops, variant: { steps, source: parts.map((part) => part.loops) } };
}

function whyOf([saving]: readonly Saving[], advantages: Solution["advantages"]): string {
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

function outcomeOf({ solution, rewritten, variant, fault }: HistoryParts): Pick<NestDecision, "status" | "reason"> {
  switch (solution?.kind) {
    case undefined:
      return { status: "kept", reason: "it has a single loop" };
    case "given":
      return { status: "changed", reason: "the script says so" };
    case "refused":
    case "too hard":
      return { status: "skipped", reason: `it ${solution.reason}` };
    case "too large":
      return { status: "skipped", reason: "it is too large for the solver" };
    case "impossible":
      return { status: "skipped", reason: "the rules forbid every order" };
    case "optimal":
    case "capped": {
      const capped = solution.kind === "capped" ? ", of those tried before the solver's limit" : "";
      const { swapped = [], cut = [] } = solution.decision;
      if (rewritten && swapped.length + cut.length === 0)
        return { status: "changed", reason: "its steps need no other order" };
      // The gain is over the variant as it stands, whose costs the source may not have.
      if (variant) return { status: "changed", reason: `this is the cheapest legal order after its steps${capped}` };
      if (rewritten) {
        const why = whyOf(solution.savings ?? [], solution.advantages);
        return { status: "changed", reason: `this is the cheapest legal order${capped}: ${why}` };
      }
      if (fault) return { status: "skipped", reason: summaryOf(fault) };
      if (solution.obstacle) return { status: "skipped", reason: `it ${solution.obstacle}` };
      return { status: "kept", reason: `the source order is the cheapest legal one${capped}` };
    }
  }
}
