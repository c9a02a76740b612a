/** How the condition of a branch comes about in its nest. */
import type { Op, Value } from "../../ir/ir.js";
import { bodyOf, walk } from "../../ir/ops.js";
import { inline } from "../../ir/spell.js";
import { dividesByVariable } from "../space.js";
import type { Site, Sites } from "./sites.js";

export interface Condition {
  /** The ops of the nest that compute it, each after its operands. */
  readonly ops: readonly Op[];
  /** It reads a counter or memory. */
  readonly varies: boolean;
  /** The sites around the branch, from the nest down. */
  readonly path: readonly Site[];
}

/** Nothing, if it takes a value that a loop or a branch passes on, or a subscript that may divide by zero. */
export function conditionOf({ definitions }: Sites, nest: Site, branch: Site): Condition | undefined {
  const path: Site[] = [];
  for (let site = branch.parent; site && path[0] !== nest; site = site.parent) path.unshift(site);
  const inside = new Set<Value>();
  walk(nest.op, ({ results, regions }) =>
    [...results, ...regions.flatMap(({ blocks }) => blocks.flatMap(({ args }) => args))].forEach((value) =>
      inside.add(value),
    ),
  );
  const loops = path.filter(({ op }) => op.name === "affine.for");
  const counters = new Set(loops.map(({ op }) => bodyOf(op).args[0]));
  const ops = new Set<Op>();
  let varies = false;
  const trace = (value: Value): boolean => {
    const op = definitions.get(value);
    if (!inside.has(value) || (op && ops.has(op))) return true;
    varies ||= !op || op.name === "affine.load";
    if (!op) return counters.has(value);
    const map = op.attributes.get("map");
    if (map?.kind === "map" && map.map.results.some(dividesByVariable)) return false;
    return op.regions.length === 0 && op.operands.every(trace) && Boolean(ops.add(op));
  };
  if (!trace(branch.op.operands[0])) return undefined;
  // A condition that varies is tested in copies of the loops around it, so their bounds are needed too.
  const isReached =
    !varies ||
    (loops.length === path.length && loops.every(({ op }) => op.results.length === 0 && op.operands.every(trace)));
  return isReached && path.every(({ op }) => /^(affine\.(for|if)|scf\.if)$/.test(op.name))
    ? { ops: [...ops], varies, path }
    : undefined;
}

/** The same for conditions that are computed alike. `idOf` tells the values from outside apart. */
export function textOfCondition({ ops }: Condition, branch: Site, idOf: (value: Value) => number): string {
  const name = (value: Value): string =>
    `${ops.findIndex(({ results }) => results.includes(value)) + 1 || `v${idOf(value)}`}`;
  const spell = (op: Op): string =>
    `${op.name}(${op.operands.map(name).join()})${[...op.attributes.values()].map((each) => inline.attribute(each)).join()}:${op.results.map(({ type }) => type && inline.type(type)).join()}`;
  return `${ops.map(spell).join(";")} ${name(branch.op.operands[0])}`;
}
