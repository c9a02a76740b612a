/**
 * Writes the copies of a statement that make one step of a register tile. A value is a vector if it changes from lane to
 * lane. What two copies compute alike is computed once.
 */
import { integers } from "../../ir/attributes.js";
import type { Op, Type, Value } from "../../ir/ir.js";
import { offset, type Linear } from "../../presburger/linear.js";
import { subscriptsOf } from "../../schedule/accesses.js";
import type { Statement } from "../../schedule/nest.js";
import { accessedBy, copyOf } from "../../schedule/ops.js";
import { formKey } from "../../schedule/space.js";
import { isContiguous } from "../../schedule/straight.js";
import { affineLoad, affineStore, madeFrom, makeOp, type Applied } from "../build.js";
import type { Writer } from "../writer.js";
import type { Tile } from "./plan.js";

/** What stands for the values of the statement in one copy, where that is not what their ops give. */
export type Given = (value: Value) => Value | undefined;

export class Copies {
  private readonly ids = new Map<unknown, number>();
  private readonly definitions: ReadonlyMap<Value, Op>;
  private readonly loopsRead = new Map<Value, readonly Value[]>();
  private known = new Map<string, readonly Value[]>();

  constructor(
    readonly writer: Writer,
    { ops }: Statement,
    readonly tile: Tile,
  ) {
    const computed = ops.filter(({ results }) => !writer.nest.floating.has(results[0]));
    this.definitions = new Map(computed.flatMap((op) => op.results.map((result) => [result, op])));
  }

  get rows(): bigint[] {
    return Array.from({ length: Number(this.tile.rows?.size ?? 1n) }, (_, row) => BigInt(row));
  }

  private get lanes(): bigint[] {
    return Array.from({ length: Number(this.tile.lanes?.size ?? 1n) }, (_, lane) => BigInt(lane));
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
    if (op?.name === "affine.load") return this.once([this.elementKey(op, row)], () => [this.load(op, row)])[0];
    if (op) return this.computed(old, op, op.operands.map((operand) => this.value(operand, row, given)));
    const { lanes } = this.tile;
    const varies = lanes && this.loopsOf(old).includes(lanes.loop.value);
    return varies ? this.gathered(this.lanes.map((lane) => this.floating(old, row, lane))) : this.floating(old, row, 0n);
  }

  /** The same for accesses that name the same elements. */
  elementKey(op: Op, row: bigint): string {
    const { space } = this.writer.nest;
    const memref = space.formOf(accessedBy(op) ?? op.operands[0]);
    return `${[memref, ...this.formsAt(op, row, 0n)].map(formKey).join()} ${this.moves(op, this.tile.lanes?.loop.variable)}`;
  }

  moves(op: Op, loop: string | undefined): boolean {
    const { space } = this.writer.nest;
    return loop !== undefined && space.variation(subscriptsOf(op, space).map(({ form }) => form)).loops.includes(loop);
  }

  /** What a load or a store of the statement finds in memory. */
  load(op: Op, row: bigint): Value {
    const { writer, tile } = this;
    const memref = writer.value(accessedBy(op) ?? op.operands[0]);
    const load = (lane: bigint, type?: Type): Value => writer.emit(madeFrom(op, affineLoad(memref, this.at(op, row, lane), type)));
    if (!tile.lanes || !this.moves(op, tile.lanes.loop.variable)) return load(0n);
    if (isContiguous(op, tile.lanes.loop, writer.nest.space)) return load(0n, this.vectorOf(op.results[0] ?? op.operands[0]));
    return this.gathered(this.lanes.map((lane) => load(lane)));
  }

  store(op: Op, row: bigint, value: Value): void {
    const { writer, tile } = this;
    const memref = writer.value(op.operands[1]);
    const store = (stored: Value, lane: bigint, name?: string): Value =>
      writer.emit(madeFrom(op, affineStore(stored, memref, this.at(op, row, lane), name)));
    if (!tile.lanes) store(value, 0n);
    else if (isContiguous(op, tile.lanes.loop, writer.nest.space)) store(this.spread(value), 0n, "affine.vector_store");
    else for (const lane of this.lanes) store(this.lane(value, lane), lane);
  }

  /** The value as a vector, if the tile has lanes. */
  spread(value: Value): Value {
    if (!this.tile.lanes || value.type?.kind === "vector") return value;
    return this.once(["spread", value], () => [this.writer.emit(makeOp("vector.broadcast", [value], [this.vectorOf(value)]))])[0];
  }

  vectorOf({ type }: Value): Type | undefined {
    return type && { kind: "vector", shape: [BigInt(this.lanes.length)], element: type };
  }

  private lane(value: Value, lane: bigint): Value {
    if (value.type?.kind !== "vector") return value;
    return this.writer.emit(makeOp("vector.extract", [value], [value.type.element], { static_position: integers([lane]) }));
  }

  private gathered(values: readonly Value[]): Value {
    return this.once(["gather", ...values], () => [
      this.writer.emit(makeOp("vector.from_elements", values, [this.vectorOf(values[0])])),
    ])[0];
  }

  private computed(old: Value, op: Op, operands: readonly Value[]): Value {
    const wide = this.tile.lanes !== undefined && !this.writer.nest.floating.has(old) && operands.some(({ type }) => type?.kind === "vector");
    const results = this.once([op, ...operands], () => {
      const made = op.results.map((result) => (wide ? { name: result.name, type: this.vectorOf(result) } : copyOf(result)));
      this.writer.emit({ ...op, operands: wide ? operands.map((each) => this.spread(each)) : operands, results: made });
      return made;
    });
    return results[op.results.indexOf(old)];
  }

  /** A value that no load goes into, in one lane of one row. */
  private floating(old: Value, row: bigint, lane: bigint): Value {
    const { writer, tile } = this;
    if (this.loopsOf(old).length === 0) return writer.value(old);
    const op = writer.nest.floating.get(old)?.op;
    if (op) return this.computed(old, op, op.operands.map((operand) => this.floating(operand, row, lane)));
    const position = this.positions(row, lane).get((old === tile.rows?.loop.value ? tile.rows : tile.lanes)?.loop.variable ?? "");
    return position ? this.once([formKey(position)], () => [writer.index(position)])[0] : old;
  }

  /** The variables of the rows and the lanes that go into a value. */
  private loopsOf(value: Value): readonly Value[] {
    if (value === this.tile.rows?.loop.value || value === this.tile.lanes?.loop.value) return [value];
    const operands = this.writer.nest.floating.get(value)?.op.operands ?? [];
    const loops = this.loopsRead.get(value) ?? [...new Set(operands.flatMap((operand) => this.loopsOf(operand)))];
    this.loopsRead.set(value, loops);
    return loops;
  }

  private positions(row: bigint, lane: bigint): Map<string, Linear> {
    const { rows, lanes } = this.tile;
    const positions = new Map<string, Linear>();
    if (rows) positions.set(rows.loop.variable, offset(rows.origin, row));
    if (lanes) positions.set(lanes.loop.variable, offset(lanes.origin, lane));
    return positions;
  }

  private formsAt(op: Op, row: bigint, lane: bigint): Linear[] {
    const { space } = this.writer.nest;
    return subscriptsOf(op, space).map(({ form }) => space.substitute(form, this.positions(row, lane)));
  }

  private at(op: Op, row: bigint, lane: bigint): Applied {
    return this.writer.apply(this.formsAt(op, row, lane));
  }
}
