import assert from "node:assert/strict";
import test from "ava";
import fc from "fast-check";
import { Database } from "#dist/datalog/database.js";
import { ground } from "#dist/datalog/ground.js";
import { prove } from "#dist/datalog/prove.js";
import { renderDeclaration, renderRule } from "#dist/datalog/render.js";
import { settledBelow } from "#dist/datalog/settled.js";
import { BUILTINS, normalize } from "#dist/datalog/values.js";
import { Meter } from "#dist/datalog/work.js";
import { applyOperator } from "../support/naive-datalog.js";
import { proofChecker } from "../support/proofs.js";
import { enough, long, scaled } from "../support/suites.js";
import { evaluateNaively, programs } from "./random-programs.js";
import { load, show } from "./support.js";

const runs = (numRuns) => ({ seed: 1, numRuns });
const stack = (program, layers) => layers.reduce((db, layer) => db.extend(layer), Database.create(program));

function assertSame(rowsOf, expected) {
  for (const name in expected) assert.deepEqual(show(rowsOf(name)), show(expected[name]), `rows of ${name}`);
}

long("each layer's relations are those of naive evaluation, whichever layer is read first", (t) => {
  let longestRecursion = 0;
  const property = fc.property(
    programs(false),
    fc.shuffledSubarray([0, 1, 2, 3], { minLength: 4 }),
    ({ base, users, strata, layers }, reads) => {
      const program = load(base, users);
      const databases = [Database.create(program)];
      for (const layer of layers) databases.push(databases.at(-1).extend(layer));
      for (const height of reads) {
        assertSame((name) => databases[height].rows(name), evaluateNaively(program, strata, layers.slice(0, height)));
      }
      const rounds = [...program.relations.values()].map(
        (relation) => databases[3].table(relation).roundEnds?.length ?? 0,
      );
      longestRecursion = Math.max(longestRecursion, ...rounds);
    },
  );
  fc.assert(property, runs(scaled(150)));
  t.true(longestRecursion > scaled(5), "the programs recur in earnest");
});

long("the order of a body does not change its meaning", (t) => {
  const property = fc.property(programs(false), ({ base, users, layers }) => {
    const program = load(base, users);
    const reverse = (body) => body.map(reverseWithin).reverse();
    const reverseWithin = (literal) => ({
      ...literal,
      body: literal.body && reverse(literal.body),
      branches: literal.branches?.map(reverse),
    });
    const text = (rank) =>
      program.rules
        .filter((rule) => rule.rank === rank)
        .map((rule) => renderRule({ ...rule, body: reverse(rule.body) }))
        .join("\n");
    const declarations = [
      ...base.match(/^\.functor.*/gm),
      ...[...program.declarations.values()].map(renderDeclaration),
    ];
    const reversed = stack(load([...declarations, text(0)].join("\n"), [text(1), text(2)]), layers);
    const original = stack(program, layers);
    for (const name of program.declarations.keys())
      assert.deepEqual(show(reversed.rows(name)), show(original.rows(name)));
  });
  t.notThrows(() => fc.assert(property, runs(scaled(100))));
});

long("under any decision, grounding agrees with naive evaluation and with the decision as facts", (t) => {
  let conditional = 0;
  const property = fc.property(
    programs(true),
    fc.infiniteStream(fc.boolean()),
    ({ base, users, strata, layers }, coins) => {
      const program = load(base, users);
      const db = stack(program, layers);
      const { circuit, choices, rows } = ground(db);
      conditional += strata[3]
        .flatMap(({ name }) => rows(name))
        .filter(({ when }) => circuit.gates[Math.abs(when)].kind === "and").length;
      const grounded = Object.fromEntries([...program.declarations.keys()].map((name) => [name, rows(name)]));
      for (const takeAll of [true, false, false, false]) {
        const truth = [];
        const holds = (formula) => truth[Math.abs(formula)] === formula > 0;
        for (const gate of circuit.gates)
          truth.push(gate.kind === "choice" ? takeAll || coins.next().value : (gate.inputs ?? []).every(holds));
        const facts = {};
        for (const { relation, tuple, when } of choices) if (holds(when)) (facts[relation] ??= []).push(tuple);
        // Taking every offer shows whether the grounder has lost one.
        const choose = (name, row) => takeAll || show(facts[name] ?? []).includes(show([row])[0]);
        const expected = evaluateNaively(program, strata, layers, choose);
        assertSame((name) => grounded[name].filter(({ when }) => holds(when)).map(({ tuple }) => tuple), expected);
        const decided = db.extend({ facts });
        assertSame((name) => decided.rows(name), expected);
      }
    },
  );
  fc.assert(property, runs(scaled(100)));
  t.true(conditional > enough(50), "rows depend on several choices");
});

long("layers that share the grounding of the one below each agree with naive evaluation", (t) => {
  let shared = 0;
  const property = fc.property(
    programs(true),
    fc.infiniteStream(fc.boolean()),
    ({ base, users, strata, layers: [first, second, third] }, coins) => {
      const program = load(base, users);
      const names = [...program.declarations.keys()];
      const below = stack(program, [first, { ...second, isShared: true }]);
      const single = Object.entries(third.facts).map(([name, rows]) => ({ facts: { [name]: rows } }));
      for (const top of [third, { facts: {} }, ...single, third]) {
        const db = below.extend(top);
        shared += settledBelow(db, names).length;
        const { circuit, choices, rows } = ground(db, names);
        const grounded = Object.fromEntries(names.map((name) => [name, rows(name)]));
        const truth = [];
        const holds = (formula) => truth[Math.abs(formula)] === formula > 0;
        for (const gate of circuit.gates)
          truth.push(gate.kind === "choice" ? top === third || coins.next().value : (gate.inputs ?? []).every(holds));
        const chosen = choices.filter(({ when }) => holds(when));
        const choose = (name, row) =>
          top === third ||
          chosen.some(({ relation, tuple }) => relation === name && show([tuple])[0] === show([row])[0]);
        const expected = evaluateNaively(program, strata, [first, second, top], choose);
        assertSame((name) => grounded[name].filter(({ when }) => holds(when)).map(({ tuple }) => tuple), expected);
      }
    },
  );
  fc.assert(property, runs(scaled(60)));
  t.true(shared > enough(50), "some relations are grounded below");
});

test("each step of each proof, of a row or of its absence, follows from its rule", (t) => {
  const kinds = new Set();
  const property = fc.property(fc.oneof(programs(false), programs(true)), ({ base, users, strata, layers }) => {
    const program = load(base, users);
    const facts = Object.fromEntries(
      strata
        .flat()
        .filter(({ choice }) => choice)
        .map(({ name, arity }) => [name, [Array(arity).fill(1)]]),
    );
    const db = stack(program, [...layers, { facts }]);
    const check = proofChecker(db);
    for (const { name, arity } of strata.flat()) {
      const guesses = [
        [0, 1],
        [2, undefined],
        [undefined, 3],
      ].map((pattern) => pattern.slice(0, arity));
      for (const pattern of [...db.rows(name), ...guesses])
        for (const kind in check(prove(db, name, pattern))) kinds.add(kind);
    }
  });
  fc.assert(property, runs(120));
  t.deepEqual(
    [...kinds].sort(),
    "absent aggregate arithmetic call choice derived failed input member replaced".split(" "),
  );
});

long("arithmetic is exact on both sides of 2^31 and 2^53", (t) => {
  const near = fc.tuple(
    fc.constantFrom(0n, 5n, 26n, 27n, 31n, 32n, 52n, 53n, 64n),
    fc.bigInt(-3n, 3n),
    fc.constantFrom(1n, -1n),
  );
  const integers = fc
    .oneof(
      near.map(([bits, offset, sign]) => sign * 2n ** bits + offset),
      fc.bigInt(-(2n ** 54n), 2n ** 54n),
    )
    .map(normalize);
  const property = fc.property(integers, integers, fc.integer({ min: -1, max: 70 }), (a, other, shift) => {
    for (const [operator, { apply, arity }] of Object.entries(BUILTINS)) {
      const b = operator.startsWith("bsh") ? shift : other;
      assert.equal(apply(a, b, new Meter(Infinity)), applyOperator(operator, [a, b].slice(0, arity[1])), operator);
    }
  });
  t.notThrows(() => fc.assert(property, runs(scaled(5000))));
});
