/** Walks over the IR. */
import type { Op, Region, Value } from "../ir.js";

/** The ops and all that they hold, each before its contents. */
export function allOps(ops: readonly Op[], found: Op[] = []): Op[] {
  ops.forEach((op) => {
    found.push(op);
    if (op.regions.length > 0) for (const region of op.regions) allOpsIn(region, found);
  });
  return found;
}

export function allOpsIn({ blocks }: Region, found: Op[] = []): Op[] {
  for (const { ops } of blocks) allOps(ops, found);
  return found;
}

/** An op's results, and the arguments of its own blocks. */
export function definedBy({ results, regions }: Op): readonly Value[] {
  let values = results;
  for (const { blocks } of regions)
    values = values.concat(blocks.length === 1 ? blocks[0].args : blocks.flatMap(({ args }) => args));
  return values;
}
