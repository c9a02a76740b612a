// Random problems, and their answers by brute force.
import fc from "fast-check";
import { Circuit, TRUE } from "#dist/datalog/circuit.js";

const pick = fc.record({ index: fc.nat(1000), negated: fc.boolean() });
const amount = fc.oneof(
  fc.bigInt(-2n, 3n),
  fc.bigInt(-50n, 100n),
  fc.bigInt(-3n, 3n).map((offset) => 2n ** 80n + offset),
  fc.bigInt(-(2n ** 70n), 2n ** 70n),
);

/** Any circuit over up to eight choices, which are listed in any order. */
export const anyProblem = fc
  .record({
    ranks: fc.array(fc.nat(9), { maxLength: 8, size: "max" }),
    gates: fc.array(fc.array(pick, { minLength: 2, maxLength: 3 }), { maxLength: 25, size: "max" }),
    forbidden: fc.array(fc.array(pick, { minLength: 1, maxLength: 4 }), { maxLength: 5 }),
    charges: fc.array(fc.record({ when: pick, tier: fc.constantFrom(-1, 2, 10), amount }), {
      maxLength: 30,
      size: "max",
    }),
  })
  .map(({ ranks, gates, forbidden, charges }) => {
    const circuit = new Circuit();
    const ranked = ranks.map((rank) => ({ rank, choice: circuit.choice() }));
    const formulas = [TRUE, ...ranked.map(({ choice }) => choice)];
    const formula = ({ index, negated }) => (negated ? -1 : 1) * formulas[index % formulas.length];
    for (const inputs of gates) formulas.push(circuit.and(inputs.map(formula)));
    return {
      circuit,
      choices: ranked.sort((a, b) => a.rank - b.rank).map(({ choice }) => choice),
      forbidden: forbidden.map((inputs) => circuit.and(inputs.map(formula))),
      charges: charges.map((charge) => ({ ...charge, when: formula(charge.when) })),
    };
  });

/** What a decision is judged by, most important first, or undefined if it is forbidden. */
export function score({ circuit, choices, forbidden, charges }, chosen) {
  const values = [];
  const holds = (formula) => values[Math.abs(formula)] === formula > 0;
  circuit.gates.forEach((gate, index) => {
    values.push(gate.kind === "and" ? gate.inputs.every(holds) : gate.kind === "true" || chosen.has(index));
  });
  if (forbidden.some(holds)) return undefined;
  const tiers = [...new Set(charges.map(({ tier }) => tier))].sort((a, b) => a - b);
  const sums = tiers.map(() => 0n);
  for (const { when, tier, amount } of charges) if (holds(when)) sums[tiers.indexOf(tier)] += amount;
  return [...sums, ...choices.map((choice) => (chosen.has(choice) ? 1n : 0n))];
}

export function isLess(a, b) {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index >= 0 && a[index] < b[index];
}

function* subsets(choices) {
  for (let bits = 0; bits < 2 ** choices.length; bits++) yield new Set(choices.filter((_, at) => (bits >> at) & 1));
}

export function bruteForce(problem, decisions = subsets(problem.choices)) {
  let best;
  for (const chosen of decisions) {
    const cost = score(problem, chosen);
    if (cost && (!best || isLess(cost, best.cost))) best = { cost, chosen };
  }
  return best ? { kind: "optimal", chosen: best.chosen } : { kind: "impossible" };
}
