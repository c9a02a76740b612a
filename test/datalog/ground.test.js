import test from "ava";
import { TRUE } from "#dist/datalog/circuit.js";
import { ground } from "#dist/datalog/ground.js";
import { database } from "./support.js";

const RULES = `
  .decl item(n: number) input
  .decl taken(n: number)
  .decl none()
  .decl left(n: number)
  .decl absurd(n: number)
  .choice taken(N) :- item(N).
  none() :- !taken(_).
  left(N) :- N = range(1, 4), !taken(N).
  absurd(N) :- taken(N), left(N).
`;

test("rows hold under formulas over the choices", (t) => {
  const { circuit, choices, rows } = ground(database(RULES, { item: [[1], [2]] }));
  const [one, two] = choices.map(({ when }) => when);
  t.deepEqual(
    choices.map(({ relation, tuple, when }) => [relation, tuple, circuit.gates[when].kind]),
    [
      ["taken", [1], "choice"],
      ["taken", [2], "choice"],
    ],
  );
  t.deepEqual(rows("none"), [{ tuple: [], when: circuit.and([-one, -two]) }]);
  t.deepEqual(rows("left"), [
    { tuple: [1], when: -one },
    { tuple: [2], when: -two },
    { tuple: [3], when: TRUE },
  ]);
  t.deepEqual(rows("absurd"), []);
  t.deepEqual(rows("item"), [
    { tuple: [1], when: TRUE },
    { tuple: [2], when: TRUE },
  ]);
});

test("a decision is entered as plain facts", (t) => {
  const db = database(RULES, { item: [[1], [2]] });
  t.deepEqual(db.rows("taken"), []);
  t.deepEqual(db.extend({ facts: { taken: [[2]] } }).rows("left"), [[1], [3]]);
});
