/** A set of rows in order of insertion, with hash indexes that are built when first needed. */
import type { Pattern, Tuple, Value } from "./values.js";

/** Most relations have a handful of rows, and scanning those beats building an index. */
const SCANNED_ROWS = 8;

/** The columns that a lookup knows. There is one object for each set, so tables can tell them apart by identity. */
export type Columns = readonly number[];

const columnSets = new Map<string, Columns>();
const prefixes: Columns[] = [];

export function columnSet(columns: readonly number[]): Columns {
  const key = columns.join();
  const known = columnSets.get(key);
  if (!known) columnSets.set(key, columns);
  return known ?? columns;
}

export function firstColumns(count: number): Columns {
  return (prefixes[count] ??= columnSet(Array.from({ length: count }, (_, column) => column)));
}

function hash(values: Tuple, places: readonly number[]): number {
  let result = 0;
  for (let i = 0; i < places.length; i++) {
    const value = values[places[i]];
    if (typeof value === "string") {
      for (let j = 0; j < value.length; j++) result = Math.imul(result ^ value.charCodeAt(j), 0x01000193);
    } else if (typeof value === "number") result ^= value ^ Math.imul(value / 2 ** 32, 0x01000193);
    else result ^= Number(value % 0x7fffffedn);
    result = Math.imul(result ^ (result >>> 15), 0x2c1b3c6d) + 1;
  }
  // Small enough for V8 to keep it unboxed.
  return result >> 1;
}

/** Whether the row has, in `columns`, what `values` has in `places`. */
export function agrees(row: Tuple, columns: Columns, values: Tuple, places: readonly number[]): boolean {
  for (let i = 0; i < columns.length; i++) if (row[columns[i]] !== values[places[i]]) return false;
  return true;
}

interface Index {
  readonly columns: Columns;
  readonly buckets: Map<number, Tuple[]>;
}

const NO_ROWS: readonly Tuple[] = [];

export class Table {
  readonly rows: Tuple[] = [];
  /** For a recursive relation, how many rows it had after each round. Proofs use it to avoid circles. */
  roundEnds: number[] | undefined = undefined;
  private indexes: Index[] | undefined = undefined;

  /** A list that holds every row that `agrees`, and perhaps others. */
  candidates(columns: Columns, values: Tuple, places: readonly number[]): readonly Tuple[] {
    if (this.rows.length <= SCANNED_ROWS || columns.length === 0) return this.rows;
    return this.index(columns).buckets.get(hash(values, places)) ?? NO_ROWS;
  }

  /** The first row that `agrees`. */
  first(columns: Columns, values: Tuple, places: readonly number[]): Tuple | undefined {
    const rows = this.candidates(columns, values, places);
    for (let i = 0; i < rows.length; i++) if (agrees(rows[i], columns, values, places)) return rows[i];
    return undefined;
  }

  /** The first row that starts with these values. */
  find(values: Tuple): Tuple | undefined {
    const columns = firstColumns(values.length);
    return this.first(columns, values, columns);
  }

  match(pattern: Pattern): Tuple[] {
    const columns = columnSet(firstColumns(pattern.length).filter((column) => pattern[column] !== undefined));
    const values = pattern as readonly Value[];
    return this.candidates(columns, values, columns).filter((row) => agrees(row, columns, values, columns));
  }

  /** Whether the row is new. */
  add(row: Tuple): boolean {
    if (this.find(row)) return false;
    this.append(row);
    return true;
  }

  /** Adds a row that is known to be new. */
  append(row: Tuple): void {
    this.rows.push(row);
    if (this.indexes) for (const index of this.indexes) file(row, index);
  }

  private index(columns: Columns): Index {
    this.indexes ??= [];
    for (const index of this.indexes) if (index.columns === columns) return index;
    const index = { columns, buckets: new Map<number, Tuple[]>() };
    for (const row of this.rows) file(row, index);
    this.indexes.push(index);
    return index;
  }
}

function file(row: Tuple, { columns, buckets }: Index): void {
  const key = hash(row, columns);
  const bucket = buckets.get(key);
  if (bucket) bucket.push(row);
  else buckets.set(key, [row]);
}
