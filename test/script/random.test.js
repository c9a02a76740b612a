import test from "ava";
import { kernel } from "../support/kernel.js";
import { parse } from "../support/interpreter.js";
import { FAILURES, scriptTrial } from "../support/scripts.js";
import { raceIn } from "../support/scripts/races.js";
import { judgeWitness } from "../support/scripts/witness.js";
import { long, scaled } from "../support/suites.js";

long("a random script keeps the results or is refused, and execution confirms each witness", (t) => {
  const attempt = scriptTrial();
  const outcomes = Array.from({ length: scaled(1000) }, (_, number) => attempt(number));
  const share = (wanted) => outcomes.filter(({ verdict }) => verdict === wanted).length / outcomes.length;
  const failure = outcomes.find(({ verdict }) => FAILURES.includes(verdict));
  t.is(failure?.report, undefined);
  t.true(share("accepted") >= 0.3, `only ${share("accepted")} are accepted`);
  t.true(share("witness confirmed") >= 0.1, `only ${share("witness confirmed")} have a witness`);
});

test("a witness with another iteration, element, line or order is refuted", (t) => {
  const unit = parse(kernel({ A: "9xf64", n: "index" }, "for i 1 n { A[i] = A[i - 1]; }"));
  const dependence = { from: { line: 4 }, to: { line: 3 } };
  const witness = { first: { i: 1 }, second: { i: 2 }, given: { n: 3 }, element: "A[1]" };
  const judge = (changes, pair = dependence) =>
    judgeWitness(unit, { args: [0] }, { dependence: pair, witness: { ...witness, ...changes } });
  t.is(judge({}), "confirmed");
  t.is(judge({ second: { i: 3 }, given: { n: 4 } }), "refuted");
  t.is(judge({ element: "A[2]" }), "refuted");
  t.is(judge({ given: { n: 2 } }), "refuted");
  t.is(judge({}, { from: { line: 3 }, to: { line: 3 } }), "refuted");
  t.is(judge({ first: { i: 2 }, second: { i: 1 } }, { from: dependence.to, to: dependence.from }), "refuted");
});

test("a race is found where the order of the iterations does not show", (t) => {
  const race = (body) => raceIn(parse(kernel({ A: "4x4xf64", T: "4xf64" }, body)), {});
  t.regex(race("pfor i 0 4 { T[0] = A[i, 0]; A[i, 1] = T[0]; }"), /cell 0 of %T/);
  t.is(race("for j 0 4 { pfor i 0 4 { T[i] = A[i, j]; A[i, 1] = T[i]; } }"), undefined);
});
