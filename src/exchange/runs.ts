/** How far a region reaches in its block. */
import type { Op, Value } from "../ir/ir.js";
import { mayBeBuffer } from "../ir/ops.js";
import type { Analysis } from "../passes/analysis.js";
import { isGuard, isLoop } from "../region/extract.js";

export const isNest = (op: Op): boolean =>
  isLoop(op) || (isGuard(op) && op.regions.some(({ blocks }) => blocks.at(0)?.ops.some(isNest)));

/** Ops from one loop to a later one. Those that need nothing of them go before, and releases after. */
export interface Run {
  readonly length: number;
  readonly before: readonly Op[];
  readonly inside: readonly Op[];
  readonly after: readonly Op[];
}

export function runAt(ops: readonly Op[], { isPure }: Analysis): Run {
  const [before, inside, after]: Op[][] = [[], [], []];
  const defined = new Set<Value>();
  let run: Run = { length: 0, before, inside, after };
  for (const [at, op] of ops.entries()) {
    const isPlain =
      op.regions.length === 0 && op.results.length > 0 && (isPure(op) || /^memref\.alloca?$/.test(op.name));
    // Bounds and subscripts need values that stay the same throughout.
    const givesSize = op.results.some((result) => result.type?.kind === "index" || mayBeBuffer(result));
    if (op.name === "memref.dealloc") after.push(op);
    else if (isPlain && !op.operands.some((operand) => defined.has(operand))) before.push(op);
    else if (at > 0 && (givesSize || !(isPlain || isLoop(op) || isGuard(op) || /^affine\.(load|store)$/.test(op.name))))
      break;
    else inside.push(op);
    if (inside.at(-1) === op) for (const result of op.results) defined.add(result);
    if (isNest(op)) run = { length: at + 1, before: [...before], inside: [...inside], after: [...after] };
    if (givesSize && at === 0) break;
  }
  return run;
}
