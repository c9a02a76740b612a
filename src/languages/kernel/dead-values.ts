/** Removes what no store and no result of a function depends on. Edits leave such values, and compilers warn of them. */
import { integers } from "../../ir/attributes.js";
import { blockWith, opWith, type Op, type Value } from "../../ir/ir.js";
import { bodyOf, integersOf } from "../../ir/ops.js";
import { I32 } from "../../ir/types.js";

export const isPure = ({ name, regions }: Op): boolean =>
  regions.length === 0 &&
  /^(arith|math|vector)\.|^affine\.(apply|min|max|(vector_)?load)$|^memref\.dim$/.test(name) &&
  !/store|write/.test(name);

/** Its results are what its regions yield, place by place. */
const passesOn = ({ name }: Op): boolean => /^(scf\.if|affine\.(if|for))$/.test(name);

export function withoutDeadValues(func: Op): Op {
  const live = new Set<Value>();

  /** Nothing, if it is not needed. What it needs becomes live. */
  function swept(op: Op): Op | undefined {
    const carried = op.name === "affine.for" ? bodyOf(op).args.slice(1) : [];
    const isKept = (at: number): boolean => !passesOn(op) || live.has(op.results[at]) || live.has(carried[at]);
    const kept = <T>(items: readonly T[], others = 0): T[] =>
      items.filter((_, at) => at < others || isKept(at - others));
    const regions = op.regions.map(({ blocks }) => ({
      blocks: blocks.map((block) => {
        const last = block.ops[block.ops.length - 1];
        const ops = [opWith(last, { operands: kept(last.operands) }), ...block.ops.slice(0, -1).reverse()];
        return blockWith(block, {
          args: kept(block.args, block.args.length - carried.length),
          ops: ops.flatMap((inner) => swept(inner) ?? []).reverse(),
        });
      }),
    }));
    const isEmpty =
      passesOn(op) &&
      kept(op.results).length === 0 &&
      regions.every(({ blocks }) => blocks.every(({ ops }) => ops.length === 1));
    if (isEmpty || (isPure(op) && !op.results.some((result) => live.has(result)))) return undefined;
    const operands = kept(op.operands, op.operands.length - carried.length);
    for (const operand of operands) live.add(operand);
    if (regions.length === 0) return op;
    const sizes =
      carried.length > 0 ? integersOf(op, "operandSegmentSizes").with(-1, BigInt(kept(carried).length)) : undefined;
    const attributes = sizes
      ? new Map([...op.attributes, ["operandSegmentSizes", integers(sizes, I32)]])
      : op.attributes;
    return opWith(op, { operands, results: kept(op.results), regions, attributes });
  }

  for (;;) {
    const known = live.size;
    const result = swept(func) as Op;
    if (live.size === known) return result;
  }
}
