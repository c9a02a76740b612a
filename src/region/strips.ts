/** Strip-mining: a new loop, and conditions on domains, from which the generator derives all bounds. */
import { opWith } from "../ir/ir.js";
import { atLeast, offset, variable, type Linear, type System } from "../presburger/linear.js";
import type { Condition, Loop } from "./nest.js";
import type { Space } from "./space.js";
import type { Strip } from "./tree.js";

/** A new loop, named after the one that it comes from. Its bounds are left to the generator. */
export function newLoop(space: Space, from: Loop, role: string): Loop {
  const name = from.value.name ?? "";
  const value = { name: /^[a-z]\w*$/i.test(name) ? `${name}_${role}` : role, type: from.value.type };
  return {
    variable: space.addLoop(value),
    value,
    op: opWith(from.op, {}),
    lower: [],
    upper: [],
    step: 1n,
    parallel: false,
  };
}

export function conditionsOf(constraints: System, { op }: Loop, strip?: string): Condition[] {
  // With an op of its own, a condition does not pass for one of the loop's bounds.
  return constraints.map((constraint) => ({ constraints: [constraint], negated: false, op: opWith(op, {}), strip }));
}

export function within({ loop, origin, size }: Strip): System {
  return [atLeast(variable(loop.variable), origin), atLeast(offset(origin, size - 1n), variable(loop.variable))];
}

export interface StripMined {
  /** Runs over the origins of the strips. */
  readonly loop: Loop;
  readonly strip: Strip;
  /** Keep a statement to the strip. */
  readonly conditions: readonly Condition[];
}

/** Strips of `size` from `start` on, which is at or below every iteration. They fill an outer strip of `length`, if given. */
export function stripMine(
  space: Space,
  source: Loop,
  { start, size, length, role }: { start: Linear; size: bigint; length?: bigint; role: string },
): StripMined {
  const loop = { ...newLoop(space, source, role), lower: [start], step: size };
  const strip = { loop: source, origin: variable(loop.variable), size };
  const last = length && length % size === 0n ? [atLeast(offset(start, length - size), strip.origin)] : [];
  const constraints = [atLeast(strip.origin, start), ...last, ...within(strip)];
  return { loop, strip, conditions: conditionsOf(constraints, loop, loop.variable) };
}
