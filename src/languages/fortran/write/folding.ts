/** Chooses the values that need no variable of their own, so that statements read as a person would write them. */
import type { Block, Op, Value } from "../../../ir/ir.js";
import { widthOf } from "./lanes.js";

const MOST_OPS = 16;

/** Those that stand in their one use. With `isByLane`, the ops are the body of a loop over lanes. */
export function foldedIn(ops: readonly Op[], uses: ReadonlyMap<Value, number>, isByLane: boolean): Set<Value> {
  const folded = new Set<Value>();
  /** What has been computed since the last store, with the ops that each holds. */
  const fresh = new Map<Value, number>();
  for (const op of ops) {
    const { name, operands, results, regions } = op;
    // Where lanes are scalars, all are loaded before any is stored.
    const takes =
      /^(arith|math)\.|^(affine\.store|scf\.if)$/.test(name) || (isByLane && name === "affine.vector_store");
    let size = 1;
    for (const operand of takes ? operands : []) {
      const own = fresh.get(operand) ?? MOST_OPS;
      const isRepeated = !isByLane && results.length > 0 && widthOf(operand) !== widthOf(results[0]);
      if (size + own > MOST_OPS || uses.get(operand) !== 1 || isRepeated) continue;
      folded.add(operand);
      size += own;
    }
    if (regions.length > 0 || results.length === 0) fresh.clear();
    else if (results[0].name === undefined || size === 1) fresh.set(results[0], size);
  }
  return folded;
}

/** For each value that a loop yields, the one that it carries, if nothing needs that any more: `s = s + x`. */
export function updatesIn({ args, ops }: Block, uses: ReadonlyMap<Value, number>): Map<Value, Value> {
  const users = new Map(ops.flatMap((op) => op.operands.map((operand) => [operand, op] as const)));
  const leadsTo = (from: Value, to: Value): boolean => {
    const user = uses.get(from) === 1 ? users.get(from) : undefined;
    const isPlain = user !== undefined && /^(arith|math)\./.test(user.name);
    return isPlain && (user.results[0] === to || leadsTo(user.results[0], to));
  };
  const { operands } = ops[ops.length - 1];
  return new Map(
    operands.flatMap((next, at) =>
      operands.indexOf(next) === operands.lastIndexOf(next) && leadsTo(args[at + 1], next)
        ? [[next, args[at + 1]] as const]
        : [],
    ),
  );
}

/** What a compiler works out as a processor does, and without complaint. */
const HARMLESS =
  /^(arith\.((add|sub|mul|neg|ext|cmp|m..num)f|sitofp|extsi|cmpi|select|(add|sub|and|x?or)i)|math\.absf)$/;

/** Whether the op has only literals, and a compiler that saw so might refuse it, as `1 / 0`, or round it otherwise. */
export function mustWaitForRun({ name, operands }: Op, definitions: ReadonlyMap<Value, Op>): boolean {
  const isLiteral = (value: Value): boolean => {
    const op = definitions.get(value);
    return op !== undefined && /^(arith|math)\.|^vector\.broadcast/.test(op.name) && op.operands.every(isLiteral);
  };
  const divisor = name === "arith.divf" ? definitions.get(operands[1])?.attributes.get("value") : undefined;
  return !HARMLESS.test(name) && !(divisor?.kind === "float" && divisor.value !== 0) && operands.every(isLiteral);
}
