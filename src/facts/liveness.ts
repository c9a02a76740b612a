/** The facts of rules/enable/liveness.dl: where the function uses the nest's buffers of one element. */
import type { Layer } from "../datalog/database.js";
import type { Block, Op, Value } from "../ir/ir.js";
import { effectName, memrefOf } from "../ir/ops.js";
import { sourcePlacements } from "../region/nest.js";
import type { Source } from "../source.js";
import { bufferId, loopId, placed, type Entities } from "./entities.js";
import { lineOfOp } from "./nest.js";
import { lazily, type FactTable } from "./table.js";

const RELATIONS = ["cell", "cell_use", "cell_use_line", "block_end", "uses_in_loop", "starts_after"];

/** Where a nest stands. */
export interface Site {
  readonly source: Source;
  /** The function, or else the module. */
  readonly scope: () => Op;
  /** The variable of the loop in `scope` that the nest comes from. */
  readonly loop: Value;
  /** What takes that loop's place: the nest, and what enabling steps have put before and after it. */
  readonly ops: readonly Op[];
}

export function livenessFacts(entities: Entities, site: Site): Layer {
  return {
    facts: placed(
      entities,
      lazily(RELATIONS, (facts) => addUses(facts, entities, site)),
    ),
  };
}

function addUses(facts: FactTable, { nest, buffers }: Entities, site: Site): void {
  const cells = new Map<Value, string>();
  buffers.forEach((buffer, index) => {
    if (isCell(buffer)) cells.set(buffer, bufferId(index));
  });
  if (cells.size === 0) return;
  for (const id of cells.values()) facts.add("cell", id);
  const loops = new Map<Value, string>();
  sourcePlacements(nest).forEach(({ loops: own, shared }, statement) =>
    own.forEach(({ value }, depth) => depth >= shared && loops.set(value, loopId(statement, depth))),
  );
  const scope = site.scope();
  const holders = new Set([site.loop, ...cells.keys()].flatMap((value) => holdersIn(scope).get(value) ?? []));
  let uses = 0;
  /** For each op around the block that is visited, the uses before it. */
  const starts: number[] = [];

  function visit({ args, ops }: Block, inPlace: boolean): void {
    const [first, own] = [uses, new Array<number>()];
    const visitOp = (op: Op, isPlaced: boolean): void => {
      starts.push(uses);
      op.operands.forEach((operand, index) => {
        const cell = cells.get(operand);
        if (!cell) return;
        facts.add("cell_use", uses, cell, effectName(op), index);
        facts.add("cell_use_line", uses, lineOfOp(site.source, op));
        own.push(uses++);
      });
      for (const { blocks } of op.regions) for (const block of blocks) visit(block, isPlaced);
      starts.pop();
    };
    for (const op of ops) {
      if (!inPlace && op.regions[0]?.blocks[0]?.args[0] === site.loop) for (const each of site.ops) visitOp(each, true);
      else if (inPlace || holders.has(op)) visitOp(op, inPlace);
    }
    for (const use of own) facts.add("block_end", use, uses);
    for (const loop of args.flatMap((arg) => loops.get(arg) ?? [])) {
      facts.add("uses_in_loop", loop, first, uses);
      for (const start of starts) facts.add("starts_after", loop, start);
    }
  }

  visit({ args: [], ops: [scope] }, false);
}

const holdersByScope = new WeakMap<Op, ReadonlyMap<Value, readonly Op[]>>();

/** For each cell, the ops that use it or hold a use, and for each loop's variable, those that hold the loop. */
function holdersIn(scope: Op): ReadonlyMap<Value, readonly Op[]> {
  const known = holdersByScope.get(scope);
  if (known) return known;
  const holders = new Map<Value, Op[]>();
  const visit = (op: Op, around: readonly Op[]): void => {
    const blocks = op.regions.flatMap((region) => region.blocks);
    const values = [...op.operands.filter(isCell), ...(blocks.at(0)?.args.slice(0, 1) ?? [])];
    if (values.length + blocks.length === 0) return;
    const path = [...around, op];
    for (const value of values) (holders.get(value) ?? holders.set(value, []).get(value))?.push(...path);
    for (const { ops } of blocks) for (const inner of ops) visit(inner, path);
  };
  visit(scope, []);
  holdersByScope.set(scope, holders);
  return holders;
}

function isCell(buffer: Value): boolean {
  return memrefOf(buffer)?.shape.every((size) => size === 1n) ?? false;
}
