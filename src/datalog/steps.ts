/** The closures that a compiled conjunction is a chain of. Each calls the next once for each way it holds. */
import type { Functor, Relation } from "./program.js";
import type { Atom, Comparison } from "./syntax.js";
import { agrees, hashOf, NONE, type Columns, type Table } from "./table.js";
import { normalize, precedes, type Tuple, type Value } from "./values.js";
import type { Meter } from "./work.js";

/** Where a run finds rows. */
export interface Store {
  table(relation: Relation): Table;
  /** The distinct rows of results; a test that passes has one empty row. */
  call(functor: Functor, values: Tuple, meter: Meter): readonly Tuple[];
}

/** In a round of semi-naive evaluation, one atom reads only the rows that the round before added. */
export interface Recent {
  readonly atom: Atom;
  readonly table: Table;
}

export interface Run {
  /** Variables, constants and intermediate results, each in a slot. */
  readonly frame: Value[];
  readonly store: Store;
  readonly meter: Meter;
  readonly recent: Recent | undefined;
  /** Takes each answer, and the frame; true stops the run. */
  readonly emit: (row: Tuple, frame: Tuple) => boolean;
}

/** True stops the run. */
export type Step = (run: Run) => boolean;
export type Link = (next: Step) => Step;
export type Expression = (run: Run) => Value | undefined;

/** How to match a row: the columns that must equal slots, and those that are copied into slots. */
export interface Match {
  readonly known: Columns;
  readonly knownSlots: readonly number[];
  readonly free: readonly number[];
  readonly freeSlots: readonly number[];
}

export function gather(frame: Tuple, slots: readonly number[]): Value[] {
  // A slice stores its elements as the frame does. Rows of numbers alone would get a layout of their own in V8, and
  // slow every step that reads both sorts.
  const values = frame.slice(0, slots.length);
  for (let i = 0; i < slots.length; i++) values[i] = frame[slots[i]];
  return values;
}

/** With no column to copy, one row is as good as many. */
export function join(atom: Atom, relation: Relation, match: Match, positionSlot: number): Link {
  const { known, knownSlots, free, freeSlots } = match;
  return (next) => (run) => {
    const { frame, recent, meter } = run;
    const table = recent !== undefined && recent.atom === atom ? recent.table : run.store.table(relation);
    const { rows } = table;
    const index = table.index(known);
    meter.spend(1);
    // This is `table.seek`, without starting afresh for each row.
    let at = index ? index.start(hashOf(frame, knownSlots)) : 0;
    for (; at !== NONE && at < rows.length; at = index ? index.next[at] : at + 1) {
      const row = rows[at];
      if (!agrees(row, known, frame, knownSlots)) continue;
      frame[positionSlot] = at;
      for (let j = 0; j < free.length; j++) frame[freeSlots[j]] = row[free[j]];
      if (next(run)) return true;
      if (free.length === 0) return false;
      meter.spend(1);
    }
    return false;
  };
}

export function absent(relation: Relation, { known, knownSlots }: Match): Link {
  return (next) => (run) => run.store.table(relation).seek(known, run.frame, knownSlots) === NONE && next(run);
}

export function call(functor: Functor, slots: readonly number[], { known, knownSlots, free, freeSlots }: Match): Link {
  return (next) => (run) => {
    const { frame } = run;
    const rows = run.store.call(functor, gather(frame, slots), run.meter);
    run.meter.spend(rows.length + 1);
    for (const row of rows) {
      if (!agrees(row, known, frame, knownSlots)) continue;
      for (let j = 0; j < free.length; j++) frame[freeSlots[j]] = row[free[j]];
      if (next(run)) return true;
    }
    return false;
  };
}

export function fails(functor: Functor, slots: readonly number[]): Link {
  return (next) => (run) => run.store.call(functor, gather(run.frame, slots), run.meter).length === 0 && next(run);
}

export function assign(slot: number, expression: Expression): Link {
  return (next) => (run) => {
    const value = expression(run);
    if (value === undefined) return false;
    run.frame[slot] = value;
    return next(run);
  };
}

const COMPARATORS: Record<Comparison["operator"], (a: Value, b: Value) => boolean> = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": precedes,
  "<=": (a, b) => !precedes(b, a),
  ">": (a, b) => precedes(b, a),
  ">=": (a, b) => !precedes(a, b),
};

export function compare(operator: Comparison["operator"], left: number, right: number): Link {
  const holds = COMPARATORS[operator];
  return (next) => (run) => holds(run.frame[left], run.frame[right]) && next(run);
}

export function countUp(slot: number, lowSlot: number, highSlot: number): Link {
  return (next) => (run) => {
    const low = run.frame[lowSlot];
    const high = run.frame[highSlot];
    if (typeof low === "string" || typeof high === "string") return false;
    for (let value = low; value < high; value = successor(value)) {
      run.meter.spend(1);
      run.frame[slot] = value;
      if (next(run)) return true;
    }
    return false;
  };
}

function successor(value: number | bigint): number | bigint {
  return typeof value === "number" && value < Number.MAX_SAFE_INTEGER ? value + 1 : normalize(BigInt(value) + 1n);
}

/** `range` as a test, where the value is known already. */
export function within(slot: number, lowSlot: number, highSlot: number): Link {
  return (next) => (run) => {
    const { frame } = run;
    const numeric = typeof frame[highSlot] !== "string";
    return numeric && !precedes(frame[slot], frame[lowSlot]) && precedes(frame[slot], frame[highSlot]) && next(run);
  };
}
