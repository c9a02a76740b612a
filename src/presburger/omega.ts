/**
 * Whether a system has an integer point, by Pugh's Omega test. Variables are eliminated exactly while that is
 * possible. Then, for one more variable: no point in its real shadow means no, a point in its dark shadow means yes,
 * and any other point lies on one of finitely many planes close to a bound, the splinters.
 */
import { DEFAULT_BUDGET, Meter } from "./budget.js";
import { type Candidate, candidates, reduce, shadow } from "./eliminate.js";
import { floorDiv } from "./integers.js";
import type { System } from "./linear.js";
import { type Problem, type Row, shift, size, slabs, toProblem, withEquality } from "./rows.js";

export { DEFAULT_BUDGET };

export type Feasibility = "feasible" | "infeasible" | "unknown";

export function feasibility(system: System, budget = DEFAULT_BUDGET): Feasibility {
  return decide(toProblem(system), new Meter(budget));
}

/** The planes `row = 0`, ..., `row = count - 1`. */
interface Planes {
  readonly row: Row;
  readonly count: bigint;
}

/** Up to this many planes are searched at once: each has a variable less, and none multiplies the rows as shadows do. */
const FEW_PLANES = 4n;

export function decide(original: Problem, meter: Meter): Feasibility {
  const problem = reduce(original, 0, meter);
  if (!problem) return "infeasible";
  if (size(problem) === 0) return "feasible";
  if (meter.exhausted) return "unknown";

  const { column, pairs, planes } = fewestSplinters(problem);
  // The planes of a slab hold all points. They save the day where coefficients are huge and ranges are small.
  const slices = slabs(problem.inequalities).map(({ row, slack }) => [{ row, count: slack + 1n }]);
  const thinnest = slices.length > 0 ? fewest(slices) : undefined;
  if (thinnest && total(thinnest) <= FEW_PLANES) return search(problem, thinnest, meter);

  if (!meter.spend(2 * pairs)) return "unknown";
  if (decide(shadow(problem, column, "dark"), meter) === "feasible") return "feasible";
  if (decide(shadow(problem, column, "real"), meter) === "infeasible") return "infeasible";
  return search(problem, thinnest ? fewest([thinnest, planes]) : planes, meter);
}

function search(problem: Problem, planes: readonly Planes[], meter: Meter): Feasibility {
  for (const { row, count } of planes) {
    for (let distance = 0n; distance < count && !meter.exhausted; distance++) {
      const answer = meter.spend(1) ? decide(withEquality(problem, shift(row, -distance)), meter) : "unknown";
      if (answer !== "infeasible") return answer;
    }
  }
  return meter.exhausted ? "unknown" : "infeasible";
}

function total(planes: readonly Planes[]): bigint {
  return planes.reduce((sum, { count }) => sum + count, 0n);
}

function fewest(choices: readonly Planes[][]): Planes[] {
  return choices.reduce((best, next) => (total(next) < total(best) ? next : best));
}

function fewestSplinters(problem: Problem): Candidate & { readonly planes: Planes[] } {
  return candidates(problem, 0)
    .map((candidate) => ({
      ...candidate,
      planes: fewest([splinters(problem, candidate.column, 1n), splinters(problem, candidate.column, -1n)]),
    }))
    .reduce((best, next) => (total(next.planes) < total(best.planes) ? next : best));
}

/** The planes beside the lower (`side` 1) or upper (-1) bounds that hold each point outside the dark shadow. */
function splinters({ inequalities }: Problem, column: number, side: bigint): Planes[] {
  const largest = inequalities.reduce((max, row) => (-side * row[column] > max ? -side * row[column] : max), 1n);
  return inequalities
    .filter((row) => side * row[column] > 0n)
    .map((row) => ({ row, count: floorDiv((largest - 1n) * side * row[column] - largest, largest) + 1n }));
}

/** False only on proof that the system has no integer point. */
export function maySolve(system: System): boolean {
  return feasibility(system) !== "infeasible";
}
