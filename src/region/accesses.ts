/** The ops of a nest that may touch memory, with their subscripts. */
import { DYNAMIC } from "../ir/attributes.js";
import type { Op, Value } from "../ir/ir.js";
import { add, constant, type Linear } from "../presburger/linear.js";
import type { Nest } from "./nest.js";
import { integersOf, mapOf, mayBeBuffer, memrefOf, walk } from "../ir/ops.js";
import type { Space } from "./space.js";

/** Each subscript is the first of `width` consecutive indices. */
export interface Subscript {
  readonly form: Linear;
  readonly width: bigint;
}

/** One use of one buffer by an op that is not pure. An op that names no buffer has one access, with none. */
export interface Access {
  readonly op: Op;
  /** The position of its statement in the nest. */
  readonly statement: number;
  /** Which operand of the op the buffer is. */
  readonly operand: number;
  /** Casts and subviews are looked through, so this may be the buffer that the operand is a view of. */
  readonly buffer?: Value;
  /** Absent where the op may touch any element. */
  readonly subscripts?: readonly Subscript[];
}

/** Where the memref stands among the operands of an op that takes subscripts, which follow it. */
const MEMREF_OPERAND: ReadonlyMap<string, number> = new Map([
  ["affine.load", 0],
  ["affine.store", 1],
  ["affine.vector_load", 0],
  ["affine.vector_store", 1],
  ["memref.load", 0],
  ["memref.store", 1],
  ["memref.atomic_rmw", 1],
  ["memref.generic_atomic_rmw", 0],
  ["vector.load", 0],
  ["vector.store", 1],
  ["vector.transfer_read", 0],
  ["vector.transfer_write", 1],
]);

export function accessesOf({ statements, space }: Nest, isPure: (op: Op) => boolean): Access[] {
  const accesses: Access[] = [];
  statements.forEach(({ ops }, statement) => {
    const visit = (op: Op): void => {
      if (isPure(op)) return;
      const before = accesses.length;
      op.operands.forEach((buffer, operand) => {
        if (MEMREF_OPERAND.get(op.name) === operand) {
          accesses.push({ op, statement, operand, ...throughViews(buffer, subscriptsOf(op, space), space) });
        } else if (mayBeBuffer(buffer) && !MEMREF_OPERAND.has(op.name))
          accesses.push({ op, statement, operand, buffer });
      });
      if (accesses.length === before) accesses.push({ op, statement, operand: 0 });
    };
    for (const op of ops) walk(op, visit);
  });
  return accesses;
}

export function isAffineAccess({ name }: Op): boolean {
  return name === "affine.load" || name === "affine.store";
}

/** The subscripts of a load or a store, on the memref that it names. */
export function subscriptsOf(op: Op, space: Space): Subscript[] {
  const position = MEMREF_OPERAND.get(op.name) ?? 0;
  const memref = memrefOf(op.operands[position]);
  const { forms } = elementOf(op, space);
  const { type } = position === 0 ? op.results[0] : op.operands[0];
  const inElement = memref?.element.kind === "vector" ? memref.element.shape.length : 0;
  const lanes = type?.kind === "vector" ? type.shape.slice(0, type.shape.length - inElement) : [];
  // A vector lies along the last dimensions, unless a map says which.
  const along = op.attributes.has("permutation_map")
    ? mapOf(op, "permutation_map").results.map((expr) => (expr.kind === "dim" ? expr.position : -1))
    : lanes.map((_, index) => forms.length - lanes.length + index);
  // A scalable vector is of some length that only the machine knows.
  const scalable = type?.kind === "other" && op.name.includes("vector");
  return forms.map((form, dim) => ({ form, width: scalable ? -DYNAMIC : (lanes[along.indexOf(dim)] ?? 1n) }));
}

/** What a load or a store of one element names: its own memref, and its subscripts on that. */
export interface NamedElement {
  readonly memref: Value;
  readonly forms: readonly Linear[];
}

export function elementOf(op: Op, space: Space): NamedElement {
  const position = MEMREF_OPERAND.get(op.name) ?? 0;
  const memref = op.operands[position];
  const indices = op.operands.slice(position + 1);
  const forms = op.name.startsWith("affine.")
    ? space.formsOf(mapOf(op, "map"), indices)
    : indices.slice(0, memrefOf(memref)?.shape.length ?? 0).map((index) => space.formOf(index));
  return { memref, forms };
}

type Element = Required<Pick<Access, "buffer" | "subscripts">>;

/** Views in which each subscript names the element that it names in their operand. */
const SAME_ELEMENTS = new Set(["memref.cast", "memref.assume_alignment", "memref.memory_space_cast"]);

/** Of the values that are known to equal this one, the first that the nest uses. */
function firstCopyOf(value: Value, space: Space): Value {
  const [name] = space.formOf(value).terms.keys();
  const meaning = space.get(name);
  return meaning.kind === "value" ? meaning.value : value;
}

/** Each access walks its own chain. The view where it stops is a buffer like any other, which the rules trace. */
const MOST_VIEWS = 200;

function throughViews(buffer: Value, subscripts: readonly Subscript[], space: Space): Element {
  let element: Element = { buffer, subscripts };
  for (let views = 0; views < MOST_VIEWS; views++) {
    const op = space.definitions.get(element.buffer);
    if (op?.isAmbiguous) return element;
    const source = op?.operands[0];
    if (op?.name === "memref.get_global") return { ...element, buffer: firstCopyOf(element.buffer, space) };
    if (!source || !memrefOf(source)) return element;
    const inSource = op.name === "memref.subview" ? beneathSubview(op, element.subscripts, space) : undefined;
    if (!inSource && !SAME_ELEMENTS.has(op.name)) return element;
    element = { buffer: source, subscripts: inSource ?? element.subscripts };
  }
  return element;
}

/** The subscripts on the operand of a `memref.subview`, for those on its result. */
export function beneathSubview(op: Op, subscripts: readonly Subscript[], space: Space): Subscript[] | undefined {
  const [offsets, sizes, strides] = ["static_offsets", "static_sizes", "static_strides"].map((name) =>
    integersOf(op, name),
  );
  if (strides.some((stride) => stride <= 0n)) return undefined;
  if (subscripts.some(({ width }) => width > 1n) && strides.some((stride) => stride > 1n)) return undefined;
  const dynamicOffsets = op.operands.slice(1);
  const shape = memrefOf(op.results[0])?.shape ?? [];
  // A subview may drop dimensions of size 1. Their subscript is 0, so it does not matter which ones it dropped.
  const kept = sizes.length === subscripts.length ? [...subscripts] : subscripts.filter((_, dim) => shape[dim] !== 1n);
  return offsets.map((offset, dim) => {
    const start = offset === DYNAMIC ? space.formOf(dynamicOffsets.splice(0, 1)[0]) : constant(offset);
    const subscript = sizes[dim] === 1n && sizes.length > subscripts.length ? undefined : kept.shift();
    return subscript
      ? { form: add(start, subscript.form, strides[dim]), width: subscript.width }
      : { form: start, width: 1n };
  });
}
