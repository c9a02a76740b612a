/** Statements that are simple enough to be unrolled and written with vectors. */
import { isAnnotated } from "../ir/dialects/annotations.js";
import type { Op, Value } from "../ir/ir.js";
import { isAffineAccess, subscriptsOf } from "./accesses.js";
import { stridesOf } from "./layout.js";
import type { Loop, Nest, Statement } from "./nest.js";
import { accessedBy, memrefOf } from "../ir/ops.js";
import type { Space } from "./space.js";

/** Each bounds the depth of a recursion, and the first also the size of the output. */
const MOST_OPS = 200;
const MOST_FLOATING = 1000;

/** These give each lane what they give a scalar. An op that is kept as text cannot be given other types. */
const ELEMENTWISE = /^(arith\.|math\.(sqrt|absf|absi|fma|floor|ceil|trunc|copysign)$)/;

/** A register tile merges accesses and folds the arithmetic of subscripts, which leaves no op for an annotation. */
function mustStay(op: Op): boolean {
  return (isAffineAccess(op) || op.results.at(0)?.type?.kind === "index") && isAnnotated(op);
}

/** No op has a region, and all that touch memory are affine loads and stores with affine subscripts. */
export function isStraight({ space, floating }: Nest, { ops }: Statement, isPure: (op: Op) => boolean): boolean {
  const isAffine = (op: Op): boolean =>
    subscriptsOf(op, space).every(({ form }) => space.isAffine(form) && !space.mayFail(form));
  return (
    ops.length <= MOST_OPS &&
    floating.size <= MOST_FLOATING &&
    ops.every((op) => op.regions.length === 0 && (isAffineAccess(op) ? isAffine(op) : isPure(op)) && !mustStay(op))
  );
}

/** A vector of these lies in memory as an array of them does. */
export function fillsBytes({ type }: Value): boolean {
  return (type?.kind === "integer" || type?.kind === "float") && [8, 16, 32, 64].includes(type.bits);
}

export function isElementwise({ floating }: Nest, { ops }: Statement): boolean {
  const isLane = (value: Value): boolean =>
    fillsBytes(value) || (value.type?.kind === "integer" && value.type.bits === 1);
  return ops.every((op) => {
    if (floating.has(op.results[0])) return true;
    if (isAffineAccess(op)) return fillsBytes(op.results[0] ?? op.operands[0]);
    return ELEMENTWISE.test(op.name) && !op.foreign && [...op.operands, ...op.results].every(isLane);
  });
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
