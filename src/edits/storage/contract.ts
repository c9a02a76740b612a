/**
 * Folds dimensions of a buffer, so that elements which are never live together share their memory.
 *
 *     T = alloc n x m; for y { T[y, x] = ...; ... = T[y - 2, x] }      T = alloc 3 x m; T[y mod 3, x], T[(y - 2) mod 3, x]
 */
import { integers } from "../../ir/attributes.js";
import type { AffineExpr, Op } from "../../ir/ir.js";
import { copyOf, mapOf, memrefOf, replaceInside } from "../../ir/ops.js";
import { I32 } from "../../ir/types.js";

/** `ops` hold the allocation and all its uses: affine loads and stores, and releases. `sizes` is by dimension. */
export function contract(ops: readonly Op[], allocation: Op, sizes: ReadonlyMap<number, bigint>): Op[] {
  const [old] = allocation.results;
  const type = memrefOf(old);
  if (!type) throw new Error(`%${old.name} is no memref`);
  const buffer = { ...copyOf(old), type: { ...type, shape: type.shape.map((size, dim) => sizes.get(dim) ?? size) } };
  const open = [...type.shape.keys()].filter((dim) => type.shape[dim] === undefined);
  const operands = allocation.operands.filter((_, at) => !sizes.has(open[at]));

  const folded = (subscript: AffineExpr, dim: number): AffineExpr => {
    const value = sizes.get(dim);
    if (value === undefined) return subscript;
    return value === 1n
      ? { kind: "constant", value: 0n }
      : { kind: "mod", left: subscript, right: { kind: "constant", value } };
  };
  const edit = (op: Op): Op => {
    if (op === allocation) {
      const attributes = new Map([...op.attributes, ["operandSegmentSizes", integers([operands.length, 0], I32)]]);
      return { ...op, operands, attributes, results: [buffer] };
    }
    if (!op.operands.includes(old)) return replaceInside(op, (inner) => [edit(inner)]);
    const reading = { ...op, operands: op.operands.map((operand) => (operand === old ? buffer : operand)) };
    if (!op.attributes.has("map")) return reading;
    const map = mapOf(op, "map");
    return {
      ...reading,
      attributes: new Map([
        ...op.attributes,
        ["map", { kind: "map", map: { ...map, results: map.results.map(folded) } }],
      ]),
    };
  };
  return ops.map(edit);
}
