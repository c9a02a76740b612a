/**
 * The bounds of a loop in its new place, by Fourier-Motzkin projection of the domains of the statements in it
 * (Ancourt and Irigoin, "Scanning polyhedra with DO loops", 1991).
 *
 *     for i in [0, n): for j in [0, i]      becomes      for j in [0, n): for i in [j, n)
 */
import { implies } from "../presburger/bounds.js";
import {
  add,
  constant,
  equal,
  offset,
  scale,
  subtract,
  variable,
  type Constraint,
  type Linear,
  type System,
} from "../presburger/linear.js";
import { maySolve } from "../presburger/omega.js";
import { project, simplify } from "../presburger/project.js";
import { bothWays, inequalities } from "./domain.js";
import { boundsOf } from "./extract.js";
import { hasIterArgs, type Condition, type Loop, type Statement } from "./nest.js";
import type { Head, LoopHead } from "./tree.js";
import type { Space } from "./space.js";

/** What holds at a place in the generated code. */
export interface Context {
  /** The variables of the loops around it. */
  readonly open: readonly string[];
  readonly known: System;
  /** The conditions that a bound or a guard further out has seen to. */
  readonly enforced: ReadonlySet<Condition>;
}

export interface Bounds {
  readonly lower: readonly Linear[];
  readonly upper: readonly Linear[];
  readonly inside: Context;
}

/** The projection ran out of budget before it had found a lower and an upper bound. */
export class Unbounded extends Error {}

export function loopsIn(constraints: System, space: Space): readonly string[] {
  return space.variation(constraints.map(({ expr }) => expr)).loops;
}

export const OUTSIDE: Context = { open: [], known: [], enforced: new Set() };

/** Strips further in cover all iterations between them, so their conditions rule out nothing here. */
export function inForce(domain: readonly Condition[], open: readonly string[]): Condition[] {
  return domain.filter(({ strip }) => strip === undefined || open.includes(strip));
}

/** What holds inside a node that is no loop. */
export function contextUnder(context: Context, head: Exclude<Head, LoopHead>): Context {
  if (head.kind === "version") return { ...context, known: [...context.known, ...head.test] };
  if (head.kind !== "let") return context;
  const known = [...context.known, equal(variable(head.loop.variable), head.form)];
  return { ...context, open: [...context.open, head.loop.variable], known };
}

export function boundsIn(context: Context, loop: Loop, statements: readonly Statement[], space: Space): Bounds {
  const open = [...context.open, loop.variable];
  const isOpen = (constraints: System): boolean => loopsIn(constraints, space).every((name) => open.includes(name));
  const own = boundsOf(loop).flatMap(({ constraints }) => constraints);
  const closing = statements[0].domain.filter(
    ({ constraints }) => isOpen(constraints) && loopsIn(constraints, space).includes(loop.variable),
  );
  if (
    loop.upper.length > 0 &&
    isOpen(own) &&
    closing.every(({ op }) => op === loop.op) &&
    closing.length === own.length
  ) {
    const enforced = new Set([...context.enforced, ...closing]);
    return { lower: loop.lower, upper: loop.upper, inside: { open, known: [...context.known, ...own], enforced } };
  }

  const domains = statements.map(({ domain }) => inequalities(inForce(domain, open), space));
  const common = inForce(statements[0].domain, open).filter((condition) =>
    statements.every(({ domain }) => domain.includes(condition)),
  );
  const shadows = [inequalities(common, space), ...(statements.length > 1 ? domains : [])].flatMap((system) => {
    const hidden = new Set(system.flatMap(({ expr }) => [...expr.terms.keys()]));
    const unseen = [...hidden].filter((name) => !open.includes(name) && !space.get(name).invariant);
    return [...system.filter((constraint) => isOpen([constraint])), ...project(system, unseen).flatMap(bothWays)];
  });
  const hull = shadows.filter(
    (constraint) =>
      isLinearIn(loop.variable, constraint.expr, space) &&
      // With a step, a greater lower bound would have to be rounded up to the greatest of several.
      (loop.step === 1n || loop.lower.length === 1 || coefficientOf(loop, constraint) < 0n) &&
      domains.every((domain) => implies([...domain, ...context.known], constraint)),
  );
  const starts = loop.step > 1n && loop.lower.length > 1 ? own.slice(0, loop.lower.length) : [];
  const kept = [...starts, ...boundedBothWays(simplify(hull, context.known), hull, loop)];
  const solved = (sign: bigint): Linear[] =>
    kept.filter((constraint) => coefficientOf(loop, constraint) * sign > 0n).map((each) => solve(each, loop, space));
  const [lower, upper] = [solved(1n), solved(-1n)];
  const inside = { open, known: [...context.known, ...kept], enforced: context.enforced };
  if (lower.length > 0 && upper.length > 0) return { lower, upper, inside };
  if (hasIterArgs(loop) || domains.some((domain) => maySolve([...domain, ...context.known]))) throw new Unbounded();
  // No statement ever runs, so the projection has no bounds to give.
  return { lower: [constant(0n)], upper: [constant(0n)], inside };
}

/** In an empty domain anything is redundant, but a loop needs both bounds all the same. */
function boundedBothWays(simplified: System, all: System, loop: Loop): System {
  const missing = [1n, -1n].filter((sign) => !simplified.some((each) => coefficientOf(loop, each) * sign > 0n));
  return [...simplified, ...missing.flatMap((sign) => all.filter((each) => coefficientOf(loop, each) * sign > 0n))];
}

function coefficientOf(loop: Loop, { expr }: Constraint): bigint {
  return expr.terms.get(loop.variable) ?? 0n;
}

function isLinearIn(name: string, form: Linear, space: Space): boolean {
  return (
    form.terms.has(name) &&
    [...form.terms.keys()].every((other) => other === name || !space.get(other).loops.includes(name))
  );
}

/** The first value that a constraint allows, or the first that it no longer allows. */
function solve(constraint: Constraint, loop: Loop, space: Space): Linear {
  const coefficient = coefficientOf(loop, constraint);
  const rest = add(constraint.expr, variable(loop.variable), -coefficient);
  if (coefficient < 0n) return offset(space.divide(rest, -coefficient), 1n);
  const least = space.divide(offset(scale(rest, -1n), coefficient - 1n), coefficient);
  if (loop.step === 1n || loop.lower.length > 1) return least;
  const [start] = loop.lower;
  return add(start, space.divide(offset(subtract(least, start), loop.step - 1n), loop.step), loop.step);
}
