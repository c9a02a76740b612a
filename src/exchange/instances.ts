/** One op of each statement says which iteration of which statement of a scop it runs. Generated loops keep that true. */
import { rewriteOps } from "../edits/storage/editor.js";
import { opWith, type Op } from "../ir/ir.js";
import type { Scop } from "../languages/openscop/syntax.js";
import type { Linear } from "../presburger/linear.js";
import { isGuard, isLoop } from "../region/extract.js";
import type { Space } from "../region/space.js";
import { asOneLoop } from "./regions.js";

/** A scop whose statements stand in a module. */
export interface Tracked {
  /** Its place among the scops of the file. */
  readonly number: number;
  readonly scop: Scop;
  /** Its parameters, as a nest of those statements knows them. */
  readonly parametersIn: (space: Space) => readonly Linear[];
}

const opsIn = ({ regions }: Op): Op[] => regions.flatMap(({ blocks }) => blocks.flatMap(({ ops }) => ops));

/** The loops, guards and ops that now run the scop, as one nest. */
export function wholeOf(module: Op, { number }: Tracked): Op {
  const runs = (op: Op): boolean =>
    op.instance?.scop === number || ((isLoop(op) || isGuard(op)) && opsIn(op).some(runs));
  const within = (op: Op): Op[] => (runs(op) ? [op] : opsIn(op).flatMap(within));
  return asOneLoop(within(module));
}

export function withoutInstances(module: Op): Op {
  return rewriteOps(module, (op, done) => op.instance && [opWith(done, { instance: undefined })]);
}
