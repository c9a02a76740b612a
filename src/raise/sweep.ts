/** Finishes a raised function: puts new values in the place of old ones, and removes the arithmetic that is left over. */
import { isArithmetic } from "../facts/raise-terms.js";
import { isAnnotated } from "../ir/dialects/annotations.js";
import { blockWith, opWith, type Block, type Op, type Value } from "../ir/ir.js";
import { countUses } from "../ir/ops.js";

/**
 * Only arithmetic that `wasUsed` is removed: what was dead in the source is the user's, as what is annotated is. It does
 * not look into the ops that are `unchanged`.
 */
export function sweep(
  func: Op,
  replaced: ReadonlyMap<Value, Value>,
  wasUsed: (value: Value) => boolean,
  unchanged: ReadonlySet<Op>,
): Op {
  const uses = countUses(func);

  // From the last op to the first, so that an op is seen after all that use it.
  function sweepBlock(block: Block): Block {
    const ops: Op[] = [];
    for (const op of block.ops.toReversed()) {
      const isDead = isArithmetic(op) && op.results.some(wasUsed) && !op.results.some((result) => uses.get(result));
      if (isDead && !isAnnotated(op))
        for (const operand of op.operands) uses.set(operand, (uses.get(operand) ?? 1) - 1);
      else ops.push(unchanged.has(op) ? op : sweepOp(op));
    }
    ops.reverse();
    return ops.length === block.ops.length && ops.every((op, at) => op === block.ops[at])
      ? block
      : blockWith(block, { ops });
  }

  function sweepOp(op: Op): Op {
    const regions = op.regions.map((region) => {
      const blocks = region.blocks.toReversed().map(sweepBlock).reverse();
      return blocks.every((block, at) => block === region.blocks[at]) ? region : { blocks };
    });
    const isSame = regions.every((region, at) => region === op.regions[at]);
    if (isSame && !op.operands.some((operand) => replaced.has(operand))) return op;
    return opWith(op, { regions, operands: op.operands.map((operand) => replaced.get(operand) ?? operand) });
  }

  return sweepOp(func);
}
