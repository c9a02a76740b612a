/**
 * Exact scalars. An integer of any width is its signed value (so a true i1 is -1): a number where that is exact, and
 * otherwise a bigint. A float is a number, rounded to its type.
 */
import { Fault } from "./fault.js";

const SAFE = BigInt(Number.MAX_SAFE_INTEGER);

export const bitsOf = (type) => type.bits ?? 64;

/** The integer of this width that has the low bits of a bigint. */
export function wrap(bits, big) {
  const value = BigInt.asIntN(bits, big);
  return value >= -SAFE && value <= SAFE ? Number(value) : value;
}

export const unsigned = (bits, value) => BigInt.asUintN(bits, BigInt(value));

/** `small` on numbers whenever its result fits the width and is exact, and otherwise `big` on bigints. */
export function exactly(bits, small, big = small) {
  const limit = Math.min(2 ** (bits - 1), Number.MAX_SAFE_INTEGER);
  return (a, b) => {
    if (typeof a === "number" && typeof b === "number") {
      const result = small(a, b);
      // Adding zero turns JavaScript's -0 into 0.
      if (result >= -limit && result < limit) return result + 0;
    }
    return wrap(bits, big(BigInt(a), BigInt(b)));
  };
}

export function divisor(big) {
  if (big === 0n) throw new Fault("an integer is divided by zero");
  return big;
}

const floorDivide = (a, b) => a / divisor(b) - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);

/** Each takes a width and gives the operation. A quotient of safe integers never rounds across an integer. */
export const INTEGER = {
  add: (bits) => exactly(bits, (a, b) => a + b),
  sub: (bits) => exactly(bits, (a, b) => a - b),
  mul: (bits) => exactly(bits, bits === 32 ? Math.imul : (a, b) => a * b, (a, b) => a * b),
  floordiv: (bits) => exactly(bits, (a, b) => Math.floor(a / b), floorDivide),
  ceildiv: (bits) =>
    exactly(
      bits,
      (a, b) => Math.ceil(a / b),
      (a, b) => -floorDivide(-a, b),
    ),
  mod: (bits) =>
    exactly(
      bits,
      (a, b) => (a % b !== 0 && a < 0 !== b < 0 ? (a % b) + b : a % b),
      (a, b) => a - b * floorDivide(a, b),
    ),
};

export function rounderOf({ name }) {
  if (name !== "f32" && name !== "f64") throw new Error(`the interpreter has no arithmetic for ${name}`);
  return name === "f32" ? Math.fround : (value) => value;
}

/** The float nearest to `mantissa * 2 ** exponent`, with ties to even. Going through f64 would round an f32 twice. */
export function nearestFloat(type, mantissa, exponent = 0) {
  const [precision, leastExponent] = type.bits === 32 ? [24, -149] : [53, -1074];
  const magnitude = mantissa < 0n ? -mantissa : mantissa;
  const dropped = Math.max(magnitude.toString(2).length - precision, leastExponent - exponent, 0);
  const unit = 1n << BigInt(dropped);
  const [kept, twiceRest] = [magnitude / unit, 2n * (magnitude % unit)];
  const rounded = twiceRest > unit || (twiceRest === unit && kept % 2n === 1n) ? kept + 1n : kept;
  return rounderOf(type)((mantissa < 0n ? -1 : 1) * Number(rounded) * 2 ** (exponent + dropped));
}

const scratch = new DataView(new ArrayBuffer(8));

export function floatToBits({ bits }, value) {
  if (bits === 32) scratch.setFloat32(0, value);
  else scratch.setFloat64(0, value);
  return scratch.getBigUint64(0) >> BigInt(64 - bits);
}

export function floatFromBits({ bits }, big) {
  scratch.setBigUint64(0, big << BigInt(64 - bits));
  return bits === 32 ? scratch.getFloat32(0) : scratch.getFloat64(0);
}

/** `[mantissa, exponent]` of a finite number. */
function decompose(value) {
  const pattern = floatToBits({ bits: 64 }, Math.abs(value));
  const biased = Number(pattern >> 52n);
  const mantissa = BigInt.asUintN(52, pattern) + (biased > 0 ? 1n << 52n : 0n);
  return [value < 0 ? -mantissa : mantissa, Math.max(biased, 1) - 1075];
}

/** `a * b + c`, rounded once. */
export function fusedMultiplyAdd(type, a, b, c) {
  if (a === 0 || b === 0 || !Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const [[ma, ea], [mb, eb], [mc, ec]] = [a, b, c].map(decompose);
  const exponent = Math.min(ea + eb, ec);
  return nearestFloat(type, ((ma * mb) << BigInt(ea + eb - exponent)) + (mc << BigInt(ec - exponent)), exponent);
}

/** The `count` elements of a constant: an integer, a float or dense elements. */
export function constantElements(attribute, element, count) {
  const isFloat = element.kind === "float";
  const fromBits = (big) => (isFloat ? floatFromBits(element, big) : wrap(bitsOf(element), big));
  const fromText = (word) => {
    if (word === "true" || word === "false") return word === "true" ? -1 : 0;
    return isFloat && !word.startsWith("0x") ? rounderOf(element)(Number(word)) : fromBits(BigInt(word));
  };
  if (attribute.kind === "integer") return [fromBits(attribute.value)];
  if (attribute.kind === "float") return [rounderOf(element)(attribute.value)];
  const literal = /^dense<(.*?)>/s.exec(attribute.text)?.[1] ?? attribute.text;
  const bytes = /^"0x(\w*)"$/.exec(literal)?.[1];
  const littleEndian = (digits) => BigInt(`0x${digits.match(/../g).reverse().join("")}`);
  const elements = bytes
    ? bytes.match(new RegExp(`.{${bitsOf(element) / 4}}`, "g")).map((digits) => fromBits(littleEndian(digits)))
    : (literal.match(/[^\s,[\]]+/g) ?? []).map(fromText);
  return elements.length === 1 ? new Array(count).fill(elements[0]) : elements;
}
