/** Arguments for `exp`, `tanh`, `erf` and `log`, a program that applies one to them, and the error of what it gives. */
import { floatToBits } from "./interpreter/numbers.js";
import * as reals from "./reals.js";

export const TYPES = {
  f32: { bits: 32, digits: 24, least: -149, round: Math.fround, greatest: (2 - 2 ** -23) * 2 ** 127 },
  f64: { bits: 64, digits: 53, least: -1074, round: (x) => x, greatest: Number.MAX_VALUE },
};

/** In units in the last place, as docs/fast-math.md states them. */
export const BOUNDS = { exp: 2, tanh: 4, erf: 4, log: 2 };

/** The special values, then `count` of every magnitude, and as many in each range in which some function has work to do. */
export function argumentsFor(type, count) {
  const { least, greatest, round } = TYPES[type];
  const spread = (low, high) =>
    Array.from({ length: count }, (_, n) => low + (high - low) * (((n + 1) * Math.SQRT2) % 1));
  const [overflow, underflow] = [Math.log(greatest), least * Math.LN2];
  const magnitudes = [
    ...[0, 2 ** least, 1, greatest, Infinity, NaN, overflow, overflow + 0.001],
    ...spread(least, Math.log2(greatest)).map((power) => 2 ** power),
    ...[
      [0, 1.5],
      [0.99, 1.01],
      [0, 7],
      [0, 25],
      [overflow - 2, 2 - underflow],
    ].flatMap((range) => spread(...range)),
  ];
  return magnitudes.flatMap((x) => [round(x), -round(x)]);
}

export function programFor(name, type, values) {
  const memref = `memref<${values.length}x${type}>`;
  const elements = values.map((x) => `0x${floatToBits(TYPES[type], x).toString(16)}`);
  return `memref.global "private" constant @arguments : ${memref} = dense<[${elements.join(", ")}]>
    func.func @kernel(%Y: ${memref}) {
      %X = memref.get_global @arguments : ${memref}
      affine.for %i = 0 to ${values.length} {
        %x = affine.load %X[%i] : ${memref}
        %y = math.${name} %x : ${type}
        affine.store %y, %Y[%i] : ${memref}
      }
      return
    }`;
}

const scaled = (x, power) => x * 2 ** Math.floor(power / 2) * 2 ** Math.ceil(power / 2);

/** A number where the result is just that, and else `[value, power]`: a real, and the power of two that scales it. */
function truth(name, x) {
  const { real, LN2 } = reals;
  const power = Math.round(Math.log2(Math.abs(x)));
  if (name === "exp" && Math.abs(x) < 1000) {
    const twos = Math.round(x / Math.LN2);
    return [reals.exp(real(x) - BigInt(twos) * LN2), twos];
  }
  if (name === "log" && x > 0 && x !== 1 && x < Infinity)
    return [reals.log(real(scaled(x, -power))) + BigInt(power) * LN2, 0];
  if (name === "exp" || name === "log") return Math[name](x);
  if (x === 0 || !(Math.abs(x) < (name === "erf" ? 7 : 30))) return Math.sign(x);
  // So near zero, both are straight lines.
  const shift = Math.min(0, power + 100);
  return [reals[name](real(scaled(x, -shift))), shift];
}

/** In units in the last place of the true result. A special value has to be right, in its sign too. */
export function errorOf(name, type, x, found) {
  const { digits, least, round } = TYPES[type];
  const wanted = truth(name, x);
  if (typeof wanted === "number") return Object.is(found, wanted) ? 0 : Infinity;
  const [value, power] = wanted;
  if (!Number.isFinite(found)) return found === round(scaled(reals.toNumber(value), power)) ? 0 : Infinity;
  const place = Math.max(Math.floor(Math.log2(Math.abs(reals.toNumber(value)))) + power - digits + 1, least);
  return scaled(reals.toNumber(reals.abs(reals.real(scaled(found, -power)) - value)), power - place);
}

/** `{error, x}` for the argument with the greatest error. */
export function worstOf(name, type, values, results) {
  const errors = values.map((x, at) => ({ x, error: errorOf(name, type, x, results[at]) }));
  return errors.reduce((worst, each) => (each.error <= worst.error ? worst : each));
}
