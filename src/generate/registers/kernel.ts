/**
 * A whole register tile: unroll-and-jam, with scalar replacement (Carr and Kennedy, "Improving the ratio of memory
 * operations to floating-point operations in loops", 1994). With two rows, and `j` as a vector:
 *
 *     c0 = C[i, j..]; c1 = C[i + 1, j..]
 *     for k { b = B[k, j..]; c0 += A[i, k] * b; c1 += A[i + 1, k] * b }
 *     C[i, j..] = c0; C[i + 1, j..] = c1
 */
import type { Op, Value } from "../../ir/ir.js";
import type { Limits } from "../../region/extent.js";
import type { Loop, Statement } from "../../region/nest.js";
import { isAffineAccess } from "../../region/accesses.js";
import { affineFor, madeFrom, region } from "../../ir/build.js";
import type { Writer } from "../writer.js";
import { Copies } from "./copies.js";
import type { RegistersHead } from "../../region/tree.js";

/** Loads a packed value, or gives nothing for one that is not packed. */
export type Packed = (copies: Copies, value: Value, row: bigint) => Value | undefined;

/** One row of a tile, in one piece of its lanes. */
interface Part {
  readonly copies: Copies;
  readonly row: bigint;
}

/** An element in a register, with a store that names it. */
interface Held extends Part {
  readonly store: Op;
  value?: Value;
}

export function writeKernel(
  writer: Writer,
  tile: RegistersHead,
  statement: Statement,
  limits: Limits,
  packed: Packed,
): void {
  const whole = new Copies(writer, statement, tile, tile);
  const pieces = whole.pieces();
  const parts = whole.rows.flatMap((row) => pieces.map((copies) => ({ copies, row })));
  const accesses = statement.ops.filter(isAffineAccess);
  const unsteady = accesses.filter((op) => !tile.steady.has(op));
  const streams = (op: Op): boolean => whole.memory.moves(op, tile.stream?.variable);
  const keyOf = (op: Op, { copies, row }: Part): string => copies.memory.keyOf(op, row);
  const registers = new Map<string, Held>();
  for (const part of parts) {
    for (const store of accesses)
      if (store.results.length === 0 && tile.held.has(store)) registers.set(keyOf(store, part), { ...part, store });
  }

  /** Memory has a held element's old value until the end of the step. */
  function read(op: Op, part: Part): Value {
    const { copies, row } = part;
    if (!tile.held.has(op)) return copies.memory.load(op, row);
    const next = registers.get(keyOf(op, { copies, row: row + 1n }));
    return registers.get(keyOf(op, part))?.value ?? copies.loadOnce(op, row, next !== undefined && next.row <= row);
  }

  function writePart(part: Part): void {
    const { copies, row } = part;
    const loaded = new Map<Value, Value>();
    const given = (value: Value): Value | undefined => loaded.get(value) ?? packed(copies, value, row);
    for (const op of unsteady) {
      if (op.results.length > 0) {
        loaded.set(op.results[0], read(op, part));
        continue;
      }
      const value = copies.spread(copies.value(op.operands[0], row, given));
      const held = tile.held.has(op) && registers.get(keyOf(op, part));
      if (held) held.value = value;
      else copies.memory.store(op, row, value);
    }
  }

  /** All parts take the first term of a long sum, and then the next, so that the operands of one are live at a time. */
  function writeTerms(): void {
    const [load, store] = unsteady;
    const isOwnSum = (part: Part): boolean =>
      registers.has(keyOf(load, part)) && keyOf(load, part) === keyOf(store, part);
    if (unsteady.length !== 2 || load.results.length === 0 || registers.size !== parts.length) return;
    if (store.results.length > 0 || !tile.held.has(load) || !parts.every(isOwnSum)) return;
    const sums = parts.map((part) => new Map([[load.results[0], read(load, part)]]));
    for (const { operands, results } of statement.ops) {
      if (results.length !== 1 || !operands.some((operand) => sums[0].has(operand))) continue;
      parts.forEach(({ copies, row }, at) => {
        const given = (value: Value): Value | undefined => sums[at].get(value) ?? packed(copies, value, row);
        sums[at].set(results[0], copies.value(results[0], row, given));
      });
    }
  }

  function spill(helds: readonly Held[]): void {
    for (const { store, copies, row, value } of helds) {
      const { memory } = copies;
      const square = memory.squareAround(store, row);
      const values = square?.flatMap(
        (other) => helds.find((held) => held.store === store && held.row === other)?.value ?? [],
      );
      if (square && values?.length === square.length) {
        if (row === square[0]) memory.storeSquare(store, square, values);
      } else if (value) memory.store(store, row, value);
    }
  }

  if (!tile.stream) {
    parts.forEach(writePart);
    return spill([...registers.values()]);
  }
  for (const op of accesses.filter((each) => tile.steady.has(each) && !streams(each)))
    for (const { copies, row } of parts) copies.value(op.results[0], row, () => undefined);
  const carried = [...registers.values()].filter(({ store }) => !streams(store));
  const initial = carried.map(({ store, copies, row }) => copies.memory.load(store, row));
  for (const store of accesses) {
    const step = tile.prefetched.get(store);
    if (step) for (const row of whole.rows) whole.memory.prefetchNext(store, row, step);
  }
  const results = writeStream(whole, tile.stream, limits, initial, (values) => {
    carried.forEach((held, index) => (held.value = values[index]));
    if (carried.length > 0) writeTerms();
    parts.forEach(writePart);
    spill([...registers.values()].filter(({ store }) => streams(store)));
    return carried.map(({ value }, index) => value ?? values[index]);
  });
  spill(carried.map((held, index) => ({ ...held, value: results[index] })));
}

/** The stream's loop, which passes values on in `iter_args`. */
export function writeStream(
  copies: Copies,
  loop: Loop,
  { lower, upper }: Limits,
  initial: readonly Value[],
  step: (values: readonly Value[]) => readonly Value[],
): readonly Value[] {
  const { writer } = copies;
  const range = { lower: writer.apply(lower), upper: writer.apply(upper), step: 1n };
  const args: Value[] = initial.map(({ type }) => ({ name: "held", type }));
  const yielded: Value[] = [];
  const ops = copies.block(() => {
    const values = [...args];
    args.unshift(writer.bind(loop.value));
    yielded.push(...step(values));
  });
  const made = madeFrom(loop.op, affineFor(range, region(args, ops, yielded), initial));
  writer.emit(made);
  return made.results;
}
