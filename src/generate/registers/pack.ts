/**
 * Copies an operand into a buffer, in the order in which register tiles read it (Goto and van de Geijn, "Anatomy of
 * high-performance matrix multiplication", 2008). The values that rules/block/packed-values.dl names are computed
 * here, once. Only whole tiles and narrow ones are packed, and only where the source reads them.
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
import { packedLength, restricted, type PackHead, type Strip } from "../../region/tree.js";
import { inForce } from "../../region/bounds.js";
import { emitIf, writeIf, type Place } from "../place.js";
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
import { vectorOf, wideLanes } from "./memory.js";
import { boxOf } from "./box.js";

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
    writer.emit(aligned(allocation("packed", type, [packedLength(head)]), ALIGNMENT)),
  );
  /** A tile's part of the buffer has a run of `size` elements for each step of the stream. */
  const index = (panel: Strip, within: Linear): Linear => {
    const before = scale(subtract(panel.origin, across.origin), stream.size);
    return add(add(before, subtract(variable(stream.loop.variable), stream.origin), size), within);
  };
  /** Where some of a tile's lanes, or all of its rows, start in such a run. */
  const startOf = (part: Strip, panel: Strip): Linear => {
    const passed = subtract(part.origin, panel.origin);
    return descends && side === "lanes" ? subtract(constant(size - part.size), passed) : passed;
  };
  const readIn = ({ context }: Place, { domain }: Statement): System =>
    exactShadow(inequalities(inForce(domain, context.open), writer.nest.space), other.variable);
  // Where the lanes bound the stream, a narrow tile may run steps for which the whole one was not packed.
  const isCoupled = readIn(place, statement).some(
    ({ expr: { terms } }) => terms.has(stream.loop.variable) && terms.has(across.loop.variable),
  );
  const narrow = isCoupled || head.narrowSize === size ? undefined : head.narrowSize;

  function pack(at: Place, reader: Statement, panel: Strip): void {
    const box = boxOf(readIn(at, reader), { stream: stream.loop, [side]: panel }, at.context.known);
    const writeRest = (): void => {
      if (narrow) inStrips(at, reader, panel, narrow, (inside, own, part) => packNarrow(inside, own, part, panel));
    };
    if (!box) return writeRest();
    const { square } = head;
    const write = (): void => {
      if (head.inVectors) return copyRows(panel, box);
      if (!square) return copySteps(panel, panel, box);
      for (let lane = 0n; lane < size; lane += square)
        copySquares(panel, { ...panel, origin: offset(panel.origin, lane), size: square }, box);
    };
    writeIf(writer, box.test, write, writeRest);
  }

  function packNarrow(at: Place, reader: Statement, lanes: Strip, panel: Strip): void {
    const box = boxOf(readIn(at, reader), { stream: stream.loop, lanes }, at.context.known);
    if (box) writeIf(writer, box.test, () => copySteps(panel, lanes, box));
  }

  /** `part` is the tile's side, or some of its lanes. */
  function copySteps(panel: Strip, part: Strip, limits: Limits): void {
    const copies = new Copies(writer, statement, { stream: stream.loop, [side]: part, descends });
    writeStream(copies, stream.loop, limits, [], () => {
      store(copies, (row) => index(panel, offset(startOf(part, panel), row)));
      return [];
    });
  }

  /** The rows of the tile are the lanes of their copy. */
  function copyRows(rows: Strip, limits: Limits): void {
    const copies = new Copies(writer, statement, { stream: stream.loop, lanes: rows });
    writeStream(copies, stream.loop, limits, [], () => {
      for (const piece of copies.pieces()) store(piece, () => index(rows, startOf(piece.tile.lanes ?? rows, rows)));
      return [];
    });
  }

  /** The steps of the stream are the rows of a square. The last ones may fill none. */
  function copySquares(panel: Strip, lanes: Strip, { lower, upper }: Limits): void {
    const step = variable(stream.loop.variable);
    const rows = { loop: stream.loop, origin: step, size: lanes.size };
    const copies = new Copies(writer, statement, { rows, lanes }, { transposed: head.loads, interleaved: new Set() });
    const range = { lower: writer.apply(lower), upper: writer.apply(upper), step: lanes.size };
    const counter = copyOf(stream.loop.value);
    const body = writer.block(() => {
      writer.bind(stream.loop.value, counter);
      const whole = copies.block(() => store(copies, (row) => index(panel, offset(startOf(lanes, panel), row * size))));
      const rest = writer.block(() => copySteps(panel, lanes, { lower: [step], upper }), true);
      const fits = upper.map((end) => atLeast(end, offset(step, lanes.size)));
      emitIf(writer, fits, whole, rest);
    }, true);
    writer.emit(madeFrom(stream.loop.op, affineFor(range, region([counter], body))));
  }

  function store(copies: Copies, indexOf: (row: bigint) => Linear): void {
    const name = wideLanes(copies.tile) ? "affine.vector_store" : "affine.store";
    values.forEach((value, at) => {
      for (const row of copies.rows) {
        const stored = copies.spread(copies.value(value, row, () => undefined));
        writer.emit(affineStore(stored, buffers[at], writer.apply([indexOf(row)]), name));
      }
    });
  }

  if (side === "rows") pack(place, statement, across);
  else inStrips(place, statement, across, size, pack);
  const packed: Packed = (copies, value, row) => {
    const { tile, whole } = copies;
    const buffer = buffers[values.indexOf(value)] as Value | undefined;
    const panel = (whole.lanes?.size === narrow && whole.panel) || whole[side];
    if (!buffer || panel?.size !== size) return outer(copies, value, row);
    const [within, type] =
      side === "rows" ? [constant(row)] : [startOf(tile.lanes ?? panel, panel), vectorOf(tile, value)];
    return copies.once([buffer, within.constant], () => [
      writer.emit(affineLoad(buffer, writer.apply([index(panel, within)]), type)),
    ])[0];
  };
  writeInside({ ...place, packed });
  for (const buffer of buffers) writer.emit(deallocation(buffer));
}

/** A loop over the parts of a strip that have this size. */
function inStrips(
  place: Place,
  statement: Statement,
  whole: Strip,
  size: bigint,
  write: (inside: Place, restricted: Statement, part: Strip) => void,
): void {
  const tiles = { start: whole.origin, size, length: whole.size, role: "pack" };
  const { loop, strip, conditions } = stripMine(place.writer.nest.space, whole.loop, tiles);
  const inStrip = restricted(statement, conditions);
  place.scan(place, loop, [inStrip], (inside) => write(inside, inStrip, strip));
}

/** The points for which some value of the variable lies in the domain. Exact, since its coefficients are 1 and -1. */
function exactShadow(domain: System, name: string): System {
  return [...domain.filter(({ expr }) => !expr.terms.has(name)), ...spanning(limitsOf(domain, name))];
}
