/** Finds the nests of a module. */
import type { Op } from "../ir/ir.js";
import { isGuard, isLoop } from "../schedule/extract.js";
import { replaceInside, symbolDefinedBy } from "../schedule/ops.js";
import { UserError } from "../source.js";
import type { Assistant } from "./pass.js";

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

type Finish = () => readonly Op[];

/** A nest that is started holds on to all that the rules derived for it. */
const MOST_AHEAD = 64;

/**
 * `rewriteNests` in two halves: `start` gives the function that finishes a nest. Nests are finished in order, but while the
 * assistant is behind, the next ones are started.
 */
export function rewriteNestsAhead(
  module: Op,
  assistant: Assistant | undefined,
  start: (loop: Op, functionName: string) => Finish,
): Op {
  if (!assistant) return rewriteNests(module, (loop, functionName) => start(loop, functionName)());
  const nests: [loop: Op, functionName: string][] = [];
  rewriteNests(module, (loop, functionName) => {
    nests.push([loop, functionName]);
    return [loop];
  });
  const started: (Finish | undefined)[] = [];
  let position = 0;

  function startEarly(index: number): Finish | undefined {
    try {
      return start(...nests[index]);
    } catch (error) {
      // It will come up again in its turn, after what there is to say of the nests before.
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  return rewriteNests(module, (loop, functionName) => {
    const early = started.shift();
    // A nest that holds others is a new op if one of those has changed.
    const finish = early && nests[position][0] === loop ? early : start(loop, functionName);
    position++;
    const most = Math.min(MOST_AHEAD, nests.length - position);
    while (started.length < most && assistant.isBehind()) started.push(startEarly(position + started.length));
    return finish();
  });
}
