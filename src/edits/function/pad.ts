/** Makes the rows of a temporary longer, and aligns the first. No subscript changes. */
import { aligned } from "../../ir/build.js";
import type { Op } from "../../ir/ir.js";
import { integerOf, memrefOf } from "../../ir/ops.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { resized } from "./contract.js";
import { Patch } from "./patch.js";

export function pad(sites: Sites, paddings: readonly (readonly [Site, bigint])[], alignment: bigint): Op {
  const patch = new Patch(sites);
  for (const [site, more] of paddings) {
    const [old] = site.op.results;
    const shape = memrefOf(old)?.shape ?? [];
    const longer = resized(site.op, new Map([[shape.length - 1, (shape.at(-1) ?? 0n) + more]]));
    const op = integerOf(longer, "alignment") === undefined ? aligned(longer, alignment) : longer;
    patch.replace(site, () => [op]);
    for (const user of sites.usersOf(old)) patch.redirect(user, old, op.results[0]);
  }
  return patch.apply();
}
