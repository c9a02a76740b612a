/** Compares a rewritten module with the original, to find the runs of ops that must be written again. */
import type { Block, Op, Region, Value } from "../ir.js";
import { allOps, definedBy } from "./walk.js";

export type Change =
  /** `op` stands in the source as it is, except for what changed in its regions. */
  | { readonly kind: "kept"; readonly op: Op; readonly regions: readonly RegionChanges[] }
  /** `added` take the place of `removed`. Either may be empty, and then a `neighbour` gives the place. */
  | {
      readonly kind: "replaced";
      readonly removed: readonly Op[];
      readonly added: readonly Op[];
      readonly neighbour: Op;
      readonly isAfter: boolean;
    };

export interface RegionChanges {
  readonly region: Region;
  readonly changes: readonly Change[];
}

/** False for a terminator that the source leaves out. */
export function isWritten({ span }: Op): boolean {
  return span !== undefined && span.start < span.end;
}

function sameValues(a: readonly Value[], b: readonly Value[]): boolean {
  return a.length === b.length && a.every((value, at) => value === b[at]);
}

/** Whether the text of `before`, outside the ops in its regions, also describes `after`. */
export function sameFrame(before: Op, after: Op): boolean {
  const sameBlock = (block: Block, other: Block): boolean =>
    // A block with no written op offers no place to insert one.
    block === other || (sameValues(block.args, other.args) && block.ops.some(isWritten));
  const sameRegion = ({ blocks }: Region, other: Region): boolean =>
    blocks.length === other.blocks.length && blocks.every((block, at) => sameBlock(block, other.blocks[at]));
  return (
    before.name === after.name &&
    before.attributes === after.attributes &&
    sameValues(before.operands, after.operands) &&
    sameValues(before.results, after.results) &&
    before.regions.length === after.regions.length &&
    before.regions.every((region, at) => sameRegion(region, after.regions[at]))
  );
}

/** The changes inside an op of the same frame. It adds to `pinned` the values whose names stand in text that stays. */
export function changesIn(before: Op, after: Op, pinned: Set<Value>): RegionChanges[] {
  for (const op of before === after ? allOps([before]) : [before]) for (const value of definedBy(op)) pinned.add(value);
  if (before === after) return [];
  return after.regions.map((region, index) => ({
    region,
    changes: region.blocks.flatMap((block, at) => align(before.regions[index].blocks[at], block, pinned)),
  }));
}

function align(before: Block, after: Block, pinned: Set<Value>): Change[] {
  const written = before.ops.filter(isWritten);
  const endsUnwritten = written.length < before.ops.length && after.ops.at(-1)?.operands.length === 0;
  const positions = new Map(written.map(({ span }, position) => [span?.start, position]));
  const changes: Change[] = [];
  let added: Op[] = [];
  let next = 0;
  const replaceUpTo = (position: number): void => {
    const removed = written.slice(next, position);
    for (const op of removed) for (const result of op.results) pinned.add(result);
    const isAfter = position === written.length;
    const neighbour = written[isAfter ? position - 1 : position];
    if (removed.length + added.length > 0) changes.push({ kind: "replaced", removed, added, neighbour, isAfter });
    [added, next] = [[], position + 1];
  };
  for (const op of endsUnwritten ? after.ops.slice(0, -1) : after.ops) {
    const position = positions.get(op.span?.start) ?? -1;
    if (position >= next && sameFrame(written[position], op)) {
      replaceUpTo(position);
      changes.push({ kind: "kept", op, regions: changesIn(written[position], op, pinned) });
    } else {
      added.push(op);
    }
  }
  replaceUpTo(written.length);
  return changes;
}
