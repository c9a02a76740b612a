/** Has an operand of a register tile copied ahead, in the order in which the tiles read it. */
import {
  isStripLoop,
  packedLength,
  stripOf,
  type Head,
  type Leaf,
  type PackHead,
  type RegistersHead,
  type Region,
} from "../region/tree.js";
import { chainOf, nameOf } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

/** A greater buffer would stay in no cache. */
const MOST_ELEMENTS = 1n << 26n;

/** Which loads are meant is settled when the tile has its shape; see `packedLeaf`. */
export function pack(region: Region, buffer: string, along: LoopRef): Region {
  const { inside, heads } = chainOf(region, [along]);
  if (!heads[0].purpose) throw new Unsupported(`${nameOf(heads[0].loop)} is neither jammed nor vectorized`);
  const readers = inside.filter(({ statement: { position } }) =>
    region.accesses.some((access) => access.statement === position && access.buffer?.name === buffer),
  );
  if (readers.length === 0) throw new Unsupported(`${nameOf(heads[0].loop)} does not read ${buffer}`);
  const packs = readers.map(({ statement }) => ({ buffer, statement: statement.position, along: along.value }));
  return { ...region, packs: [...region.packs, ...packs] };
}

/** Rows are packed for each of their tiles, and lanes for each cache block, once the stream's block is known. */
export function packedLeaf(
  leaf: Leaf,
  tile: RegistersHead,
  { side, loads, values, square, inVectors }: Pick<PackHead, "side" | "loads" | "values" | "square" | "inVectors">,
): Leaf {
  const { statement, path } = leaf;
  const [own, other] = side === "rows" ? [tile.rows, tile.lanes] : [tile.lanes, tile.rows];
  const stream = tile.stream && stripOf(path, tile.stream);
  const across = own && (side === "rows" ? own : stripOf(path, own.loop, "tile"));
  if (!own || !other) throw new Unsupported("packing needs both a jammed and a vectorized loop");
  if (!stream) throw new Unsupported("packing needs a tiled loop that runs inside the register tile");
  if (!across) throw new Unsupported(`packing along ${nameOf(own.loop)} needs that loop tiled`);
  if (packedLength({ stream, across, size: own.size }) > MOST_ELEMENTS)
    throw new Unsupported(`the copy would have over ${MOST_ELEMENTS} elements`);
  const depth =
    1 +
    path.findLastIndex((head) => isStripLoop(head) && head.strips.some((each) => each === stream || each === across));
  const between = path.slice(
    depth,
    path.findIndex(({ kind }) => kind === "registers"),
  );
  const isOwnOutside = path.slice(0, depth).some((head) => isStripLoop(head) && head.strips.includes(own));
  if (between.some((head) => head.kind !== "pack" && !isStripLoop(head)) || (side === "lanes" && isOwnOutside))
    throw new Unsupported("packing needs the tiles directly outside the register tile");
  const head: Head = {
    kind: "pack",
    statement: statement.position,
    loads,
    values,
    square,
    inVectors,
    side,
    descends: tile.descends,
    stream,
    across,
    size: own.size,
    other: other.loop,
    narrowSize: side === "lanes" ? tile.narrow.at(0) : undefined,
  };
  return { statement, path: path.toSpliced(depth, 0, head) };
}
