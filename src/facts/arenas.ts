/** The bytes that each `memref.view` covers, where the text settles them. */
import type { Tuple } from "../datalog/values.js";
import type { Op, Value } from "../ir/ir.js";
import { addDefinitions, integerOf, memrefOf } from "../ir/ops.js";

/** Other widths are padded in a way that the target decides. */
const PLAIN_BITS = new Set([8, 16, 32, 64]);

/** The rows of `byte_range`, for those of `ops` that are such views. */
export function byteRanges(module: Op, ops: readonly Op[], idOf: (value: Value) => string): Tuple[] {
  const views = ops.filter(({ name }) => name === "memref.view");
  if (views.length === 0) return [];
  const definitions = addDefinitions(new Map(), module);
  return views.flatMap(({ operands: [arena, shift], results: [view] }) => {
    const constant = definitions.get(shift);
    const from = constant?.name === "arith.constant" ? integerOf(constant, "value") : undefined;
    const bytes = bytesIn(view);
    return from === undefined || bytes === undefined ? [] : [[idOf(view), idOf(arena), from, from + bytes]];
  });
}

function bytesIn(view: Value): bigint | undefined {
  const type = memrefOf(view);
  if (type?.layout.kind !== "identity" || !("bits" in type.element) || !PLAIN_BITS.has(type.element.bits))
    return undefined;
  const { shape, element } = type;
  return shape.every((size) => size !== undefined)
    ? shape.reduce((a, b) => a * b, BigInt(element.bits / 8))
    : undefined;
}
