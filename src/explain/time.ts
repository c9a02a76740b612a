/** The time that the rules estimate for a nest, and its share of the file's. */
import { withinLimit } from "../datalog/work.js";
import { ORDER } from "../passes/decision.js";
import { count, rounded } from "./phrases.js";
import { _, type View } from "./view.js";

const TIME_TIER = 1;
const UNITS_PER_CYCLE = 10;

export interface Timed {
  readonly pass: string;
  readonly cycles?: number;
  readonly share?: number;
}

/** One run of the nest under the view's decision. Nothing, if it is too large for the rules, or they price no time. */
export function cyclesOf(view: View): number | undefined {
  if (view.history.solution?.kind === "too hard") return undefined;
  return withinLimit(() => {
    const costs = view
      .match(ORDER.charge, _, _, _)
      .filter(([term]) => !view.holds("steering", term))
      .flatMap(([term, , amount]) =>
        view.match("weight", term, TIME_TIER, _).map(([, , weight]) => Number(amount) * Number(weight)),
      );
    return costs.length > 0
      ? Math.max(
          0,
          costs.reduce((a, b) => a + b),
        ) / UNITS_PER_CYCLE
      : undefined;
  });
}

/** Each pass speaks of all the nests again, so the shares of each add up to 1. */
export function withShares<T extends Timed>(nests: readonly T[]): (T & Timed)[] {
  const totals = new Map<string, number>();
  for (const { pass, cycles = 0 } of nests) totals.set(pass, (totals.get(pass) ?? 0) + cycles);
  return nests.map((nest) => {
    const total = totals.get(nest.pass);
    return total && nest.cycles !== undefined ? { ...nest, share: nest.cycles / total } : nest;
  });
}

/** For a sort: the costliest first, and those with no estimate last. */
export function byTime(a: Timed, b: Timed): number {
  return (b.cycles ?? -1) - (a.cycles ?? -1);
}

export function percentOf({ share }: Timed): string {
  if (share === undefined) return "no estimate";
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}

export function timeLine(nest: Timed): string {
  if (nest.cycles === undefined) return "no estimate of its time";
  const cycles = nest.cycles < 1e4 ? count(Math.round(nest.cycles)) : rounded([nest.cycles])[0];
  return nest.share === undefined
    ? `about ${cycles} cycles`
    : `${percentOf(nest)} of the estimated time, ${cycles} cycles`;
}
