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

/** An element in a register, with a store that names it. */
interface Held {
  readonly store: Op;
  readonly row: bigint;
  value?: Value;
}

export function writeKernel(
  writer: Writer,
  tile: RegistersHead,
  statement: Statement,
  limits: Limits,
  packed: Packed,
): void {
  const copies = new Copies(writer, statement, tile, tile.transposed);
  const { memory } = copies;
  const accesses = statement.ops.filter(isAffineAccess);
  const streams = (op: Op): boolean => memory.moves(op, tile.stream?.variable);
  const registers = new Map<string, Held>();
  for (const row of copies.rows) {
    for (const store of accesses)
      if (store.results.length === 0 && tile.held.has(store)) registers.set(memory.keyOf(store, row), { store, row });
  }

  /** Memory has a held element's old value until the end of the step. */
  function read(op: Op, row: bigint): Value {
    if (!tile.held.has(op)) return memory.load(op, row);
    const next = registers.get(memory.keyOf(op, row + 1n));
    return (
      registers.get(memory.keyOf(op, row))?.value ?? copies.loadOnce(op, row, next !== undefined && next.row <= row)
    );
  }

  function writeRow(row: bigint): void {
    const loaded = new Map<Value, Value>();
    const given = (value: Value): Value | undefined => loaded.get(value) ?? packed(copies, value, row);
    for (const op of accesses.filter((each) => !tile.steady.has(each))) {
      if (op.results.length > 0) {
        loaded.set(op.results[0], read(op, row));
        continue;
      }
      const value = copies.spread(copies.value(op.operands[0], row, given));
      const held = tile.held.has(op) && registers.get(memory.keyOf(op, row));
      if (held) held.value = value;
      else memory.store(op, row, value);
    }
  }

  function spill(helds: readonly Held[]): void {
    for (const { store, row, value } of helds) {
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
    copies.rows.forEach(writeRow);
    return spill([...registers.values()]);
  }
  for (const op of accesses.filter((each) => tile.steady.has(each) && !streams(each)))
    for (const row of copies.rows) copies.value(op.results[0], row, () => undefined);
  const carried = [...registers.values()].filter(({ store }) => !streams(store));
  const initial = carried.map(({ store, row }) => memory.load(store, row));
  const results = writeStream(copies, tile.stream, limits, initial, (values) => {
    carried.forEach((held, index) => (held.value = values[index]));
    copies.rows.forEach(writeRow);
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
