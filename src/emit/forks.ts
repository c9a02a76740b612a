/** The loops that get an OpenMP pragma, as the IR declares them or the rules find them. */
import type { Value as Cell } from "../datalog/values.js";
import { WorkLimitError } from "../datalog/work.js";
import { loopAt, loopId } from "../facts/entities.js";
import type { Op, Value } from "../ir/ir.js";
import { allOps, definedBy } from "../ir/printer/walk.js";
import type { Study } from "../passes/analysis.js";
import { subtract } from "../presburger/linear.js";
import type { Loop, LoopPosition, Nest } from "../region/nest.js";
import { bodyOf, walk } from "../ir/ops.js";
import { ask } from "./promises.js";

/** Threads start if the lengths of these `affine.for`s have a product of at least `least`. With none, they always do. */
export interface Fork {
  readonly loops: readonly Op[];
  readonly least: bigint;
}

const ALWAYS: Fork = { loops: [], least: 0n };

/** The variables of a function's `scf` loops that are declared parallel, and reduce nothing. */
export function scfForksIn(func: Op): Map<Value, Fork> {
  const forks = new Map<Value, Fork>();
  walk(func, (op) => {
    if (!/^scf\.(parallel|forall)$/.test(op.name) || op.results.length > 0) return;
    for (const variable of bodyOf(op).args) forks.set(variable, ALWAYS);
  });
  return forks;
}

/** The loops of a nest that are declared parallel, and if `inferred`, others that pay. */
export function forksOf(study: Study, inferred: boolean): [Loop, Fork][] {
  const declared = declaredIn(study.nest).map((loop): [Loop, Fork] => [loop, ALWAYS]);
  return inferred ? [...declared, ...inferredIn(study)] : declared;
}

/** A loop that runs once has no use for threads. */
function declaredIn({ statements }: Nest): Loop[] {
  const runsOnce = ({ lower, upper, step }: Loop): boolean =>
    upper.some((end) =>
      lower.map((start) => subtract(end, start)).some(({ terms, constant }) => terms.size === 0 && constant <= step),
    );
  return statements.flatMap(({ loops }) => loops.filter((loop) => loop.parallel && !runsOnce(loop)));
}

function inferredIn(study: Study): Map<Loop, Fork> {
  const { nest, database } = study;
  // A loop around several statements is parallel if each one's copy is.
  const isParallel = (loop: Loop, depth: number): boolean =>
    nest.statements.every(
      ({ loops }, at) => loops[depth] !== loop || ask(database, "parallel", loopId(at, depth))?.length,
    );
  const found = new Map<Loop, Fork>();
  const depthOf = (id: Cell): number => nest.statements[loopAt(id).statement].loops.length;
  try {
    const worthy = ask(database, "worth_forking", undefined, undefined) ?? [];
    // The deepest statement in a loop says most about its work.
    for (const [id, executions] of worthy.toSorted(([a], [b]) => depthOf(b) - depthOf(a))) {
      const { statement, depth } = loopAt(id);
      const loop = nest.statements[statement].loops[depth];
      if (!found.has(loop) && isParallel(loop, depth)) found.set(loop, forkOf(study, loopAt(id), BigInt(executions)));
    }
  } catch (error) {
    if (!(error instanceof WorkLimitError)) throw error;
  }
  return found;
}

/** A loop whose length cannot be computed ahead, as in a triangle, is taken to be as long as the one that forks. */
function forkOf({ nest, database }: Study, { statement, depth }: LoopPosition, executions: bigint): Fork {
  const chain = nest.statements[statement].loops.slice(depth);
  const inside = new Set(allOps([chain[0].op]).flatMap(definedBy));
  const loops: Op[] = [];
  let least = executions;
  chain.forEach(({ op }, at) => {
    const id = loopId(statement, depth + at);
    const holds = (relation: string): boolean => Boolean(ask(database, relation, id)?.length);
    const bounds = op.operands.slice(0, op.operands.length - op.results.length);
    const isComputable =
      op.name === "affine.for" && !holds("bound_may_fail") && !bounds.some((value) => inside.has(value));
    const isBounded = Boolean(ask(database, "trip_count", id, undefined)?.length);
    if (isComputable && !holds("constant_trips")) loops.push(op);
    else if (!isBounded && loops.includes(chain[0].op)) loops.push(chain[0].op);
    else least /= BigInt(ask(database, "trips", id, undefined)?.at(0)?.[1] ?? 1) || 1n;
  });
  return least > 1n ? { loops, least } : ALWAYS;
}
