/** What must hold for a nest to run at all: the bounds of the loops and the tests around it. */
import type { Op, Value } from "../ir/ir.js";
import { bodyOf, walk } from "../ir/ops.js";
import type { System } from "../presburger/linear.js";
import { iterationsOf } from "./domain.js";
import { boundsOf, constraintsOf, isGuard, isLoop, loopsOf, negation } from "./extract.js";
import type { Condition, Loop, Nest } from "./nest.js";
import { Space } from "./space.js";

export interface Approach {
  /** It may hold where the nest does not run: under an `else` of several tests, or an op that is not affine. */
  readonly system: System;
  /** The values in it that the nest does not use, by the names of their variables. */
  readonly others: ReadonlyMap<string, Value>;
}

function holds(region: Op["regions"][number], loop: Op): boolean {
  let found = false;
  const visit = (op: Op): void => void (found ||= isLoop(op) && bodyOf(op).args[0] === bodyOf(loop).args[0]);
  for (const { ops } of region.blocks) for (const op of ops) walk(op, visit);
  return found;
}

/** `around` has the ops around the nest, outermost first. A value that the nest uses keeps its variable. */
export function approachOf(nest: Nest, around: readonly Op[]): Approach {
  const space = new Space(nest.space.definitions, new Set(), () => false);
  const loops: Loop[] = [];
  const domain: Condition[] = [];
  for (const op of around) {
    if (isLoop(op)) {
      const own = loopsOf(op, space);
      loops.push(...own);
      domain.push(...own.flatMap(boundsOf));
    }
    if (!isGuard(op)) continue;
    const constraints = constraintsOf(op, space);
    domain.push(holds(op.regions[0], nest.op) ? { constraints, negated: false, op } : negation(constraints, op));
  }
  const used = new Map([...nest.space.variables].flatMap(([name, is]) => ("value" in is ? [[is.value, name]] : [])));
  const others = new Map<string, Value>();
  function renamed(name: string): string {
    const [meaning, apart] = [space.variables.get(name), `around ${name}`];
    if (!meaning || !("value" in meaning)) return apart;
    if (!used.has(meaning.value)) others.set(apart, meaning.value);
    return used.get(meaning.value) ?? apart;
  }
  const system = iterationsOf({ loops, domain }, space).map(({ expr, equality }) => ({
    expr: { ...expr, terms: new Map([...expr.terms].map(([name, factor]) => [renamed(name), factor])) },
    equality,
  }));
  return { system, others };
}
