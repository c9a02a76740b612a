/** Projection and removal of redundant constraints, from which loop bounds and guards are derived. */
import { proves } from "./bounds.js";
import { DEFAULT_BUDGET, Meter } from "./budget.js";
import { abs, floorDiv, gcd } from "./integers.js";
import { add, constant, type Constraint, scale, type System } from "./linear.js";
import { decide } from "./omega.js";
import { toProblem } from "./rows.js";

const FALSE: System = [{ expr: constant(-1n), equality: false }];

/**
 * Drops the constraints that the rest and `context` imply over the integers, trying later ones first. Those that stay
 * are the same objects in the same order. Over budget, more stay.
 */
export function simplify(system: System, context: System, budget = DEFAULT_BUDGET): System {
  return prune(system, context, new Meter(budget));
}

function prune(system: System, context: System, meter: Meter): System {
  let kept = system;
  for (let index = system.length - 1; index >= 0 && !meter.exhausted; index--) {
    const rest = kept.toSpliced(index, 1);
    if (proves([...context, ...rest], system[index], meter)) kept = rest;
  }
  return kept;
}

/**
 * A system without the variables `eliminate` that holds the projection of every integer point: Fourier-Motzkin, with
 * each constraint tightened and redundant ones removed. It implies each given constraint that has none of those
 * variables. A system with no point gives `-1 >= 0`.
 *
 * Pruning and combining each have the budget. When the first ends, redundant constraints stay; when the second does,
 * the constraints on a variable are dropped with it, so that the result may have lost bounds.
 */
export function project(system: System, eliminate: readonly string[], budget = DEFAULT_BUDGET): System {
  const [pruning, combining] = [new Meter(budget), new Meter(budget)];
  if (decide(toProblem(system), new Meter(budget)) === "infeasible") return FALSE;
  let current: System = system.map(tighten);
  const remaining = new Set(eliminate);
  while (remaining.size > 0) {
    const steps = [...remaining].map((name) => plan(current, name));
    const step = steps.reduce((best, next) => (next.work < best.work ? next : best));
    remaining.delete(step.name);
    const derived = combining.spend(step.work) ? derive(step).map(tighten) : [];
    const grew = step.others.length + derived.length > current.length;
    current = [...step.others, ...derived];
    if (grew) current = pruneUnfinished(current, remaining, pruning);
  }
  return prune(current, [], pruning);
}

/** Spares the finished constraints: one may follow from the others by a divisibility that their shadow will lose. */
function pruneUnfinished(system: System, remaining: ReadonlySet<string>, meter: Meter): System {
  const isFinished = ({ expr }: Constraint): boolean => [...expr.terms.keys()].every((name) => !remaining.has(name));
  const finished = system.filter(isFinished);
  const unfinished = system.filter((constraint) => !isFinished(constraint));
  return [...finished, ...prune(unfinished, finished, meter)];
}

/** The constraints, sorted by what they say of the variable to be eliminated. */
interface Step {
  readonly name: string;
  readonly others: System;
  readonly involved: System;
  /** The equality with the smallest coefficient, which loses the least about divisibility. */
  readonly pivot: Constraint | undefined;
  readonly work: number;
}

function coefficient({ expr }: Constraint, name: string): bigint {
  return expr.terms.get(name) ?? 0n;
}

function plan(system: System, name: string): Step {
  const others = system.filter(({ expr }) => !expr.terms.has(name));
  const involved = system.filter(({ expr }) => expr.terms.has(name));
  const pivot = involved
    .filter(({ equality }) => equality)
    .sort((left, right) => Number(abs(coefficient(left, name)) - abs(coefficient(right, name))))
    .at(0);
  const lowers = involved.filter((constraint) => coefficient(constraint, name) > 0n).length;
  return { name, others, involved, pivot, work: pivot ? involved.length - 1 : lowers * (involved.length - lowers) };
}

function derive({ name, involved, pivot }: Step): Constraint[] {
  if (pivot) return involved.filter((other) => other !== pivot).map((other) => cancel(other, pivot, name));
  const lowers = involved.filter((constraint) => coefficient(constraint, name) > 0n);
  const uppers = involved.filter((constraint) => coefficient(constraint, name) < 0n);
  return lowers.flatMap((lower) => uppers.map((upper) => cancel(lower, upper, name)));
}

/** Adds to a positive multiple of `target` the multiple of `source` that removes the variable. */
function cancel(target: Constraint, source: Constraint, name: string): Constraint {
  const [a, b] = [coefficient(source, name), coefficient(target, name)];
  return { expr: add(scale(target.expr, abs(a)), source.expr, a > 0n ? -b : b), equality: target.equality };
}

/** `2i - 3 >= 0` becomes `i - 2 >= 0`. A constraint that is tight already stays the same object. */
export function tighten(constraint: Constraint): Constraint {
  const { expr, equality } = constraint;
  const divisor = [...expr.terms.values()].reduce(gcd, 0n);
  if (divisor <= 1n) return constraint;
  if (equality && expr.constant % divisor !== 0n) return FALSE[0];
  const terms = new Map([...expr.terms].map(([name, value]) => [name, value / divisor]));
  return { expr: { constant: floorDiv(expr.constant, divisor), terms }, equality };
}
