/** What a conjunction is compiled to. Each instruction holds, and the next one runs, or fails, and the run goes back. */
import type { Codes } from "./codes.js";
import type { Functor, Relation } from "./program.js";
import type { Atom } from "./syntax.js";
import type { Columns } from "./table.js";
import type { Operation } from "./values.js";

export interface Plan {
  readonly instructions: readonly Instruction[];
  /** The frame at the start of a run. Variables, constants and intermediate results each have a slot in it. */
  readonly frame: Codes;
  /** The slots of the outputs, and of the notes. */
  readonly outputs: readonly number[];
  readonly noted: readonly number[];
}

/** `target`, `left` and `right` are slots. Instructions of a kind are neighbours, so that one test finds the kind. */
export const enum Opcode {
  /** Holds for each row that matches, with its position in `target`. */
  join,
  absent,

  /** These and all up to `apply` put `operation(left, right)` in `target`. */
  add,
  subtract,
  multiply,
  divide,
  band,
  min,
  max,
  apply,

  equals,
  differs,
  less,
  notLess,

  emit,
  fail,
  copy,
  /** Holds once, and jumps to the instruction `target` when the run comes back. Aggregates are loops made of it. */
  exhaust,

  /** Sets the functor's results aside under `target`, for the lookup that follows. */
  call,
  /** Holds for each `target` from `left` up to `right`. */
  countUp,
  /** The same as a test, where `target` is known already. */
  within,
  /** Holds if `knownSlots` make a row that is new to the table set aside under `target`. */
  unseen,
  forget,
}

/** The operators that have an instruction of their own. */
export const ARITHMETIC: Readonly<Record<string, Opcode | undefined>> = {
  "+": Opcode.add,
  "-": Opcode.subtract,
  "*": Opcode.multiply,
  "/": Opcode.divide,
  band: Opcode.band,
  min: Opcode.min,
  max: Opcode.max,
};

/** How to match a row: the columns that must equal slots, and those that are copied into slots. */
export interface Match {
  readonly known: Columns;
  readonly knownSlots: readonly number[];
  readonly free: readonly number[];
  readonly freeSlots: readonly number[];
}

const NOTHING: readonly number[] = [];

/** All opcodes share one shape, so that V8 reads a field without first asking which. */
export class Instruction implements Match {
  known = NOTHING;
  knownSlots = NOTHING;
  free = NOTHING;
  freeSlots = NOTHING;
  /** What a lookup reads. Without these, it reads the table set aside under `target`. */
  atom: Atom | undefined = undefined;
  relation: Relation | undefined = undefined;
  functor: Functor | undefined = undefined;
  operation: Operation | undefined = undefined;

  constructor(
    readonly opcode: Opcode,
    /** The instruction to go back to on failure; -1 ends the run. */
    readonly back: number,
    public target: number,
    readonly left: number,
    readonly right: number,
  ) {}
}
