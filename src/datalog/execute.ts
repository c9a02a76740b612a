/**
 * Runs a plan, by backtracking. V8 optimizes this loop once for all rules. Codes stay in the frame, since one that crosses
 * a call is boxed.
 */
import type { Codebook, Codes } from "./codes.js";
import { Opcode, type Instruction, type Plan } from "./instructions.js";
import type { Functor, Relation } from "./program.js";
import type { Atom } from "./syntax.js";
import { NONE, Table } from "./table.js";
import { BUILTINS, precedes } from "./values.js";
import { WORK_PER_ROW, type Meter } from "./work.js";

/** Where a run finds rows. */
export interface Store {
  readonly codebook: Codebook;
  /** By relation: the tables that are at hand. `table` gives any. */
  readonly tables: readonly (Table | undefined)[];
  table(relation: Relation): Table;
  /** For the arguments that `codes` has in `places`. A test that passes has one empty row. */
  results(functor: Functor, codes: Codes, places: readonly number[], meter?: Meter): Table;
}

/** In a round of semi-naive evaluation, one atom reads only the rows that the round before added. */
export interface Recent {
  readonly atom: Atom;
  readonly table: Table;
}

/** Takes the frame of each answer, and the slots of the outputs; true stops the run. */
export type Emit = (frame: Codes, outputs: readonly number[]) => boolean;

/** The meter is told of lookups so many at a time. */
const BATCH = 256;

/** Whether `emit` stopped the run. */
export function execute(plan: Plan, store: Store, meter: Meter, emit: Emit, recent?: Recent): boolean {
  const { instructions } = plan;
  const { tables } = store;
  const frame = plan.frame.slice();
  const aside: (Table | undefined)[] = [];
  let work = 0;
  let at = 0;
  // Whether the run has come back to this instruction, for another way in which it holds.
  let again = false;
  while (at >= 0) {
    const instruction = instructions[at];
    const { opcode, target } = instruction;
    let holds = true;
    if (opcode <= Opcode.absent) {
      const { relation, free, freeSlots } = instruction;
      let table: Table;
      if (relation === undefined) table = aside[target] as Table;
      else if (recent !== undefined && recent.atom === instruction.atom) table = recent.table;
      else table = tables[relation.id] ?? store.table(relation);
      const row = table.seek(instruction.known, frame, instruction.knownSlots, again ? frame[target] | 0 : NONE);
      if (opcode === Opcode.absent) holds = row === NONE;
      else {
        if (++work % BATCH === 0) meter.spend(BATCH);
        if (row === NONE) holds = false;
        else {
          const { cells, width } = table;
          frame[target] = row;
          for (let i = 0; i < free.length; i++) frame[freeSlots[i]] = cells[row * width + free[i]];
        }
      }
    } else if (opcode <= Opcode.notLess) holds = compute(instruction, frame, store.codebook, meter);
    else if (opcode === Opcode.emit) {
      if (emit(frame, plan.outputs)) break;
      holds = false;
    } else if (opcode === Opcode.fail) holds = false;
    else if (opcode === Opcode.copy) frame[target] = frame[instruction.left];
    else if (opcode === Opcode.exhaust) at = again ? target - 1 : at;
    else holds = rarely(instruction, again, frame, aside, store, meter);
    again = !holds;
    at = holds ? at + 1 : instruction.back;
  }
  meter.spend(work % BATCH);
  return at >= 0;
}

/** Arithmetic or a comparison. */
function compute(instruction: Instruction, frame: number[], codebook: Codebook, meter: Meter): boolean {
  const { opcode } = instruction;
  const a = frame[instruction.left];
  const b = frame[instruction.right];
  if (opcode === Opcode.equals) return a === b;
  if (opcode === Opcode.differs) return a !== b;
  if (Math.floor(a) !== a || Math.floor(b) !== b) return onValues(instruction, frame, codebook, meter);
  if (opcode >= Opcode.less) return a < b === (opcode === Opcode.less);
  let result = Infinity;
  if (opcode <= Opcode.subtract) result = opcode === Opcode.add ? a + b : a - b;
  else if (opcode <= Opcode.divide) result = opcode === Opcode.multiply ? a * b : Math.floor(a / b);
  else if (opcode === Opcode.band) result = (a | 0) === a && (b | 0) === b ? a & b : Infinity;
  else if (opcode <= Opcode.max) result = a < b === (opcode === Opcode.min) ? a : b;
  if (!Number.isSafeInteger(result)) return onValues(instruction, frame, codebook, meter);
  frame[instruction.target] = result;
  return true;
}

/** The same, where the codes are not enough. */
function onValues(instruction: Instruction, frame: number[], codebook: Codebook, meter: Meter): boolean {
  const { opcode, operation, target, left, right } = instruction;
  const b = codebook.decode(frame[right]);
  // The first member of a `min` or `max`.
  if (Number.isNaN(frame[left])) {
    frame[target] = frame[right];
    return true;
  }
  const a = codebook.decode(frame[left]);
  if (!operation) return precedes(a, b) === (opcode === Opcode.less);
  const result = operation(a, b, meter);
  if (result === undefined) return false;
  // The codebook may have to keep it.
  if (typeof result !== "number") meter.spend(WORK_PER_ROW);
  frame[target] = codebook.encode(result);
  return true;
}

function rarely(
  { opcode, functor, knownSlots, target, left, right }: Instruction,
  again: boolean,
  frame: number[],
  aside: (Table | undefined)[],
  store: Store,
  meter: Meter,
): boolean {
  const { codebook } = store;
  if (functor || opcode === Opcode.forget) {
    aside[target] = functor && store.results(functor, frame, knownSlots, meter);
    return true;
  }
  if (opcode === Opcode.unseen) {
    const isNew = (aside[target] ??= new Table(knownSlots.length, codebook)).add(frame, knownSlots);
    if (isNew) meter.spend(WORK_PER_ROW);
    return isNew;
  }
  // Safe integers are their own codes.
  if (opcode === Opcode.countUp && Number.isInteger(frame[left]) && Number.isInteger(frame[right])) {
    frame[target] = again ? frame[target] + 1 : frame[left];
    meter.spend(1);
    return frame[target] < frame[right];
  }
  const [last, low, high] = codebook.gather(frame, [target, left, right]);
  if (typeof low === "string" || typeof high === "string") return false;
  if (opcode === Opcode.within) return !precedes(last, low) && precedes(last, high);
  const value = again ? BUILTINS["+"].apply(last, 1, meter) : low;
  if (value === undefined || !precedes(value, high)) return false;
  meter.spend(1);
  frame[target] = codebook.encode(value);
  return true;
}
