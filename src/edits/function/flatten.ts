/** Makes every access of an allocation name it directly. Its views go, and so does each `memref.dim` of it. */
import { integer } from "../../ir/attributes.js";
import { makeOp } from "../../ir/build.js";
import { opWith, type Op, type Value } from "../../ir/ir.js";
import { accessedBy, reshaped, memrefOf } from "../../ir/ops.js";
import { INDEX } from "../../ir/types.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { commonShapeOf } from "../../region/function/views.js";
import { Unsupported } from "../edit.js";
import { reading } from "../storage/editor.js";
import { withForms } from "./instance.js";
import { Patch } from "./patch.js";

export function flatten(sites: Sites, allocations: readonly Site[]): Op {
  const patch = new Patch(sites);
  const sizes = new Map<Value, Value>();
  for (const allocation of allocations) {
    const [old] = allocation.op.results;
    const [type, common] = [memrefOf(old), commonShapeOf(sites, old)];
    if (!type || !common) throw new Unsupported("its views have no common shape");
    const buffer = reshaped(old, type, common.shape);
    patch.replace(allocation, (op) => [opWith(op, { results: [buffer] })]);
    for (const view of common.views) patch.remove(view);
    for (const [site, forms] of common.accesses) {
      const isDirect = accessedBy(site.op) === old && common.shape.length === type.shape.length;
      if (!isDirect) patch.replace(site, (op) => [withForms(sites.space, op, forms)]);
      patch.redirect(site, accessedBy(site.op) ?? old, buffer);
    }
    for (const user of sites.usersOf(old)) {
      const { name, operands, results } = user.op;
      if (name === "memref.dealloc") patch.redirect(user, old, buffer);
      if (name !== "memref.dim") continue;
      const dim = Number(sites.space.formOf(operands[1]).constant);
      const size = type.shape[dim];
      const constant =
        size === undefined
          ? []
          : [opWith(makeOp("arith.constant", [], [], { value: integer(size, INDEX) }), { results })];
      patch.replace(user, () => constant);
      const operand = allocation.op.operands[type.shape.slice(0, dim).filter((each) => each === undefined).length];
      if (size === undefined) sizes.set(results[0], sizes.get(operand) ?? operand);
    }
  }
  return sizes.size > 0 ? reading(patch.apply(), sizes) : patch.apply();
}
