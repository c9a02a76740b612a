/** Updates in memory such as `x = load c; y = x + t; store y, c`, where nothing else sees `x` or `y`. */
import { INTEGER_PREDICATES } from "../ir/dialects/arith.js";
import type { Op, Value } from "../ir/ir.js";
import type { Access } from "./accesses.js";
import type { Nest } from "./nest.js";
import { integerOf, walk } from "../ir/ops.js";
import { formKey } from "./space.js";

export interface Accumulation {
  /** Positions among the accesses. */
  readonly load: number;
  readonly store: number;
  /** Accumulations of one kind commute, up to rounding. */
  readonly kind: string;
  /** The ops that lead from the load to the store. */
  readonly chain: readonly Op[];
}

/** The kind of each op, and which of its operands may be the running total. */
const KINDS: ReadonlyMap<string, readonly [kind: string, ...operands: number[]]> = new Map([
  ["arith.addi", ["sum", 0, 1]],
  ["arith.addf", ["sum", 0, 1]],
  ["arith.subi", ["sum", 0]],
  ["arith.subf", ["sum", 0]],
  ["math.fma", ["sum", 2]],
  ["arith.muli", ["product", 0, 1]],
  ["arith.mulf", ["product", 0, 1]],
  ["arith.andi", ["and", 0, 1]],
  ["arith.ori", ["or", 0, 1]],
  ["arith.xori", ["xor", 0, 1]],
  ["arith.minsi", ["min", 0, 1]],
  ["arith.maxsi", ["max", 0, 1]],
  ["arith.minui", ["unsigned min", 0, 1]],
  ["arith.maxui", ["unsigned max", 0, 1]],
  ["arith.minimumf", ["min", 0, 1]],
  ["arith.maximumf", ["max", 0, 1]],
  ["arith.minnumf", ["min of numbers", 0, 1]],
  ["arith.maxnumf", ["max of numbers", 0, 1]],
]);

interface Step {
  readonly op: Op;
  readonly kind: string;
}

/** The ops that use a value, each as often as it does. */
type Uses = (value: Value) => readonly Op[];

export function accumulationsOf(nest: Nest, accesses: readonly Access[]): Accumulation[] {
  const users = new Map<Value, Op[]>();
  const blocks = new Map<Op, unknown>();
  walk(nest.op, (op) => {
    for (const operand of op.operands) (users.get(operand) ?? users.set(operand, []).get(operand))?.push(op);
    for (const region of op.regions)
      for (const block of region.blocks) for (const inner of block.ops) blocks.set(inner, block);
  });
  const uses: Uses = (value) => users.get(value) ?? [];

  const found = accesses.flatMap((read, load): Accumulation[] => {
    if (!/^(affine|memref)\.load$/.test(read.op.name)) return [];
    const steps: Step[] = [];
    let [total] = read.op.results;
    for (let step = stepFrom(total, uses); step; step = stepFrom(total, uses)) {
      steps.push(step);
      [total] = step.op.results;
    }
    const [last, ...others] = uses(total);
    if (steps.length === 0 || steps.some(({ kind }) => kind !== steps[0].kind) || others.length > 0) return [];
    const store = accesses.findIndex(({ op, statement }) => op === last && statement === read.statement);
    if (store < 0 || !/^(affine|memref)\.store$/.test(last.name) || last.operands[0] !== total) return [];
    // In one block, the store runs once for each time that the load does.
    if (blocks.get(last) !== blocks.get(read.op) || !sameElement(read, accesses[store])) return [];
    return [{ load, store, kind: steps[0].kind, chain: steps.map(({ op }) => op) }];
  });
  // Two loads of the cell that reach one store give `x + x + t`.
  return found.filter((each) => !found.some((other) => other !== each && other.store === each.store));
}

function sameElement(a: Access, b: Access): boolean {
  const keyOf = ({ subscripts }: Access): string | undefined => subscripts?.map(({ form }) => formKey(form)).join();
  return a.buffer === b.buffer && keyOf(a) === keyOf(b);
}

/** The op that gives the next total, if that is all that this one is used for. */
function stepFrom(total: Value, uses: Uses): Step | undefined {
  const users = uses(total);
  if (users.length === 2) return selection(users[0], users[1], uses);
  // Directed rounding bounds a total, and another grouping gives another bound.
  if (users.some((user) => integerOf(user, "roundingmode"))) return undefined;
  const [kind, ...operands] = (users.length === 1 && KINDS.get(users[0].name)) || [];
  return kind && operands.some((index) => users[0].operands[index] === total) ? { op: users[0], kind } : undefined;
}

/** `a < b ? a : b` on integers, and the like. On floats it is no minimum: which NaN or zero it keeps depends on order. */
function selection(compare: Op, select: Op, uses: Uses): Step | undefined {
  if (compare.name !== "arith.cmpi" || select.name !== "arith.select") return undefined;
  const [[a, b], [condition, whenTrue, whenFalse]] = [compare.operands, select.operands];
  if (condition !== compare.results[0] || uses(condition).length > 1) return undefined;
  const picksFirst = whenTrue === a && whenFalse === b;
  if (!picksFirst && !(whenTrue === b && whenFalse === a)) return undefined;
  const [sign, order] = INTEGER_PREDICATES[Number(integerOf(compare, "predicate"))];
  if (sign !== "s" && sign !== "u") return undefined;
  return { op: select, kind: `${sign === "u" ? "unsigned " : ""}${(order === "l") === picksFirst ? "min" : "max"}` };
}
