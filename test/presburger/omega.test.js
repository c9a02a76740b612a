import test from "ava";
import fc from "fast-check";
import { add, constant, offset, scale, variable } from "#dist/presburger/linear.js";
import { feasibility } from "#dist/presburger/omega.js";
import { long } from "../support/suites.js";
import { cases, check, constraints, grid, holds, HUGE, lowBudgets, NAMES, small, system } from "./support.js";

const verdict = (feasible) => (feasible ? "feasible" : "infeasible");
const PUGH = system("27 <= 11x + 13y <= 45", "-10 <= 7x - 9y <= 4");

long("agrees with brute force", (t) => {
  check(cases, ({ system, points }) => void t.is(feasibility(system), verdict(points.length > 0)));
});

long("agrees with brute force on thin triangles, where only splinters can tell", (t) => {
  const all = grid(["x", "y"], -8, 8);
  // Corners are in tenths, so that a triangle often slips between the integer points.
  const corner = fc.tuple(small(80), small(80));
  check(corner, corner, fc.tuple(small(6), small(6)), (a, b, [dx, dy]) => {
    const c = [b[0] - (b[0] < 0n ? -1n : 1n) * dx * dx, b[1] - (b[1] < 0n ? -1n : 1n) * dy * dy];
    const area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    fc.pre(area !== 0n);
    const side = ([px, py], [qx, qy]) => {
      const left = add(scale(variable("y"), 10n * (qx - px)), variable("x"), 10n * (py - qy));
      return { expr: scale(offset(left, px * qy - py * qx), area > 0n ? 1n : -1n), equality: false };
    };
    const triangle = [side(a, b), side(b, c), side(c, a)];
    t.is(feasibility(triangle), verdict(all.some((point) => holds(triangle, point))));
  });
});

long("finds a point planted far away in an unbounded system", (t) => {
  check(fc.array(constraints(NAMES, small(9), fc.bigInt(0n, 2n)), { maxLength: 6 }), small(HUGE), (around, far) => {
    const moved = around.map(({ expr, equality }) => {
      const atFar = [...expr.terms.values()].reduce((sum, coefficient) => sum + coefficient * far, 0n);
      return { expr: offset(expr, -atFar - (equality ? expr.constant : 0n)), equality };
    });
    t.is(feasibility(moved), "feasible");
  });
});

test("tells rational points from integer points", (t) => {
  t.is(feasibility(PUGH), "infeasible");
  t.is(feasibility(system("x = 2a", "x = 2b + 1")), "infeasible");
  t.is(feasibility(system("6x + 10y + 15z = 1")), "feasible");
  // 43 is the largest number that is no sum of sixes, nines and twenties.
  const sums = (total) => feasibility(system("0 <= a", "0 <= b", "0 <= c", `6a + 9b + 20c = ${total}`));
  t.deepEqual([42, 43, 44].map(sums), ["feasible", "infeasible", "feasible"]);
});

test("is exact past 64 bits", (t) => {
  const [a, b] = [HUGE + 1n, HUGE + 3n];
  // For coprime a and b, the largest number that is no sum of them is ab - a - b.
  const sums = (total) => feasibility(system("0 <= x", "0 <= y", `${a}x + ${b}y = ${total}`));
  t.is(sums(a * b - a - b), "infeasible");
  t.is(sums(a * b - a - b + 1n), "feasible");
});

test("decides systems without variables", (t) => {
  t.is(feasibility([]), "feasible");
  t.is(feasibility([{ expr: constant(1n), equality: false }]), "feasible");
  t.is(feasibility([{ expr: constant(1n), equality: true }]), "infeasible");
});

long("over budget it says unknown, and never the wrong answer", (t) => {
  t.is(feasibility(PUGH, 5), "unknown");
  check(cases, lowBudgets, ({ system, points }, budget) => {
    t.not(feasibility(system, budget), verdict(points.length === 0));
  });
});
