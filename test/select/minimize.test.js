import test from "ava";
import fc from "fast-check";
import { minimize } from "#dist/select/minimize.js";
import { anyProblem, bruteForce, isLess, score } from "./problems.js";

test("finds what brute force finds on any circuit", (t) => {
  fc.assert(
    fc.property(anyProblem, (problem) => void t.deepEqual(minimize(problem), bruteForce(problem))),
    { numRuns: 2000 },
  );
});

test("a capped answer is allowed, no worse than all-false, and no worse with more calls", (t) => {
  const kinds = new Set();
  fc.assert(
    fc.property(anyProblem, (problem) => {
      let previous = score(problem, new Set());
      for (const calls of [0, 1, 2, 4, 8, 16]) {
        const outcome = minimize(problem, { calls, gates: 1000 });
        kinds.add(outcome.kind);
        if (outcome.kind === "too large") t.is(previous, undefined);
        else if (outcome.kind !== "capped") t.deepEqual(outcome, bruteForce(problem));
        else {
          const cost = score(problem, outcome.chosen);
          t.truthy(cost);
          t.false(previous !== undefined && isLess(previous, cost));
          previous = cost;
        }
      }
    }),
    { numRuns: 300 },
  );
  t.deepEqual([...kinds].sort(), ["capped", "impossible", "optimal", "too large"]);
});
