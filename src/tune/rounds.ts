/** Who wins when two programs run in turns. Other work on a machine comes in spells, and only ever slows a run. */

/** The seconds of one run of each, the one right after the other. */
export interface Round {
  readonly holder: number;
  readonly challenger: number;
}

/** Where code and data happen to lie moves a time by this much, in each run alike. */
const LEAST_GAIN = 1.03;
/** A call of so many seconds outlasts a spell, and few of them fit the time. */
const LONG_CALL = 0.5;
const roundsFor = (seconds: number): number => (seconds < LONG_CALL ? 5 : seconds < 2 ? 3 : 2);
/** So many more wins make up for one round that a spell has cost. */
const AMENDS = 2;

/** The least times are the truest. */
export function speedupOf(rounds: readonly Round[]): number {
  return Math.min(...rounds.map(({ holder }) => holder)) / Math.min(...rounds.map(({ challenger }) => challenger));
}

/** Nothing, if that takes another round. */
export function winnerOf(rounds: readonly Round[]): keyof Round | undefined {
  const lost = rounds.filter(({ holder, challenger }) => holder < LEAST_GAIN * challenger).length;
  if (lost > 1 || (lost > 0 && rounds[0].holder >= LONG_CALL)) return "holder";
  if (rounds.length - lost < roundsFor(rounds[0].holder) + AMENDS * lost) return undefined;
  return speedupOf(rounds) >= LEAST_GAIN ? "challenger" : "holder";
}
