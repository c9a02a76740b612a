/** Holds the fastest program so far. Another takes its place only by the same results, and by winning when both run again. */
import type { Program } from "../../measure/harness.js";
import { speedupOf, winnerOf, type Round } from "../../tune/rounds.js";
import type { Race, Version } from "../measure-runs.js";

export interface Outcome {
  /** "same": it is the holder's own program. "unconfirmed": it won, and then lost the further duel. */
  readonly verdict: "wins" | "loses" | "same" | "differs" | "unconfirmed";
  /** The time of the holder over its own. Absent if it was stopped for being slow. */
  readonly speedup?: number;
  readonly difference?: string;
}

interface Terms {
  /** The seconds after which its first call is stopped. */
  readonly limit?: number;
  /** A further duel, which a winner must win too if it takes place. The lesser speedup counts. */
  readonly confirm?: () => Promise<Outcome | undefined>;
}

/** A run is stopped at this multiple of the holder's time. */
const PATIENCE = 1.5;
/** A first run must be this fast for rounds to follow. A busy spell can slow a short one, and its rounds cost little. */
const leastFirstSpeed = (seconds: number): number => (seconds < 0.25 ? 0.8 : 1.03);

export class Duel {
  private readonly met = new Set<string>();

  /** `seconds` is the time of the holder, which has entered the race. */
  constructor(
    private readonly race: Race,
    private holder: Program,
    private seconds: number,
  ) {}

  /** A first call may be slow for its page faults alone. */
  private get limit(): number {
    return PATIENCE * this.seconds + 0.2;
  }

  /** A program that has been met before goes straight to the rounds. */
  async against(version: Version, { limit = this.limit, confirm }: Terms = {}): Promise<Outcome> {
    const { race, met } = this;
    const { program } = version;
    const first = await race.enter(version, limit);
    const { results, difference } = race.timingOf(program);
    if (results === "different") return { verdict: "differs", difference };
    if (!first) return { verdict: "loses" };
    if (program.text === this.holder.text) return { verdict: "same", speedup: 1 };
    const [speedup, isNew] = [this.seconds / first.least, !met.has(program.text)];
    met.add(program.text);
    if (isNew && speedup < leastFirstSpeed(this.seconds)) return { verdict: "loses", speedup };

    const rounds: Round[] = [];
    do {
      const holder = (await race.again(this.holder, 2 * this.limit)) ?? this.seconds;
      rounds.push({ holder, challenger: (await race.again(program, this.limit)) ?? Infinity });
    } while (!winnerOf(rounds));
    const winner = winnerOf(rounds) ?? "holder";
    const further = winner === "challenger" ? await confirm?.() : undefined;
    if (further && further.verdict !== "wins") return { verdict: "unconfirmed", speedup: further.speedup };
    if (winner === "challenger") this.holder = program;
    this.seconds = Math.min(...rounds.map((round) => round[winner]));
    const least = Math.min(speedupOf(rounds), further?.speedup ?? Infinity);
    return { verdict: winner === "challenger" ? "wins" : "loses", speedup: least };
  }
}
