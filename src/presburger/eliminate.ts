/** Elimination of variables: through equalities, and by Fourier-Motzkin. */
import type { Meter } from "./budget.js";
import { abs } from "./integers.js";
import { combine, normalize, type Problem, type Row, shift, size } from "./rows.js";

/** How the inequalities bound one variable. */
export interface Candidate {
  readonly column: number;
  /** The number of pairs of a lower and an upper bound. */
  readonly pairs: number;
  /** The change in the number of rows if it is eliminated. */
  readonly growth: number;
  /** One side has only unit coefficients, so each integer point of the shadow has an integer point above it. */
  readonly exact: boolean;
}

/** The variables after the first `keep` that occur in inequalities and in no equality. */
export function candidates(problem: Problem, keep: number): Candidate[] {
  const found: Candidate[] = [];
  for (let column = keep + 1; column < problem.width; column++) {
    if (problem.equalities.some((row) => row[column] !== 0n)) continue;
    let [lowers, uppers, unitLowers, unitUppers] = [0, 0, true, true];
    for (const row of problem.inequalities) {
      const entry = row[column];
      if (entry === 0n) continue;
      if (entry > 0n) {
        lowers++;
        unitLowers &&= entry === 1n;
      } else {
        uppers++;
        unitUppers &&= entry === -1n;
      }
    }
    if (lowers + uppers === 0) continue;
    const pairs = lowers * uppers;
    found.push({ column, pairs, growth: pairs - lowers - uppers, exact: unitLowers || unitUppers });
  }
  return found;
}

export function cheapest(choices: readonly Candidate[]): Candidate | undefined {
  return choices.length === 0 ? undefined : choices.reduce((best, next) => (next.growth < best.growth ? next : best));
}

/**
 * Eliminates a variable that is in no equality. The real shadow holds every integer point's projection. The dark
 * shadow holds only points at which each pair of bounds is far enough apart to have an integer between them.
 */
export function shadow(problem: Problem, column: number, kind: "real" | "dark"): Problem {
  const inequalities = problem.inequalities.filter((row) => row[column] === 0n);
  const uppers = problem.inequalities.filter((row) => row[column] < 0n);
  for (const lower of problem.inequalities) {
    if (lower[column] <= 0n) continue;
    for (const upper of uppers) {
      const [a, b] = [-upper[column], lower[column]];
      const row = combine(a, lower, b, upper);
      inequalities.push(kind === "real" ? row : shift(row, -(a - 1n) * (b - 1n)));
    }
  }
  return { width: problem.width, equalities: problem.equalities, inequalities };
}

/** `row` without the variable of `column`, equivalent to it wherever `equality` holds. */
function cancel(row: Row, equality: Row, column: number): Row {
  if (row[column] === 0n) return row;
  const pivot = equality[column];
  return combine(abs(pivot), row, pivot > 0n ? -row[column] : row[column], equality);
}

function mapRows(problem: Problem, change: (row: Row) => Row): Problem {
  const { width, equalities, inequalities } = problem;
  return { width, equalities: equalities.map(change), inequalities: inequalities.map(change) };
}

/** The column after the first `keep` with the smallest coefficient other than zero, or 0. */
function pivotOf(row: Row, keep: number): number {
  let pivot = 0;
  for (let column = keep + 1; column < row.length; column++) {
    if (row[column] !== 0n && (pivot === 0 || abs(row[column]) < abs(row[pivot]))) pivot = column;
  }
  return pivot;
}

/**
 * One step towards solving the equality, or undefined if none is left to take. A unit coefficient lets it be
 * substituted. Otherwise a change of variable does a step of Euclid's algorithm: 3x + 7y = 1 becomes 3z + y = 1 with
 * z = x + 2y. What may remain is a stride of the kept variables, like d = 2x, whose x then occurs nowhere else.
 */
function solveStep(problem: Problem, equality: Row, keep: number): Problem | undefined {
  const pivot = pivotOf(equality, keep);
  if (pivot === 0) return undefined;
  if (abs(equality[pivot]) === 1n) return mapRows(problem, (row) => cancel(row, equality, pivot));
  const quotients = equality.map((entry, column) =>
    column <= keep || column === pivot ? 0n : entry / equality[pivot],
  );
  if (quotients.some((quotient) => quotient !== 0n)) {
    return mapRows(problem, (row) => (row[pivot] === 0n ? row : combine(1n, row, -row[pivot], quotients)));
  }
  const shares = (row: Row): boolean => row !== equality && row[pivot] !== 0n;
  if (!problem.equalities.some(shares) && !problem.inequalities.some(shares)) return undefined;
  return mapRows(problem, (row) => (row === equality ? row : cancel(row, equality, pivot)));
}

function exactStep(problem: Problem, keep: number, meter: Meter, maxGrowth: number): Problem | undefined {
  for (const equality of problem.equalities) {
    const next = solveStep(problem, equality, keep);
    if (next) return next;
  }
  const exact = candidates(problem, keep).filter((candidate) => candidate.exact);
  const oneSided = exact.filter(({ pairs }) => pairs === 0);
  if (oneSided.length > 0) {
    const inequalities = problem.inequalities.filter((row) => oneSided.every(({ column }) => row[column] === 0n));
    return { width: problem.width, equalities: problem.equalities, inequalities };
  }
  const best = cheapest(exact);
  return best && best.growth <= maxGrowth && meter.spend(best.pairs) ? shadow(problem, best.column, "real") : undefined;
}

/**
 * Eliminates variables after the first `keep` for as long as that is exact and the meter allows. The result is normal,
 * and its integer points give the kept variables the same values. Undefined if there are found to be none.
 */
export function reduce(problem: Problem, keep: number, meter: Meter, maxGrowth = Infinity): Problem | undefined {
  for (;;) {
    const normal = normalize(problem);
    if (!normal || !meter.spend(size(problem))) return normal;
    const next = exactStep(normal, keep, meter, maxGrowth);
    if (!next) return normal;
    problem = next;
  }
}
