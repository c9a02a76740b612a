/**
 * Cuts loops into strips, and runs the loops over strips outside them.
 *
 *     for i { for j { S } }      tile i 32, j 64      for i_block { for j_block { for i { for j { S } } } }
 */
import type { Linear } from "../presburger/linear.js";
import type { Condition, Loop } from "../region/nest.js";
import { stripMine } from "../region/strips.js";
import {
  restricted,
  stripOf,
  withinStrips,
  type Head,
  type LoopHead,
  type Purpose,
  type Region,
} from "../region/tree.js";
import { boundsAt, chainOf, contextIn, MADE_BY, nameOf, replaced, type Chain } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

export interface Tiling {
  readonly loops: readonly LoopRef[];
  readonly sizes: readonly bigint[];
  readonly outside?: LoopRef;
}

export function tile(region: Region, { loops, sizes, outside }: Tiling): Region {
  const around = outside ? [...loops, outside] : loops;
  return loops.reduce((tiled, _, at) => strip(tiled, chainOf(tiled, around), at, sizes[at], "tile"), region);
}

/** Cuts one loop of the chain. The loop over its strips goes outside the whole chain. */
export function strip(region: Region, chain: Chain, at: number, size: bigint, purpose: Purpose): Region {
  const head = chain.heads[at];
  const outer = stripOf(chain.path, head.loop);
  const start = outer?.origin ?? startOf(region, chain, head.loop);
  const first = !outer ? start : outer.size % size === 0n ? outer.first : undefined;
  const {
    loop,
    strip: made,
    conditions,
  } = stripMine(region.nest.space, head.loop, {
    start,
    size,
    length: outer?.size,
    role: purpose === "tile" ? "block" : "tile",
  });
  return withStrips(region, chain, [head], [{ kind: "loop", loop, strips: [{ ...made, first }], purpose }], conditions);
}

function depthOf({ heads, path }: Chain): number {
  return Math.min(...heads.map((head) => path.indexOf(head)));
}

/** A value at or below every iteration of the loop, in terms of the loops outside the chain. */
export function startOf({ nest }: Region, chain: Chain, loop: Loop): Linear {
  const context = contextIn(nest, chain.leaves, chain.path.slice(0, depthOf(chain)));
  return boundsAt(
    nest,
    context,
    loop,
    chain.inside.map(({ statement }) => statement),
  ).lower[0];
}

/** Puts loops over the strips of `cut` outside the chain. */
export function withStrips(
  region: Region,
  chain: Chain,
  cut: readonly LoopHead[],
  loops: readonly LoopHead[],
  conditions: readonly Condition[],
): Region {
  const depth = depthOf(chain);
  for (const { loop, purpose } of cut) {
    const advice = loops[0].purpose === "tile" ? "; tile it first" : ", and cannot be both";
    if (purpose) throw new Unsupported(`${nameOf(loop)} is ${MADE_BY[purpose]} already${advice}`);
    if (stripOf(chain.path.slice(depth), loop))
      throw new Unsupported(`${nameOf(loop)} has tiles further in; give the outer ones first`);
  }
  const mark = loops[0].purpose === "tile" ? undefined : loops[0].purpose;
  const inner = new Map<Head, Head>(
    chain.path.slice(depth).map((head) => {
      if (head.kind !== "loop") return [head, head];
      return [head, { ...withinStrips(head), ...(cut.includes(head) && { purpose: mark }) }];
    }),
  );
  const made = chain.inside.map(({ statement, path }) => ({
    statement: restricted(statement, conditions),
    path: [...path.slice(0, depth), ...loops, ...path.slice(depth).map((head) => inner.get(head) ?? head)],
  }));
  return replaced(region, chain, made);
}
