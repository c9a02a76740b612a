/** Sizes and strides that a memref's type states. */
import type { AffineExpr, AffineMap, Extent, MemrefType, Type } from "../ir/ir.js";

/** In elements. `undefined` stands for a layout that has no strides, such as a tiled one. */
export function stridesOf({ shape, layout }: MemrefType): readonly Extent[] | undefined {
  switch (layout.kind) {
    case "identity":
      return rowMajor(shape);
    case "strided":
      return layout.strides;
    case "map":
      return stridesOfMap(layout.map, shape);
    case "other":
      return undefined;
  }
}

function rowMajor(shape: readonly Extent[]): Extent[] {
  const strides: Extent[] = shape.map(() => 1n);
  for (let dim = shape.length - 2; dim >= 0; dim--) strides[dim] = times(strides[dim + 1], shape[dim + 1]);
  return strides;
}

function times(left: Extent, right: Extent): Extent {
  return left === undefined || right === undefined ? undefined : left * right;
}

function stridesOfMap({ results }: AffineMap, shape: readonly Extent[]): Extent[] | undefined {
  const order = results.map((expr) => (expr.kind === "dim" ? expr.position : -1));
  if (order.length === shape.length && shape.every((_, dim) => order.includes(dim))) {
    const strides = rowMajor(order.map((dim) => shape[dim]));
    return shape.map((_, dim) => strides[order.indexOf(dim)]);
  }
  const strides: Extent[] = shape.map(() => 0n);
  const collect = (expr: AffineExpr, factor: Extent): boolean => {
    if (expr.kind === "dim") {
      const known = strides[expr.position];
      strides[expr.position] = known === undefined || factor === undefined ? undefined : known + factor;
    }
    if (expr.kind === "add") return collect(expr.left, factor) && collect(expr.right, factor);
    if (expr.kind !== "mul") return !("left" in expr);
    const [scaled, by] =
      "left" in expr.right || expr.right.kind === "dim" ? [expr.right, expr.left] : [expr.left, expr.right];
    if (by.kind === "constant") return collect(scaled, times(factor, by.value));
    return by.kind === "symbol" && collect(scaled, undefined);
  };
  return results.length === 1 && collect(results[0], 1n) ? strides : undefined;
}

/** A type whose size is not known counts as a pointer. */
export function bytesOf(type: Type): bigint {
  if (type.kind === "integer" || type.kind === "float") return BigInt(Math.max(1, Math.ceil(type.bits / 8)));
  return type.kind === "vector" ? type.shape.reduce((bytes, lanes) => bytes * lanes, bytesOf(type.element)) : 8n;
}
