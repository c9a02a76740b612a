/** Constraints as dense rows, the form in which variables are eliminated, and their normal form. */
import { floorDiv, gcd } from "./integers.js";
import type { Linear, System } from "./linear.js";

/** Column 0 is the constant; each other column is a variable's coefficient. */
export type Row = readonly bigint[];

/** Rows that are zero, and rows that are at least zero, all `width` long. */
export interface Problem {
  readonly width: number;
  readonly equalities: readonly Row[];
  readonly inequalities: readonly Row[];
}

type Columns = ReadonlyMap<string, number>;

/** Numbers the variables in order of appearance, after `reserved` columns that are left to the caller. */
export function columnsOf(system: System, forms: readonly Linear[] = [], reserved = 0): Columns {
  const columns = new Map<string, number>();
  for (const form of [...system.map(({ expr }) => expr), ...forms]) {
    for (const name of form.terms.keys()) {
      if (!columns.has(name)) columns.set(name, 1 + reserved + columns.size);
    }
  }
  return columns;
}

function toRow(form: Linear, columns: Columns, width: number): bigint[] {
  const row = constantRow(form.constant, width);
  for (const [name, coefficient] of form.terms) {
    const column = columns.get(name);
    if (column === undefined) throw new Error(`variable ${name} has no column`);
    row[column] = coefficient;
  }
  return row;
}

function constantRow(value: bigint, width: number): bigint[] {
  const row = [value];
  while (row.length < width) row.push(0n);
  return row;
}

/** `coefficient * x + constant`, where x is the variable of `column`. */
export function boundRow(width: number, column: number, coefficient: bigint, constant: bigint): Row {
  const row = constantRow(constant, width);
  row[column] = coefficient;
  return row;
}

/** The system, with columns 1, 2, ... being new variables that equal the `forms`. */
export function toProblem(system: System, forms: readonly Linear[] = []): Problem {
  const columns = columnsOf(system, forms, forms.length);
  const width = 1 + forms.length + columns.size;
  const equalities = forms.map((form, index) => toRow(form, columns, width).with(index + 1, -1n));
  const inequalities: Row[] = [];
  for (const { expr, equality } of system) (equality ? equalities : inequalities).push(toRow(expr, columns, width));
  return { width, equalities, inequalities };
}

export function withEquality(problem: Problem, row: Row): Problem {
  return { width: problem.width, equalities: [...problem.equalities, row], inequalities: problem.inequalities };
}

export function withInequality(problem: Problem, row: Row): Problem {
  return { width: problem.width, equalities: problem.equalities, inequalities: [...problem.inequalities, row] };
}

export function size(problem: Problem): number {
  return problem.equalities.length + problem.inequalities.length;
}

/** `a * left + b * right` */
export function combine(a: bigint, left: Row, b: bigint, right: Row): Row {
  // Most entries are zero, and bigint arithmetic allocates.
  return left.map((entry, column) => {
    const scaled = entry === 0n || a === 1n ? entry : a * entry;
    return right[column] === 0n ? scaled : scaled + b * right[column];
  });
}

export function shift(row: Row, amount: bigint): Row {
  return row.with(0, row[0] + amount);
}

/** Divides by the gcd of the coefficients. Gives a row without variables, or without solutions, as its truth. */
function tighten(row: Row, equality: boolean): Row | boolean {
  let divisor = 0n;
  for (let column = 1; column < row.length; column++) {
    const entry = row[column];
    if (entry === 0n) continue;
    if (entry === 1n || entry === -1n) return row;
    divisor = gcd(entry, divisor);
  }
  if (divisor === 0n) return equality ? row[0] === 0n : row[0] >= 0n;
  if (equality && row[0] % divisor !== 0n) return false;
  return divisor === 1n ? row : row.map((entry) => floorDiv(entry, divisor));
}

function tightenAll(rows: readonly Row[], equality: boolean): Row[] | undefined {
  const result: Row[] = [];
  for (const row of rows) {
    const tight = tighten(row, equality);
    if (tight === false) return undefined;
    if (tight !== true) result.push(tight);
  }
  return result;
}

function compareCoefficients(left: Row, right: Row): number {
  for (let column = 1; column < left.length; column++) {
    if (left[column] !== right[column]) return left[column] < right[column] ? -1 : 1;
  }
  return 0;
}

function compareToNegated(left: Row, right: Row): number {
  for (let column = 1; column < left.length; column++) {
    if (left[column] === 0n && right[column] === 0n) continue;
    const sum = left[column] + right[column];
    if (sum !== 0n) return sum < 0n ? -1 : 1;
  }
  return 0;
}

/** `0 <= row <= slack` */
export interface Slab {
  readonly row: Row;
  readonly opposite: Row;
  readonly slack: bigint;
}

/** The pairs of opposite inequalities of a normal problem. Negation reverses their order, so one pass finds all. */
export function slabs(sorted: readonly Row[]): Slab[] {
  const found: Slab[] = [];
  for (let low = 0, high = sorted.length - 1; low < high;) {
    const order = compareToNegated(sorted[low], sorted[high]);
    if (order === 0) found.push({ row: sorted[high], opposite: sorted[low], slack: sorted[low][0] + sorted[high][0] });
    if (order <= 0) low++;
    if (order >= 0) high--;
  }
  return found;
}

/**
 * The same integer points, with rows tightened, inequalities sorted, only the strongest of parallel ones kept, and
 * opposite ones that meet made an equality. Undefined if that shows a contradiction.
 */
export function normalize(problem: Problem): Problem | undefined {
  const equalities = tightenAll(problem.equalities, true);
  const sorted = tightenAll(problem.inequalities, false);
  if (!equalities || !sorted) return undefined;
  sorted.sort((left, right) => compareCoefficients(left, right) || (left[0] < right[0] ? -1 : 1));
  let inequalities = sorted.filter((row, index) => index === 0 || compareCoefficients(sorted[index - 1], row) !== 0);
  for (const { row, opposite, slack } of slabs(inequalities)) {
    if (slack < 0n) return undefined;
    if (slack > 0n) continue;
    equalities.push(row);
    inequalities = inequalities.filter((other) => other !== row && other !== opposite);
  }
  return { width: problem.width, equalities, inequalities };
}
