/**
 * Fuses plain loops into the tiles of another. Each runs in the innermost strip of that loop, on its share of the strip.
 * In a loop over strips that it has no loop to pair with, it runs once: first if it stood before, and else last.
 *
 *     for j_block { for k_block { for i_tile { C += A * B } } }      for j_block { for k_block { for i_tile {
 *     for i { for j { C = f(C) } }                                     C += A * B
 *                                                                      if k_block is the last: for i, j: C = f(C) } } }
 */
import { implies } from "../presburger/bounds.js";
import { atLeast, offset, variable, type System } from "../presburger/linear.js";
import { inequalities } from "../region/domain.js";
import type { Condition, Loop } from "../region/nest.js";
import { conditionsOf, within } from "../region/strips.js";
import {
  isPointLoop,
  isStripLoop,
  leavesOf,
  restricted,
  sharedDepth,
  stripOf,
  treeFrom,
  withinStrips,
} from "../region/tree.js";
import type { Head, Leaf, Region } from "../region/tree.js";
import { boundsAt, contextIn, headOf, nameOf, statementsAt } from "./chain.js";
import { Unsupported, type FusionEdit } from "./edit.js";

export function join(
  region: Region,
  { loops, pairs = [], shifts, strip, paces }: FusionEdit & { kind: "fuse" },
): Region {
  const { nest } = region;
  if (shifts?.some((shift) => shift !== 0n) || strip || paces)
    throw new Unsupported("loops join tiles with no shift, and in the tiles' own strips");
  const leaves = leavesOf(region.tree);
  const groups = [loops, ...pairs].map((group) => group.map((ref) => headOf(nest, leaves, ref)));
  const under = (head: Head): Leaf[] => leaves.filter(({ path }) => path.includes(head));
  const tiled = groups[0].filter((head) => under(head).some(({ path }) => path.some(isStripLoop)));
  const host = tiled.length === 1 ? under(tiled[0])[0] : undefined;
  const last = host && stripOf(host.path, tiled[0].loop);
  if (!host || !last)
    throw new Unsupported("exactly one of the loops must have tiles of its own, and the others none in their nests");
  // The guests go in as far as a loop that they have a partner for has a strip, but into no register tile.
  const partnered = groups.flat().filter((head) => host.path.includes(head));
  const strips = [last, ...partnered.flatMap(({ loop }) => stripOf(host.path, loop, "tile") ?? [])];
  const around = host.path.slice(
    0,
    1 + host.path.findLastIndex((head) => isStripLoop(head) && head.strips.some((each) => strips.includes(each))),
  );
  const hosts = under(around[around.length - 1]);

  /** What keeps a leaf to its iterations of one loop over strips. */
  function share(leaf: Leaf, depth: number, isBefore: boolean, earlier: readonly Condition[]): System {
    const head = around[depth];
    if (head.kind === "version") return [];
    if (!isStripLoop(head) || head.loop.lower.length !== 1)
      throw new Unsupported(
        `${head.kind === "loop" ? nameOf(head.loop) : "a loop"} stands around the tiles, and not around the loops that join them`,
      );
    const [[start], [own], origin] = [head.loop.lower, head.strips, variable(head.loop.variable)];
    // The bounds of the loops around are no help: they will widen to hold the guest.
    const tests = around.slice(0, depth).flatMap((each) => (each.kind === "version" ? each.test : []));
    const known = [...tests, ...inequalities([...leaf.statement.domain, ...earlier], nest.space)];
    const paired = partnerOf(own.loop, leaf);
    if (paired) {
      if (!implies(known, atLeast(variable(paired.variable), start)))
        throw new Unsupported(`${nameOf(paired)} may start before the first tile`);
      return [atLeast(origin, start), ...within({ ...own, loop: paired })];
    }
    if (isBefore) return [atLeast(origin, start), atLeast(start, origin)];
    const context = contextIn(nest, leaves, around.slice(0, depth));
    const { upper } = boundsAt(nest, context, head.loop, statementsAt(leaves, head));
    if (upper.length > 1 || !implies(known, atLeast(offset(upper[0], -1n), start)))
      throw new Unsupported(`${nameOf(own.loop)} may have no last tile to run in`);
    return [
      atLeast(origin, start),
      atLeast(offset(upper[0], -1n), origin),
      atLeast(offset(origin, own.size), upper[0]),
    ];
  }

  function partnerOf(loop: Loop, { path }: Leaf): Loop | undefined {
    const group = groups.find((heads) =>
      heads.some((head) => head.loop.value === loop.value && host?.path.includes(head)),
    );
    return group?.find((head) => path.includes(head))?.loop;
  }

  // Statements that share a loop share its conditions too, which keeps values that they pass in one block.
  const known = new Map<string, Condition[]>();
  const sequential = new Map<Head, Head>();
  function moved(leaf: Leaf, isBefore: boolean): Leaf {
    const shared = sharedDepth(leaf.path, around);
    const conditions: Condition[] = [];
    for (let depth = shared; depth < around.length; depth++) {
      const [head, constraints] = [around[depth], share(leaf, depth, isBefore, conditions)];
      if (head.kind !== "loop") continue;
      const key = `${depth} ${isBefore} ${constraints.flatMap(({ expr }) => [...expr.terms.keys()]).join()}`;
      if (!known.has(key)) known.set(key, conditionsOf(constraints, head.loop, head.loop.variable));
      conditions.push(...(known.get(key) ?? []));
    }
    const own = leaf.path.slice(shared).map((head) => {
      if (!sequential.has(head)) sequential.set(head, isPointLoop(head) ? withinStrips(head) : head);
      return sequential.get(head) ?? head;
    });
    return { statement: restricted(leaf.statement, conditions), path: [...around, ...own] };
  }

  const guests = leaves.filter((leaf) => !hosts.includes(leaf) && groups[0].some((head) => leaf.path.includes(head)));
  const isBefore = (leaf: Leaf): boolean => leaves.indexOf(leaf) < leaves.indexOf(hosts[0]);
  const [before, after] = [true, false].map((side) =>
    guests.filter((leaf) => isBefore(leaf) === side).map((leaf) => moved(leaf, side)),
  );
  const rest = leaves.filter((leaf) => !guests.includes(leaf));
  return {
    ...region,
    tree: treeFrom(rest.toSpliced(rest.indexOf(hosts[0]), hosts.length, ...before, ...hosts, ...after)),
  };
}
