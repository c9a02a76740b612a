/** Views. Each is the same memory with another offset, sizes or strides, so most take no C at all. */
import { integersOf, required } from "../ir/attributes.js";
import type { Op } from "../ir/ir.js";
import { mapOf } from "../ir/ops.js";
import { memrefTypeOf, type Body, type Writers } from "./body.js";
import { mixed } from "./indices.js";
import { elementAt } from "./memory.js";
import { rowMajor, type Memref } from "./slots.js";
import { constantIn, dot, operand, plus, product, times } from "./text.js";

const view =
  (change: (source: Memref, op: Op, out: Body) => Partial<Memref>) =>
  (op: Op, out: Body): void => {
    const source = out.memref(op.operands[0]);
    out.defineMemref(op.results[0], { ...source, ...change(source, op, out) });
  };

function windowOf(op: Op, out: Body): string[][] {
  return mixed(op, ["static_offsets", "static_sizes", "static_strides"], op.operands.slice(1), out);
}

function subview(source: Memref, op: Op, out: Body): Partial<Memref> {
  const [offsets, sizes, steps] = windowOf(op, out);
  const { shape } = memrefTypeOf(op.results[0]);
  // Dimensions of size 1 may be dropped. Their subscript is 0, so it does not matter which ones.
  const kept: number[] = [];
  required(op.attributes, "static_sizes", "integers").values.forEach((size, dim) => {
    const isSpare = sizes.length - dim > shape.length - kept.length;
    if (!isSpare || size !== 1n || shape[kept.length] === 1n) kept.push(dim);
  });
  return {
    offset: dot(source.offset, offsets, source.strides),
    sizes: kept.map((dim) => sizes[dim]),
    strides: kept.map((dim) => times(source.strides[dim], steps[dim])),
  };
}

function groupsOf({ attributes }: Op): number[][] {
  return required(attributes, "reassociation", "array").elements.map((group) => (integersOf(group) ?? []).map(Number));
}

/** A group has the stride of its last dimension whose size is not 1. */
function collapse({ sizes, strides }: Memref, op: Op): Partial<Memref> {
  const strideOf = ([first, ...rest]: readonly number[]): string =>
    rest.reduce((outer, dim) => {
      if (constantIn(sizes[dim]) === undefined) return `(${sizes[dim]} == 1 ? ${outer} : ${strides[dim]})`;
      return sizes[dim] === "1" ? outer : strides[dim];
    }, strides[first]);
  const groups = groupsOf(op);
  return { sizes: groups.map((group) => product(group.map((dim) => sizes[dim]))), strides: groups.map(strideOf) };
}

function expand(source: Memref, op: Op, out: Body): Partial<Memref> {
  const [sizes] = mixed(op, ["static_output_shape"], op.operands.slice(1), out);
  const strides = groupsOf(op).flatMap((group, at) =>
    rowMajor(group.map((dim) => sizes[dim])).map((stride) => times(stride, source.strides[at])),
  );
  return { sizes, strides: sizes.map((_, dim) => strides[dim] ?? "1") };
}

function bytesAs(source: Memref, op: Op, out: Body): Partial<Memref> {
  const { shape, element } = memrefTypeOf(op.results[0]);
  const [shift, ...dynamic] = op.operands.slice(1).map(out.of);
  let taken = 0;
  return {
    base: `(${out.prelude.cell(element)} *)(${source.base} + ${operand(plus(source.offset, shift))})`,
    sizes: shape.map((size) => (size === undefined ? dynamic[taken++] : String(size))),
  };
}

const unchanged = view(() => ({}));

export const VIEWS: Writers = {
  "memref.cast": unchanged,
  "memref.memory_space_cast": unchanged,
  "memref.assume_alignment": (op, out) => out.alias(op.results, op.operands),
  "memref.distinct_objects": (op, out) => out.alias(op.results, op.operands),
  "memref.subview": view(subview),
  "memref.collapse_shape": view(collapse),
  "memref.expand_shape": view(expand),
  "memref.view": view(bytesAs),
  "memref.reinterpret_cast": view((_, op, out) => {
    const [[offset], sizes, strides] = windowOf(op, out);
    return { offset, sizes, strides };
  }),
  "memref.transpose": view(({ sizes, strides }, op) => {
    const order = mapOf(op, "permutation").results.flatMap((expr) => (expr.kind === "dim" ? [expr.position] : []));
    return { sizes: order.map((dim) => sizes[dim]), strides: order.map((dim) => strides[dim]) };
  }),
  "memref.reshape": view((_, op, out) => ({
    sizes: memrefTypeOf(op.results[0]).shape.map((_, dim) => elementAt(out.memref(op.operands[1]), [String(dim)])),
  })),
  "memref.extract_strided_metadata": (op, out) => {
    const { base, offset, sizes, strides } = out.memref(op.operands[0]);
    out.bind(op.results[0], base);
    [offset, ...sizes, ...strides].forEach((part, at) => out.bind(op.results[at + 1], operand(part)));
  },
  "memref.rank": (op, out) => out.bind(op.results[0], String(memrefTypeOf(op.operands[0]).shape.length)),
  "memref.dim": (op, out) => {
    const [{ sizes }, index] = [out.memref(op.operands[0]), out.of(op.operands[1])];
    const any = sizes.reduceRight((rest, size, dim) => `${index} == ${dim} ? ${size} : ${rest}`, "0");
    out.define(op.results[0], sizes[Number(index)] ?? any);
  },
};
