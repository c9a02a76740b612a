/** Looks for a faster script. It first asks the model other questions, and then varies the numbers of the best answer. */
import { setImmediate } from "node:timers/promises";
import type { Option } from "../passes/options.js";
import { neighboursOf, rivalsOf, type CostOf } from "./neighbours.js";

/** What the model is asked, beyond the user's own flags. */
export interface Question {
  readonly machine?: "host" | "default";
  readonly options: readonly Option[];
  readonly rules: readonly string[];
}

export interface Result {
  /** The script is clearly faster than the best so far, which it then is. */
  readonly wins: boolean;
  /** Over that one. Absent if it did not finish, or gives the same program. */
  readonly speedup?: number;
}

export interface Search {
  /** The model's script, if it has one. */
  readonly ask: (question: Question) => string | undefined;
  readonly challenge: (script: string, label: string) => Promise<Result>;
  readonly costOf: CostOf;
  /** The share of its time that is left. */
  readonly left: () => number;
}

/** Options to try, and what the best script must, or must not, have for each to be worth a try. */
const SWITCHES: readonly (readonly [string, RegExp, boolean])[] = [
  ["time-tile=0", /^ +time-tile /m, true],
  ["fuse=0", /^ +fuse /m, true],
  ["jam=0 vectorize=0", /^ +(jam|vectorize) /m, true],
  ["tile=0", /^ +tile /m, true],
  ["inline=0", /^ +inline /m, true],
  ["contract=0", /^ +contract /m, true],
  ["tile=force", /^ +pack /m, false],
  ["time-tile=force", /^ +time-tile /m, false],
  ["fuse=force", /^ +fuse /m, false],
  ["jam=force", /^ +jam /m, false],
];

/** The model's answers get this share of the time, before sizes get any. */
const SHARE_OF_QUESTIONS = 0.5;
/** The last share of the time is for scripts that may have lost only to a busy moment, if they have this speed. */
const SHARE_OF_REMATCHES = 0.25;
const LEAST_REMATCHED_SPEED = 0.7;
const MOST_REMATCHES = 4;

interface Try {
  readonly script: string;
  readonly label: string;
  readonly question?: Question;
}

export async function search(start: string, { ask, challenge, costOf, left }: Search): Promise<void> {
  let [best, question]: [string, Question] = [start, { options: [], rules: [] }];
  const tried = new Set([start]);
  /** With their speeds over the best so far. */
  let losers: (Try & { readonly speed: number })[] = [];
  let rematches = 0;
  async function race(each: Try, isLast = false): Promise<void> {
    tried.add(each.script);
    const { wins, speedup } = await challenge(each.script, each.label);
    if (wins) {
      [best, question] = [each.script, each.question ?? question];
      losers = losers.map((loser) => ({ ...loser, speed: loser.speed / (speedup ?? 1) }));
    } else if (speedup !== undefined && !isLast) losers.push({ ...each, speed: speedup });
  }
  async function put(next: Question, label: string): Promise<void> {
    const script = ask(next);
    if (script !== undefined && !tried.has(script)) await race({ script, label, question: next });
  }
  /** The model's choice for another machine may differ in everything, so it comes first, however slow it seemed. */
  function nextRematch(): Try | undefined {
    const promise = (loser: (typeof losers)[number]): number =>
      loser.question?.machine !== question.machine && loser.question ? 1 + loser.speed : loser.speed;
    losers.sort((a, b) => promise(b) - promise(a));
    const isWorthIt = losers.length > 0 && promise(losers[0]) >= LEAST_REMATCHED_SPEED;
    return isWorthIt && rematches++ < MOST_REMATCHES ? losers.shift() : undefined;
  }

  const questions: (() => Promise<void>)[] = [
    () => put({ ...question, machine: "host" }, "the model's choice for this machine"),
    () => put({ ...question, machine: "default" }, "the model's choice for the default machine"),
    ...SWITCHES.map(([words, pattern, isNeeded]) => async (): Promise<void> => {
      const options = words.split(" ").map((word) => ({ name: word.split("=")[0], value: word.split("=")[1] }));
      if (pattern.test(best) === isNeeded)
        await put({ ...question, options: [...question.options, ...options] }, words);
    }),
    ...Array.from({ length: 6 }, (_, at) => async (): Promise<void> => {
      const rival = rivalsOf(best, costOf).at(at);
      if (rival) await put({ ...question, rules: [...question.rules, rival.rule] }, rival.label);
    }),
  ];

  while (left() > 0) {
    // Signals are heard between turns.
    await setImmediate();
    const neighbour = neighboursOf(best, costOf).find(({ text }) => !tried.has(text));
    const next = left() > 1 - SHARE_OF_QUESTIONS || !neighbour ? questions.shift() : undefined;
    const rematch = !next && (left() < SHARE_OF_REMATCHES || !neighbour) ? nextRematch() : undefined;
    if (next) await next();
    else if (rematch) await race({ ...rematch, label: `${rematch.label}, again` }, true);
    else if (neighbour) await race({ script: neighbour.text, label: neighbour.label });
    else return;
  }
}
