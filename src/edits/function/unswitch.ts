/**
 * Takes a branch out of a nest, by testing its condition ahead.
 *
 *     for i { if (b == 0) S else T }            if (b == 0) { for i { S } } else { for i { T } }
 *     for k { if (B[k] != 0) for i { S } }      if (all B[k] != 0) { for k { for i { S } } } else { the nest as it was }
 */
import { boolean, integers } from "../../ir/attributes.js";
import { madeFrom, makeOp, region } from "../../ir/build.js";
import { blockWith, opWith, type Op, type Value } from "../../ir/ir.js";
import { bodyOf, copyOf, integersOf, walk } from "../../ir/ops.js";
import { I1, I32 } from "../../ir/types.js";
import { isLoop } from "../../region/extract.js";
import { conditionOf, type Condition } from "../../region/function/conditions.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { reading, rewriteOps, withoutUnused } from "../storage/editor.js";
import { Patch } from "./patch.js";

export interface Unswitching {
  readonly site: Site;
  /** They have the same condition. */
  readonly branches: readonly Site[];
}

export function unswitch(sites: Sites, unswitchings: readonly Unswitching[]): Op {
  const patch = new Patch(sites);
  for (const { site, branches } of unswitchings) {
    const [first] = branches;
    const condition = conditionOf(sites, site, first) as Condition;
    const isUnused = (op: Op): boolean =>
      op.regions.length === 0 && op.results.length > 0 && (sites.isPure(op) || op.name === "affine.load");
    const taking = (side: number): Op =>
      withoutUnused(withSide(site.op, new Set(branches.map(({ op }) => op)), side), isUnused);
    const side = condition.varies && !holdsLoop(first.op.regions[0].blocks[0].ops) ? 1 : 0;
    const { ops, value } = condition.varies
      ? inspection(condition, first.op.operands[0], side)
      : { ops: condition.ops, value: first.op.operands[0] };
    const values = new Map<Value, Value>();
    const test = ops.map((op) => renewed(op, values));
    const regions = [taking(side), renewed(condition.varies ? site.op : taking(1), new Map())].map((nest) => ({
      blocks: [{ args: [], ops: [nest, makeOp("scf.yield", [])] }],
    }));
    const branch = opWith(makeOp("scf.if", [values.get(value) ?? value]), { regions });
    patch.replace(site, (op) => [...test, madeFrom(op, branch)]);
  }
  return patch.apply();
}

function holdsLoop(ops: readonly Op[]): boolean {
  let found = false;
  for (const op of ops) walk(op, (inner) => (found ||= isLoop(inner)));
  return found;
}

/** The nest, with each branch replaced by one of its regions. */
function withSide(nest: Op, branches: ReadonlySet<Op>, side: number): Op {
  const results = new Map<Value, Value>();
  const done = rewriteOps(nest, (op, { regions }) => {
    if (!branches.has(op)) return undefined;
    const ops = regions[side].blocks.at(0)?.ops ?? [];
    ops.at(-1)?.operands.forEach((value, at) => results.set(op.results[at], results.get(value) ?? value));
    return ops.slice(0, -1);
  });
  return reading(done, results);
}

/** Copies of the loops around the branch, which give whether it always takes this side. */
function inspection({ ops, path }: Condition, condition: Value, side: number): { ops: Op[]; value: Value } {
  const yes = makeOp("arith.constant", [], [I1], { value: boolean(true) });
  const level = (depth: number, given: Value): Op[] => {
    const { op } = path[depth];
    const carried: Value = { name: "always", type: I1 };
    const own = bodyOf(op).ops.filter((inner) => ops.includes(inner));
    const flip = side === 1 ? [makeOp("arith.xori", [condition, yes.results[0]], [I1])] : [];
    const inner =
      depth + 1 < path.length
        ? level(depth + 1, carried)
        : [...flip, makeOp("arith.andi", [carried, flip.at(0)?.results[0] ?? condition], [I1])];
    const [lower, upper] = integersOf(op, "operandSegmentSizes");
    return [
      opWith(op, {
        operands: [...op.operands, given],
        results: [{ name: "always", type: I1 }],
        attributes: new Map([...op.attributes, ["operandSegmentSizes", integers([lower, upper, 1n], I32)]]),
        regions: [region([bodyOf(op).args[0], carried], [...own, ...inner], inner[inner.length - 1].results)],
      }),
    ];
  };
  const [loop] = level(0, yes.results[0]);
  return { ops: [yes, loop], value: loop.results[0] };
}

/** A copy that defines values of its own. */
function renewed(op: Op, values: Map<Value, Value>): Op {
  const define = (old: Value): Value => values.set(old, copyOf(old)).get(old) as Value;
  const operands = op.operands.map((operand) => values.get(operand) ?? operand);
  const regions = op.regions.map(({ blocks }) => ({
    blocks: blocks.map((block) =>
      blockWith(block, { args: block.args.map(define), ops: block.ops.map((inner) => renewed(inner, values)) }),
    ),
  }));
  return opWith(op, { operands, regions, results: op.results.map(define) });
}
