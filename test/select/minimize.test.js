import test from "ava";
import fc from "fast-check";
import { Circuit } from "#dist/datalog/circuit.js";
import { minimize } from "#dist/select/minimize.js";
import { long, scaled, slow } from "../support/suites.js";
import { combinations, menuProblem, nestDecisions, nestProblem } from "./nests.js";
import { anyProblem, bruteForce, isLess, score } from "./problems.js";

long("finds what brute force finds on any circuit", (t) => {
  fc.assert(
    fc.property(anyProblem, (problem) => void t.deepEqual(minimize(problem), bruteForce(problem))),
    { numRuns: scaled(2000) },
  );
});

slow("a capped answer is allowed, no worse than all-false, and no worse with more calls", (t) => {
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

for (const [statements, depth] of [
  [1, 3],
  [1, 6],
  [2, 4],
  [3, 3],
  [4, 2],
]) {
  long(`finds the best of all orders and cuts of ${statements} statements in ${depth} loops`, (t) => {
    const shape = fc.record({ costs: fc.constantFrom("footprint", "arbitrary"), seed: fc.nat() });
    // Folded into one tier, the prices of cuts and swaps compete with the other charges.
    const repricing = fc.constantFrom(
      (charge) => charge,
      (charge) => ({ ...charge, amount: -charge.amount }),
      (charge) => ({ ...charge, tier: 1, amount: charge.tier > 1 ? 100_000n : charge.amount }),
      (charge) => ({ ...charge, amount: charge.amount % 3n }),
    );
    fc.assert(
      fc.property(shape, repricing, ({ costs, seed }, reprice) => {
        const nest = nestProblem({ statements, depth, costs, seed });
        const problem = { ...nest, charges: nest.charges.map(reprice) };
        t.deepEqual(minimize(problem), bruteForce(problem, nestDecisions(nest)));
      }),
      { numRuns: scaled(25) },
    );
  });
}

test("picks the best item of each menu", (t) => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const problem = menuProblem({ menus: 3, items: 6, seed });
      const decisions = combinations(problem.menus.map((menu) => menu.map((item) => [item])));
      t.deepEqual(minimize(problem), bruteForce(problem, decisions));
    }),
    { numRuns: 30 },
  );
});

test("proves long and deep nests optimal in few calls", (t) => {
  for (const [statements, depth] of [
    [12, 3],
    [12, 4],
    [1, 10],
  ]) {
    const problem = nestProblem({ statements, depth, costs: "footprint", seed: 1 });
    t.is(minimize(problem, { calls: 600, gates: 10_000 }).kind, "optimal");
  }
});

test("a capped answer does not depend on earlier problems", (t) => {
  const problem = nestProblem({ statements: 6, depth: 4, costs: "arbitrary", seed: 2 });
  const limits = { calls: 40, gates: 10_000 };
  const first = minimize(problem, limits);
  t.is(first.kind, "capped");
  t.true(isLess(score(problem, first.chosen), score(problem, new Set())));
  fc.assert(
    fc.property(anyProblem, (earlier) => {
      minimize(earlier);
      t.deepEqual(minimize(problem, limits), first);
    }),
    { numRuns: 20 },
  );
});

test("counts only the gates that the problem depends on", (t) => {
  const circuit = new Circuit();
  const [a, b] = [circuit.choice(), circuit.choice()];
  circuit.and([a, b]);
  const problem = { circuit, choices: [a, b], forbidden: [circuit.and([-a, -b])], charges: [] };
  t.deepEqual(minimize(problem, { calls: 10, gates: 3 }), { kind: "optimal", chosen: new Set([b]) });
  t.deepEqual(minimize(problem, { calls: 10, gates: 2 }), { kind: "too large" });
});

test("a choice that is not listed stays false", (t) => {
  fc.assert(
    fc.property(anyProblem, (whole) => {
      const problem = { ...whole, choices: whole.choices.slice(1) };
      t.deepEqual(minimize(problem), bruteForce(problem));
    }),
    { numRuns: 300 },
  );
});

slow("stays exact with more choices and terms than it groups", (t) => {
  const circuit = new Circuit();
  const choices = Array.from({ length: 7000 }, () => circuit.choice());
  const [cheap, dear] = choices.slice(-2);
  const charges = choices.map((when) => ({ when, tier: 1, amount: when === dear ? 2n : 1n }));
  const problem = { circuit, choices, forbidden: [circuit.and([-cheap, -dear])], charges };
  t.deepEqual(minimize(problem), { kind: "optimal", chosen: new Set([cheap]) });
});
