/** Whether what a loop leaves in a buffer of one element can be read afterwards. */
import type { Op, Value } from "../ir/ir.js";
import { accessedBy, walk } from "../ir/ops.js";

/**
 * False if each load of `cell` among `ops`, outside the loop with the induction variable `loop`, follows a store that
 * the loop cannot come after. Any use other than a load, a store or a `dealloc` counts as a read.
 */
export function isReadAfter(ops: readonly Op[], cell: Value, loop: Value): boolean {
  const isTheLoop = (op: Op): boolean => op.regions[0]?.blocks[0]?.args.includes(loop) ?? false;
  const holdsTheLoop = (op: Op): boolean => {
    let found = false;
    walk(op, (inner) => (found ||= isTheLoop(inner)));
    return found;
  };
  const reads = (block: readonly Op[], storedBefore: boolean): boolean => {
    let stored = storedBefore;
    return block.some((op) => {
      stored &&= !holdsTheLoop(op);
      if (isTheLoop(op)) return false;
      if (op.operands.includes(cell) && op.name !== "memref.dealloc") {
        if (accessedBy(op) !== cell || (op.results.length > 0 && !stored)) return true;
        stored = true;
      }
      return op.regions.some(({ blocks }) => blocks.some((inner) => reads(inner.ops, stored)));
    });
  };
  return reads(ops, false);
}

/** For each allocation, the op in whose regions all its uses are. */
export function ownersOfAllocations(module: Op): Map<Value, Op> {
  const owners = new Map<Value, Op>();
  walk(module, (owner) => {
    for (const { ops } of owner.regions.flatMap(({ blocks }) => blocks))
      for (const { name, results } of ops) if (/^memref\.alloca?$/.test(name)) owners.set(results[0], owner);
  });
  return owners;
}
