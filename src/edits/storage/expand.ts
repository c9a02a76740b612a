/**
 * Gives each iteration of a loop its own copy of a temporary.
 *
 *     for j { t = 0; for k { t += x }; C[j] = f(t) }
 *
 * in an array:  for j { T[j] = 0; for k { T[j] += x }; C[j] = f(T[j]) }
 * in place:     for j { C[j] = 0; for k { C[j] += x }; C[j] = f(C[j]) }
 *
 * A temporary that one statement stores and loads needs no memory at all.
 */
import { opWith, type Op, type Value } from "../../ir/ir.js";
import { INDEX } from "../../ir/types.js";
import { add, constant, offset, subtract, variable } from "../../presburger/linear.js";
import { elementOf, type NamedElement } from "../../region/accesses.js";
import { hullOf } from "../../region/extent.js";
import type { Loop, Nest } from "../../region/nest.js";
import { accessedBy, bodyOf, memrefOf, replaceInside, walk } from "../../ir/ops.js";
import { formKey } from "../../region/space.js";
import {
  affineIf,
  affineLoad,
  affineStore,
  allocation,
  deallocation,
  madeFrom,
  makeOp,
  standingFor,
} from "../../ir/build.js";
import { edit, reading, rewriteOps, withoutUnused, type Edited, type Editor } from "./editor.js";

export type Home =
  | { readonly kind: "values" }
  /** The element that this op stores to. */
  | { readonly kind: "in place"; readonly store: Op }
  /** An array with a dimension for each of so many loops. With `live`, the last copy is stored back. */
  | { readonly kind: "array"; readonly rank: number; readonly live: boolean };

export interface Expansion {
  readonly cell: Value;
  /** The loop, after those around it. */
  readonly loops: readonly Loop[];
  readonly home: Home;
}

export function expand(nest: Nest, expansions: readonly Expansion[]): Edited {
  return edit(nest, (editor) => expandWith(editor, expansions));
}

function expandWith(editor: Editor, expansions: readonly Expansion[]): { root: Op; after: Op[] } {
  const { writer } = editor;
  const { nest } = writer;
  const { space } = nest;
  const replacements = new Map<Op, Op[]>();
  const forwarded = new Map<Value, Value>();
  const endings = new Map<Op, Op[]>();
  const arrays: Value[] = [];

  const load = ({ memref, forms }: NamedElement): Op => affineLoad(memref, editor.apply(forms));
  const store = (value: Value, { memref, forms }: NamedElement): Op => affineStore(value, memref, editor.apply(forms));

  function newArray({ cell, loops }: Expansion, rank: number): NamedElement {
    const dimensions = loops.slice(-rank).map((loop) => {
      const hull = hullOf(loops.slice(0, loops.indexOf(loop) + 1), space);
      if (!hull) throw new Error(`%${loop.value.name} has no range to size an array by`);
      const index = space.divide(subtract(variable(loop.variable), hull.lower), loop.step);
      return { index, size: space.divide(offset(hull.size, loop.step - 1n), loop.step) };
    });
    const shape = dimensions.map(({ size }) =>
      size.terms.size > 0 ? undefined : size.constant > 1n ? size.constant : 1n,
    );
    const sizes = dimensions
      .filter(({ size }) => size.terms.size > 0)
      .map(({ size }) => {
        const { map, operands } = writer.apply([size, constant(1n)]);
        return writer.emit(makeOp("affine.max", operands, [INDEX], { map: { kind: "map", map } }));
      });
    const name = `${/^[a-z]\w*$/i.test(cell.name ?? "") ? cell.name?.replace(/_cell$/, "") : "temporary"}_expanded`;
    const memref = writer.emit(allocation(name, memrefOf(cell)?.element ?? INDEX, shape, sizes));
    arrays.push(memref);
    return { memref, forms: dimensions.map(({ index }) => index) };
  }

  function storeBack(loop: Loop, from: NamedElement, first: Op): Op[] {
    const read = load(from);
    const written = opWith(first, { operands: [read.results[0], ...first.operands.slice(1)] });
    const copy = [madeFrom(first, read), written];
    if (loop.upper.length > 1) return copy;
    const isLast = add(offset(variable(loop.variable), loop.step), loop.upper[0], -1n);
    return [madeFrom(first, affineIf(editor.apply([isLast]), [false], copy, []))];
  }

  function carryOut(expansion: Expansion): void {
    const { cell, loops, home } = expansion;
    const loop = loops[loops.length - 1];
    const accesses: Op[] = [];
    walk(loop.op, (op) => accessedBy(op) === cell && accesses.push(op));
    if (home.kind === "values") {
      let held = cell;
      for (const op of accesses) {
        if (op.results.length > 0) forwarded.set(op.results[0], held);
        else held = op.operands[0];
        replacements.set(op, []);
      }
      return;
    }
    const element = home.kind === "array" ? newArray(expansion, home.rank) : elementOf(home.store, space);
    for (const op of accesses) {
      const made =
        op.results.length > 0 ? opWith(load(element), { results: op.results }) : store(op.operands[0], element);
      replacements.set(op, [standingFor(op, made)]);
    }
    if (home.kind === "array" && home.live) {
      endings.set(loop.op, [...(endings.get(loop.op) ?? []), ...storeBack(loop, element, accesses[0])]);
    }
  }

  expansions.forEach(carryOut);
  const ended = (op: Op, done: Op): Op => {
    const [ending, end] = [endings.get(op), endings.has(op) && bodyOf(done).ops.at(-1)];
    return ending ? replaceInside(done, (inner) => (inner === end ? [...ending, inner] : [inner])) : done;
  };
  const edited = ended(
    nest.op,
    rewriteOps(nest.op, (op, done) => replacements.get(op) ?? [ended(op, done)]),
  );
  for (const [value, held] of forwarded) {
    let source = held;
    for (let next = forwarded.get(source); next; next = forwarded.get(source)) source = next;
    forwarded.set(value, source);
  }
  const cells = new Set(expansions.map(({ cell }) => cell));
  const root = withoutUnused(
    withoutCopiesToSelf(reading(edited, forwarded), (op) => {
      const { memref, forms } = elementOf(op, space);
      return [space.formOf(memref), ...forms].map(formKey).join();
    }),
    (op) => op.name === "affine.load" || (op.name === "memref.alloca" && cells.has(op.results[0])),
  );
  return { root, after: arrays.map(deallocation) };
}

/** Expansion in place leaves a store of what the op before has loaded from the same element. */
function withoutCopiesToSelf(root: Op, keyOf: (op: Op) => string): Op {
  const idle = new Set<Op>();
  walk(root, ({ regions }) => {
    for (const { ops } of regions.flatMap(({ blocks }) => blocks)) {
      ops.slice(1).forEach((op, index) => {
        const last = ops[index];
        const copies = op.name === "affine.store" && last.name === "affine.load" && op.operands[0] === last.results[0];
        if (copies && keyOf(op) === keyOf(last)) idle.add(op);
      });
    }
  });
  return rewriteOps(root, (op) => (idle.has(op) ? [] : undefined));
}
