/** The ops that a loop holds at any depth, numbered in the order of the text, and the values between them. */
import type { Block, Op, Value } from "../../ir/ir.js";
import { bodyOf, countUses } from "../../ir/ops.js";
import { initialValues } from "../extract.js";

export interface Computation {
  readonly ops: readonly Op[];
  /** For each op, the number of its block. The loop's body is 0. */
  readonly blocks: readonly number[];
  /** The number of the op that gives a value. The loop's `iter_args` count down from -1. */
  readonly sources: ReadonlyMap<Value, number>;
  /** By source. */
  readonly uses: ReadonlyMap<number, number>;
}

const known = new WeakMap<Op, Computation>();

export function computationOf(loop: Op): Computation {
  const found = known.get(loop) ?? numbered(loop);
  known.set(loop, found);
  return found;
}

export function carriedBy(loop: Op): readonly Value[] {
  return initialValues(loop).map((_, at) => bodyOf(loop).args[at + 1]);
}

function numbered(loop: Op): Computation {
  const [ops, blocks]: [Op[], number[]] = [[], []];
  const sources = new Map(carriedBy(loop).map((value, at) => [value, -1 - at]));
  let seen = 0;
  function visit(block: Block): void {
    const number = seen++;
    for (const op of block.ops) {
      for (const result of op.results) sources.set(result, ops.length);
      ops.push(op);
      blocks.push(number);
      for (const region of op.regions) region.blocks.forEach(visit);
    }
  }
  visit(bodyOf(loop));
  const uses = new Map<number, number>();
  for (const [value, count] of countUses(loop)) {
    const source = sources.get(value);
    if (source !== undefined) uses.set(source, (uses.get(source) ?? 0) + count);
  }
  return { ops, blocks, sources, uses };
}
