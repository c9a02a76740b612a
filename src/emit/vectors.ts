/** The vector dialect, on vectors of one dimension, in the vector extensions of GCC and clang. */
import { integersOf as listIn } from "../ir/attributes.js";
import { typeOf } from "../ir/dialects/definition.js";
import type { Op, Value } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { elementOf } from "../ir/types.js";
import { integersOf, mapOf } from "../ir/ops.js";
import { memrefTypeOf, type Body, type Writers } from "./body.js";
import { vectorOf } from "./elementwise.js";
import { mixed, subscripts } from "./indices.js";
import { elementAt } from "./memory.js";
import { lanesOf, paddedLanes, widthOf } from "./prelude.js";
import { stepOf } from "./scalars.js";
import { operand, plus } from "./text.js";

/** The memory of a vector: all of it at once, if it is contiguous, and each lane with the test that guards it. */
interface Span {
  readonly whole?: string;
  readonly lane: (index: number) => { readonly element: string; readonly test: string };
}

function spanOf(op: Op, position: number, vector: Value, out: Body): Span {
  const [buffer, type] = [op.operands[position], typeOf(vector)];
  const [memref, start, lanes] = [out.memref(buffer), subscripts(op, position, out), lanesOf(type)];
  const cell = out.prelude.cell(type);
  const isTransfer = op.name.includes("transfer");
  const holdsVectors = memrefTypeOf(buffer).element.kind === "vector";
  if (holdsVectors && isTransfer) reject("its memref holds vectors");
  const [direction] = op.attributes.has("permutation_map") ? mapOf(op, "permutation_map").results : [];
  const along = !direction ? start.length - 1 : direction.kind === "dim" ? direction.position : -1;
  const mayOverrun = isTransfer && along >= 0 && !listIn(op.attributes.get("in_bounds"))?.[0];
  const mask = isTransfer ? op.operands.at(start.length + 2) : undefined;
  const isContiguous = memref.strides[along] === "1" && paddedLanes(lanes) === lanes && !mayOverrun && !mask;
  const first = elementAt(memref, start);
  return {
    whole: holdsVectors ? first : isContiguous ? `*(${cell} *)&${first}` : undefined,
    lane: (index) => {
      const at = start.map((subscript, dim) => (dim === along ? plus(subscript, String(index)) : subscript));
      const enabled = mask && `${out.of(mask)}[${index % lanesOf(typeOf(mask))}]`;
      const tests = [enabled, mayOverrun && `${at[along]} < ${memref.sizes[along]}`];
      return { element: elementAt(memref, at), test: tests.filter(Boolean).join(" && ") };
    },
  };
}

function load(op: Op, out: Body): void {
  const [result] = op.results;
  const { whole, lane } = spanOf(op, 0, result, out);
  const read = (index: number): string => {
    const { element, test } = lane(index);
    return test
      ? `${test} ? ${element} : ${out.of(op.operands[out.memref(op.operands[0]).sizes.length + 1])}`
      : element;
  };
  out.define(result, whole ?? vectorOf(typeOf(result), out, read));
}

function store(op: Op, out: Body): void {
  const [vector] = op.operands;
  const { whole, lane } = spanOf(op, 1, vector, out);
  if (whole) return out.line(`${whole} = ${out.of(vector)};`);
  for (let index = 0; index < lanesOf(typeOf(vector)); index++) {
    const { element, test } = lane(index);
    out.line(`${test && `if (${test}) `}${element} = ${out.of(vector)}[${index}];`);
  }
}

/** A lane that does not exist is poison, and any other will do for it. */
function laneIn(op: Op, vector: Value, dynamic: readonly Value[], out: Body): string {
  const [[position]] = mixed(op, ["static_position"], dynamic, out);
  if (position === undefined) return "";
  const last = paddedLanes(lanesOf(typeOf(vector))) - 1;
  return /^\d+$/.test(position) && Number(position) <= last ? `[${position}]` : `[${operand(position)} & ${last}]`;
}

function lanesIn(value: Value, out: Body): string[] {
  const type = typeOf(value);
  if (type.kind !== "vector") return [out.of(value)];
  return Array.from({ length: lanesOf(type) }, (_, lane) => `${out.of(value)}[${lane}]`);
}

/** The result's lanes are these, repeated if they are too few. */
function gather({ results: [result] }: Op, lanes: readonly string[], out: Body): void {
  out.define(
    result,
    vectorOf(typeOf(result), out, (lane) => lanes[lane % lanes.length]),
  );
}

/**
 * A compiler takes much less time over its own shuffle than over a list of lanes. GCC's takes vectors of one length,
 * and a mask of signed numbers as wide as their elements.
 */
function shuffle(op: Op, out: Body): void {
  const [result] = op.results;
  const mask = integersOf(op, "mask").map(Number);
  const isUniform = op.operands.every((vector) => lanesOf(typeOf(vector)) === mask.length);
  const end = 2 ** (8 * widthOf(elementOf(typeOf(result))) - 1);
  if (isUniform && paddedLanes(mask.length) === mask.length && mask.every((lane) => lane >= 0 && lane < end))
    return out.define(result, out.prelude.shuffle(typeOf(result), op.operands.map(out.of), mask));
  const lanes = op.operands.flatMap((vector) => lanesIn(vector, out));
  gather(
    op,
    mask.map((lane) => lanes[lane] ?? "0"),
    out,
  );
}

/** From the first lane to the last, as LLVM does it. */
function reduce(op: Op, out: Body): void {
  const attribute = op.attributes.get("kind");
  const kind = (attribute?.kind === "other" && /<\s*(\w+)\s*>/.exec(attribute.text)?.[1]) || "";
  const type = elementOf(typeOf(op.operands[0]));
  const start = op.operands.length > 1 ? [out.of(op.operands[1])] : kind === "add" ? ["0"] : [];
  const [first, ...rest] = [...start, ...lanesIn(op.operands[0], out)];
  const [{ name }] = out.declare(op.results, [first]);
  for (const lane of rest) {
    out.line(
      `${name} = ${stepOf(kind, type)({ args: [name, lane], from: type, to: type, prelude: out.prelude, op })};`,
    );
  }
}

export const VECTORS: Writers = {
  "affine.vector_load": load,
  "vector.load": load,
  "vector.transfer_read": load,
  "affine.vector_store": store,
  "vector.store": store,
  "vector.transfer_write": store,
  "vector.broadcast": (op, out) => gather(op, lanesIn(op.operands[0], out), out),
  "vector.splat": (op, out) => gather(op, op.operands.map(out.of), out),
  "vector.from_elements": (op, out) => gather(op, op.operands.map(out.of), out),
  "vector.shuffle": shuffle,
  "vector.extract": (op, out) => {
    const [whole, ...position] = op.operands;
    const [part] = op.results;
    const expr = out.of(whole) + laneIn(op, whole, position, out);
    if (typeOf(part).kind === "vector" && integersOf(op, "static_position").length > 0) gather(op, [expr], out);
    else out.define(part, expr);
  },
  "vector.insert": (op, out) => {
    const [part, whole, ...position] = op.operands;
    const [{ name }] = out.declare(op.results, [out.of(whole)]);
    const lane = laneIn(op, whole, position, out);
    out.line(`${name}${lane} = ${lane ? lanesIn(part, out)[0] : out.of(part)};`);
  },
  "vector.reduction": reduce,
};
