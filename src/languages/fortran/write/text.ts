/** Literals, types and lines of Fortran. */
import type { Type } from "../../../ir/ir.js";
import { elementOf } from "../../../ir/types.js";
import { abs } from "../../../presburger/integers.js";
import { singleOf } from "../../kernel/builder.js";
import { constantOf, spellForm, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { Dialect } from "../dialect.js";

const LONGEST_NAME = 54;

/** All that written code may call. */
export const INTRINSICS = new Set(
  `abs acos acosh aint allocated anint asin asinh associated atan atan2 atanh ceiling cos cosh dble erf erfc exp floor iand ieor int
  ior is_contiguous lbound log log10 logical max merge min mod modulo present real shifta shiftl shiftr sign sin sinh size sqrt tan
  tanh transfer ubound`.split(/\s+/),
);

/** Hands out names that differ in more than case. */
export class Names {
  private readonly counts = new Map<string, number>(
    [...INTRINSICS, "lw_pick4", "lw_pick8", "omp_get_max_threads"].map((name) => [name, 1]),
  );

  fresh(hint: string): string {
    const stem = hint
      .replace(/\W/g, "_")
      .replace(/^(?![a-z])/i, "v")
      .slice(0, LONGEST_NAME);
    let name = stem;
    for (let count = this.counts.get(stem.toLowerCase()) ?? 0; this.counts.has(name.toLowerCase());) {
      name = `${stem}_${++count}`;
      this.counts.set(stem.toLowerCase(), count);
    }
    this.counts.set(name.toLowerCase(), 1);
    return name;
  }
}

export function bytesOf(given: Type): number {
  const type = elementOf(given);
  const bits = type.kind === "index" ? 64 : "bits" in type ? type.bits : 0;
  const isKnown = (type.kind === "float" ? [32, 64] : [1, 8, 16, 32, 64]).includes(bits);
  return isKnown ? Math.ceil(bits / 8) : unfit("Fortran has no type for one of its values");
}

export function isLogical(type: Type): boolean {
  const element = elementOf(type);
  return element.kind === "integer" && element.bits === 1;
}

export function typeName(type: Type): string {
  return isLogical(type) ? "logical" : `${elementOf(type).kind === "float" ? "real" : "integer"}(${bytesOf(type)})`;
}

export function integerLiteral(value: bigint, bytes: number): string {
  const suffix = bytes === 4 ? "" : `_${bytes}`;
  // The least integer has no positive twin.
  if (value === -(2n ** BigInt(8 * bytes - 1))) return `(${value + 1n}${suffix} - 1${suffix})`;
  return value < 0n ? `(${value}${suffix})` : `${value}${suffix}`;
}

export function realLiteral(value: number, bytes: number): string {
  const isNormal = value === 0 || (Number.isFinite(value) && Math.abs(value) >= (bytes === 4 ? 2 ** -126 : 2 ** -1022));
  if (!isNormal) {
    const bits =
      bytes === 4
        ? BigInt(new Int32Array(new Float32Array([value]).buffer)[0])
        : new BigInt64Array(new Float64Array([value]).buffer)[0];
    return `transfer(${integerLiteral(bits, bytes)}, ${realLiteral(1, bytes)})`;
  }
  const size = Math.abs(value);
  const shortest =
    bytes === 4
      ? [1, 2, 3, 4, 5, 6, 7, 8, 9]
          .map((digits) => Number(size.toPrecision(digits)))
          .find((each) => singleOf(each) === size)
      : size;
  const [digits, exponent = "0"] = String(shortest ?? size).split("e");
  const text = `${digits.includes(".") ? digits : `${digits}.0`}${bytes === 4 ? `e${exponent}`.replace("e0", "") : `d${exponent}`}`;
  return value < 0 || Object.is(value, -0) ? `(-${text})` : text;
}

/** Of variables of kind 8. With `isWide`, a constant has that kind too. */
export function formText(form: Form, nameOf: (id: string) => string, isWide = false): string {
  const hasKind = (value: bigint): boolean => abs(value) >= 2n ** 31n || (isWide && constantOf(form) !== undefined);
  return spellForm(form, nameOf, (value) => (hasKind(value) ? `${value}_8` : String(value)));
}

export function floorDivision(dividend: string, divisor: bigint): string {
  const shift = divisor.toString(2).length - 1;
  return divisor === 2n ** BigInt(shift)
    ? `shifta(${dividend}, ${shift})`
    : `((${dividend} - modulo(${dividend}, ${divisor}_8)) / ${divisor}_8)`;
}

/** The intrinsic functions that the lines call. */
export function intrinsicsIn(lines: readonly string[]): string[] {
  const called = lines.flatMap((line) =>
    [...line.matchAll(/(?<![\w%])([a-z]\w*)\((?!\d\) ?(::|,))/g)].map(([, name]) => name),
  );
  return [...new Set(called.filter((name) => INTRINSICS.has(name)))].sort();
}

/** A statement, a comment or a directive, as lines of the file's form. */
export function laidOut(line: string, indentation: string, { fixedWidth, width }: Dialect): string[] {
  const isFixed = fixedWidth !== undefined;
  const [, depth, sentinel = "", text] = /^( *)(!\$omp |!\$ |!GCC\$ |!DIR\$ |! )?(.*)/.exec(line) as string[];
  const space = (indentation + depth).slice(0, isFixed ? 20 : 40);
  const isComment = sentinel === "! ";
  const first = isFixed ? sentinel.padEnd(6) + space : space + sentinel;
  const next = isComment
    ? first
    : isFixed
      ? `${sentinel.trim().padEnd(5)}&${space}  `
      : `${space}${sentinel}${sentinel ? "& " : "    "}`;
  const mark = isFixed || isComment ? "" : " &";
  const lines = [first];
  for (const word of text.match(/[^ (%]*[ (%]*/g) ?? []) {
    const last = lines[lines.length - 1];
    if (last === first || (last + word).trimEnd().length + mark.length <= width) lines[lines.length - 1] += word;
    else lines.splice(-1, 1, last.trimEnd() + mark, next + word);
  }
  if (lines.some((each) => each.trimEnd().length > (isFixed ? width : 132)))
    unfit("one of its names is too long for a line");
  return lines.map((each) => each.trimEnd());
}
