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

/** A row's hash is its values mixed in one by one, starting from 0. It has 30 bits, so that V8 need not box it. */
function mix(hash: number, value: Value): number {
  if (typeof value === "string") {
    for (let i = 0; i < value.length; i++) hash = Math.imul(hash ^ value.charCodeAt(i), 0x01000193);
  } else if (typeof value === "number") hash ^= value ^ Math.imul(value / 2 ** 32, 0x01000193);
  else hash ^= Number(value % 0x7fffffedn);
  return (Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >> 2;
}

export function hashOf(values: Tuple, places: readonly number[]): number {
  let hash = 0;
  for (let i = 0; i < places.length; i++) hash = mix(hash, values[places[i]]);
  return hash;
}

/** Whether the row has, in `columns`, what `values` has in `places`. */
export function agrees(row: Tuple, columns: Columns, values: Tuple, places: readonly number[]): boolean {
  for (let i = 0; i < columns.length; i++) if (row[columns[i]] !== values[places[i]]) return false;
  return true;
}

/** Rows tend to differ in their last columns. */
function isSame(a: Tuple, b: Tuple): boolean {
  for (let i = a.length - 1; i >= 0; i--) if (a[i] !== b[i]) return false;
  return true;
}

/** The position of no row. */
export const NONE = -1;

/** The rows with one hash form a chain, in order of insertion. Chains are positions, so a row costs no allocation. */
class Index {
  /** For each row, the next of its chain. */
  readonly next: number[] = [];
  /** The first and the last row of each chain, side by side. */
  private ends: number[] = [];
  private mask = 0;
  private readonly hashes: number[] = [];

  constructor(
    readonly columns: Columns,
    rows: readonly Tuple[],
  ) {
    for (const row of rows) this.hashes.push(hashOf(row, columns));
    this.rebuild();
  }

  /** The start of a chain that holds every row with this hash, and perhaps others. */
  start(hash: number): number {
    return this.ends[this.chainOf(hash)];
  }

  add(hash: number): void {
    const position = this.hashes.push(hash) - 1;
    if (position > this.mask) this.rebuild();
    else this.link(position);
  }

  /** The high bits are the best mixed. */
  private chainOf(hash: number): number {
    return 2 * ((hash >>> 6) & this.mask);
  }

  private link(position: number): void {
    const chain = this.chainOf(this.hashes[position]);
    const last = this.ends[chain + 1];
    this.next[position] = NONE;
    if (last === NONE) this.ends[chain] = position;
    else this.next[last] = position;
    this.ends[chain + 1] = position;
  }

  private rebuild(): void {
    const chains = 4 << (31 - Math.clz32(this.hashes.length));
    this.mask = chains - 1;
    this.ends = new Array<number>(2 * chains).fill(NONE);
    for (let position = 0; position < this.hashes.length; position++) this.link(position);
  }
}

export class Table {
  readonly rows: Tuple[] = [];
  /** For a recursive relation, how many rows it had after each round. Proofs use it to avoid circles. */
  roundEnds: number[] | undefined = undefined;
  private indexes: Index[] | undefined = undefined;

  /** Nothing, where it is better to scan. */
  index(columns: Columns): Index | undefined {
    if (this.rows.length <= SCANNED_ROWS || columns.length === 0) return undefined;
    const indexes = (this.indexes ??= []);
    for (let i = 0; i < indexes.length; i++) if (indexes[i].columns === columns) return indexes[i];
    const index = new Index(columns, this.rows);
    indexes.push(index);
    return index;
  }

  /** The position of the first row that `agrees`; or of the next, given one that does. */
  seek(columns: Columns, values: Tuple, places: readonly number[], after = NONE): number {
    const { rows } = this;
    const index = this.index(columns);
    if (!index) {
      for (let i = after + 1; i < rows.length; i++) if (agrees(rows[i], columns, values, places)) return i;
      return NONE;
    }
    let position = after === NONE ? index.start(hashOf(values, places)) : index.next[after];
    while (position !== NONE && !agrees(rows[position], columns, values, places)) position = index.next[position];
    return position;
  }

  /** The position of the first row that starts with these values. */
  positionOf(values: Tuple): number {
    const columns = firstColumns(values.length);
    return this.seek(columns, values, columns);
  }

  /** The first row that starts with these values. */
  find(values: Tuple): Tuple | undefined {
    const position = this.positionOf(values);
    return position === NONE ? undefined : this.rows[position];
  }

  match(pattern: Pattern): Tuple[] {
    const columns = columnSet(firstColumns(pattern.length).filter((column) => pattern[column] !== undefined));
    const values = pattern as readonly Value[];
    const found: Tuple[] = [];
    for (let at = NONE; (at = this.seek(columns, values, columns, at)) !== NONE;) found.push(this.rows[at]);
    return found;
  }

  /** Whether the row is new. */
  add(row: Tuple): boolean {
    const { length } = this.rows;
    return this.place(row) === length;
  }

  /** The position of the row, which is added if it is new. */
  place(row: Tuple): number {
    const { rows } = this;
    const columns = firstColumns(row.length);
    const index = this.index(columns);
    if (!index) {
      for (let at = 0; at < rows.length; at++) if (isSame(rows[at], row)) return at;
      return this.append(row);
    }
    const hash = hashOf(row, columns);
    for (let at = index.start(hash); at !== NONE; at = index.next[at]) if (isSame(rows[at], row)) return at;
    return this.append(row, index, hash);
  }

  /** Adds a row that is known to be new, and gives its position. Its hash in one index may be known too. */
  append(row: Tuple, hashed?: Index, hash = 0): number {
    const { indexes } = this;
    if (indexes) for (const index of indexes) index.add(index === hashed ? hash : hashOf(row, index.columns));
    return this.rows.push(row) - 1;
  }
}
