/** Lets allocations take over the memory of earlier ones. A line of them has one allocation, and the last one's release. */
import type { Op } from "../../ir/ir.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { Patch } from "./patch.js";

/** In each pair, the second takes over from the first. */
export function reuse(sites: Sites, pairs: readonly (readonly [Site, Site])[]): Op {
  const patch = new Patch(sites);
  const next = new Map(pairs);
  const heirs = new Set(next.values());
  for (const first of [...next.keys()].filter((site) => !heirs.has(site))) {
    const line = [first];
    for (let heir = next.get(first); heir; heir = next.get(heir)) line.push(heir);
    const earliest = line.reduce((a, b) => (b.number < a.number ? b : a));
    for (const allocation of line) {
      const [old] = allocation.op.results;
      if (allocation !== earliest) patch.remove(allocation);
      for (const user of sites.usersOf(old)) {
        if (user.op.name === "memref.dealloc" && next.has(allocation)) patch.remove(user);
        else patch.redirect(user, old, earliest.op.results[0]);
      }
    }
  }
  return patch.apply();
}
