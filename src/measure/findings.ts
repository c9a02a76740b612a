/** What a measurement found, as plain data, and what follows from it. */

export interface Timing {
  /** One for each run, in ascending order. None, if the first did not end within the time limit. */
  readonly seconds: readonly number[];
  readonly threads: number;
  /** The time of the median run over the processor time that it got, or 1 if it never waited for a processor. */
  readonly delay?: number;
  /** Against the first version that finished, which is the source's if that did. "inexact" is a difference that was allowed. */
  readonly results: "reference" | "same" | "inexact" | "different" | "unknown";
  /** The first, or for inexact results the greatest. */
  readonly difference?: string;
  /** The greatest of inexact results, as a share of the greatest magnitude in its buffer. */
  readonly error?: number;
}

export interface TimedOrder extends Timing {
  readonly order: string;
  readonly rank?: number;
  readonly costs: readonly number[];
  readonly isSource: boolean;
  readonly isChosen: boolean;
}

export interface Ranking {
  readonly line: number;
  readonly orders: readonly TimedOrder[];
  readonly isComplete: boolean;
  /** The steps that come before each ranked order, and those of the pass's output that none has. */
  readonly after: readonly string[];
  readonly without: readonly string[];
  /** The time of the chosen order over that of the fastest. */
  readonly regret?: number;
}

export interface Verdict {
  readonly kind: "faster" | "slower" | "unclear" | "unknown";
  /** The time of the source over that of the transformed version. */
  readonly speedup?: number;
  /** One version did not finish, so the true difference is greater. */
  readonly isBound?: boolean;
  /** It is unclear because the machine was too busy. */
  readonly isNoisy?: boolean;
  /** It is unclear because the two versions are one program. */
  readonly isSame?: boolean;
}

export interface Measurement {
  readonly function: string;
  readonly sizes: readonly string[];
  readonly compiler: string;
  readonly timeLimit: number;
  readonly source: Timing;
  /** Both absent if the passes change nothing. */
  readonly transformed?: Timing;
  readonly verdict?: Verdict;
  readonly rankings: readonly Ranking[];
  readonly notes: readonly string[];
}

export function middleOf(sorted: readonly number[]): number {
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function median({ seconds }: Timing): number | undefined {
  return seconds.length > 0 ? middleOf(seconds) : undefined;
}

/** Where code and data happen to lie moves a time by this much, in each run alike. */
const LEAST_RATIO = 1.03;
/** Of the pairs of one run of each version, the faster must win this share. With five runs, chance does so 1 time in 30. */
const LEAST_SHARE = 0.9;
/** Fewer pairs are too often won by chance, so the difference must be larger. */
const ENOUGH_PAIRS = 16;
const LEAST_RATIO_OF_FEW = 1.25;
/** Times that vary by this factor are those of a busy machine. */
const BUSY = 1.5;

export const SAME_PROGRAM: Verdict = { kind: "unclear", speedup: 1, isSame: true };

/** The factor by which the machine alone moved a version's time. Of many runs, the slowest tenth is left out. */
function noiseOf({ seconds, delay = 1 }: Timing): number {
  if (seconds.length === 0) return 1;
  const range = seconds[seconds.length - 1 - Math.floor(seconds.length / 10)] / seconds[0];
  return Math.max(range, delay >= BUSY ? delay : 1);
}

export function verdictOf(source: Timing, transformed: Timing, timeLimit: number): Verdict {
  const [before, after] = [median(source), median(transformed)];
  if (before === undefined && after === undefined) return { kind: "unknown" };
  const speedup = (before ?? timeLimit) / (after ?? timeLimit);
  const found = before === undefined || after === undefined ? { speedup, isBound: true } : { speedup };
  const [fast, slow] = (speedup > 1 ? [transformed, source] : [source, transformed]).map(({ seconds }) =>
    seconds.length > 0 ? seconds : [timeLimit],
  );
  // Other work only ever slows a run, so the best runs are the truest. On a busy machine even they may be far off.
  const [gain, noise] = [slow[0] / fast[0], Math.max(noiseOf(source), noiseOf(transformed))];
  if (noise >= BUSY && gain <= noise ** 2) return { kind: "unclear", ...found, isNoisy: true };
  const pairs = fast.length * slow.length;
  const wins = fast.reduce((sum, own) => sum + slow.filter((other) => own < other).length, 0);
  const leastRatio = pairs < ENOUGH_PAIRS ? LEAST_RATIO_OF_FEW : LEAST_RATIO;
  const isClear = wins >= LEAST_SHARE * pairs && Math.max(speedup, 1 / speedup) >= leastRatio && gain > noise;
  return { kind: !isClear ? "unclear" : speedup > 1 ? "faster" : "slower", ...found };
}

export function fastestOf(timings: readonly Timing[]): number {
  return Math.min(...timings.map((timing) => median(timing) ?? Infinity));
}

export function regretOf(orders: readonly TimedOrder[]): number | undefined {
  const chosen = orders.find(({ isChosen }) => isChosen);
  const seconds = chosen && median(chosen);
  return seconds === undefined ? undefined : seconds / fastestOf(orders);
}

export function timingsIn({ source, transformed, rankings }: Measurement): Timing[] {
  return [source, ...(transformed ? [transformed] : []), ...rankings.flatMap(({ orders }) => orders)];
}
