import test from "ava";
import fc from "fast-check";
import { implies } from "#dist/presburger/bounds.js";
import { project, simplify } from "#dist/presburger/project.js";
import { long } from "../support/suites.js";
import { cases, check, constraints, grid, holds, HUGE, lowBudgets, NAMES, system, unitCases } from "./support.js";

const eliminated = fc.subarray(NAMES);
const mentions = (constraints, names) => constraints.some(({ expr }) => names.some((name) => expr.terms.has(name)));

long("a projection holds every point and no eliminated variable, at any budget", (t) => {
  check(cases, eliminated, fc.option(lowBudgets, { nil: undefined, freq: 2 }), ({ system, points }, names, budget) => {
    const projection = project(system, names, budget);
    t.false(mentions(projection, names));
    t.true(points.every((point) => holds(projection, point)));
  });
});

long("a projection stays within the bounds of the system", (t) => {
  check(cases, ({ names, system, points }) => {
    const shadow = project(system, names.slice(1));
    const values = grid(["x"], -9, 9).filter((point) => holds(shadow, point));
    t.is(values.length > 0, points.length > 0);
    t.true(
      values.every((point) =>
        holds(
          system.filter(({ expr }) => !mentions([{ expr }], names.slice(1))),
          point,
        ),
      ),
    );
  });
});

test("keeps a bound that the eliminated variables imply only through divisibility", (t) => {
  const multiples = system("0 <= x <= 7", "x <= 4", "4a <= x <= 4a");
  // z has fewer bounds than a and goes first. That adds constraints, which are pruned while a is still there.
  const fan = (name, count) => Array.from({ length: count }, (_, at) => `p${at} <= ${name} <= q${at}`);
  const projection = project([...multiples, ...system(...fan("z", 3), ...fan("a", 3))], ["z", "a"]);
  t.true(implies(projection, system("x <= 4")[0]));
});

long("eliminating a variable with unit coefficients is exact", (t) => {
  const plane = grid(["x", "y"], -5, 5);
  const key = (point) => `${point.get("x")},${point.get("y")}`;
  check(unitCases, ({ system, points }) => {
    const projection = project(system, ["z"]);
    t.deepEqual(new Set(plane.filter((point) => holds(projection, point)).map(key)), new Set(points.map(key)));
  });
});

test("derives the bounds of interchanged, skewed and tiled loops", (t) => {
  const spell = (constraints) =>
    constraints.map(({ expr, equality }) => `${[...expr.terms].sort()} ${expr.constant} ${equality}`).sort();
  const projects = (given, names, expected) => t.deepEqual(spell(project(given, names)), spell(system(expected)));
  projects(system("0 <= i < N", "0 <= j <= i"), ["i"], "0 <= j < N");
  projects(system("0 <= i < 10", "0 <= j < 20", "w = i + j"), ["i", "j"], "0 <= w <= 28");
  projects(system("0 <= i < 100", "32t <= i < 32t + 32"), ["i"], "0 <= t <= 3");
});

test("a projection is tightened, and has no redundant constraint", (t) => {
  t.deepEqual(project(system(`${HUGE}x <= y`, `y < ${HUGE * HUGE}`, `x <= ${HUGE}`), ["y"]), system(`x < ${HUGE}`));
});

test("a system with no integer point projects to a contradiction", (t) => {
  t.deepEqual(project(system("x = 2a", "x = 2b + 1"), ["a", "b"]), system("1 <= 0"));
});

const around = grid(NAMES, -4, 4);
const contexts = fc.array(constraints(NAMES), { maxLength: 2 });

long("simplify keeps the points within the context, at any budget", (t) => {
  check(unitCases, contexts, fc.option(lowBudgets, { nil: undefined, freq: 2 }), ({ system }, context, budget) => {
    const kept = simplify(system, context, budget);
    t.true(around.every((point) => !holds(context, point) || holds(kept, point) === holds(system, point)));
  });
});

long("each constraint that simplify keeps excludes a point of its own", (t) => {
  const cube = system(...NAMES.map((name) => `-4 <= ${name} <= 4`));
  check(fc.array(constraints(NAMES), { maxLength: 6 }), (system) => {
    const kept = simplify(system, cube);
    const broken = around.map((point) => kept.filter((constraint) => !holds([constraint], point)));
    t.true(kept.every((constraint) => broken.some((list) => list.length === 1 && list[0] === constraint)));
  });
});

test("simplify keeps the earlier of equivalent constraints, as the same objects", (t) => {
  const given = system("0 <= i", "i < N", "i < M", "0 <= 2i + 1", "0 < N");
  const kept = simplify([...given, given[0]], system("N = M"));
  t.deepEqual(
    kept.map((constraint) => given.indexOf(constraint)),
    [0, 1],
  );
});
