/** A set of rows in order of insertion, with hash indexes that are built when first needed. */
import { blankCodes, type Codebook, type Codes } from "./codes.js";
import type { Pattern, Tuple, Value } from "./values.js";

/** Most relations have a handful of rows, and scanning those beats building an index. */
const SCANNED_ROWS = 12;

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

/** Of the codes at `start` plus each of `places`. It has 30 bits, so that V8 need not box it. */
function hashOf(codes: Codes, start: number, places: readonly number[]): number {
  let hash = 0;
  for (let i = 0; i < places.length; i++) {
    const code = codes[start + places[i]];
    hash = Math.imul(hash ^ (hash >>> 15) ^ (code * 2) ^ (code / 0x80000000), 0x9e3779b1);
  }
  return hash >>> 2;
}

/** The position of no row. */
export const NONE = -1;

const NO_POSITIONS = new Int32Array(0);

/** The rows with one hash form a chain, in order of insertion. Chains are positions, so a row costs no allocation. */
class Index {
  /** For each row, the next of its chain. */
  next = NO_POSITIONS;
  /** The first and the last row of each chain, side by side. */
  ends = NO_POSITIONS;
  /** Leaves the high bits of a hash, which are the best mixed, as the number of its chain. */
  shift = 0;
  /** How many of the table's rows are in the chains. */
  size = 0;

  constructor(
    readonly columns: Columns,
    readonly other: Index | undefined,
  ) {}

  catchUp({ cells, width, size }: Table): void {
    if (size > this.next.length) this.clear(33 - Math.clz32(size));
    const { next, ends, shift, columns } = this;
    for (let position = this.size; position < size; position++) {
      const chain = 2 * (hashOf(cells, position * width, columns) >> shift);
      const last = ends[chain + 1];
      next[position] = NONE;
      if (last === NONE) ends[chain] = position;
      else next[last] = position;
      ends[chain + 1] = position;
    }
    this.size = size;
  }

  private clear(bits: number): void {
    const both = new Int32Array(3 << bits).fill(NONE);
    this.ends = both.subarray(1 << bits);
    this.next = both.subarray(0, 1 << bits);
    this.shift = 30 - bits;
    this.size = 0;
  }
}

/** Many tables stay empty, and share this. */
const NO_CELLS = blankCodes();
const encoded = blankCodes();

export class Table {
  size = 0;
  /** The codes of the rows, one row after another. */
  cells = NO_CELLS;
  /** For a recursive relation, how many rows it had after each round. Proofs use it to avoid circles. */
  roundEnds: number[] | undefined = undefined;
  private readonly columns: Columns;
  private indexes: Index | undefined = undefined;
  private decoded: Tuple[] | undefined = undefined;

  constructor(
    readonly width: number,
    readonly codebook: Codebook,
  ) {
    this.columns = firstColumns(width);
  }

  get rows(): readonly Tuple[] {
    const { cells, width, codebook } = this;
    const rows = (this.decoded ??= []);
    while (rows.length < this.size) {
      const row = new Array<Value>(width);
      for (let i = 0; i < width; i++) row[i] = codebook.decode(cells[rows.length * width + i]);
      rows.push(row);
    }
    return rows;
  }

  /** The position of the first row that has, in `columns`, what `codes` has in `places`; or of the next, given one. */
  seek(columns: Columns, codes: Codes, places: readonly number[], after: number): number {
    const { cells, width, size } = this;
    let at = after + 1;
    let next: Int32Array | undefined;
    if (size > SCANNED_ROWS && columns.length > 0) {
      let index = this.indexes;
      while (index !== undefined && index.columns !== columns) index = index.other;
      index ??= this.indexes = new Index(columns, this.indexes);
      if (index.size < size) index.catchUp(this);
      next = index.next;
      at = after === NONE ? index.ends[2 * (hashOf(codes, 0, places) >> index.shift)] : next[after];
    }
    for (; at !== NONE && at < size; at = next === undefined ? at + 1 : next[at]) {
      // Rows tend to differ in their last columns.
      let i = columns.length - 1;
      while (i >= 0 && cells[at * width + columns[i]] === codes[places[i]]) i--;
      if (i < 0) return at;
    }
    return NONE;
  }

  /** The position of the row that `codes` has in `places`. */
  find(codes: Codes, places: readonly number[]): number {
    return this.seek(this.columns, codes, places, NONE);
  }

  /** Adds that row if it is new, and says whether it is. */
  add(codes: Codes, places: readonly number[]): boolean {
    if (this.seek(this.columns, codes, places, NONE) !== NONE) return false;
    this.append(codes, 0, places);
    return true;
  }

  /** Adds a row that is known to be new, from `start` plus each of `places`, and gives its position. */
  append(codes: Codes, start: number, places: readonly number[]): number {
    if (this.size === 0) this.cells = blankCodes();
    const { cells, width, size } = this;
    for (let i = 0; i < width; i++) cells[size * width + i] = codes[start + places[i]];
    return this.size++;
  }

  appendAll({ cells, size }: Table): void {
    for (let at = 0; at < size; at++) this.append(cells, at * this.width, this.columns);
  }

  /** The codes of one row. */
  codesAt(position: number): Codes {
    return this.cells.slice(position * this.width, (position + 1) * this.width);
  }

  match(pattern: Pattern): Tuple[] {
    const known: number[] = [];
    for (let column = 0; column < pattern.length; column++) {
      const value = pattern[column];
      encoded[column] = value === undefined ? 0 : this.codebook.encode(value);
      if (value !== undefined) known.push(column);
    }
    const [columns, { rows }] = [columnSet(known), this];
    const found: Tuple[] = [];
    for (let at = NONE; (at = this.seek(columns, encoded, columns, at)) !== NONE;) found.push(rows[at]);
    return found;
  }
}
