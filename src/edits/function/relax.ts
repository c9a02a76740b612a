/**
 * Fuses products with their sums, and writes elementary functions as arithmetic.
 *
 *     p = a * b; s = c - p      s = fma(-a, b, c)
 */
import { madeFrom, makeOp } from "../../ir/build.js";
import { fastmathOf, fastmathWith } from "../../ir/dialects/parts.js";
import { blockWith, opWith, type Op } from "../../ir/ir.js";
import { replaceInside } from "../../ir/ops.js";
import { computationOf } from "../../region/function/computation.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { Constants } from "./constants.js";
import { elementary } from "./elementary.js";

/** Ops go by their numbers in the loop's computation. */
export interface Relaxation {
  readonly loop: Site;
  readonly sums: readonly { readonly sum: number; readonly operand: number }[];
  readonly functions: readonly { readonly op: number; readonly isFused: boolean }[];
}

export function relax({ func }: Sites, relaxations: readonly Relaxation[]): Op {
  const constants = new Constants();
  const replacements = new Map<Op, readonly Op[]>();
  const replace = (op: Op, made: readonly Op[]): unknown =>
    replacements.set(
      op,
      made.map((each) => madeFrom(op, each)),
    );
  for (const { loop, sums, functions } of relaxations) {
    const { ops, sources } = computationOf(loop.op);
    for (const { sum, operand } of sums) {
      const product = ops[sources.get(ops[sum].operands[operand]) as number];
      replace(product, []);
      replace(ops[sum], fused(ops[sum], operand, product));
    }
    for (const { op, isFused } of functions.toSorted((a, b) => a.op - b.op))
      replace(ops[op], elementary(ops[op], constants, isFused));
  }
  const rewritten = (op: Op): Op => replaceInside(op, (inner) => replacements.get(inner) ?? [rewritten(inner)]);
  const made = rewritten(func);
  // Between two nests, the constants would part neighbours.
  const [entry, ...others] = made.regions[0].blocks;
  return opWith(made, {
    regions: [{ blocks: [blockWith(entry, { ops: [...constants.ops, ...entry.ops] }), ...others] }],
  });
}

function fused(sum: Op, position: number, product: Op): Op[] {
  const operands = [...product.operands, sum.operands[1 - position]];
  const negated = position === 1 ? 0 : 2;
  const negations = sum.name === "arith.subf" ? [makeOp("arith.negf", [operands[negated]], [sum.results[0].type])] : [];
  for (const { results } of negations) operands[negated] = results[0];
  // Whether the total may be regrouped is for the sum to say. The other flags speak of all operands.
  const flags = fastmathOf(sum).filter((flag) => flag === "reassoc" || fastmathOf(product).includes(flag));
  return [...negations, opWith(makeOp("math.fma", operands, [], fastmathWith(flags)), { results: sum.results })];
}
