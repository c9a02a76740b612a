/** The ops that describe a buffer anew, or ask about its description. */
import { rowMajorStrides } from "../call.js";
import { integersOf, mixedList } from "./maps.js";

/** An op whose result is `derive(its memref, frame)`. `deriveFor` may take the op's other operands from `slots`. */
const ofMemref = (deriveFor) => (op, scope) => {
  const [source, ...slots] = scope.slots(op.operands);
  const derive = deriveFor(op, slots, scope);
  return scope.define(op, (frame) => derive(frame[source], frame));
};

const sliceOf = (op, slots) =>
  ["offsets", "sizes", "strides"].map((part) => mixedList(op.attributes.get(`static_${part}`), slots));

const groupsOf = (op) => op.attributes.get("reassociation").elements.map((group) => integersOf(group).map(Number));

function cast(op, _, scope) {
  const { shape = [], layout } = op.results[0].type;
  const fits = (promised, actual) => promised === undefined || Number(promised) === actual;
  return (memref) => {
    const { offset, sizes, strides } = memref;
    const promised = layout?.kind === "identity" ? { offset: 0, strides: rowMajorStrides(sizes) } : layout;
    const holds = (dim) =>
      fits(shape[dim], sizes[dim]) && (sizes[dim] <= 1 || fits(promised.strides?.[dim], strides[dim]));
    if (fits(promised?.offset, offset) && shape.every((_, dim) => holds(dim))) return memref;
    throw scope.fault(op, `%${memref.buffer.name} does not have the type that it is cast to`);
  };
}

function subview(op, slots, scope) {
  const [offsetsIn, sizesIn, stepsIn] = sliceOf(op, slots);
  const kept = keptDims(integersOf(op.attributes.get("static_sizes")), op.results[0].type.shape);
  return ({ buffer, offset, sizes: whole, strides }, frame) => {
    const [offsets, sizes, steps] = [offsetsIn(frame), sizesIn(frame), stepsIn(frame)];
    const isInside = (size, dim) =>
      [0, size - 1].map((i) => offsets[dim] + i * steps[dim]).every((at) => at >= 0 && at < whole[dim]);
    if (!sizes.includes(0) && !sizes.every(isInside))
      throw scope.fault(op, `the view is out of bounds of %${buffer.name}`);
    return {
      buffer,
      offset: offsets.reduce((sum, start, dim) => sum + start * strides[dim], offset),
      sizes: kept.map((dim) => sizes[dim]),
      strides: kept.map((dim) => strides[dim] * steps[dim]),
    };
  };
}

/** The dimensions that a subview keeps. Which of two of size 1 it drops changes no address, so it keeps the later. */
function keptDims(sizes, shape) {
  const kept = [];
  for (let dim = sizes.length - 1; dim >= 0; dim--) {
    if (sizes[dim] !== 1n || shape[shape.length - 1 - kept.length] === 1n) kept.unshift(dim);
  }
  return kept;
}

function reinterpretCast(op, slots) {
  const [offsets, sizes, strides] = sliceOf(op, slots);
  return ({ buffer }, frame) => ({ buffer, offset: offsets(frame)[0], sizes: sizes(frame), strides: strides(frame) });
}

function transpose(op) {
  const order = op.attributes.get("permutation").map.results.map(({ position }) => position);
  const permuted = (list) => order.map((dim) => list[dim]);
  return (memref) => ({ ...memref, sizes: permuted(memref.sizes), strides: permuted(memref.strides) });
}

function collapseShape(op) {
  const groups = groupsOf(op);
  return ({ buffer, offset, sizes, strides }) => ({
    buffer,
    offset,
    sizes: groups.map((group) => group.reduce((product, dim) => product * sizes[dim], 1)),
    strides: groups.map((group) => strides[group.findLast((dim) => sizes[dim] !== 1) ?? group.at(-1)]),
  });
}

function expandShape(op, slots) {
  const [groups, sizesIn] = [groupsOf(op), mixedList(op.attributes.get("static_output_shape"), slots)];
  return ({ buffer, offset, strides }, frame) => {
    const sizes = sizesIn(frame);
    const within = (group, i) => rowMajorStrides(group.map((dim) => sizes[dim])).map((stride) => stride * strides[i]);
    return { buffer, offset, sizes, strides: groups.length > 0 ? groups.flatMap(within) : sizes.map(() => 1) };
  };
}

function dim(op, [position], scope) {
  return ({ sizes }, frame) => {
    if (!(frame[position] in sizes)) throw scope.fault(op, `there is no dimension ${frame[position]}`);
    return sizes[frame[position]];
  };
}

function extractStridedMetadata(op, scope) {
  const source = scope.slot(op.operands[0]);
  return scope.defineAll(op, (frame) => {
    const { buffer, offset, sizes, strides } = frame[source];
    return [{ buffer, offset: 0, sizes: [], strides: [] }, offset, ...sizes, ...strides];
  });
}

/** Each result, if there are any, is the operand at its position. */
function passOn(op, scope) {
  const slots = scope.slots(op.operands.slice(0, op.results.length));
  return scope.defineAll(op, (frame) => slots.map((slot) => frame[slot]));
}

export const VIEW_OPS = {
  "memref.cast": ofMemref(cast),
  "memref.memory_space_cast": ofMemref(() => (memref) => memref),
  "memref.assume_alignment": passOn,
  "memref.distinct_objects": passOn,
  "memref.subview": ofMemref(subview),
  "memref.reinterpret_cast": ofMemref(reinterpretCast),
  "memref.transpose": ofMemref(transpose),
  "memref.collapse_shape": ofMemref(collapseShape),
  "memref.expand_shape": ofMemref(expandShape),
  "memref.dim": ofMemref(dim),
  "memref.rank": ofMemref(
    () =>
      ({ sizes }) =>
        sizes.length,
  ),
  "memref.extract_strided_metadata": extractStridedMetadata,
};
