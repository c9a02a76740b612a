/** Moves loops down their block, each to just before another. */
import type { Op } from "../../ir/ir.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { Patch } from "./patch.js";

/** `delayed` has the releases that must wait, each with a task. */
export function move(
  sites: Sites,
  moves: readonly (readonly [Site, Site])[],
  delayed: readonly (readonly unknown[])[],
): Op {
  const patch = new Patch(sites);
  for (const [from, to] of moves.toSorted(([a], [b]) => a.number - b.number)) {
    patch.remove(from);
    patch.before(to, [from.op]);
  }
  patch.delay(delayed);
  return patch.apply();
}
