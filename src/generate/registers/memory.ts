/** The loads and stores of a register tile: whole vectors, shuffles of them, or one element at a time. */
import { integers } from "../../ir/attributes.js";
import type { Op, Type, Value } from "../../ir/ir.js";
import { offset, subtract, type Linear } from "../../presburger/linear.js";
import { elementOf } from "../../region/accesses.js";
import { formKey } from "../../region/space.js";
import { isContiguous, stepInRow } from "../../region/straight.js";
import { affineLoad, affinePrefetch, affineStore, madeFrom, makeOp } from "../../ir/build.js";
import type { Writer } from "../writer.js";
import type { RegistersHead, Strip } from "../../region/tree.js";
import type { Tile } from "./box.js";
import { deinterleave } from "./interleave.js";
import { transpose } from "./transpose.js";

export function offsetsIn(strip: Strip | undefined): bigint[] {
  return Array.from({ length: Number(strip?.size ?? 1n) }, (_, index) => BigInt(index));
}

/** The lanes, if they make a vector. One lane stays a scalar, since GCC keeps a vector of one in memory. */
export function wideLanes({ lanes }: Tile): Strip | undefined {
  return lanes && lanes.size > 1n ? lanes : undefined;
}

/** Nothing, if the tile has no vectors. */
export function vectorOf(tile: Tile, { type }: Value): Type | undefined {
  const lanes = wideLanes(tile);
  return type && lanes && { kind: "vector", shape: [lanes.size], element: type };
}

/** The variables of the rows and the lanes, at one point of a tile. */
export function pointOf({ rows, lanes, descends }: Tile, row: bigint, lane: bigint): Map<string, Linear> {
  const point = new Map<string, Linear>();
  if (rows) point.set(rows.loop.variable, offset(rows.origin, row));
  if (lanes) point.set(lanes.loop.variable, offset(lanes.origin, descends ? lanes.size - 1n - lane : lane));
  return point;
}

export type Shuffled = Pick<RegistersHead, "transposed" | "interleaved">;

/** Each method takes a load or a store of the statement, for its memref and subscripts. */
export class TileMemory {
  constructor(
    private readonly writer: Writer,
    private readonly tile: Tile,
    private readonly shuffled: Shuffled,
    private readonly once: (parts: readonly unknown[], make: () => readonly Value[]) => readonly Value[],
  ) {}

  /** The same for accesses that name the same elements. */
  keyOf(op: Op, row: bigint): string {
    const { space } = this.writer.nest;
    const memref = space.formOf(elementOf(op, space).memref);
    const { lanes } = this.tile;
    const width = this.moves(op, lanes?.loop.variable) ? lanes?.size : 0n;
    return `${[memref, ...this.formsAt(op, row, 0n)].map(formKey).join()} ${width}`;
  }

  moves(op: Op, loop: string | undefined): boolean {
    const { space } = this.writer.nest;
    return loop !== undefined && space.variation(elementOf(op, space).forms).loops.includes(loop);
  }

  /** A scalar, if all lanes name one element. */
  load(op: Op, row: bigint): Value {
    const { writer, tile } = this;
    const lanes = wideLanes(tile);
    if (!lanes || !this.moves(op, lanes.loop.variable)) return this.loadAt(op, row, 0n, false);
    if (this.isWhole(op, lanes)) return this.loadAt(op, row, 0n, true);
    if (this.shuffled.interleaved.has(op) && lanes.size > 2n) return this.loadInterleaved(op, row, lanes);
    const elements = offsetsIn(lanes).map((lane) => this.loadAt(op, row, lane, false));
    return writer.emit(makeOp("vector.from_elements", elements, [vectorOf(tile, elements[0])]));
  }

  /** The value is a vector if the tile has several lanes. */
  store(op: Op, row: bigint, value: Value): void {
    const { writer, tile } = this;
    const lanes = wideLanes(tile);
    if (!lanes || this.isWhole(op, lanes)) return this.storeAt(op, row, 0n, value);
    const type = value.type?.kind === "vector" ? value.type.element : undefined;
    for (const lane of offsetsIn(lanes)) {
      const element = writer.emit(makeOp("vector.extract", [value], [type], { static_position: integers([lane]) }));
      this.storeAt(op, row, lane, element);
    }
  }

  /** One in `step` of the elements that follow the tile's. They may lie past the buffer, which a prefetch allows. */
  prefetchNext(op: Op, row: bigint, step: bigint): void {
    const { writer, tile } = this;
    const [memref, lanes] = [writer.value(elementOf(op, writer.nest.space).memref), tile.lanes?.size ?? 0n];
    for (let lane = lanes; lane < 2n * lanes; lane += step)
      writer.emit(madeFrom(op, affinePrefetch(memref, writer.apply(this.formsAt(op, row, lane)))));
  }

  /** For an access that is transposed, the rows that make a square with `row`, by rising address. */
  squareAround(op: Op, row: bigint): bigint[] | undefined {
    const [rows, lanes] = [this.tile.rows, wideLanes(this.tile)];
    if (!rows || !lanes || !this.shuffled.transposed.has(op)) return undefined;
    const square = offsetsIn(lanes).map((index) => row - (row % lanes.size) + index);
    return isContiguous(op, rows.loop, this.writer.nest.space) ? square : square.reverse();
  }

  /** A vector for each row of the square. */
  loadSquare(op: Op, [first]: readonly bigint[]): readonly Value[] {
    return transpose(
      this.writer,
      offsetsIn(this.tile.lanes).map((lane) => this.loadAt(op, first, lane, true)),
    );
  }

  storeSquare(op: Op, [first]: readonly bigint[], values: readonly Value[]): void {
    transpose(this.writer, values).forEach((value, lane) => this.storeAt(op, first, BigInt(lane), value));
  }

  /** Whether one vector in memory holds its lanes. */
  private isWhole(op: Op, lanes: Strip): boolean {
    return isContiguous(op, lanes.loop, this.writer.nest.space, this.tile.descends ? -1n : 1n);
  }

  /** Loads that start within one step of each other, as `A[2 * j]` and `A[2 * j + 1]` do, share their vectors. */
  private loadInterleaved(op: Op, row: bigint, lanes: Strip): Value {
    const { space } = this.writer.nest;
    const step = stepInRow(op, lanes.loop, space) ?? 1n;
    const { memref, forms } = elementOf(op, space);
    const starts = [...this.shuffled.interleaved].flatMap((other) => {
      const element = elementOf(other, space);
      const gaps = element.memref === memref ? element.forms.map((form, dim) => subtract(form, forms[dim])) : [];
      const isInRow = gaps.every(
        ({ terms, constant }, dim) => terms.size === 0 && (constant === 0n || dim === gaps.length - 1),
      );
      return isInRow ? gaps.slice(-1).map(({ constant }) => constant) : [];
    });
    const own = this.formsAt(op, row, 0n);
    return deinterleave(this.writer, { step, lanes: lanes.size, starts }, (start) => {
      const at = own.map((form, dim) => (dim === own.length - 1 ? offset(form, start) : form));
      return this.once([memref, at.map(formKey).join(), lanes.size], () => [this.loadFrom(op, at, true)])[0];
    });
  }

  private loadAt(op: Op, row: bigint, lane: bigint, wide: boolean): Value {
    return this.loadFrom(op, this.formsAt(op, row, lane), wide);
  }

  private loadFrom(op: Op, forms: readonly Linear[], wide: boolean): Value {
    const { writer, tile } = this;
    const [memref, at] = [writer.value(elementOf(op, writer.nest.space).memref), writer.apply(forms)];
    return writer.emit(
      madeFrom(op, affineLoad(memref, at, wide ? vectorOf(tile, op.results[0] ?? op.operands[0]) : undefined)),
    );
  }

  private storeAt(op: Op, row: bigint, lane: bigint, value: Value): void {
    const { writer, tile } = this;
    const name = wideLanes(tile) && value.type?.kind === "vector" ? "affine.vector_store" : "affine.store";
    writer.emit(
      madeFrom(op, affineStore(value, writer.value(op.operands[1]), writer.apply(this.formsAt(op, row, lane)), name)),
    );
  }

  private formsAt(op: Op, row: bigint, lane: bigint): Linear[] {
    const { space } = this.writer.nest;
    return elementOf(op, space).forms.map((form) => space.substitute(form, pointOf(this.tile, row, lane)));
  }
}
