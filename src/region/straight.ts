/** What the generator and the facts both need to know of a statement that rules/enable/straight.dl calls straight. */
import type { Op, Value } from "../ir/ir.js";
import { subscriptsOf } from "./accesses.js";
import { stridesOf } from "./layout.js";
import type { Loop, Nest, Statement } from "./nest.js";
import { accessedBy, memrefOf } from "../ir/ops.js";
import type { Space } from "./space.js";

/** A vector of these lies in memory as an array of them does. */
function fillsBytes({ type }: Value): boolean {
  return (type?.kind === "integer" || type?.kind === "float") && [8, 16, 32, 64].includes(type.bits);
}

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

/** The values that a statement computes from one of its loads and from invariants alone, with that load. */
export function derivedValues({ space, floating, depths }: Nest, { ops }: Statement): Map<Value, Op> {
  const derived = new Map<Value, Op>();
  const isInvariant = (value: Value): boolean =>
    !depths.has(value) || (floating.has(value) && space.variation([space.formOf(value)]).invariant);
  for (const op of ops) {
    const loads = new Set(
      op.operands.filter((operand) => !isInvariant(operand)).map((operand) => derived.get(operand)),
    );
    const [load] = op.name === "affine.load" ? [op] : loads.size === 1 ? loads : [];
    if (load && op.results.length === 1 && (load === op || fillsBytes(op.results[0]))) derived.set(op.results[0], load);
  }
  return derived;
}
