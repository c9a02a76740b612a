/** Sibling loops as sweeps: each passes over a range of positions, and several can pass over them together. */
import { variable, type Linear } from "../presburger/linear.js";
import type { Access } from "./accesses.js";
import type { Loop, Nest } from "./nest.js";
import { accessedBy } from "../ir/ops.js";

/** A loop directly inside the outermost one of a nest. */
export interface Sweep {
  readonly loop: Loop;
  /** The one row that it stores to, as a boundary condition does. All of it then runs at that position. */
  readonly pin?: Linear;
}

export function sweepsOf({ statements }: Nest): Sweep[] {
  return [...new Set(statements.map(({ loops }) => loops[1]))].map((loop) => ({ loop }));
}

/** The first subscript of a store to an element of a matrix, if no loop of the nest changes it. */
export function fixedRowOf(nest: Nest, { op, subscripts = [] }: Access): Linear | undefined {
  const isStore = accessedBy(op) !== undefined && op.results.length === 0;
  return isStore && subscripts.length > 1 && isSymbolic(nest, subscripts[0].form) ? subscripts[0].form : undefined;
}

/** The sweeps of the nest. Each of the set `pins`, which has a bit for each, is pinned to the row that it stores to. */
export function pinnedSweeps(nest: Nest, accesses: readonly Access[], pins: bigint): Sweep[] {
  return sweepsOf(nest).map(({ loop }, at) => {
    if (((pins >> BigInt(at)) & 1n) === 0n) return { loop };
    const own = accesses.filter(({ statement }) => nest.statements[statement].loops[1] === loop);
    return { loop, pin: own.flatMap((access) => fixedRowOf(nest, access) ?? [])[0] };
  });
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
