/** Finds the nests of a module. */
import type { Op } from "../ir/ir.js";
import { isGuard, isLoop } from "../region/extract.js";
import { replaceInside, symbolDefinedBy } from "../ir/ops.js";

/**
 * Replaces each outermost loop by what `rewrite` gives for it. A nest may hold an op with a region, such as `scf.for`,
 * that holds other nests; those come first. `finish` then gets each function, and last the module.
 */
export function rewriteNests(
  module: Op,
  rewrite: (loop: Op, functionName: string) => readonly Op[],
  finish: (op: Op, functionName: string) => Op = (op) => op,
): Op {
  function outside(op: Op, functionName: string): readonly Op[] {
    if (op.regions.length === 0) return [op];
    if (isLoop(op)) return rewrite(inside(op, functionName), functionName);
    const name = (op.name !== "builtin.module" && symbolDefinedBy(op)) || functionName;
    const done = replaceInside(op, (inner) => outside(inner, name));
    return [op === module || name !== functionName ? finish(done, name) : done];
  }

  function inside(op: Op, functionName: string): Op {
    return replaceInside(op, (inner) =>
      isLoop(inner) || isGuard(inner) ? [inside(inner, functionName)] : outside(inner, functionName),
    );
  }

  return outside(module, "")[0];
}
