/**
 * The sign vectors of distances that may be coupled. The system is projected onto the distances, the three signs of
 * the first are tried, and it is eliminated in turn. Branches that leave the same problem are solved once, and signs
 * that leave the same boxes are merged, so only real coupling splits a box.
 */
import { Meter } from "./budget.js";
import { reduce } from "./eliminate.js";
import type { Linear, System } from "./linear.js";
import { decide } from "./omega.js";
import { boundRow, type Problem, toProblem, withEquality, withInequality } from "./rows.js";

export const NEGATIVE = 1;
export const ZERO = 2;
export const POSITIVE = 4;
const ANY = NEGATIVE | ZERO | POSITIVE;

/** ZERO leads, so that the budget goes first to learning which levels carry a dependence. */
const SIGNS = [ZERO, POSITIVE, NEGATIVE];

/** Projection is only a shortcut here, so it may add no rows: that of a triangular nest has exponentially many. */
const MAX_GROWTH = 0;

export interface SignBox {
  /** A mask of signs for each distance. */
  readonly signs: number[];
  /** Whether every combination of the signs is known to occur. */
  readonly exact: boolean;
}

/** Disjoint boxes that cover the sign vectors. With no distances, one empty box says that the system has a point. */
export function coverSigns(system: System, distances: readonly Linear[], budget: number): SignBox[] {
  // The last distance is column 1, so those still to be tried are always the first columns.
  const problem = toProblem(system, distances.toReversed());
  const boxes = cover(problem, distances.length, new Meter(budget), new Map());
  if (boxes.every(({ exact }) => exact)) return boxes;

  // The signs that each distance can take alone are cheap to find, and keep the widened boxes useful.
  const meter = new Meter(budget);
  const alone = distances.map((_, index) =>
    SIGNS.filter((sign) => decide(withSign(problem, distances.length - index, sign), meter) !== "infeasible"),
  );
  const masks = alone.map((signs) => signs.reduce((mask, sign) => mask | sign, 0));
  return boxes
    .map(({ signs, exact }) => ({ signs: signs.map((mask, index) => mask & masks[index]), exact }))
    .filter(({ signs }) => !signs.includes(0));
}

function withSign(problem: Problem, column: number, sign: number): Problem {
  return sign === ZERO
    ? withEquality(problem, boundRow(problem.width, column, 1n, 0n))
    : withInequality(problem, boundRow(problem.width, column, sign === POSITIVE ? 1n : -1n, -1n));
}

function cover(original: Problem, count: number, meter: Meter, solved: Map<string, SignBox[]>): SignBox[] {
  if (count === 0) {
    const answer = decide(original, meter);
    return answer === "infeasible" ? [] : [{ signs: [], exact: answer === "feasible" }];
  }
  const problem = reduce(original, count, meter, MAX_GROWTH);
  if (!problem) return [];
  if (!meter.spend(1)) return [{ signs: new Array<number>(count).fill(ANY), exact: false }];
  const key = `${count}|${problem.equalities.join(";")}|${problem.inequalities.join(";")}`;
  const boxes = solved.get(key) ?? branch(problem, count, meter, solved);
  solved.set(key, boxes);
  return boxes;
}

function branch(problem: Problem, count: number, meter: Meter, solved: Map<string, SignBox[]>): SignBox[] {
  const merged = new Map<string, SignBox>();
  for (const sign of SIGNS) {
    const rest = cover(withSign(problem, count, sign), count - 1, meter, solved);
    meter.spend(rest.length);
    for (const { signs, exact } of rest) {
      const key = `${signs.join("")}${exact}`;
      merged.set(key, { signs: [sign | (merged.get(key)?.signs[0] ?? 0), ...signs], exact });
    }
  }
  return [...merged.values()];
}
