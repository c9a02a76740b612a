/**
 * The body of a register tile. Where the tile lies wholly in the domain of a kernel, for some stretch of the stream, the
 * kernel runs that stretch, and plain loops run what comes before and after. Plain loops run any other tile.
 */
import { atLeast, offset, subtract, variable, type Linear, type System } from "../../presburger/linear.js";
import { maySolve } from "../../presburger/omega.js";
import { inequalities } from "../../region/domain.js";
import type { Condition, Statement } from "../../region/nest.js";
import { conditionsOf, stripMine } from "../../region/strips.js";
import {
  leavesOf,
  restricted,
  statementsUnder,
  treeFrom,
  type RegistersHead,
  type Strip,
  type Tree,
} from "../../region/tree.js";
import { writeIf, type Place } from "../place.js";
import { boxOf, type Box, type Tile } from "./box.js";
import { writeKernel } from "./kernel.js";

type Side = "rows" | "lanes";

export function writeTile(place: Place, tile: RegistersHead, body: readonly Tree[]): void {
  writeSides(place, tile, body, ["rows", "lanes"]);
}

/** Where a loop has a constant length, its last tile is told from the others by its origin, and has its own size. */
function writeSides(place: Place, tile: RegistersHead, body: readonly Tree[], sides: readonly Side[]): void {
  if (sides.length === 0) return writeSized(place, tile, body);
  const { writer, context } = place;
  const [side, ...others] = sides;
  const strip = tile[side];
  const last = strip && lastStrip(strip, context.known);
  if (!strip || !last) return writeSides(place, tile, body, others);
  const given = (facts: System, sized: RegistersHead): void => writeSides(knowing(place, facts), sized, body, others);
  const notAfter = atLeast(last.origin, strip.origin);
  if (last.size === strip.size || !tile.shortened.has(side)) return given([notAfter], tile);

  const [before, at] = [atLeast(offset(last.origin, -strip.size), strip.origin), atLeast(strip.origin, last.origin)];
  const short = { ...tile, [side]: { ...strip, size: last.size }, ...(side === "lanes" && { narrow: [] }) };
  const writeLast = (): void => given([at, notAfter], short);
  if (!maySolve([...context.known, before])) return writeLast();
  writeIf(writer, [before], () => given([before], tile), writeLast);
}

/** The origin of the loop's last strip, and the iterations that are left for it. Nothing, if a later one may be run. */
function lastStrip({ loop, origin, size, first }: Strip, known: System): Pick<Strip, "origin" | "size"> | undefined {
  if (!first) return undefined;
  const lengths = loop.upper.map((end) => subtract(end, first)).filter(({ terms }) => terms.size === 0);
  const length = lengths.map(({ constant }) => constant).reduce((a, b) => (a > 0n && a < b ? a : b), 0n);
  if (length <= 0n) return undefined;
  const passed = ((length - 1n) / size) * size;
  if (maySolve([...known, atLeast(origin, offset(first, passed + size))])) return undefined;
  return { origin: offset(first, passed), size: length - passed };
}

function writeSized(place: Place, tile: RegistersHead & Tile, body: readonly Tree[]): void {
  const { writer, context, packed } = place;
  const { space } = writer.nest;
  const nodes = narrowed(place, body, []);
  const kernels = nodes.flatMap(statementsUnder).filter(({ position }) => tile.kernels.includes(position));
  const domainOf = ({ domain }: Statement): System => inequalities(domain, space);

  function writeCases([kernel, ...others]: readonly (Statement | undefined)[]): void {
    if (!kernel) return writeRest();
    const box = boxOf(domainOf(kernel), tile, context.known);
    if (!box) return writeCases(others);
    const then = (): void => writeWhole(knowing(place, box.test), kernel, box);
    writeIf(writer, box.test, then, () => writeCases(others));
  }

  function writeWhole(whole: Place, kernel: Statement, box: Box): void {
    const { stream } = tile;
    if (!stream) return writeKernel(writer, tile, kernel, box, packed);
    const from = (start: Linear): System[number] => atLeast(variable(stream.variable), start);
    const below = (end: Linear): System[number] => atLeast(offset(end, -1n), variable(stream.variable));
    const stretch = (constraints: System): void =>
      place.write(whole, narrowed(whole, nodes, conditionsOf(constraints, stream)));
    box.lower.forEach((start, at) => stretch([...box.lower.slice(0, at).map(from), below(start)]));
    writeKernel(writer, tile, kernel, box, packed);
    box.upper.forEach((end, at) => stretch([from(end), ...box.upper.slice(at + 1).map(below)]));
  }

  function writeRest(): void {
    const { lanes } = tile;
    const narrow = tile.narrow.at(0);
    if (!lanes || !narrow || lanes.size === narrow) return place.write(place, nodes);
    if (narrow > 1n) return writeParts(place, lanes, narrow);
    // Where rows are missing, no kernel would run, and plain loops over one lane would lose their vectors.
    const box = kernels.length > 0 && boxOf(domainOf(kernels[0]), { ...tile, lanes: undefined }, context.known);
    if (!box) return place.write(place, nodes);
    const hasRows = box.test.filter(({ expr }) => !expr.terms.has(lanes.loop.variable));
    const then = (): void => writeParts(knowing(place, hasRows), lanes, narrow);
    writeIf(writer, hasRows, then, () => place.write(place, nodes));
  }

  function writeParts(at: Place, lanes: Strip, size: bigint): void {
    const tiles = { start: lanes.origin, size, length: lanes.size, role: "rest" };
    const { loop, strip, conditions } = stripMine(space, lanes.loop, tiles);
    const part = { ...tile, lanes: strip, narrow: tile.narrow.slice(1), panel: tile.panel ?? lanes };
    const rest = narrowed(at, nodes, conditions);
    if (rest.length > 0) at.scan(at, loop, rest.flatMap(statementsUnder), (inside) => writeSized(inside, part, rest));
  }

  writeCases(kernels);
}

function knowing(place: Place, facts: System): Place {
  return { ...place, context: { ...place.context, known: [...place.context.known, ...facts] } };
}

/** The nodes, for the iterations at which the conditions hold. Statements that are left with none are dropped. */
function narrowed({ writer, context }: Place, nodes: readonly Tree[], conditions: readonly Condition[]): Tree[] {
  const leaves = leavesOf(nodes).map(({ statement, path }) => ({ statement: restricted(statement, conditions), path }));
  return treeFrom(
    leaves.filter(({ statement }) =>
      maySolve([...context.known, ...inequalities(statement.domain, writer.nest.space)]),
    ),
  );
}
