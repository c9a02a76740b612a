import test from "ava";
import fc from "fast-check";
import { implies, range, samplePoint } from "#dist/presburger/bounds.js";
import { long } from "../support/suites.js";
import { cases, check, constraints, evaluate, form, forms, holds, HUGE, lowBudgets, NAMES, system } from "./support.js";

const ascending = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

long("implies agrees with brute force", (t) => {
  check(cases, constraints(NAMES), ({ system, points }, constraint) => {
    const always = points.every((point) => holds([constraint], point));
    t.is(implies(system, constraint), always);
  });
});

test("implies reasons over the integers, and is false when it cannot tell", (t) => {
  const [premises, [conclusion]] = [system("x = 4a", "1 <= x <= 7"), system("x = 4")];
  t.true(implies(premises, conclusion));
  t.false(implies(premises, conclusion, 0));
});

long("range gives the least and greatest values that brute force finds", (t) => {
  check(cases, forms(NAMES), ({ system, points }, form) => {
    const values = points.map((point) => evaluate(form, point)).sort(ascending);
    t.deepEqual(range(system, form), values.length > 0 ? { min: values[0], max: values.at(-1) } : "empty");
  });
});

test("range leaves out an end that does not exist", (t) => {
  t.deepEqual(range(system("0 <= i < j < N"), form("j - i")), { min: 1n });
  t.deepEqual(range(system("0 <= i < j < N"), form("3i - 3N")), { max: -6n });
  t.deepEqual(range(system("0 <= i < N"), form("k")), {});
  t.deepEqual(range([], form("7")), { min: 7n, max: 7n });
});

test("range respects a huge stride", (t) => {
  const strided = system(`x = ${HUGE}k + 5`, `6 <= x <= ${3n * HUGE}`);
  t.deepEqual(range(strided, form("x")), { min: HUGE + 5n, max: 2n * HUGE + 5n });
});

long("over budget, range still holds every value", (t) => {
  check(cases, forms(NAMES), lowBudgets, ({ system, points }, form, budget) => {
    const found = range(system, form, budget);
    const outside = (value) => found === "empty" || value < (found.min ?? value) || value > (found.max ?? value);
    t.deepEqual(points.map((point) => evaluate(form, point)).filter(outside), []);
  });
});

long("samplePoint gives the point nearest zero, variable by variable", (t) => {
  const rank = (value) => (value > 0n ? 2n * value - 1n : -2n * value);
  check(cases, fc.shuffledSubarray(NAMES, { minLength: 3 }), ({ system, points }, order) => {
    const compare = (p, q) => order.reduce((sign, name) => sign || ascending(rank(p.get(name)), rank(q.get(name))), 0);
    const ordered = (point) => point && order.map((name) => point.get(name));
    const found = samplePoint(system, order);
    t.deepEqual(ordered(found), ordered(points.toSorted(compare)[0]));
    if (found) t.true(holds(system, found));
  });
});

test("samplePoint gives a value to each variable, listed or not, however far away", (t) => {
  const point = samplePoint(system(`${HUGE} <= i < N`), ["free", "i"]);
  t.deepEqual(Object.fromEntries(point), { free: 0n, i: HUGE, N: HUGE + 1n });
});

long("over budget, samplePoint gives a true point or none", (t) => {
  t.is(samplePoint(system("0 <= i < j < 9"), ["i"], 1), undefined);
  check(cases, fc.nat(1000), ({ system }, budget) => {
    const point = samplePoint(system, NAMES, budget);
    t.true(point === undefined || holds(system, point));
  });
});
