/**
 * Tiles a band of inner loops, for the caches and then for registers. With all three roles:
 *
 *     for each block of lanes, for each block of the stream:  pack the operands that the rows share
 *       for each tile of rows:                                 pack the operands that the lanes share
 *         for each tile of lanes:                              the register tile
 */
import { add, atLeast, constant, subtract, variable } from "../../presburger/linear.js";
import { simplify } from "../../presburger/project.js";
import { spanning } from "../../region/extent.js";
import { statementsIn, type Loop } from "../../region/nest.js";
import { boundsIn } from "../bounds.js";
import type { Tree } from "../generate.js";
import type { Packed } from "./kernel.js";
import { withPacked } from "./pack.js";
import type { Plan, Side, Strip } from "./plan.js";
import { emitIf, newLoop, scan, startOf, stripMine, within, type Place } from "./strips.js";
import { writePlain, writeTile } from "./tile.js";

type Role = "rows" | "stream" | "lanes";
type Strips = Partial<Record<Role, Strip>>;
type Inside = (place: Place, strips: Strips) => void;

/** The tree, with the plan's band written in blocks. The band's loops hold no other statement. */
export function blocked(tree: readonly Tree[], plan: Plan): Tree[] {
  const band = [plan.rows, plan.stream, plan.lanes].map((side) => side?.loop);
  const isOwn = (node: Tree): boolean =>
    node.kind === "loop" && band.includes(node.loop) && plan.statements.includes(statementsIn(node)[0]);
  const own = tree.filter(isOwn);
  if (own.length === 0)
    return tree.map((node) => (node.kind === "loop" ? { ...node, body: blocked(node.body, plan) } : node));
  const nodes = own.map(sequential);
  return tree.toSpliced(tree.indexOf(own[0]), own.length, {
    kind: "part",
    statements: plan.statements,
    write: (writer, context) => writeIfLong({ writer, context, nodes }, plan, own),
  });
}

/** Threads share blocks and tiles, and not the iterations within one. */
function sequential(node: Tree): Tree {
  return node.kind === "loop"
    ? { ...node, loop: { ...node.loop, parallel: false }, body: node.body.map(sequential) }
    : node;
}

function writeIfLong(place: Place, plan: Plan, plain: readonly Tree[]): void {
  const { writer, context } = place;
  const lengths = [plan.rows, plan.stream, plan.lanes].flatMap((side) =>
    side?.least ? spanning(boundsIn(context, side.loop, plan.statements, writer.nest.space), side.least) : [],
  );
  const test = simplify(lengths, context.known);
  if (test.length === 0) return writeBlocks(place, plan);
  const then = writer.block(() => writeBlocks(place, plan), true);
  emitIf(
    place,
    test,
    then,
    writer.block(() => writePlain({ ...place, nodes: plain }), true),
  );
}

function writeBlocks(top: Place, plan: Plan): void {
  /** Cuts the loop of a role into strips, within its strip in `outer` if it has one. */
  function level(
    role: Role,
    kind: "block" | "size",
    outer: Strips,
    place: Place,
    parallel: boolean,
    inside: Inside,
  ): void {
    const side = plan[role];
    if (!side || side[kind] < (kind === "block" || parallel ? 1n : 2n)) return inside(place, outer);
    const strip = { loop: side.loop, origin: outer[role]?.origin ?? startOf(place, side.loop), size: side[kind] };
    const names = { role: kind === "block" ? "block" : "tile", parallel, length: outer[role]?.size };
    stripMine(place, strip, names, (inner, made) => inside(inner, { ...outer, [role]: made }));
  }

  function writeTiles(place: Place, blocks: Strips): void {
    const { rows, stream, lanes, threads } = plan;
    if (plan.lanesFirst) {
      return level("lanes", "size", blocks, place, threads === "lanes", (inLanes, strips) =>
        level("rows", "size", strips, inLanes, false, (inTile, tiles) =>
          writeTile(inTile, plan, { rows: tiles.rows, lanes: tiles.lanes }, () => undefined),
        ),
      );
    }
    const packing = (
      at: Place,
      side: "rows" | "lanes",
      across: Strip | undefined,
      outer: Packed,
      inside: (packed: Packed) => void,
    ): void =>
      blocks.stream && across
        ? withPacked(at, plan, { side, stream: blocks.stream, across }, outer, inside)
        : inside(outer);
    packing(
      place,
      "lanes",
      blocks.lanes,
      () => undefined,
      (shared) =>
        level("rows", "size", blocks, place, threads === "rows", (inRows, strips) =>
          packing(inRows, "rows", strips.rows, shared, (packed) => {
            if (plan.kernels.length === 0) return writePlain(inRows);
            level("lanes", "size", strips, inRows, threads === "lanes" && !blocks.lanes, (inTile, tiles) => {
              const tile = { rows: rows && tiles.rows, stream: stream?.loop, lanes: lanes && tiles.lanes };
              writeTile(inTile, plan, tile, packed);
            });
          }),
        ),
    );
  }

  const inStream: Inside = (place, blocks) =>
    blocks.stream ? writeTiles(place, blocks) : level("stream", "block", blocks, place, false, writeTiles);
  if (plan.threads === "wave") return writeWave(top, plan, inStream);
  level("rows", "block", {}, top, false, (place, blocks) =>
    level("lanes", "block", blocks, place, plan.threads === "lanes", inStream),
  );
}

/** Block (a, b) needs only blocks with a lesser a or b, so those on one diagonal a + b can run at once. */
function writeWave(place: Place, plan: Plan, inside: Inside): void {
  const role = plan.lanes ? "lanes" : "stream";
  const [first, second] = [plan.rows, plan[role]];
  if (!first || !second) throw new Error("a wavefront needs two loops");
  const { space } = place.writer.nest;
  const [wave, along]: Loop[] = [newLoop(space, first.loop, "wave"), newLoop(space, first.loop, "block", true)];
  const [a, b] = [variable(along.variable), subtract(variable(wave.variable), variable(along.variable))];
  const stripOf = ({ loop, block }: Side, index: typeof a): Strip => ({
    loop,
    origin: add(startOf(place, loop), index, block),
    size: block,
  });
  const [rows, other] = [stripOf(first, a), stripOf(second, b)];
  const constraints = [atLeast(a, constant(0n)), atLeast(b, constant(0n)), ...within(rows), ...within(other)];
  scan(place, wave, constraints, (inWave) =>
    scan(inWave, along, [], (inner) => inside(inner, { rows, [role]: other })),
  );
}
