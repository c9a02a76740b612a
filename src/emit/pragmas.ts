/** What stands before the loops of a function, from one model of each nest. */
import type { Op, Value } from "../ir/ir.js";
import type { Analysis } from "../passes/analysis.js";
import { rewriteNests } from "../passes/nests.js";
import { forksOf, scfForksIn, type Fork } from "./forks.js";
import { hintsOf, type Hint } from "./hints.js";

/** By the variables of the loops. */
interface Pragmas {
  readonly forks: ReadonlyMap<Value, Fork>;
  readonly hints: ReadonlyMap<Value, Hint>;
}

export function pragmasIn(func: Op, analysis: Analysis, infersThreads: boolean): Pragmas {
  const forks = scfForksIn(func, analysis.database);
  const hints = new Map<Value, Hint>();
  rewriteNests(func, (root, name) => {
    const model = analysis.model(analysis.nestAt(root), name);
    for (const [{ value }, fork] of forksOf(model, infersThreads)) forks.set(value, fork);
    for (const [{ value }, hint] of hintsOf(model)) hints.set(value, hint);
    return [root];
  });
  return { forks, hints };
}
