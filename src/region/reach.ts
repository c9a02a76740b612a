/** The positions that several sweeps pass over, and the bounds of one loop that holds them all. */
import { constant, offset, subtract, type Linear } from "../presburger/linear.js";
import type { Limits } from "./extent.js";
import type { Nest } from "./nest.js";
import { isSymbolic, type Sweep } from "./sweeps.js";

/** A start is the greatest of its forms, and an end the least. */
export type Bound = readonly Linear[];

/** The direction in which a bound lets more positions in. */
type Outward = typeof START | typeof END;
const START = -1n;
const END = 1n;

/** The positions lie from the least of `starts` up to, and not including, the greatest of `ends`. */
export interface Reach {
  readonly starts: readonly Bound[];
  readonly ends: readonly Bound[];
}

/** A pin is a subscript of every store in its sweep, so the sweep stores nothing where the pin is negative. */
function positionsOf({ loop, pin }: Sweep): Limits {
  if (!pin) return { lower: [...loop.lower], upper: [...loop.upper] };
  return { lower: pin.terms.size > 0 ? [pin, constant(0n)] : [pin], upper: [offset(pin, 1n)] };
}

/** The most by which a bound lies further out than another. Infinity, if no constant is known to limit that. */
function excess(bound: Bound, other: Bound, outward: Outward): number {
  const beyond = (theirs: Linear): number[] =>
    bound
      .map((mine) => subtract(mine, theirs))
      .map((by) => (by.terms.size > 0 ? Infinity : Number(by.constant * outward)));
  return Math.max(...other.map((theirs) => Math.min(...beyond(theirs))));
}

/** The bounds that lie within no other, each moved so that it holds those within it once they are shifted. */
function outermost(bounds: readonly Bound[], shifts: readonly bigint[], outward: Outward): Bound[] {
  const table = bounds.map((bound) => bounds.map((other) => excess(bound, other, outward)));
  return bounds.flatMap((bound, at) => {
    if (table[at].some((by, other) => by <= 0 && (table[other][at] > 0 || other < at))) return [];
    const needed = table.map((row, inner) => (row[at] <= 0 ? row[at] + Number(shifts[inner] * outward) : -Infinity));
    return [bound.map((form) => offset(form, BigInt(Math.max(...needed)) * outward))];
  });
}

export function reachOf(sweeps: readonly Sweep[], shifts: readonly bigint[]): Reach {
  const ranges = sweeps.map(positionsOf);
  const [starts, ends] = [ranges.map(({ lower }) => lower), ranges.map(({ upper }) => upper)];
  return { starts: outermost(starts, shifts, START), ends: outermost(ends, shifts, END) };
}

/** Whether one loop can be given bounds that hold all the positions of the sweeps. */
export function canSpan(nest: Nest, sweeps: readonly Sweep[]): boolean {
  const { space } = nest;
  const forms = sweeps.flatMap(({ loop }) => [...loop.lower, ...loop.upper]);
  if (!space.variation(forms).invariant || forms.some((form) => space.mayFail(form))) return false;
  const unshifted = sweeps.map(() => 0n);
  const { starts, ends } = reachOf(sweeps, unshifted);
  return [starts, ends].every((bounds) => bounds.length === 1 || bounds.flat().every((form) => isSymbolic(nest, form)));
}

/**
 * The most by which their reach is longer than the sweeps together, whatever the symbols are. It may be Infinity.
 * Any sweep may start first and any may end last, so each such pair is measured against the sweep that suits it best.
 */
export function gapOf(sweeps: readonly Sweep[]): number {
  const ranges = sweeps.map(positionsOf);
  const shortest = ranges.map(({ lower, upper }) =>
    Math.max(0, -Math.max(...lower.map((start) => excess([start], upper, END)))),
  );
  const total = shortest.reduce((sum, length) => sum + length, 0);
  const gap = (start: Bound, end: Bound): number =>
    Math.min(
      ...ranges.map(
        ({ lower, upper }, at) => excess(start, lower, START) + excess(end, upper, END) - (total - shortest[at]),
      ),
    );
  return Math.max(0, ...ranges.flatMap(({ lower }) => ranges.map(({ upper }) => gap(lower, upper))));
}
