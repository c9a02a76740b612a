/** Float literals: rounded to their type, and spelled digit for digit as mlir-opt spells them. */

interface Format {
  readonly exponentBits: number;
  readonly fractionBits: number;
}

const FORMATS = new Map<string, Format>([
  ["f16", { exponentBits: 5, fractionBits: 10 }],
  ["bf16", { exponentBits: 8, fractionBits: 7 }],
  ["tf32", { exponentBits: 8, fractionBits: 10 }],
  ["f32", { exponentBits: 8, fractionBits: 23 }],
  ["f64", { exponentBits: 11, fractionBits: 52 }],
]);

export interface FloatLiteral {
  readonly value: number;
  readonly text: string;
}

/** Reads a decimal literal, or the bits in hexadecimal. In a type such as `f80` or `f8E5M2` it stays as written. */
export function floatLiteral(literal: string, typeName: string): FloatLiteral {
  const format = FORMATS.get(typeName);
  const isBits = literal.startsWith("0x");
  if (!format) return { value: isBits ? NaN : Number(literal), text: literal };
  const value = isBits ? fromBits(BigInt(literal), format) : round(Number(literal), format);
  const bits = Number.isNaN(value) ? BigInt(literal) : toBits(value, format);
  return { value, text: decimal(value, format) ?? `0x${bits.toString(16).toUpperCase()}` };
}

const biasOf = (format: Format): number => 2 ** (format.exponentBits - 1) - 1;

/** The power of two that the last bit of a finite `magnitude` stands for. */
function lastPlace(magnitude: number, format: Format): number {
  let exponent = Math.floor(Math.log2(magnitude));
  if (2 ** exponent > magnitude) exponent--;
  return Math.max(exponent, 1 - biasOf(format)) - format.fractionBits;
}

/** To the nearest value of the format, ties to even. */
function round(value: number, format: Format): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const unit = 2 ** lastPlace(Math.abs(value), format);
  const units = Math.abs(value) / unit;
  const nearest = units % 2 === 0.5 ? Math.floor(units) : Math.round(units);
  return Math.sign(value) * (nearest * unit >= 2 ** (biasOf(format) + 1) ? Infinity : nearest * unit);
}

function fromBits(bits: bigint, format: Format): number {
  const { exponentBits, fractionBits } = format;
  const fraction = Number(BigInt.asUintN(fractionBits, bits));
  const exponent = Number(BigInt.asUintN(exponentBits, bits >> BigInt(fractionBits)));
  const sign = bits >> BigInt(exponentBits + fractionBits) ? -1 : 1;
  if (exponent === 2 ** exponentBits - 1) return fraction === 0 ? sign * Infinity : NaN;
  const units = exponent === 0 ? fraction : fraction + 2 ** fractionBits;
  return sign * units * 2 ** (Math.max(exponent, 1) - biasOf(format) - fractionBits);
}

function toBits(value: number, format: Format): bigint {
  const { exponentBits, fractionBits } = format;
  const sign = value < 0 ? 1n << BigInt(exponentBits + fractionBits) : 0n;
  if (!Number.isFinite(value)) return sign | (BigInt(2 ** exponentBits - 1) << BigInt(fractionBits));
  const place = lastPlace(Math.abs(value), format);
  // The leading one of a normal number carries into the exponent's field.
  const exponent = BigInt(place + fractionBits + biasOf(format) - 1);
  return sign | ((exponent << BigInt(fractionBits)) + BigInt(Math.abs(value) / 2 ** place));
}

/** Six digits if they read back as the same value, else all that the type needs. Undefined if that has no point. */
function decimal(value: number, format: Format): string | undefined {
  if (!Number.isFinite(value)) return undefined;
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const magnitude = Math.abs(value);
  if (magnitude === 0) return `${sign}0.000000e+00`;

  const brief = significantDigits(magnitude, format, 6);
  const power = `${brief.power < 0 ? "-" : "+"}${String(Math.abs(brief.power)).padStart(2, "0")}`;
  const scientific = `${brief.digits[0]}.${brief.digits.slice(1).padEnd(6, "0")}e${power}`;
  if (round(Number(scientific), format) === magnitude) return sign + scientific;

  const precision = 2 + Math.floor(((format.fractionBits + 1) * 59) / 196);
  const full = positional(significantDigits(magnitude, format, precision), precision);
  return full.includes(".") ? sign + full : undefined;
}

/** `digits` has no trailing zero, and its first stands for 10 to the `power`. */
interface Digits {
  readonly digits: string;
  readonly power: number;
}

const MOST_PADDING_ZEROS = 3;

function positional({ digits, power }: Digits, precision: number): string {
  const trailingZeros = power + 1 - digits.length;
  if (trailingZeros > MOST_PADDING_ZEROS || power >= precision || -power > MOST_PADDING_ZEROS) {
    return `${digits[0]}.${digits.slice(1) || "0"}E${power < 0 ? "" : "+"}${power}`;
  }
  if (trailingZeros >= 0) return digits + "0".repeat(trailingZeros);
  return power < 0
    ? `0.${"0".repeat(-power - 1)}${digits}`
    : `${digits.slice(0, power + 1)}.${digits.slice(power + 1)}`;
}

/** Not `toPrecision`: LLVM first truncates to an estimate of the digits it needs, and only then rounds. */
function significantDigits(magnitude: number, format: Format, precision: number): Digits {
  let place = lastPlace(magnitude, format);
  let units = BigInt(magnitude / 2 ** place);
  for (; units % 2n === 0n; place++) units /= 2n;
  const exact = place >= 0 ? units << BigInt(place) : units * 5n ** BigInt(-place);
  const spareBits = exact.toString(2).length - Math.floor((precision * 196 + 58) / 59);
  const all = exact.toString();
  const kept = all.slice(0, all.length - Math.floor((Math.max(spareBits, 0) * 59) / 196));
  const leading = kept.slice(0, precision);
  const rounded = kept.charAt(precision) >= "5" ? String(BigInt(leading) + 1n) : leading;
  const power = all.length - 1 + Math.min(place, 0) + rounded.length - leading.length;
  return { digits: rounded.replace(/0+$/, ""), power };
}
