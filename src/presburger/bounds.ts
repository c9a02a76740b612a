/** Questions that a few feasibility tests answer: implication, the range of a form, and a small point. */
import { DEFAULT_BUDGET, Meter } from "./budget.js";
import { candidates, cheapest, reduce, shadow } from "./eliminate.js";
import { type Constraint, type Linear, offset, scale, type System, variable } from "./linear.js";
import { decide, type Feasibility } from "./omega.js";
import { boundRow, columnsOf, type Problem, type Row, toProblem, withEquality, withInequality } from "./rows.js";

/** An absent end is unbounded or unknown. */
export interface Range {
  readonly min?: bigint;
  readonly max?: bigint;
}

/** Whether every integer point of `system` satisfies `constraint`. False if unknown. */
export function implies(system: System, constraint: Constraint, budget = DEFAULT_BUDGET): boolean {
  return proves(system, constraint, new Meter(budget));
}

export function proves(system: System, { expr, equality }: Constraint, meter: Meter): boolean {
  const neverPositive = (form: Linear): boolean =>
    decide(toProblem([...system, { expr: offset(form, -1n), equality: false }]), meter) === "infeasible";
  return neverPositive(scale(expr, -1n)) && (!equality || neverPositive(expr));
}

/** In the problems below, the column of the form that is asked about. */
const VALUE = 1;

/** Bounds on `form` over the integer points of `system`. They always hold, and within budget they are attained. */
export function range(system: System, form: Linear, budget = DEFAULT_BUDGET): Range | "empty" {
  const meter = new Meter(budget);
  const problem = reduce(toProblem(system, [form]), VALUE, meter);
  const outer = problem && outerRange(problem, meter);
  if (!outer || decide(problem, meter) === "infeasible") return "empty";
  const atMost = (sign: bigint, bound: bigint): Feasibility =>
    decide(withInequality(problem, boundRow(problem.width, VALUE, -sign, bound)), meter);
  return {
    ...(outer.min !== undefined && { min: least(outer.min, (bound) => atMost(1n, bound)) }),
    ...(outer.max !== undefined && { max: -least(-outer.max, (bound) => atMost(-1n, bound)) }),
  };
}

/** The range in the real shadow, which has an end wherever the integer points do. Undefined if it is empty. */
function outerRange(start: Problem, meter: Meter): Range | undefined {
  let problem: Problem | undefined = start;
  while (problem) {
    // After `reduce`, an equality fixes the value or gives its stride, and bounds no other variable.
    const next = cheapest(candidates(problem, VALUE));
    if (!next || !meter.spend(next.pairs)) return ownBounds(problem);
    problem = reduce(shadow(problem, next.column, "real"), VALUE, meter);
  }
  return undefined;
}

/** Reads the rows of a normal problem that hold the value alone, whose coefficient is therefore 1 or -1. */
function ownBounds({ equalities, inequalities }: Problem): Range {
  const isOwn = (row: Row): boolean => row.every((entry, column) => column <= VALUE || entry === 0n);
  const fixed = equalities.find(isOwn);
  if (fixed) return { min: -fixed[0] * fixed[VALUE], max: -fixed[0] * fixed[VALUE] };
  const lower = inequalities.find((row) => isOwn(row) && row[VALUE] > 0n);
  const upper = inequalities.find((row) => isOwn(row) && row[VALUE] < 0n);
  return { min: lower && -lower[0], max: upper?.[0] };
}

/**
 * The least bound from `low` up at which a monotone test is feasible, by doubling steps and then bisection. If the
 * test runs out of budget, the least that has not been ruled out.
 */
function least(low: bigint, test: (bound: bigint) => Feasibility): bigint {
  let high: bigint | undefined;
  for (let step = 1n; low !== high; step *= 2n) {
    const probe = high === undefined ? low + step - 1n : low + (high - low) / 2n;
    const answer = test(probe);
    if (answer === "unknown") break;
    if (answer === "feasible") high = probe;
    else low = probe + 1n;
  }
  return low;
}

/**
 * An integer point, or undefined if there is none or the budget ends. The variables of `order`, and then the system's
 * others, each take in turn the value nearest zero that is still possible; the positive one of two.
 */
export function samplePoint(
  system: System,
  order: readonly string[],
  budget = DEFAULT_BUDGET,
): Map<string, bigint> | undefined {
  const meter = new Meter(budget);
  if (decide(toProblem(system), meter) !== "feasible") return undefined;
  const point = new Map<string, bigint>();
  const narrowed = [...system];
  for (const name of new Set([...order, ...columnsOf(system).keys()])) {
    const problem = reduce(toProblem(narrowed, [variable(name)]), VALUE, meter);
    const value = problem && nearestZero(problem, meter);
    if (value === undefined) return undefined;
    point.set(name, value);
    narrowed.push({ expr: offset(variable(name), -value), equality: true });
  }
  return point;
}

function nearestZero(problem: Problem, meter: Meter): bigint | undefined {
  const row = (sign: bigint, constant: bigint): Row => boundRow(problem.width, VALUE, sign, constant);
  const magnitude = least(0n, (bound) =>
    decide(withInequality(withInequality(problem, row(1n, bound)), row(-1n, bound)), meter),
  );
  return [magnitude, -magnitude].find((value) => decide(withEquality(problem, row(1n, -value)), meter) === "feasible");
}
