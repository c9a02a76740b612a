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

export interface Search {
  /** The model's script, if it has one. */
  readonly ask: (question: Question) => string | undefined;
  /** Whether the script is clearly faster than the best so far, which it then is. */
  readonly challenge: (script: string, label: string) => Promise<boolean>;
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

/** The model's answers get this share of the time, and sizes the rest. */
const SHARE_OF_QUESTIONS = 0.5;

export async function search(start: string, { ask, challenge, costOf, left }: Search): Promise<void> {
  let [best, question]: [string, Question] = [start, { options: [], rules: [] }];
  const tried = new Set([start]);
  async function wins(script: string | undefined, label: string): Promise<boolean> {
    if (script === undefined || tried.has(script)) return false;
    tried.add(script);
    if (!(await challenge(script, label))) return false;
    best = script;
    return true;
  }
  async function put(next: Question, label: string): Promise<void> {
    if (await wins(ask(next), label)) question = next;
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
    if (next) await next();
    else if (neighbour) await wins(neighbour.text, neighbour.label);
    else return;
  }
}
