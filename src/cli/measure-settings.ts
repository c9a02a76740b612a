/** What the flags and the passes say about timing, for `measure` and `tune` alike. */
import type { PassCall } from "../passes/pipeline.js";
import { UserError } from "../source.js";

export const NOT_RUNNABLE = "OpenScop has no types or sizes to run with; --import its schedule into the source";

const DAY = 86_400;

export function secondsIn(timeLimit: string): number {
  if (Number(timeLimit) > 0 && Number(timeLimit) <= DAY) return Number(timeLimit);
  throw new UserError(`--time-limit takes a number of seconds above 0 and up to ${DAY}, not '${timeLimit}'`);
}

export function threadsOf(passes: readonly PassCall[]): number | undefined {
  return passes.findLast(({ numbers }) => numbers.threads)?.numbers.threads;
}

/** Whether an option allows other bits. */
export function allowRounding(passes: readonly PassCall[]): boolean {
  return passes.some(({ enabled }) => enabled.includes("reassociate") || enabled.includes("fast-math"));
}
