/** The vector ops that move lanes about. Elementwise ops are in arithmetic.js, and accesses in memory.js. */
import { rowMajorStrides } from "../call.js";
import { combinerOf, lanesOf } from "./arithmetic.js";
import { integersOf, mixedList } from "./maps.js";
import { addressesOf } from "./memory.js";

const shapeOf = ({ type }) => (type.kind === "vector" ? type.shape.map(Number) : []);

const asLanes = (value) => (Array.isArray(value) ? value : [value]);

/** An op whose result takes each lane from the lanes of its operands, laid end to end. */
const gather = (lanesFor) => (op, scope) => {
  const [lanes, slots] = [lanesFor(op), scope.slots(op.operands)];
  return scope.define(op, (frame) => {
    const all = slots.flatMap((slot) => frame[slot]);
    return lanes.map((lane) => all[lane]);
  });
};

const inOrder = (op) => [...new Array(lanesOf(op.results[0].type)).keys()];

function broadcast(op) {
  const [from, sizes] = [shapeOf(op.operands[0]), shapeOf(op.results[0])];
  const strides = rowMajorStrides(from).map((stride, dim) => (from[dim] === 1 ? 0 : stride));
  return addressesOf({ offset: 0, sizes, strides: [...new Array(sizes.length - from.length).fill(0), ...strides] });
}

function shuffle(op) {
  const [row = 1] = rowMajorStrides(shapeOf(op.operands[0]));
  const rows = integersOf(op.attributes.get("mask")).map((picked) => Math.max(Number(picked), 0));
  return rows.flatMap((picked) => addressesOf({ offset: picked * row, sizes: [row], strides: [1] }));
}

function transpose(op) {
  const strides = rowMajorStrides(shapeOf(op.operands[0]));
  const order = integersOf(op.attributes.get("permutation"));
  return addressesOf({ offset: 0, sizes: shapeOf(op.results[0]), strides: order.map((dim) => strides[dim]) });
}

/** The first lane at the op's position in the operand at `operand`. */
function positionOf(op, scope, operand) {
  const shape = shapeOf(op.operands[operand]);
  const strides = rowMajorStrides(shape);
  const positionIn = mixedList(op.attributes.get("static_position"), scope.slots(op.operands.slice(operand + 1)));
  return (frame) => {
    const position = positionIn(frame);
    if (position.some((at, dim) => at < 0 || at >= shape[dim])) throw scope.fault(op, `[${position}] is out of bounds`);
    return position.reduce((sum, at, dim) => sum + at * strides[dim], 0);
  };
}

function extract(op, scope) {
  const [source, firstLane, { type }] = [scope.slot(op.operands[0]), positionOf(op, scope, 0), op.results[0]];
  return scope.define(op, (frame) => {
    const first = firstLane(frame);
    return type.kind === "vector" ? frame[source].slice(first, first + lanesOf(type)) : frame[source][first];
  });
}

function insert(op, scope) {
  const [[part, whole], firstLane] = [scope.slots(op.operands), positionOf(op, scope, 1)];
  return scope.define(op, (frame) => {
    const lanes = asLanes(frame[part]);
    return frame[whole].toSpliced(firstLane(frame), lanes.length, ...lanes);
  });
}

/** Combines the accumulator and then each lane, in order, as LLVM does without `reassoc`. */
function reduction(op, scope) {
  const [{ type }, [source, accumulator]] = [op.results[0], scope.slots(op.operands)];
  const [, kind] = /<(\w+)>/.exec(op.attributes.get("kind").text);
  const suffix = ["add", "mul", "and", "or", "xor"].includes(kind) ? (type.kind === "float" ? "f" : "i") : "";
  const combine = combinerOf(kind + suffix, type);
  return scope.define(op, (frame) => {
    const lanes = accumulator === undefined ? frame[source] : [frame[accumulator], ...frame[source]];
    return lanes.reduce((total, lane) => combine(total, lane));
  });
}

export const VECTOR_OPS = {
  "vector.broadcast": gather(broadcast),
  "vector.from_elements": gather(inOrder),
  "vector.shape_cast": gather(inOrder),
  "vector.shuffle": gather(shuffle),
  "vector.transpose": gather(transpose),
  "vector.step": (op, scope) => scope.define(op, () => inOrder(op)),
  "vector.to_elements": (op, scope) => {
    const source = scope.slot(op.operands[0]);
    return scope.defineAll(op, (frame) => frame[source]);
  },
  "vector.extract": extract,
  "vector.insert": insert,
  "vector.reduction": reduction,
};
