/** Decisions that could not be generated, as the facts of rules/block/fallback.dl. */
import type { Layer } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import type { Decision } from "../select/decide.js";

export interface Failure {
  readonly decision: Decision;
  /** The enabling steps of the variant that it was made for. Its ids mean nothing in another. */
  readonly steps: readonly string[];
}

export function failureFacts(failures: readonly Failure[], steps: readonly string[]): Layer {
  const own = failures.filter((failure) => failure.steps.join() === steps.join()).map(({ decision }) => decision);
  const numbered = (rowsOf: (decision: Decision) => readonly Tuple[]): Tuple[] =>
    own.flatMap((decision, attempt) => rowsOf(decision).map((row) => [attempt, ...row]));
  return {
    facts: {
      failed_plan: numbered(({ chosen_plan: plans = [] }) => plans),
      failed_swap: numbered(({ chosen_plan: plans = [], swapped = [] }) => (plans.length > 0 ? [] : swapped)),
    },
  };
}

/** Whether those facts would steer the rules clear of the decision. */
export function isAvoidable({ chosen_plan: plans = [], swapped = [] }: Decision): boolean {
  return plans.length + swapped.length > 0;
}
