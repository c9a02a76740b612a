/** What a measurement found, as plain data, and what follows from it. */

export interface Timing {
  /** One for each run, in ascending order. None, if the first did not end within the time limit. */
  readonly seconds: readonly number[];
  readonly threads: number;
  /** Against the first version that finished, which is the source's if that did. */
  readonly results: "reference" | "same" | "different" | "unknown";
  readonly difference?: string;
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

export function median({ seconds }: Timing): number | undefined {
  const middle = (seconds.length - 1) / 2;
  return seconds.length > 0 ? (seconds[Math.floor(middle)] + seconds[Math.ceil(middle)]) / 2 : undefined;
}

/** Where code and data happen to lie moves a time by this much, in each run alike. */
const LEAST_RATIO = 1.03;
/** Of the pairs of one run of each version, the faster must win this share. With five runs, chance does so 1 time in 30. */
const LEAST_SHARE = 0.9;
/** Fewer pairs are too often won by chance, so the difference must be larger. */
const ENOUGH_PAIRS = 16;
const LEAST_RATIO_OF_FEW = 1.25;

export function verdictOf(source: Timing, transformed: Timing, timeLimit: number): Verdict {
  const [before, after] = [median(source), median(transformed)];
  if (before === undefined && after === undefined) return { kind: "unknown" };
  const speedup = (before ?? timeLimit) / (after ?? timeLimit);
  const [fast, slow] = speedup > 1 ? [transformed, source] : [source, transformed];
  const kind = speedup > 1 ? "faster" : "slower";
  if (before === undefined || after === undefined) return { kind, speedup, isBound: true };
  const pairs = fast.seconds.length * slow.seconds.length;
  const wins = fast.seconds.reduce((sum, own) => sum + slow.seconds.filter((other) => own < other).length, 0);
  const leastRatio = pairs < ENOUGH_PAIRS ? LEAST_RATIO_OF_FEW : LEAST_RATIO;
  const isClear = wins >= LEAST_SHARE * pairs && Math.max(speedup, 1 / speedup) >= leastRatio;
  return { kind: isClear ? kind : "unclear", speedup };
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
