/** Moves a function's allocations to its top, so that it can give up before it has stored anything. */
import { rewriteOps } from "../../edits/storage/editor.js";
import { opWith, type Op, type Value } from "../../ir/ir.js";
import { addDefinitions, bodyOf, walk } from "../../ir/ops.js";
import { isPure, withoutDeadValues } from "./dead-values.js";
import { unfit } from "./unfit.js";

/** It stands where a threaded loop has allocated, and gives the thread its part of the operand. */
export const OWN_PART = "scratch.own_part";

export interface Scratch {
  /** Allocations, each after the ops that compute its sizes. */
  readonly prologue: readonly Op[];
  /** Those of which each thread needs a copy. */
  readonly threaded: ReadonlySet<Op>;
  /** With no allocation and no release. */
  readonly body: readonly Op[];
}

export function scratchOf(given: Op): Scratch {
  const func = withoutDeadValues(given);
  const definitions = addDefinitions(new Map(), func);
  const { args } = bodyOf(func);
  const prologue = new Map<Op, Op>();
  const threaded = new Set<Op>();
  const inThreads = new Set<Op>();
  walk(func, (op) => op.name === "affine.parallel" && walk(op, (inner) => inThreads.add(inner)));

  function hoist(value: Value): void {
    const op = definitions.get(value);
    if (args.includes(value) || (op && prologue.has(op))) return;
    if (!op || !isPure(op) || op.name.includes("load")) unfit("it needs scratch memory whose size is not known ahead");
    op.operands.forEach(hoist);
    prologue.set(op, op);
  }

  walk(func, (op) => {
    if (op.name !== "memref.alloc") return;
    op.operands.forEach(hoist);
    const [{ name, type }] = op.results;
    const made = inThreads.has(op) ? opWith(op, { results: [{ name: `${name ?? "scratch"}_all`, type }] }) : op;
    if (made !== op) threaded.add(made);
    prologue.set(op, made);
  });
  const rest = rewriteOps(func, (op) => {
    const moved = prologue.get(op);
    if (moved && moved !== op) return [opWith(op, { name: OWN_PART, operands: moved.results })];
    return moved || op.name === "memref.dealloc" ? [] : undefined;
  });
  return { prologue: [...prologue.values()], threaded, body: bodyOf(rest).ops };
}
