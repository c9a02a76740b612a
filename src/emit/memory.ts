/** Loads, stores, copies and allocations. */
import { atomicKindOf } from "../ir/dialects/kinds.js";
import { typeOf } from "../ir/dialects/definition.js";
import type { Op } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { integerOf, textOf } from "../ir/ops.js";
import { memrefTypeOf, type Body, type Writers } from "./body.js";
import { subscripts } from "./indices.js";
import { scalarName } from "./prelude.js";
import { stepOf } from "./scalars.js";
import { memrefWith, type Memref } from "./slots.js";
import { constantIn, dot, plus, product, times, unwrapped } from "./text.js";

export function elementAt({ base, offset, strides }: Memref, indices: readonly string[]): string {
  return `${base}[${dot(offset, indices, strides)}]`;
}

function accessed(op: Op, position: number, out: Body): string {
  return elementAt(out.memref(op.operands[position]), subscripts(op, position, out));
}

/** A new buffer without its address, and how many elements it spans. That is at least one, as C asks. */
export function shapeOf(op: Op, out: Body): { readonly memref: Memref; readonly length: string } {
  const type = memrefTypeOf(op.results[0]);
  let taken = 0;
  const memref = memrefWith(type, (suffix) => {
    if (suffix && !suffix.startsWith("_size")) reject("its layout has symbols");
    return suffix && out.of(op.operands[taken++]);
  });
  const { offset, sizes, strides } = memref;
  if (strides.some((stride) => stride.startsWith("-"))) reject("its layout has a negative stride");
  const last = sizes.map((size) => plus(size, "-1"));
  const length = type.layout.kind === "identity" ? product(sizes) : plus(dot(offset, last, strides), "1");
  const known = constantIn(length);
  return { memref, length: known === undefined ? out.prelude.call("max", length, "1") : known > 0n ? length : "1" };
}

const ALLOCATE = `void abort(void);
int posix_memalign(void **, size_t, size_t);
static inline void *lw_allocate(size_t bytes, size_t alignment) {
  void *memory;
  if (posix_memalign(&memory, alignment, bytes) != 0) abort();
  return memory;
}`;

/** `posix_memalign` takes no alignment below that of a pointer. */
const LEAST_ALIGNMENT = 16n;

function allocate(op: Op, out: Body): void {
  const [result] = op.results;
  const { memref, length } = shapeOf(op, out);
  const cell = out.prelude.cell(memrefTypeOf(result).element);
  const [bytes, alignment] = [times(`sizeof(${cell})`, length), integerOf(op, "alignment")];
  const cleared = (memory: string): string => (out.file.zeroed ? `__builtin_memset(${memory}, 0, ${bytes})` : memory);
  if (op.name === "memref.alloc") {
    const isAligned = alignment !== undefined && alignment >= LEAST_ALIGNMENT;
    out.prelude.need(isAligned ? ALLOCATE : "void *malloc(size_t);");
    const memory = isAligned ? `lw_allocate(${bytes}, ${alignment})` : `malloc(${bytes})`;
    return out.defineMemref(result, { ...memref, base: cleared(memory) });
  }
  if (out.stackEscapes) return out.defineMemref(result, { ...memref, base: cleared(`__builtin_alloca(${bytes})`) });
  const base = out.variable(result.name, `${cell} *`);
  out.line(`${cell} ${base}[${length}]${alignment ? ` __attribute__((aligned(${alignment})))` : ""};`);
  if (out.file.zeroed) out.line(`${cleared(`(void *)${base}`)};`);
  out.defineMemref(result, { ...memref, base });
}

function allocateDistinct(op: Op, out: Body): void {
  allocate(op, out);
  out.origins.set(out.of(op.results[0]), "distinct");
}

function copy(op: Op, out: Body): void {
  const [from, to] = op.operands.map((operand) => out.memref(operand));
  const copyFrom = (indices: readonly string[]): void => {
    const size = from.sizes.at(indices.length);
    if (size === undefined) return out.line(`${elementAt(to, indices)} = ${elementAt(from, indices)};`);
    let index = "";
    const header = (): string => {
      index = out.file.names.fresh(`d${indices.length}`);
      return `for (int64_t ${index} = 0; ${index} < ${size}; ${index}++)`;
    };
    out.braces(header, () => copyFrom([...indices, index]));
  };
  copyFrom([]);
}

const load = (op: Op, out: Body): void => out.define(op.results[0], accessed(op, 0, out));
const store = (op: Op, out: Body): void => out.line(`${accessed(op, 1, out)} = ${unwrapped(out.of(op.operands[0]))};`);

/** An exchange that fails leaves the cell's newer value in `old`, from which the next attempt starts. */
function atomic(op: Op, out: Body): void {
  const [type, value] = [typeOf(op.results[0]), out.of(op.operands[0])];
  const kind = atomicKindOf(op);
  const [[{ name: old }], cell] = [out.declare(op.results), `&${accessed(op, 1, out)}`];
  const application = { args: [old, value], from: type, to: type, prelude: out.prelude, op };
  const next = `&(${scalarName(type)}){${kind === "assign" ? value : stepOf(kind, type)(application)}}`;
  // Other threads write the same cell, which `restrict` would deny.
  out.origins.delete(out.of(op.operands[1]));
  out.line(`__atomic_load(${cell}, &${old}, __ATOMIC_RELAXED);`);
  out.line(`while (!__atomic_compare_exchange(${cell}, &${old}, ${next}, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {}`);
}

/** The address may lie outside the buffer, where C does not allow a pointer. */
function prefetch(op: Op, out: Body): void {
  const { base, offset, strides } = out.memref(op.operands[0]);
  const address = `(uintptr_t)${base} + ${times(`sizeof(*${base})`, dot(offset, subscripts(op, 0, out), strides))}`;
  const hints = ["isWrite", "localityHint"].map((name) => integerOf(op, name));
  out.line(`__builtin_prefetch((const void *)(${address}), ${hints.join(", ")});`);
}

export const MEMORY: Writers = {
  "affine.load": load,
  "memref.load": load,
  "affine.store": store,
  "memref.store": store,
  "memref.atomic_rmw": atomic,
  "affine.prefetch": prefetch,
  "memref.prefetch": prefetch,
  "memref.alloc": allocateDistinct,
  "memref.alloca": allocateDistinct,
  "memref.copy": copy,
  "memref.dealloc": (op, out) => {
    out.prelude.need("void free(void *);");
    out.line(`free((void *)${out.memref(op.operands[0]).base});`);
  },
  "memref.get_global": (op, out) => {
    const [result] = op.results;
    const pointer = `${out.prelude.cell(memrefTypeOf(result).element)} *`;
    out.bind(result, out.constant(result.name, pointer, `(${pointer})${out.file.symbol(textOf(op, "name"))}`));
    out.origins.set(out.of(result), "outside");
  },
};
