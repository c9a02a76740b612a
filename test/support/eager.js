/** Rules that want changes for their own sake, so that only legality holds them back. */
import { ruleFile } from "./kernel.js";

const WANTS = {
  swaps: `charge("eager", cat(A, B), 1) :- written_outside(A, B), !swapped(A, B).`,
  cuts: `charge("eager", L, 1) :- continues(L, _), !cut(L).`,
};

/** Each seed wants another mixture of swaps and cuts. */
export function whim(seed) {
  const hash = (...terms) =>
    `(${terms.map((term, index) => `${term} * ${(seed + 3) ** (index + 2) % 1009}`).join(" + ")} + ${seed}) % 11 - 4`;
  return ruleFile(`
    charge("whim", cat(A, B), ${hash("P", "I", "J")}) :- loop(A, S, I), loop(B, S, J), I < J, statement(S, P), !swapped(A, B).
    charge("whim", L, ${hash("I", "P")}) :- continues(L, _), loop(L, S, I), statement(S, P), !cut(L).
    weight("whim", 0, 1).`);
}

export const EAGER = [WANTS.swaps, WANTS.cuts, WANTS.swaps + WANTS.cuts].map((text) =>
  ruleFile(`${text} weight("eager", 0, 1).`),
);
