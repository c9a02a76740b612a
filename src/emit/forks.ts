/** The loops that get an OpenMP pragma, as rules/emit/threads.dl gives them. */
import type { Database } from "../datalog/database.js";
import type { Value as Id } from "../datalog/values.js";
import { loopAt } from "../facts/entities.js";
import type { Op, Value } from "../ir/ir.js";
import { bodyOf, walk } from "../ir/ops.js";
import type { NestModel } from "../passes/analysis.js";
import type { Loop } from "../region/nest.js";
import { ask } from "./ask.js";

/** Threads start if the lengths of these `affine.for`s have a product of at least `least`. With none, they always do. */
export interface Fork {
  readonly loops: readonly Op[];
  readonly least: bigint;
}

const ALWAYS: Fork = { loops: [], least: 0n };

/** The variables of a function's loops that get the pragma for their op. */
export function scfForksIn(func: Op, rules: Database): Map<Value, Fork> {
  const forks = new Map<Value, Fork>();
  const forked = ask(rules, "forked_op");
  walk(func, (op) => {
    if (!forked.some(([name, results]) => name === op.name && results === op.results.length)) return;
    for (const variable of bodyOf(op).args) forks.set(variable, ALWAYS);
  });
  return forks;
}

/** The loops of a nest that are declared parallel, and if `inferred`, others that pay. */
export function forksOf({ nest, database }: NestModel, inferred: boolean): [Loop, Fork][] {
  const loopOf = (id: Id): Loop => nest.statements[loopAt(id).statement].loops[loopAt(id).depth];
  const forkOf = (id: Id, least: bigint): Fork => {
    const counts = ask(database, "fork_counts").filter(([loop]) => loop === id);
    counts.sort(([, a], [, b]) => loopAt(a).depth - loopAt(b).depth);
    return least > 1n ? { loops: counts.map(([, , counted]) => loopOf(counted).op), least } : ALWAYS;
  };
  const thresholds = inferred ? ask(database, "fork_threshold") : [];
  return [
    ...ask(database, "declared_fork").map(([id]): [Loop, Fork] => [loopOf(id), ALWAYS]),
    ...thresholds.map(([id, least]): [Loop, Fork] => [loopOf(id), forkOf(id, BigInt(least))]),
  ];
}
