/**
 * Computes the values of a statement for each row of a register tile. A value is a vector if it changes from lane to
 * lane. What two rows compute alike is computed once.
 */
import type { Op, Value } from "../../ir/ir.js";
import type { Statement } from "../../region/nest.js";
import { copyOf } from "../../ir/ops.js";
import { formKey } from "../../region/space.js";
import { makeOp } from "../../ir/build.js";
import type { Writer } from "../writer.js";
import { offsetsIn, pointOf, TileMemory, vectorOf } from "./memory.js";
import type { Tile } from "./box.js";

/** What stands for the values of the statement in one row, where that is not what their ops give. */
export type Given = (value: Value) => Value | undefined;

export class Copies {
  readonly memory: TileMemory;
  readonly rows: readonly bigint[];
  private readonly ids = new Map<unknown, number>();
  private readonly definitions: ReadonlyMap<Value, Op>;
  private readonly loopsRead = new Map<Value, readonly Value[]>();
  private known = new Map<string, readonly Value[]>();

  constructor(
    readonly writer: Writer,
    { ops }: Statement,
    readonly tile: Tile,
    transposed: ReadonlySet<Op> = new Set(),
  ) {
    this.memory = new TileMemory(writer, tile, transposed);
    this.rows = offsetsIn(tile.rows);
    const computed = ops.filter(({ results }) => !writer.nest.floating.has(results[0]));
    this.definitions = new Map(computed.flatMap((op) => op.results.map((result) => [result, op])));
  }

  /** The ops that `write` emits, in a block of their own. */
  block(write: () => void): Op[] {
    const outside = this.known;
    this.known = new Map(outside);
    const ops = this.writer.block(write, true);
    this.known = outside;
    return ops;
  }

  once(parts: readonly unknown[], make: () => readonly Value[]): readonly Value[] {
    const idOf = (part: unknown): number => this.ids.get(part) ?? this.ids.set(part, this.ids.size).size - 1;
    const key = parts.map(idOf).join();
    const values = this.known.get(key) ?? make();
    this.known.set(key, values);
    return values;
  }

  /** A value of the statement, in one row. Loads that are not `given` must be steady. */
  value(old: Value, row: bigint, given: Given): Value {
    const [found, op] = [given(old), this.definitions.get(old)];
    if (found) return found;
    if (op?.name === "affine.load") return this.loadOnce(op, row);
    if (op)
      return this.computed(
        old,
        op,
        op.operands.map((operand) => this.value(operand, row, given)),
      );
    const { lanes } = this.tile;
    if (!lanes || !this.loopsOf(old).includes(lanes.loop.value)) return this.floating(old, row, 0n);
    const elements = offsetsIn(lanes).map((lane) => this.floating(old, row, lane));
    return this.once(["elements", ...elements], () => [
      this.writer.emit(makeOp("vector.from_elements", elements, [vectorOf(this.tile, old)])),
    ])[0];
  }

  /** For elements that no store in this block has changed yet. `alone` says that the other rows will not ask. */
  loadOnce(op: Op, row: bigint, alone = false): Value {
    const { memory } = this;
    return this.once([memory.keyOf(op, row)], () => {
      const square = alone ? undefined : memory.squareAround(op, row);
      if (!square) return [memory.load(op, row)];
      const values = memory.loadSquare(op, square);
      square.forEach((other, index) => this.once([memory.keyOf(op, other)], () => [values[index]]));
      return [values[square.indexOf(row)]];
    })[0];
  }

  /** The value as a vector, if the tile has lanes. */
  spread(value: Value): Value {
    if (!this.tile.lanes || value.type?.kind === "vector") return value;
    return this.once(["spread", value], () => [
      this.writer.emit(makeOp("vector.broadcast", [value], [vectorOf(this.tile, value)])),
    ])[0];
  }

  private computed(old: Value, op: Op, operands: readonly Value[]): Value {
    const { writer, tile } = this;
    const wide =
      tile.lanes !== undefined &&
      !writer.nest.floating.has(old) &&
      operands.some(({ type }) => type?.kind === "vector");
    const results = this.once([op, ...operands], () => {
      const made = op.results.map((result) =>
        wide ? { name: result.name, type: vectorOf(tile, result) } : copyOf(result),
      );
      writer.emit({ ...op, operands: wide ? operands.map((each) => this.spread(each)) : operands, results: made });
      return made;
    });
    return results[op.results.indexOf(old)];
  }

  /** A value that no load goes into, in one lane of one row. */
  private floating(old: Value, row: bigint, lane: bigint): Value {
    const { writer, tile } = this;
    if (this.loopsOf(old).length === 0) return writer.value(old);
    const op = writer.nest.floating.get(old)?.op;
    if (op)
      return this.computed(
        old,
        op,
        op.operands.map((operand) => this.floating(operand, row, lane)),
      );
    const position = writer.nest.space.substitute(writer.nest.space.formOf(old), pointOf(tile, row, lane));
    return this.once([formKey(position)], () => [writer.index(position)])[0];
  }

  /** The variables of the rows and the lanes that go into a value. */
  private loopsOf(value: Value): readonly Value[] {
    if (value === this.tile.rows?.loop.value || value === this.tile.lanes?.loop.value) return [value];
    const operands = this.writer.nest.floating.get(value)?.op.operands ?? [];
    const loops = this.loopsRead.get(value) ?? [...new Set(operands.flatMap((operand) => this.loopsOf(operand)))];
    this.loopsRead.set(value, loops);
    return loops;
  }
}
