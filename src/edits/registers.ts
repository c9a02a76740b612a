/**
 * Gives register tiles their shape, once all edits are made. The marked loops of a statement sink to the bottom, with
 * the innermost of the others, which is the stream.
 *
 *     for i_tile { for i, unrolled { for k { for j { S } } } }      for i_tile { for k { tile { for i { for j { S } } } } }
 */
import type { Op, Value } from "../ir/ir.js";
import type { Linear } from "../presburger/linear.js";
import type { Space } from "../region/space.js";
import { isPointLoop, isStripLoop, leavesOf, sharedDepth, stripOf, treeFrom } from "../region/tree.js";
import type { Head, Leaf, LoopHead, RegistersHead, Region, Strip } from "../region/tree.js";
import { nameOf } from "./chain.js";
import { Unsupported } from "./edit.js";
import { packedLeaf } from "./pack.js";

export type Shape = Pick<RegistersHead, "rows" | "stream" | "lanes">;

/** The side of the tile along which a load may be packed, and the values that its copy would hold. */
export interface Packable {
  readonly side: "rows" | "lanes";
  readonly values: readonly Value[];
  /** The side of the squares in which the copy is made, if it transposes. */
  readonly square?: bigint;
  /** The copy takes the rows of a step as vectors. */
  readonly inVectors: boolean;
}

/** What the rules allow in a tile of that shape. */
export interface Allowance extends Omit<RegistersHead, "kind" | keyof Shape> {
  readonly packable: ReadonlyMap<Op, Packable>;
  /** If there is any, the tile may not be generated. */
  readonly faults: readonly string[];
}

interface Sunk extends Leaf {
  readonly outer: readonly Head[];
  readonly points: readonly LoopHead[];
}

export function withRegisterTiles(
  region: Region,
  allowanceFor: (shape: Shape, statements: readonly number[]) => Allowance,
): { region: Region; faults: string[] } {
  const leaves = leavesOf(region.tree).map((leaf) => sunk(leaf, region.nest.space));
  if (leaves.every(({ points }) => points.length === 0)) return { region, faults: [] };
  const faults: string[] = [];
  let made: Leaf[] = [];
  const packs: { at: number; tile: RegistersHead; packable: Allowance["packable"] }[] = [];
  for (const group of groupsOf(leaves)) {
    if (group[0].points.length === 0) {
      made.push(...group);
      continue;
    }
    const shape = shapeOf(group[0]);
    const {
      packable,
      faults: own,
      ...allowed
    } = allowanceFor(
      shape,
      group.map(({ statement }) => statement.position),
    );
    const tile: RegistersHead = { kind: "registers", ...shape, ...allowed };
    faults.push(...own);
    const kernel = Math.max(
      0,
      group.findIndex(({ statement }) => tile.kernels.includes(statement.position)),
    );
    if (own.length === 0) packs.push({ at: made.length + kernel, tile, packable });
    made.push(...group.map(({ statement, outer, points }) => ({ statement, path: [...outer, tile, ...points] })));
  }
  for (const { at, tile, packable } of packs) made = withPacks(region, made, at, tile, packable);
  return { region: { ...region, tree: treeFrom(made) }, faults };
}

function sunk(leaf: Leaf, space: Space): Sunk {
  const { path } = leaf;
  const last = path.findLastIndex((head) => isStripLoop(head) && head.purpose !== "tile");
  const loops = path.filter(isPointLoop);
  const stream = loops.findLast((head) => !head.purpose && path.indexOf(head) > last);
  const points = loops.some((head) => head.purpose) ? loops.filter((head) => head.purpose || head === stream) : [];
  const outer = path.filter((head) => !points.some((point) => point === head));
  const read = space.variation(points.length > 0 ? outer.flatMap(formsIn) : []).loops;
  const needed = points.find(({ loop }) => read.includes(loop.variable));
  if (needed) {
    const name = nameOf(needed.loop);
    throw new Unsupported(`the strips of a loop inside ${name} depend on it; make them with 'outside ${name}'`);
  }
  return { ...leaf, outer, points };
}

/** What a node is fixed by. The bounds of other loops are derived anew wherever they come to stand. */
function formsIn(head: Head): Linear[] {
  if (head.kind === "version") return head.test.map(({ expr }) => expr);
  return isStripLoop(head) ? [...head.loop.lower, ...head.strips.map(({ origin }) => origin)] : [];
}

/** Neighbours that stand in the same nodes, and in copies of the same loops, share a tile. */
function groupsOf(leaves: readonly Sunk[]): Sunk[][] {
  const isAlike = (a: Sunk, b: Sunk): boolean =>
    a.outer.length === b.outer.length &&
    sharedDepth(a.outer, b.outer) === a.outer.length &&
    a.points.length === b.points.length &&
    a.points.every(({ loop, purpose }) =>
      b.points.some((other) => other.loop.value === loop.value && other.purpose === purpose),
    );
  const groups: Sunk[][] = [];
  for (const leaf of leaves) {
    const last = groups.at(-1);
    if (last && isAlike(last[0], leaf)) last.push(leaf);
    else groups.push([leaf]);
  }
  return groups;
}

function shapeOf({ outer, points }: Sunk): Shape {
  const side = (purpose: "jam" | "vector"): Strip | undefined => {
    const head = points.find((each) => each.purpose === purpose);
    return head && stripOf(outer, head.loop, purpose);
  };
  return { rows: side("jam"), stream: points.find(({ purpose }) => !purpose)?.loop, lanes: side("vector") };
}

/** The copy is made once for all that stands in the node where it is made. */
function withPacks(
  region: Region,
  leaves: Leaf[],
  at: number,
  tile: RegistersHead,
  packable: Allowance["packable"],
): Leaf[] {
  return (["lanes", "rows"] as const).reduce((all, side) => {
    const { position } = all[at].statement;
    const asked = region.packs.filter(
      ({ statement, along }) => statement === position && along === tile[side]?.loop.value,
    );
    const loads = asked.flatMap(({ buffer }) => {
      const own = region.accesses.filter(
        (access) => access.buffer?.name === buffer && packable.get(access.op)?.side === side,
      );
      if (own.length > 0) return own.map(({ op }) => op);
      const along = tile[side] ? nameOf(tile[side].loop) : side;
      throw new Unsupported(
        `${buffer} is no operand that moves with ${along} and the loop inside the tile, that the other side of the tile reuses, and that may be copied ahead`,
      );
    });
    if (loads.length === 0) return all;
    const values = new Set(loads.flatMap((load) => packable.get(load)?.values ?? []));
    const squares = loads.map((load) => packable.get(load)?.square);
    const square = squares.every(Boolean) ? squares[0] : undefined;
    const inVectors = loads.every((load) => packable.get(load)?.inVectors);
    const { path } = packedLeaf(all[at], tile, { side, loads: new Set(loads), values, square, inVectors });
    const depth = sharedDepth(path, all[at].path);
    return all.map((leaf) =>
      leaf.path[depth - 1] === path[depth - 1] ? { ...leaf, path: leaf.path.toSpliced(depth, 0, path[depth]) } : leaf,
    );
  }, leaves);
}
