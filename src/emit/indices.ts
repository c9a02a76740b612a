/** Affine maps, and the ops that compute indices. As in the analysis, these are taken not to overflow 64 bits. */
import { DYNAMIC } from "../ir/attributes.js";
import type { AffineExpr, AffineMap, Op, Value } from "../ir/ir.js";
import { integersOf, mapOf } from "../ir/ops.js";
import type { Body, Writers } from "./body.js";
import { rowMajor } from "./slots.js";
import { dot, literal, plus, times } from "./text.js";

export function applied({ dims, results }: AffineMap, operands: readonly Value[], out: Body): string[] {
  const spell = (expr: AffineExpr): string => {
    switch (expr.kind) {
      case "constant":
        return literal(expr.value);
      case "dim":
        return out.of(operands[expr.position]);
      case "symbol":
        return out.of(operands[dims + expr.position]);
      case "add":
        return plus(spell(expr.left), spell(expr.right));
      case "mul":
        return times(spell(expr.left), spell(expr.right));
      default:
        return out.prelude.call(expr.kind, spell(expr.left), spell(expr.right));
    }
  };
  return results.map(spell);
}

export function extreme(which: "min" | "max", exprs: readonly string[], out: Body): string {
  return exprs.reduce((a, b) => out.prelude.call(which, a, b));
}

/** Lists of static sizes, in which the `dynamic` values fill the gaps in order. */
export function mixed(op: Op, names: readonly string[], dynamic: readonly Value[], out: Body): string[][] {
  let taken = 0;
  return names.map((name) =>
    integersOf(op, name).map((value) => (value === DYNAMIC ? out.of(dynamic[taken++]) : literal(value))),
  );
}

/** The subscripts of a load or a store, whose memref is the operand at `position`. */
export function subscripts(op: Op, position: number, out: Body): string[] {
  const rest = op.operands.slice(position + 1);
  if (op.name.startsWith("affine.")) return applied(mapOf(op, "map"), rest, out);
  return rest.slice(0, out.memref(op.operands[position]).sizes.length).map(out.of);
}

/** The outermost size, which may be left out, has no say in the strides. */
function basisOf(op: Op, rank: number, dynamic: readonly Value[], out: Body): string[] {
  const [basis] = mixed(op, ["static_basis"], dynamic, out);
  return basis.length < rank ? ["1", ...basis] : basis;
}

const application =
  (which: "min" | "max") =>
  (op: Op, out: Body): void =>
    out.define(op.results[0], extreme(which, applied(mapOf(op, "map"), op.operands, out), out));

export const INDICES: Writers = {
  "affine.apply": application("min"),
  "affine.min": application("min"),
  "affine.max": application("max"),
  "affine.linearize_index": (op, out) => {
    const rank = op.operands.length - integersOf(op, "static_basis").filter((size) => size === DYNAMIC).length;
    const strides = rowMajor(basisOf(op, rank, op.operands.slice(rank), out));
    out.define(op.results[0], dot("0", op.operands.slice(0, rank).map(out.of), strides));
  },
  "affine.delinearize_index": (op, out) => {
    const basis = basisOf(op, op.results.length, op.operands.slice(1), out);
    rowMajor(basis).forEach((stride, dim) => {
      const quotient = out.prelude.call("floordiv", out.of(op.operands[0]), stride);
      out.define(op.results[dim], dim === 0 ? quotient : out.prelude.call("mod", quotient, basis[dim]));
    });
  },
};
