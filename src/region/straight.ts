/** What the generator and the facts both need to know of a statement that rules/enable/straight.dl calls straight. */
import type { Op } from "../ir/ir.js";
import { subscriptsOf } from "./accesses.js";
import { stridesOf } from "./layout.js";
import type { Loop } from "./nest.js";
import { accessedBy, memrefOf } from "../ir/ops.js";
import type { Space } from "./space.js";

/** The loop takes a load or a store to the next element in memory, or the one before, and the memref's type says so. */
export function isContiguous(op: Op, loop: Loop, space: Space, step: 1n | -1n = 1n): boolean {
  return stepInRow(op, loop, space) === step;
}

/** How many elements the loop takes the access along a row that is contiguous in memory, if that is all that it does. */
export function stepInRow(op: Op, { variable }: Loop, space: Space): bigint | undefined {
  const memref = accessedBy(op);
  const type = memref && memrefOf(memref);
  if (!type || stridesOf(type)?.at(-1) !== 1n) return undefined;
  const subscripts = subscriptsOf(op, space);
  const staysInRow = subscripts.every(({ form: { terms } }, dim) => {
    const hidden = [...terms.keys()].some((name) => name !== variable && space.get(name).loops.includes(variable));
    return !hidden && (dim === subscripts.length - 1 || !terms.has(variable));
  });
  return staysInRow ? subscripts.at(-1)?.form.terms.get(variable) : undefined;
}
