/**
 * Copies an operand into a buffer, in the order in which register tiles read it (Goto and van de Geijn, "Anatomy of
 * high-performance matrix multiplication", 2008). The values that rules/block/packed-values.dl names are computed
 * here, once. Only whole tiles are packed, and only where the source reads them.
 */
import type { Value } from "../../ir/ir.js";
import { copyOf } from "../../ir/ops.js";
import { INDEX } from "../../ir/types.js";
import {
  add,
  atLeast,
  constant,
  offset,
  scale,
  subtract,
  variable,
  type Linear,
  type System,
} from "../../presburger/linear.js";
import { inequalities } from "../../region/domain.js";
import { limitsOf, spanning, type Limits } from "../../region/extent.js";
import type { Statement } from "../../region/nest.js";
import { stripMine } from "../../region/strips.js";
import { restricted, type PackHead, type Strip } from "../../region/tree.js";
import { inForce } from "../../region/bounds.js";
import { emitIf, type Place } from "../place.js";
import {
  affineFor,
  affineLoad,
  affineStore,
  aligned,
  allocation,
  deallocation,
  madeFrom,
  region,
} from "../../ir/build.js";
import { Copies } from "./copies.js";
import { writeStream, type Packed } from "./kernel.js";
import { vectorOf } from "./memory.js";
import { boxOf, type Tile } from "./box.js";

const ALIGNMENT = 64n;

/** Packs the operands of one side, has `writeInside` write what reads them, and frees them. */
export function withPacked(
  place: Place,
  head: PackHead,
  statements: readonly Statement[],
  writeInside: (inside: Place) => void,
): void {
  const { writer, packed: outer } = place;
  const { side, stream, across, size, other, descends } = head;
  const found = statements.find(({ position }) => position === head.statement);
  if (!found) return writeInside(place);
  const statement = found;
  const values = [...new Set(statement.ops.flatMap(({ operands }) => operands))].filter((value) =>
    head.values.has(value),
  );
  if (values.length === 0) return writeInside(place);

  const buffers = values.map(({ type = INDEX }) =>
    writer.emit(aligned(allocation("packed", type, [stream.size * across.size]), ALIGNMENT)),
  );
  /** A tile's part of the buffer has a run of `size` elements for each step of the stream. */
  const index = (tile: Tile, row: bigint): Linear => {
    const before = scale(subtract((tile[side] ?? across).origin, across.origin), stream.size);
    return add(add(before, subtract(variable(stream.loop.variable), stream.origin), size), constant(row));
  };

  function pack({ context }: Place, { domain: conditions }: Statement, strip: Strip): void {
    const tile = { stream: stream.loop, [side]: strip, descends };
    const domain = inequalities(inForce(conditions, context.open), writer.nest.space);
    const box = boxOf(exactShadow(domain, other.variable), tile, context.known);
    if (!box) return;
    const { square } = head;
    const write = (): void => {
      if (!square) return copySteps(tile, strip, box);
      for (let lane = 0n; lane < size; lane += square)
        copySquares(tile, { ...strip, origin: offset(strip.origin, lane), size: square }, box);
    };
    emitIf(writer, box.test, writer.block(write, true), []);
  }

  /** `part` is the tile's side, or some of its lanes. */
  function copySteps(tile: Tile, part: Strip, limits: Limits): void {
    const copies = new Copies(writer, statement, { ...tile, [side]: part });
    const first = subtract(part.origin, (tile[side] ?? part).origin).constant;
    writeStream(copies, stream.loop, limits, [], () => {
      store(copies, (row) => index(tile, first + row));
      return [];
    });
  }

  /** The steps of the stream are the rows of a square. The last ones may fill none. */
  function copySquares(tile: Tile, lanes: Strip, { lower, upper }: Limits): void {
    const step = variable(stream.loop.variable);
    const rows = { loop: stream.loop, origin: step, size: lanes.size };
    const copies = new Copies(writer, statement, { rows, lanes }, { transposed: head.loads, interleaved: new Set() });
    const first = subtract(lanes.origin, (tile.lanes ?? lanes).origin).constant;
    const range = { lower: writer.apply(lower), upper: writer.apply(upper), step: lanes.size };
    const counter = copyOf(stream.loop.value);
    const body = writer.block(() => {
      writer.bind(stream.loop.value, counter);
      const whole = copies.block(() => store(copies, (row) => index(tile, first + row * size)));
      const rest = writer.block(() => copySteps(tile, lanes, { lower: [step], upper }), true);
      const fits = upper.map((end) => atLeast(end, offset(step, lanes.size)));
      emitIf(writer, fits, whole, rest);
    }, true);
    writer.emit(madeFrom(stream.loop.op, affineFor(range, region([counter], body))));
  }

  function store(copies: Copies, indexOf: (row: bigint) => Linear): void {
    const name = side === "lanes" ? "affine.vector_store" : "affine.store";
    values.forEach((value, at) => {
      for (const row of copies.rows) {
        const stored = copies.spread(copies.value(value, row, () => undefined));
        writer.emit(affineStore(stored, buffers[at], writer.apply([indexOf(row)]), name));
      }
    });
  }

  if (side === "rows") pack(place, statement, across);
  else {
    const tiles = { start: across.origin, size, length: across.size, role: "pack" };
    const { loop, strip, conditions } = stripMine(writer.nest.space, across.loop, tiles);
    const inStrip = restricted(statement, conditions);
    place.scan(place, loop, [inStrip], (inside) => pack(inside, inStrip, strip));
  }
  const packed: Packed = (copies, value, row) => {
    const { tile, whole } = copies;
    const buffer = buffers[values.indexOf(value)] as Value | undefined;
    if (!buffer || whole[side]?.size !== size) return outer(copies, value, row);
    const passed = tile.lanes && whole.lanes ? subtract(tile.lanes.origin, whole.lanes.origin).constant : 0n;
    const lane = descends && tile.lanes ? size - passed - tile.lanes.size : passed;
    const [at, type] = side === "rows" ? [index(whole, row)] : [index(whole, lane), vectorOf(tile, value)];
    return copies.once([buffer, side === "rows" ? row : lane], () => [
      writer.emit(affineLoad(buffer, writer.apply([at]), type)),
    ])[0];
  };
  writeInside({ ...place, packed });
  for (const buffer of buffers) writer.emit(deallocation(buffer));
}

/** The points for which some value of the variable lies in the domain. Exact, since its coefficients are 1 and -1. */
function exactShadow(domain: System, name: string): System {
  return [...domain.filter(({ expr }) => !expr.terms.has(name)), ...spanning(limitsOf(domain, name))];
}
