/** A value as C variables. A memref is a pointer, and one integer for each thing that its type leaves open. */
import { combine, constant } from "../ir/affine.js";
import type { AffineExpr, Extent, MemrefType, Type } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { inline } from "../ir/spell.js";
import { stridesOf } from "../region/layout.js";
import type { Prelude } from "./prelude.js";
import { literal, product } from "./text.js";

/** The element at some indices is `base[offset + indices · strides]`. */
export interface Memref {
  readonly base: string;
  readonly offset: string;
  readonly sizes: readonly string[];
  readonly strides: readonly string[];
}

export interface Slot {
  readonly type: string;
  /** What follows the value's name in the variable's. */
  readonly suffix: string;
}

function atOrigin(expr: AffineExpr): AffineExpr {
  if ("left" in expr) return combine(expr.kind, atOrigin(expr.left), atOrigin(expr.right));
  return expr.kind === "dim" ? constant(0n) : expr;
}

/** The offset and the strides, as far as the type states them. */
export function placementOf(type: MemrefType): { readonly offset: Extent; readonly strides: readonly Extent[] } {
  const { layout } = type;
  const strides = stridesOf(type) ?? reject(`the layout of ${inline.type(type)} has no strides`);
  if (layout.kind === "strided") return { offset: layout.offset, strides };
  const origin = layout.kind === "map" && layout.map.results.length === 1 && atOrigin(layout.map.results[0]);
  return { offset: origin ? (origin.kind === "constant" ? origin.value : undefined) : 0n, strides };
}

export function rowMajor(sizes: readonly string[]): string[] {
  return sizes.map((_, dim) => product(sizes.slice(dim + 1)));
}

type OpenPart = (suffix: string, read: (memref: Memref) => string) => string;

/** What the type states, and `open` for each other part, in the order of the slots. */
export function memrefWith(type: MemrefType, open: OpenPart): Memref {
  const placement = placementOf(type);
  const part = (stated: Extent, ...rest: Parameters<OpenPart>): string =>
    stated === undefined ? open(...rest) : literal(stated);
  const base = open("", (memref) => memref.base);
  const offset = part(placement.offset, "_offset", (memref) => memref.offset);
  const sizes = type.shape.map((size, dim) => part(size, `_size${dim}`, (memref) => memref.sizes[dim]));
  const strides =
    type.layout.kind === "identity"
      ? rowMajor(sizes)
      : placement.strides.map((stride, dim) => part(stride, `_stride${dim}`, (memref) => memref.strides[dim]));
  return { base, offset, sizes, strides };
}

export function slotsOf(type: Type, prelude: Prelude): Slot[] {
  if (type.kind !== "memref") return [{ type: prelude.type(type), suffix: "" }];
  const slots: Slot[] = [];
  memrefWith(type, (suffix) => {
    slots.push({ type: suffix ? "int64_t" : `${prelude.cell(type.element)} *`, suffix });
    return suffix;
  });
  return slots;
}

export function flatten(type: MemrefType, memref: Memref): string[] {
  const parts: string[] = [];
  memrefWith(type, (suffix, read) => {
    parts.push(read(memref));
    return suffix;
  });
  return parts;
}

export function assemble(type: MemrefType, parts: readonly string[]): Memref {
  let taken = 0;
  return memrefWith(type, () => parts[taken++]);
}
