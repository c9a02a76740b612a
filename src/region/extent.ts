/** How far a loop's variable ranges. */
import { range } from "../presburger/bounds.js";
import { add, atLeast, offset, scale, subtract, variable, type Linear, type System } from "../presburger/linear.js";
import { project } from "../presburger/project.js";
import { bothWays, inequalities } from "./domain.js";
import { boundsOf } from "./extract.js";
import type { Loop, Statement } from "./nest.js";
import type { Space } from "./space.js";

export interface Limits {
  readonly lower: Linear[];
  /** Each is the first value that is not allowed. */
  readonly upper: Linear[];
}

/** The bounds that inequalities put on a variable without a division. */
export function limitsOf(system: System, name: string): Limits {
  const solved = (sign: bigint): Linear[] =>
    system.filter(({ expr }) => expr.terms.get(name) === sign).map(({ expr }) => add(expr, variable(name), -sign));
  return { lower: solved(1n).map((rest) => scale(rest, -1n)), upper: solved(-1n).map((rest) => offset(rest, 1n)) };
}

/** Holds where so many values, or more, lie between the limits. */
export function spanning({ lower, upper }: Readonly<Record<keyof Limits, readonly Linear[]>>, values = 1n): System {
  return upper.flatMap((end) => lower.map((start) => atLeast(end, offset(start, values))));
}

export interface Hull {
  readonly lower: Linear;
  readonly size: Linear;
}

/** A range that holds the last loop's variable wherever it runs, and that can be computed before the nest. */
export function hullOf(loops: readonly Loop[], space: Space): Hull | undefined {
  const name = loops[loops.length - 1].variable;
  const system = inequalities(loops.flatMap(boundsOf), space);
  const used = new Set(system.flatMap(({ expr }) => [...expr.terms.keys()]));
  const hidden = [...used].filter((other) => other !== name && !space.get(other).invariant);
  const limits = limitsOf(project(system, hidden).flatMap(bothWays), name);
  const [lower, upper] = [limits.lower, limits.upper].map((forms) =>
    forms.filter((form) => !space.mayFail(form)).sort((a, b) => a.terms.size - b.terms.size),
  );
  return lower.length > 0 && upper.length > 0 ? { lower: lower[0], size: subtract(upper[0], lower[0]) } : undefined;
}

/** The constraints of a statement's domain in which the loop at `depth` is the innermost that occurs. */
function closedBy({ loops, domain }: Statement, depth: number, space: Space): System {
  const inner = loops.slice(depth + 1).map((loop) => loop.variable);
  return inequalities(domain, space).filter(({ expr }) => !inner.some((name) => expr.terms.has(name)));
}

/** The most values that the guards of a statement leave a loop, while those outside it stand still. */
export function guardedExtent(statement: Statement, depth: number, space: Space): bigint | undefined {
  const { lower, upper } = limitsOf(closedBy(statement, depth, space), statement.loops[depth].variable);
  const domain = inequalities(statement.domain, space);
  const extents = upper.flatMap((end) =>
    lower.flatMap((start) => {
      const values = range(domain, subtract(end, start));
      return values === "empty" ? 0n : (values.max ?? []);
    }),
  );
  return extents.length > 0 ? extents.reduce((a, b) => (a < b ? a : b)) : undefined;
}

/** Whether a loop's length changes with the loops outside it, as in a triangle. A window that slides does not count. */
export function isUneven(statement: Statement, depth: number, space: Space): boolean {
  const { lower, upper } = limitsOf(closedBy(statement, depth, space), statement.loops[depth].variable);
  const moves = (form: Linear): boolean => space.variation([form]).loops.length > 0;
  const slides = lower.some((start) => moves(start) && upper.some((end) => !moves(subtract(end, start))));
  return !slides && [...lower, ...upper].some(moves);
}
