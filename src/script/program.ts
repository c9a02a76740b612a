/** The IR as a script sees it: functions by name, loops in the order of the text, and a way to replace some. */
import { blockWith, type Op, type Value } from "../ir/ir.js";
import { bodyOf, symbolDefinedBy } from "../ir/ops.js";
import { isGuard, isLoop } from "../region/extract.js";

/** The variables of an op that is a loop. They tell it from all others, however its body changes. */
export function variablesOf(loop: Op): readonly Value[] {
  return loop.name === "affine.for" ? bodyOf(loop).args.slice(0, 1) : bodyOf(loop).args;
}

export function opsIn({ regions }: Op): readonly Op[] {
  return regions.flatMap(({ blocks }) => blocks.flatMap(({ ops }) => ops));
}

export interface Function {
  readonly name: string;
  readonly op: Op;
}

/** Outer ones come first. */
export function functionsIn(op: Op): Function[] {
  return opsIn(op).flatMap((inner) => {
    if (inner.regions.length === 0) return [];
    const name = inner.name === "builtin.module" ? undefined : symbolDefinedBy(inner);
    const own = name === undefined ? [] : [{ name, op: inner }];
    return inner.name === "func.func" ? own : [...own, ...functionsIn(inner)];
  });
}

const variablesByOp = new WeakMap<Op, ReadonlySet<Value>>();

/** Whether the op is, or holds, the loop with this variable. */
export function holds(op: Op, variable: Value): boolean {
  return op.regions.length > 0 && variablesIn(op).has(variable);
}

function variablesIn(op: Op): ReadonlySet<Value> {
  let known = variablesByOp.get(op);
  if (!known) {
    const inner = opsIn(op).flatMap((each) => (each.regions.length > 0 ? [...variablesIn(each)] : []));
    variablesByOp.set(op, (known = new Set([...(isLoop(op) ? variablesOf(op) : []), ...inner])));
  }
  return known;
}

/** The ops around the loop with this variable, outermost first, and then the loop. */
export function pathTo(module: Op, variable: Value): Op[] {
  const inner = opsIn(module).find((op) => holds(op, variable));
  return inner ? [module, ...pathTo(inner, variable)] : [module];
}

/** The outermost loop of the nest that a path ends in. */
export function rootOf(path: readonly Op[]): Op {
  const inNest = path.slice(path.findLastIndex((op) => !isLoop(op) && !isGuard(op)) + 1);
  return inNest.find(isLoop) ?? path[path.length - 1];
}

/** The ops of the block in which a path ends. */
export function siblingsOf(path: readonly Op[]): readonly Op[] {
  const [parent, last] = path.slice(-2);
  return parent.regions.flatMap(({ blocks }) => blocks).find(({ ops }) => ops.includes(last))?.ops ?? [];
}

/** The module, with other ops in that block. */
export function withSiblings(path: readonly Op[], ops: readonly Op[]): Op {
  const [parent, last] = path.slice(-2);
  const regions = parent.regions.map(({ blocks }) => ({
    blocks: blocks.map((block) => (block.ops.includes(last) ? blockWith(block, { ops }) : block)),
  }));
  const [outer, made] = [path.slice(0, -1), { ...parent, regions }];
  return outer.length === 1
    ? made
    : withSiblings(
        outer,
        siblingsOf(outer).map((op) => (op === parent ? made : op)),
      );
}
