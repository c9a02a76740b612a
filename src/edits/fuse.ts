/**
 * Runs sibling loops together, each behind the first by its shift.
 *
 *     for i in [0, n): S(i)                       for i in [0, n + 1):
 *     for i in [0, n): T(i)       shift 1           if i < n: S(i)
 *                                                   if i > 0: T(i - 1)
 *
 * In strips, each keeps its loop, cut down to the strip.
 */
import { variable } from "../presburger/linear.js";
import { isStripLoop, leavesOf, restricted, treeFrom, type Leaf, type Region } from "../region/tree.js";
import { headOf } from "./chain.js";
import { Unsupported, type FusionEdit } from "./edit.js";
import { atPace, positionsOf } from "./pace.js";
import { join } from "./join.js";
import { headsOf, inStrips, shiftsFor, windowLoop, type Member } from "./windows.js";

export function fuse(region: Region, edit: FusionEdit & { kind: "fuse" }): Region {
  const { nest } = region;
  const all = leavesOf(region.tree);
  if (all.some(({ path }) => path.some(isStripLoop))) return join(region, edit);
  if (edit.pairs) throw new Unsupported("only loops that join tiles are fused in groups; fuse one depth a line");
  const shifts = shiftsFor(edit.loops.length, edit.shifts);
  const members = edit.loops.map((ref, at): Member => {
    const head = headOf(nest, all, ref);
    return { head, leaves: all.filter(({ path }) => path[0] === head), shift: shifts[at] };
  });
  if (members.some(({ leaves }) => leaves.length === 0)) throw new Unsupported("these loops do not stand side by side");
  const { strip = 1n, paces = members.map(() => 1n) } = edit;
  if (paces.length !== members.length)
    throw new Unsupported(`it needs a pace for each loop: ${members.length}, and not ${paces.length}`);
  if (edit.paces && strip > 1n) throw new Unsupported("it takes paces or a strip, and not both");
  const spanned = edit.paces ? members.map((member, at) => positionsOf(nest, member, paces[at])) : members;
  const { before, loop } = windowLoop(nest, spanned, strip, 0n, edit.paces && "strip");
  const { heads, conditions } = headsOf([loop]);
  const merged = (member: Member, at: number): Leaf[] =>
    atPace(nest, member, paces[at], loop).map(({ statement, path }) => ({
      statement: restricted(statement, conditions),
      path: [...heads, ...path],
    }));
  const fused =
    strip > 1n ? inStrips(members, heads, conditions, variable(loop.variable), strip) : members.flatMap(merged);
  // The fused loop stands where the last one stood, and so after other loops between them.
  const end = 1 + all.findLastIndex(({ path }) => members.some(({ head }) => head === path[0]));
  const others = all.slice(0, end).filter(({ path }) => !members.some(({ head }) => head === path[0]));
  return { ...region, before: [...region.before, ...before], tree: treeFrom([...others, ...fused, ...all.slice(end)]) };
}
