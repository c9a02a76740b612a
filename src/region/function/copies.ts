/** Which copies affine loops can stand for. */
import { isScalar, memrefOf } from "../../ir/ops.js";
import type { Site } from "./sites.js";

/** A size that the types leave open is a valid bound only if it is taken directly in the function's body. */
export function hasLoopForm({ op, parent }: Site): boolean {
  const [from, to] = op.operands.map(memrefOf);
  if (op.name !== "memref.copy" || !from || !to || !isScalar({ type: from.element })) return false;
  return !parent || from.shape.every((size, dim) => (size ?? to.shape[dim]) !== undefined);
}
