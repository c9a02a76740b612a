/**
 * Computes the values of a statement for each row of a register tile. A value is a vector if it changes from lane to
 * lane. What two rows compute alike is computed once.
 */
import { opWith, type Op, type Value } from "../../ir/ir.js";
import type { Statement } from "../../region/nest.js";
import { copyOf } from "../../ir/ops.js";
import { offset } from "../../presburger/linear.js";
import { formKey } from "../../region/space.js";
import { makeOp } from "../../ir/build.js";
import type { Writer } from "../writer.js";
import { offsetsIn, pointOf, TileMemory, vectorOf, wideLanes, type Shuffled } from "./memory.js";
import type { Tile } from "./box.js";

/** What stands for the values of the statement in one row, where that is not what their ops give. */
export type Given = (value: Value) => Value | undefined;

/** The values that have been emitted, by the parts that went into each. */
interface Made {
  readonly ids: Map<unknown, number>;
  known: Map<string, readonly Value[]>;
}

export class Copies {
  readonly memory: TileMemory;
  readonly rows: readonly bigint[];
  private readonly definitions: ReadonlyMap<Value, Op>;
  private readonly loopsRead = new Map<Value, readonly Value[]>();

  constructor(
    readonly writer: Writer,
    private readonly statement: Statement,
    readonly tile: Tile,
    private readonly shuffled: Shuffled = { transposed: new Set(), interleaved: new Set() },
    /** The tile of which this one is a piece. */
    readonly whole: Tile = tile,
    private readonly made: Made = { ids: new Map(), known: new Map() },
  ) {
    this.memory = new TileMemory(writer, tile, shuffled, (parts, make) => this.once(parts, make));
    this.rows = offsetsIn(tile.rows);
    const computed = statement.ops.filter(({ results }) => !writer.nest.floating.has(results[0]));
    this.definitions = new Map(computed.flatMap((op) => op.results.map((result) => [result, op])));
  }

  /** The lanes in powers of two, as 8 and 4 of 12. Compilers take any other vector apart where a loop passes it on. */
  pieces(): Copies[] {
    const { writer, statement, tile, shuffled, made } = this;
    const { lanes } = tile;
    if (!lanes) return [this];
    const digits = [...lanes.size.toString(2)];
    return digits.flatMap((digit, at) => {
      const size = 1n << BigInt(digits.length - 1 - at);
      const piece = { ...lanes, origin: offset(lanes.origin, lanes.size - (lanes.size % (2n * size))), size };
      return digit === "1" ? new Copies(writer, statement, { ...tile, lanes: piece }, shuffled, tile, made) : [];
    });
  }

  /** The ops that `write` emits, in a block of their own. */
  block(write: () => void): Op[] {
    const outside = this.made.known;
    this.made.known = new Map(outside);
    const ops = this.writer.block(write, true);
    this.made.known = outside;
    return ops;
  }

  once(parts: readonly unknown[], make: () => readonly Value[]): readonly Value[] {
    const idOf = (part: unknown): number =>
      this.made.ids.get(part) ?? this.made.ids.set(part, this.made.ids.size).size - 1;
    const key = parts.map(idOf).join();
    const values = this.made.known.get(key) ?? make();
    this.made.known.set(key, values);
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
    const lanes = wideLanes(this.tile);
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

  /** The value as a vector, if the tile has several lanes. */
  spread(value: Value): Value {
    const lanes = wideLanes(this.tile);
    if (!lanes || value.type?.kind === "vector") return value;
    return this.once(["spread", value, lanes.size], () => [
      this.writer.emit(makeOp("vector.broadcast", [value], [vectorOf(this.tile, value)])),
    ])[0];
  }

  private computed(old: Value, op: Op, operands: readonly Value[]): Value {
    const { writer, tile } = this;
    const wide =
      wideLanes(tile) !== undefined &&
      !writer.nest.floating.has(old) &&
      operands.some(({ type }) => type?.kind === "vector");
    const results = this.once([op, ...operands], () => {
      const made = op.results.map((result) =>
        wide ? { name: result.name, type: vectorOf(tile, result) } : copyOf(result),
      );
      writer.emit(opWith(op, { operands: wide ? operands.map((each) => this.spread(each)) : operands, results: made }));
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
