/**
 * Fortran has no vectors, so the compiler has to find them again. Ops that work lane by lane become short loops over the
 * lanes, and a vector that passes from one such loop to another is a small array. Compilers turn each loop into a few
 * instructions, and keep the arrays in registers. A tile of registers is best one such loop around its own loop.
 * Where that cannot be, or lanes are shuffled, each lane is a scalar of its own.
 */
import type { AffineExpr, Block, MemrefType, Op, Type, Value } from "../../../ir/ir.js";
import { bodyOf, mapOf } from "../../../ir/ops.js";
import { abs } from "../../../presburger/integers.js";
import { stridesOf } from "../../../region/layout.js";
import { constantOf, difference, type Form } from "../../kernel/forms.js";
import type { Body } from "./body.js";
import { typeName } from "./text.js";

export function widthOf({ type }: Value): number {
  return type?.kind === "vector" ? Number(type.shape.reduce((a, b) => a * b, 1n)) : 1;
}

export const isAccess = ({ name }: Op): boolean => /^affine\.(vector_)?(load|store)$/.test(name);

/** A shuffle has no loop over lanes. In a tile of registers, each broadcast would start one, with arrays between them. */
export function needsScalars({ ops }: Block, isTile: boolean): boolean {
  return ops.some(({ name }) => name.startsWith("vector.") && (isTile || name !== "vector.broadcast"));
}

interface Access {
  readonly memref: Value;
  readonly subscripts: readonly Form[];
  readonly value: Value;
  readonly isStore: boolean;
}

export function accessOf(op: Op, body: Body): Access {
  const [memref, ...operands] = op.operands.slice(1 - op.results.length);
  const subscripts = body.applied(mapOf(op, "map"), operands);
  return { memref, subscripts, value: op.results.at(0) ?? op.operands[0], isStore: op.results.length === 0 };
}

/** Whether one lane of the one may touch what another lane of the other does. */
function mayCross(a: Access, b: Access, width: number, body: Body): boolean {
  if (!(a.isStore || b.isStore) || body.placeOf(a.memref).array !== body.placeOf(b.memref).array) return false;
  const gaps =
    a.memref === b.memref
      ? a.subscripts.map((form, dim) => constantOf(difference(form, b.subscripts[dim])))
      : [undefined];
  const isSameLane = gaps.every((gap) => gap === 0n) && widthOf(a.value) === widthOf(b.value);
  return !isSameLane && !gaps.some((gap, dim) => abs(gap ?? 0n) >= (dim === gaps.length - 1 ? width : 1));
}

/**
 * The first ops that one loop over lanes can do, with its width; none if the first op is a scalar one. In the body of a
 * tile of registers, a scalar load ends the loop, or the compiler would hoist them all, and run out of registers.
 */
export function runAt(ops: readonly Op[], isTile: boolean, body: Body): { run: Op[]; width: number } {
  const widthIn = ({ name, results, operands, regions }: Op): number =>
    regions.length > 0
      ? 0
      : name === "affine.vector_store"
        ? widthOf(operands[0])
        : results.length === 1
          ? widthOf(results[0])
          : 0;
  const isScalar = (op: Op): boolean =>
    /^(arith\.|math\.|affine\.load$)/.test(op.name) && widthIn(op) === 1 && op.results[0].type?.kind !== "index";
  const width = widthIn(ops[0]);
  const [run, accesses]: [Op[], Access[]] = [[], []];
  for (const op of width > 1 ? ops : []) {
    if (widthIn(op) !== width && (!isScalar(op) || (isTile && isAccess(op)))) break;
    const access = isAccess(op) ? accessOf(op, body) : undefined;
    if (access && accesses.some((other) => mayCross(access, other, width, body))) break;
    if (access) accesses.push(access);
    run.push(op);
  }
  return { run: run.slice(0, run.findLastIndex((op) => widthIn(op) === width) + 1), width };
}

const LANE_BY_LANE = /^(arith\.|math\.|vector\.broadcast$|affine\.(apply|load|vector_load|yield|prefetch)$)/;

/**
 * Whether each lane can run the whole of a loop that carries vectors, before the next lane starts. It can if the loop
 * stores nothing and shuffles nothing. gfortran then finds the vectors if all values have one type, and if the loop moves
 * each vector that it loads by a constant.
 */
export function runsLaneByLane(loop: Op): boolean {
  const { args, ops } = bodyOf(loop);
  const [counter, ...carried] = args;
  const width = widthOf(carried[0]);
  const values = [...carried, ...ops.flatMap(({ results }) => results)].filter(({ type }) => type?.kind !== "index");
  const moving = new Set([counter, ...ops.flatMap(({ results }) => results)]);
  const movesByConstant = (op: Op): boolean => {
    const [memref, ...operands] = op.operands;
    const { dims, results } = mapOf(op, "map");
    const moves = (expr: AffineExpr): boolean =>
      "position" in expr
        ? moving.has(operands[expr.position + (expr.kind === "dim" ? 0 : dims)])
        : expr.kind !== "constant" && (moves(expr.left) || moves(expr.right));
    const strides = stridesOf(memref.type as MemrefType);
    return results.every((expr, dim) => !moves(expr) || typeof strides?.[dim] === "bigint");
  };
  return (
    ops.every((op) => LANE_BY_LANE.test(op.name) && (op.name !== "affine.vector_load" || movesByConstant(op))) &&
    carried.every((value) => widthOf(value) === width) &&
    values.every((value) => [1, width].includes(widthOf(value))) &&
    new Set(values.map(({ type }) => typeName(type as Type))).size === 1
  );
}
