/** Sibling loops as sweeps: each passes over a range of positions, and several can pass over them together. */
import type { Op } from "../ir/ir.js";
import { variable, type Linear } from "../presburger/linear.js";
import type { Access } from "./accesses.js";
import { isLoop } from "./extract.js";
import type { Loop, Nest } from "./nest.js";
import { accessedBy, bodyOf, memrefOf, walk } from "../ir/ops.js";
import { formKey } from "./space.js";

/** A loop directly inside the outermost one of a nest. */
export interface Sweep {
  readonly loop: Loop;
  /** The one row that it stores to, as a boundary condition does. All of it then runs at that position. */
  readonly pin?: Linear;
}

/** The work on a run of sweeps grows with the square of these. See docs/fusion.md. */
export const MOST_SWEEPS = 8;
const MOST_ACCESSES = 40;

/** A loop with one variable and no results, within the limit on work. The rules judge what it holds. */
export function isSweep(loop: Op): boolean {
  if (!isLoop(loop) || bodyOf(loop).args.length > 1 || loop.results.length > 0) return false;
  let accesses = 0;
  walk(loop, ({ operands }) => {
    if (operands.some(memrefOf)) accesses++;
  });
  return accesses <= MOST_ACCESSES;
}

export function isLoad(op: Op): boolean {
  return op.results.length > 0 && accessedBy(op) !== undefined;
}

export function sweepsOf({ statements }: Nest): Sweep[] {
  return [...new Set(statements.map(({ loops }) => loops[1]))].map((loop) => ({ loop }));
}

export function pinned({ loop }: Sweep, nest: Nest, accesses: readonly Access[]): Sweep {
  const stores = accesses.filter(({ op, statement }) => !isLoad(op) && nest.statements[statement].loops[1] === loop);
  const rows = stores.map(({ subscripts = [] }) => (subscripts.length > 1 ? subscripts[0].form : undefined));
  const [pin] = rows;
  const isOneRow = pin && rows.every((row) => row && formKey(row) === formKey(pin));
  return isOneRow && isSymbolic(nest, pin) ? { loop, pin } : { loop };
}

export function positionOf({ loop, pin }: Sweep): Linear {
  return pin ?? variable(loop.variable);
}

/** The form reads only symbols from outside the nest. */
export function isSymbolic(nest: Nest, { terms }: Linear): boolean {
  return [...terms.keys()].every((name) => {
    const meaning = nest.space.get(name);
    if (meaning.kind === "division") return isSymbolic(nest, meaning.numerator);
    return meaning.kind === "value" && nest.space.symbols.has(name) && !nest.depths.has(meaning.value);
  });
}
