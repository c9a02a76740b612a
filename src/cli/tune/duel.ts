/** Holds the fastest program so far. Another takes its place only by the same results, and by winning when both run again. */
import { verdictOf, type Timing } from "../../measure/findings.js";
import type { Program } from "../../measure/harness.js";
import type { Race, Version } from "../measure-runs.js";

export interface Outcome {
  readonly verdict: "wins" | "loses" | "differs";
  /** The time of the holder over its own. Absent if it was stopped for being slow. */
  readonly speedup?: number;
  readonly difference?: string;
}

/** A first run is stopped at this multiple of the holder's time. */
const PATIENCE = 1.5;
const PROMISING = 1.03;
/** It takes this much for a run beside the holder. A busy spell can slow a short first run, and a second costs little. */
const leastFirstSpeed = (seconds: number): number => (seconds < 0.25 ? 0.7 : PROMISING);
const MOST_ROUNDS = 6;
/** A busy spell can slow two short runs in a row. Calls of a second or more outlast it. */
const leastRounds = (seconds: number): number => (seconds < 1 ? 4 : 2);

const timingOf = (seconds: readonly number[]): Timing => ({
  seconds: seconds.toSorted((a, b) => a - b),
  threads: 1,
  results: "same",
});

export class Duel {
  /** `seconds` is the time of the holder, which has entered the race. */
  constructor(
    private readonly race: Race,
    private holder: Program,
    public seconds: number,
  ) {}

  /** A first call may be slow for its page faults alone. */
  private get limit(): number {
    return PATIENCE * this.seconds + 0.2;
  }

  async against(version: Version, limit = this.limit): Promise<Outcome> {
    const { race } = this;
    const first = await race.enter(version, limit);
    const { results, difference } = race.timingOf(version.program);
    if (results === "different") return { verdict: "differs", difference };
    if (!first || version.program.text === this.holder.text) return { verdict: "loses", speedup: first && 1 };
    if (this.seconds / first.seconds < leastFirstSpeed(this.seconds))
      return { verdict: "loses", speedup: this.seconds / first.seconds };

    const [old, own]: number[][] = [[], []];
    for (;;) {
      old.push((await race.again(this.holder, 2 * this.limit)) ?? this.seconds);
      own.push((await race.again(version.program, this.limit)) ?? Infinity);
      const { kind, speedup = 1 } = verdictOf(timingOf(old), timingOf(own), this.limit);
      if (kind === "faster" && own.length >= leastRounds(this.seconds)) {
        [this.holder, this.seconds] = [version.program, Math.min(...own)];
        return { verdict: "wins", speedup };
      }
      this.seconds = Math.min(...old);
      if (own.length === MOST_ROUNDS || Math.min(...old) / Math.min(...own) < PROMISING)
        return { verdict: "loses", speedup };
    }
  }
}
