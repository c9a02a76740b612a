/** The arith and math dialects. A vector is an array of its elements, in row-major order, and is never changed. */
import { Fault } from "./fault.js";
import {
  bitsOf,
  constantElements,
  divisor,
  exactly,
  floatFromBits,
  floatToBits,
  fusedMultiplyAdd,
  INTEGER,
  nearestFloat,
  rounderOf,
  unsigned,
  wrap,
} from "./numbers.js";

export const lanesOf = (type) => (type.kind === "vector" ? Number(type.shape.reduce((a, b) => a * b, 1n)) : 1);

const elementOf = (type) => (type.kind === "vector" ? type.element : type);

const float = (operation) => (type) => {
  const round = rounderOf(type);
  return type.bits === 64 ? operation : (a, b) => round(operation(a, b));
};
const integer = (operationFor) => (type) => operationFor(bitsOf(type));
const onSigned = (operation) =>
  integer(
    (bits) =>
      (a, b = 0) =>
        wrap(bits, operation(BigInt(a), BigInt(b))),
  );
const onUnsigned = (operation) =>
  integer((bits) => (a, b) => wrap(bits, operation(unsigned(bits, a), unsigned(bits, b))));
const ignoringNaN = (operation) => (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : operation(a, b));
const resized = (to) => (a) => wrap(bitsOf(to), BigInt(a));
const zeroExtended = (to, from) => (a) => wrap(bitsOf(to), unsigned(bitsOf(from), a));
const truncated = (to) => (a) => (Number.isFinite(a) ? wrap(bitsOf(to), BigInt(Math.trunc(a))) : 0);
const roundEven = (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a));
const isNegative = (a) => a < 0 || Object.is(a, -0);
const AS_IN_JAVASCRIPT = "sqrt cbrt floor ceil trunc exp expm1 log log2 log10 log1p sin cos tan tanh atan atan2";

/** Comparisons, in the order of MLIR's predicates. */
const [eq, ne, lt, le, gt, ge] = [
  (a, b) => a === b,
  (a, b) => a < b || a > b,
  (a, b) => a < b,
  (a, b) => a <= b,
  (a, b) => a > b,
  (a, b) => a >= b,
];
const ORDERED = [eq, gt, ge, lt, le, ne];
const unordered = (a, b) => Number.isNaN(a) || Number.isNaN(b);
const FLOAT_TESTS = [
  ...[() => false, ...ORDERED, (a, b) => !unordered(a, b)],
  ...[...ORDERED.map((test) => (a, b) => unordered(a, b) || test(a, b)), unordered, () => true],
];
const integerTests = (bits) => [
  ...[eq, ne, lt, le, gt, ge],
  ...[lt, le, gt, ge].map((test) => (a, b) => test(unsigned(bits, a), unsigned(bits, b))),
];
const compared = (testsFor) => (_, from, op) => {
  const test = testsFor(bitsOf(from))[Number(op.attributes.get("predicate").value)];
  return (a, b) => (test(a, b) ? -1 : 0);
};

/** Each takes the element types of the result and of the first operand, and the op, and gives a scalar function. */
const SCALAR = {
  "arith.addf": float((a, b) => a + b),
  "arith.subf": float((a, b) => a - b),
  "arith.mulf": float((a, b) => a * b),
  "arith.divf": float((a, b) => a / b),
  "arith.remf": float((a, b) => a % b),
  "arith.negf": float((a) => -a),
  "arith.maximumf": float(Math.max),
  "arith.minimumf": float(Math.min),
  "arith.maxnumf": float(ignoringNaN(Math.max)),
  "arith.minnumf": float(ignoringNaN(Math.min)),
  "arith.addi": integer(INTEGER.add),
  "arith.subi": integer(INTEGER.sub),
  "arith.muli": integer(INTEGER.mul),
  "arith.floordivsi": integer(INTEGER.floordiv),
  "arith.ceildivsi": integer(INTEGER.ceildiv),
  "arith.divsi": integer((bits) =>
    exactly(
      bits,
      (a, b) => Math.trunc(a / b),
      (a, b) => a / divisor(b),
    ),
  ),
  "arith.remsi": integer((bits) =>
    exactly(
      bits,
      (a, b) => a % b,
      (a, b) => a % divisor(b),
    ),
  ),
  "arith.divui": onUnsigned((a, b) => a / divisor(b)),
  "arith.remui": onUnsigned((a, b) => a % divisor(b)),
  "arith.ceildivui": onUnsigned((a, b) => (a + b - 1n) / divisor(b)),
  "arith.andi": onSigned((a, b) => a & b),
  "arith.ori": onSigned((a, b) => a | b),
  "arith.xori": onSigned((a, b) => a ^ b),
  // A shift by the width or more is poison, so any value will do.
  "arith.shli": onUnsigned((a, b) => a << (b % 256n)),
  "arith.shrui": onUnsigned((a, b) => a >> b),
  "arith.shrsi": onSigned((a, b) => a >> BigInt.asUintN(8, b)),
  "arith.maxsi": () => (a, b) => (a > b ? a : b),
  "arith.minsi": () => (a, b) => (a < b ? a : b),
  "arith.maxui": onUnsigned((a, b) => (a > b ? a : b)),
  "arith.minui": onUnsigned((a, b) => (a < b ? a : b)),
  "arith.cmpi": compared(integerTests),
  "arith.cmpf": compared(() => FLOAT_TESTS),
  "arith.select": () => (condition, a, b) => (condition ? a : b),
  "arith.index_cast": (to, from) => (bitsOf(to) >= bitsOf(from) ? (a) => a : resized(to)),
  "arith.extsi": () => (a) => a,
  "arith.trunci": resized,
  "arith.index_castui": zeroExtended,
  "arith.extui": zeroExtended,
  "arith.extf": rounderOf,
  "arith.truncf": rounderOf,
  "arith.sitofp": (to) => (a) => (typeof a === "number" ? rounderOf(to)(a) : nearestFloat(to, a)),
  "arith.uitofp": (to, from) => (a) => nearestFloat(to, unsigned(from.bits, a)),
  "arith.fptosi": truncated,
  "arith.fptoui": truncated,
  "arith.bitcast": (to, from) => (a) => {
    const pattern = from.kind === "float" ? floatToBits(from, a) : unsigned(from.bits, a);
    return to.kind === "float" ? floatFromBits(to, pattern) : wrap(to.bits, pattern);
  },
  ...Object.fromEntries(AS_IN_JAVASCRIPT.split(" ").map((name) => [`math.${name}`, float(Math[name])])),
  "math.absf": float(Math.abs),
  "math.absi": onSigned((a) => (a < 0n ? -a : a)),
  "math.copysign": float((a, b) => (isNegative(a) === isNegative(b) ? a : -a)),
  "math.round": float((a) => Math.sign(a) * Math.round(Math.abs(a))),
  "math.roundeven": float(roundEven),
  "math.rsqrt": (type) => float((a) => 1 / rounderOf(type)(Math.sqrt(a)))(type),
  "math.exp2": float((a) => 2 ** a),
  "math.powf": float(Math.pow),
  "math.fma": (type) => (a, b, c) => fusedMultiplyAdd(type, a, b, c),
  "vector.fma": (type) => (a, b, c) => fusedMultiplyAdd(type, a, b, c),
};

/** The name of the arith op for a kind of memref.atomic_rmw, or of affine.parallel's reductions. */
export const opOfKind = (kind) => kind.replace(/^m(ax|in)[su]$/, "$&i");

/** The binary function that an arith op's name, or "assign", stands for. */
export function combinerOf(kind, type) {
  return kind === "assign" ? (_, value) => value : SCALAR[`arith.${kind}`](type, type);
}

/** The value that a combiner leaves any other unchanged by. */
export function identityOf(kind, type) {
  const sign = 1n << BigInt(bitsOf(type) - 1);
  const floats = { addf: 0, mulf: 1, maximumf: -Infinity, minimumf: Infinity, maxnumf: NaN, minnumf: NaN };
  const integers = { muli: 1n, andi: -1n, minui: -1n, maxsi: sign, minsi: sign - 1n };
  if (kind === "assign") throw new Fault("an assignment is no reduction");
  return floats[kind] ?? wrap(bitsOf(type), integers[kind] ?? 0n);
}

function elementwise(op, scope) {
  const { type } = op.results[0];
  const scalar = SCALAR[op.name](elementOf(type), elementOf(op.operands[0].type), op);
  const [result, [a, b = a, c = a]] = [scope.slot(op.results[0]), scope.slots(op.operands)];
  if (op.operands[0].type.kind !== "vector") return (frame) => (frame[result] = scalar(frame[a], frame[b], frame[c]));
  return (frame) => (frame[result] = frame[a].map((lane, i) => scalar(lane, frame[b][i], frame[c][i])));
}

function constant(op, scope) {
  const { type } = op.results[0];
  const elements = constantElements(op.attributes.get("value"), elementOf(type), lanesOf(type));
  const value = type.kind === "vector" ? elements : elements[0];
  return scope.define(op, () => value);
}

function undefinedValue(op, scope) {
  const { type } = op.results[0];
  const scalar = type && elementOf(type).kind === "float" ? NaN : 0;
  return scope.define(op, () => (type?.kind === "vector" ? new Array(lanesOf(type)).fill(scalar) : scalar));
}

export const ARITHMETIC_OPS = {
  ...Object.fromEntries(Object.keys(SCALAR).map((name) => [name, elementwise])),
  "arith.constant": constant,
  "llvm.mlir.undef": undefinedValue,
  "ub.poison": undefinedValue,
};
