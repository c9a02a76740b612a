/** What the generator and the facts both need to know of a statement that rules/enable/straight.dl calls straight. */
import type { Op } from "../ir/ir.js";
import { subscriptsOf } from "./accesses.js";
import { stridesOf } from "./layout.js";
import type { Loop } from "./nest.js";
import { accessedBy, memrefOf } from "../ir/ops.js";
import type { Space } from "./space.js";

/** The loop takes a load or a store to the next element in memory, or the one before, and the memref's type says so. */
export function isContiguous(op: Op, { variable }: Loop, space: Space, step: 1n | -1n = 1n): boolean {
  const memref = accessedBy(op);
  const type = memref && memrefOf(memref);
  if (!type || stridesOf(type)?.at(-1) !== 1n) return false;
  const subscripts = subscriptsOf(op, space);
  return subscripts.every(({ form: { terms } }, dim) => {
    const hidden = [...terms.keys()].some((name) => name !== variable && space.get(name).loops.includes(variable));
    return !hidden && terms.get(variable) === (dim === subscripts.length - 1 ? step : undefined);
  });
}
