/**
 * Moves SSA values into buffers of one element, where dependences describe them and expansion can reach them.
 *
 *     s = for k iter_args(a = 0) { yield a + x }      becomes      c[] = 0; for k { c[] = c[] + x }; s = c[]
 */
import { blockWith, opWith, type Op, type Value } from "../../ir/ir.js";
import { INDEX } from "../../ir/types.js";
import type { Crossing } from "../../region/crossings.js";
import { initialValues, isGuard, isLoop } from "../../region/extract.js";
import type { Nest } from "../../region/nest.js";
import { bodyOf, countUses, walk } from "../../ir/ops.js";
import { affineLoad, affineStore, allocation, deallocation, madeFrom, makeOp, type Applied } from "../../ir/build.js";
import { edit, reading, rewriteOps, type Edited, type Editor } from "./editor.js";

export const NO_SUBSCRIPTS: Applied = { map: { dims: 0, symbols: 0, results: [] }, operands: [] };

export class Cells {
  readonly allocations: Op[] = [];
  /** The cell that holds each value, wherever the value may be used. */
  readonly holding = new Map<Value, Value>();

  make({ name = "", type = INDEX }: Value): Value {
    const op = allocation(/^[a-z]\w*$/i.test(name) ? `${name}_cell` : "cell", type, []);
    this.allocations.push(op);
    return op.results[0];
  }

  store(value: Value, cell: Value, at: Op): Op {
    return madeFrom(at, affineStore(value, cell, NO_SUBSCRIPTS));
  }

  /** The op, after loads of the values that it needs. */
  loading(op: Op, only?: ReadonlySet<Value>): Op[] {
    const loads = new Map<Value, Op>();
    walk(op, ({ operands }) => {
      for (const value of operands.filter((each) => only?.has(each) ?? true)) {
        const cell = this.holding.get(value);
        if (cell) loads.set(value, madeFrom(op, affineLoad(cell, NO_SUBSCRIPTS)));
      }
    });
    return [...loads.values(), reading(op, new Map([...loads].map(([value, load]) => [value, load.results[0]])))];
  }

  /** Several results have one name in the source, as `%r#0` and `%r#1` do, so one op has to give them all. */
  defining(results: readonly Value[]): Op[] {
    const loads = results.map((result) => affineLoad(this.holding.get(result) ?? result, NO_SUBSCRIPTS));
    if (results.length < 2) return loads.map((load) => opWith(load, { results }));
    const ops = [
      ...loads,
      makeOp(
        "scf.yield",
        loads.flatMap((load) => load.results),
      ),
    ];
    return [opWith(makeOp("scf.execute_region", []), { results, regions: [{ blocks: [{ args: [], ops }] }] })];
  }

  frees(): Op[] {
    return this.allocations.map(({ results }) => deallocation(results[0]));
  }
}

export function iterArgsToCells(nest: Nest): Edited {
  const cells = new Cells();
  const uses = countUses(nest.op);
  const loops = new Map(nest.statements.flatMap((statement) => statement.loops.map((loop) => [loop.op, loop])));

  /** All loads come before any store, since one value may be passed on in another's place. */
  function pass(values: readonly Value[], targets: readonly Value[], at: Op): Op[] {
    const moved = [...values.keys()].filter((index) => cells.holding.get(values[index]) !== targets[index]);
    const loads = cells.loading(
      madeFrom(
        at,
        makeOp(
          "affine.yield",
          moved.map((index) => values[index]),
        ),
      ),
    );
    const loaded = loads.pop()?.operands ?? [];
    return [...loads, ...moved.map((index, place) => cells.store(loaded[place], targets[index], at))];
  }

  /** An inner loop that only takes a value over from the loop around it, and hands it back, shares its cell. */
  function inherited(op: Op, index: number, parent: Op | undefined): Value | undefined {
    if (parent?.name !== "affine.for") return undefined;
    const [initial, result, { args, ops }] = [initialValues(op)[index], op.results[index], bodyOf(parent)];
    const handedBack = ops.at(-1)?.operands[args.indexOf(initial) - 1] === result;
    return handedBack && uses.get(initial) === 1 && uses.get(result) === 1 ? cells.holding.get(initial) : undefined;
  }

  function convert(editor: Editor, op: Op, parent?: Op): Op[] {
    if (!isLoop(op) && !isGuard(op)) return cells.loading(op);
    const inside = (ops: readonly Op[]): Op[] => ops.slice(0, -1).flatMap((inner) => convert(editor, inner, op));
    const loop = loops.get(op);
    if (!loop || op.results.length === 0) {
      const regions = op.regions.map(({ blocks }) => ({
        blocks: blocks.map((block) => blockWith(block, { ops: [...inside(block.ops), ...block.ops.slice(-1)] })),
      }));
      return [opWith(op, { regions })];
    }
    const { args, ops } = bodyOf(op);
    const own = op.results.map((_, index) => inherited(op, index, parent) ?? cells.make(args[index + 1]));
    const start = pass(initialValues(op), own, op);
    own.forEach((cell, index) => cells.holding.set(args[index + 1], cell));
    const end = ops[ops.length - 1];
    const body = [...inside(ops), ...pass(end.operands, own, end), makeOp("affine.yield", [])];
    own.forEach((cell, index) => cells.holding.set(op.results[index], cell));
    const bare = opWith(op, { results: [], regions: [{ blocks: [{ args: args.slice(0, 1), ops: body }] }] });
    return [...start, editor.withBounds(loop, bare, loop.lower, loop.upper)];
  }

  return edit(nest, (editor) => {
    const ops = convert(editor, nest.op);
    for (const op of [...cells.allocations, ...ops.slice(0, -1)]) editor.writer.emit(op);
    return { root: ops[ops.length - 1], after: [...cells.defining(nest.op.results), ...cells.frees()] };
  });
}

/** Stores each value where it is defined, and loads it in the statements that use it. */
export function valuesToCells(nest: Nest, crossings: readonly Crossing[]): Edited {
  const cells = new Cells();
  const needs = new Map<Op, Set<Value>>();
  for (const { value, users } of crossings) {
    if (!cells.holding.has(value)) cells.holding.set(value, cells.make(value));
    for (const user of users) needs.set(user, (needs.get(user) ?? new Set<Value>()).add(value));
  }
  const root = rewriteOps(nest.op, (op, done) => [
    ...(needs.has(op) ? cells.loading(op, needs.get(op)) : [done]),
    ...op.results.flatMap((result) => {
      const cell = cells.holding.get(result);
      return cell ? [cells.store(result, cell, op)] : [];
    }),
  ]);
  return edit(nest, ({ writer }) => {
    for (const op of cells.allocations) writer.emit(op);
    return { root, after: cells.frees() };
  });
}
