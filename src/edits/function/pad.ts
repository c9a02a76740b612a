/** Makes the rows of a temporary longer, and aligns the first. No subscript changes. */
import { integer } from "../../ir/attributes.js";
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
    const op = aligned(resized(site.op, new Map([[shape.length - 1, (shape.at(-1) ?? 0n) + more]])), alignment);
    patch.replace(site, () => [op]);
    for (const user of sites.usersOf(old)) patch.redirect(user, old, op.results[0]);
  }
  return patch.apply();
}

function aligned(op: Op, alignment: bigint): Op {
  if (integerOf(op, "alignment") !== undefined) return op;
  const attributes = new Map([...op.attributes, ["alignment", integer(alignment)]]);
  // No custom form of an alignment is read by every version of MLIR.
  return { ...op, attributes, spelling: { kind: "generic", properties: ["alignment", "operandSegmentSizes"] } };
}
