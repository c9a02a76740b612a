/** The arguments with which a function is measured: those that the user gives, and the rest chosen to stay in bounds. */
import { didYouMean } from "../datalog/nearest.js";
import { bitsOf } from "../emit/prelude.js";
import { placementOf } from "../emit/slots.js";
import { symbolName } from "../emit/symbols.js";
import type { MemrefType, Op, Value } from "../ir/ir.js";
import { inline } from "../ir/spell.js";
import { bytesOf } from "../region/layout.js";
import { bodyOf, memrefOf } from "../ir/ops.js";
import { UserError, type Position, type Source } from "../source.js";
import type { Extent, Overrun, Reach, Sizes } from "./reach.js";

/** What `--size` says: values by the names of arguments, and one for all other integers and open dimensions. */
export interface AskedSizes {
  readonly named: ReadonlyMap<string, string>;
  readonly others?: bigint;
  /** A name may be meant for another function. */
  readonly isShared?: boolean;
}

export interface Buffer {
  readonly kind: "buffer";
  readonly value: Value;
  readonly type: MemrefType;
  readonly offset: bigint;
  readonly sizes: readonly bigint[];
  readonly strides: readonly bigint[];
  /** How many elements are allocated. Those past the last that the function reaches are left out. */
  readonly length: bigint;
}

export type Argument = Buffer | { readonly kind: "scalar"; readonly value: Value; readonly number: bigint | number };

const DEFAULT_SIZE = 1000n;
const DEFAULT_FLOAT = 1.5;

export function parseSizes(texts: readonly string[]): AskedSizes {
  const named = new Map<string, string>();
  let others: bigint | undefined;
  for (const text of texts.flatMap((each) => each.split(","))) {
    const [, name, value] = /^\s*%?([^=\s]+)\s*=\s*(\S+)\s*$/.exec(text) ?? [];
    if (value !== undefined) named.set(name, value);
    else if (/^\s*\d+\s*$/.test(text)) others = BigInt(text);
    else throw new UserError(`--size takes a whole number, or NAME=VALUE as in n=500 or A=100x200; not '${text}'`);
  }
  return { named, others };
}

export function checkNames({ named }: AskedSizes, functions: readonly Op[]): void {
  const args = functions.flatMap((func) => bodyOf(func).args);
  const namesOf = (values: readonly Value[]): string[] => [...new Set(values.flatMap(({ name }) => name ?? []))];
  const known = namesOf(args);
  const [stray, text = ""] = [...named].find(([name]) => !known.includes(name)) ?? [];
  if (stray === undefined) return;
  const near = takersOf(text, args).map((takers) => didYouMean(stray, namesOf(takers)));
  const hint = near.find(Boolean) ?? (known.length > 0 ? `; there are ${known.join(", ")}` : "");
  throw new UserError(`--size names '${stray}', which is no argument${hint}`);
}

/** The arguments that could take the value, with the likelier kinds first. */
function takersOf(text: string, args: readonly Value[]): Value[][] {
  const floats = args.filter(({ type }) => type?.kind === "float");
  const buffers = args.filter((arg) => memrefOf(arg)?.shape.length === text.split("x").length);
  if (/^-?\d+$/.test(text)) return [args.filter(isInteger), floats, buffers];
  return [text.includes("x") ? buffers : floats];
}

export function argumentsFor(func: Op, asked: AskedSizes, reach: Reach, source: Source): Argument[] {
  const { args } = bodyOf(func);
  const position = { source, offset: func.span?.start ?? 0 };
  const given = (value: Value): string | undefined => asked.named.get(value.name ?? "");
  const sizesWith = (size: bigint): Sizes => {
    const integers = new Map(args.filter(isInteger).map((arg) => [arg, integerFor(arg, given(arg), size)]));
    const shapes = new Map(args.filter(memrefOf).map((arg) => [arg, shapeFor(arg, given(arg), () => size)]));
    for (const arg of [...shapes.keys()].filter((each) => memrefOf(each)?.shape.includes(undefined))) {
      const { shape, isWhole } = reach.extentOf(arg, { integers, shapes });
      shapes.set(
        arg,
        shapeFor(arg, given(arg), (dim) => (isWhole || shape[dim] > size ? shape[dim] : size)),
      );
    }
    return { integers, shapes };
  };
  const sizes = sizesWith(asked.others ?? largest((size) => !reach.overrun(sizesWith(size))));
  const overrun = reach.overrun(sizes);
  if (overrun) throw refusal(overrun, sizes, func, source);
  return args.map((value) => {
    const type = memrefOf(value);
    if (type) return bufferFor(value, type, sizes.shapes.get(value) ?? [], reach.extentOf(value, sizes), position);
    if (!isInteger(value) && value.type?.kind !== "float") {
      throw new UserError(`cannot make a value for %${value.name}, which is no number and no memref`, position);
    }
    return { kind: "scalar", value, number: sizes.integers.get(value) ?? floatFor(value, given(value)) };
  });
}

export function bytesIn(args: readonly Argument[]): bigint {
  return args.reduce((sum, arg) => sum + (arg.kind === "buffer" ? arg.length * bytesOf(arg.type.element) : 0n), 0n);
}

/** The arguments that the function's type leaves open, as `--size` takes them. */
export function spellSizes(args: readonly Argument[]): string[] {
  return args.flatMap((arg) => {
    if (arg.kind === "scalar") return `${arg.value.name}=${arg.number}`;
    return arg.type.shape.includes(undefined) ? `${arg.value.name}=${arg.sizes.join("x")}` : [];
  });
}

function isInteger({ type }: Value): boolean {
  return type?.kind === "index" || type?.kind === "integer";
}

/** The default size if it fits, and else one that does where the next does not. The default again, if none is found. */
function largest(fits: (size: bigint) => boolean): bigint {
  if (fits(DEFAULT_SIZE)) return DEFAULT_SIZE;
  let [low, high] = [0n, DEFAULT_SIZE];
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    if (fits(middle)) low = middle;
    else high = middle;
  }
  // With a size of 1 most loops do not run, which would hide the overrun and leave nothing to time.
  return low > 1n ? low : DEFAULT_SIZE;
}

function integerFor({ name, type = { kind: "index" } }: Value, text: string | undefined, size: bigint): bigint {
  const half = 1n << BigInt(bitsOf(type) - 1);
  const [least, most] = half === 1n ? [0n, 1n] : [-half, half - 1n];
  if (text === undefined) return size < most ? size : most;
  if (/^-?\d+$/.test(text) && least <= BigInt(text) && BigInt(text) <= most) return BigInt(text);
  throw new UserError(`%${name} takes a whole number that fits in ${inline.type(type)}, not '${text}'`);
}

function floatFor({ name }: Value, text: string | undefined): number {
  if (Number.isFinite(Number(text ?? DEFAULT_FLOAT))) return Number(text ?? DEFAULT_FLOAT);
  throw new UserError(`%${name} takes a number, not '${text}'`);
}

function shapeFor(value: Value, text: string | undefined, open: (dim: number) => bigint): bigint[] {
  const shape = memrefOf(value)?.shape ?? [];
  if (text === undefined) return shape.map((size, dim) => size ?? open(dim));
  const sizes = /^\d{1,18}(x\d{1,18})*$/.test(text) ? text.split("x").map(BigInt) : [];
  if (sizes.length === shape.length && shape.every((size, dim) => (size ?? sizes[dim]) === sizes[dim])) return sizes;
  const stated = shape.map((size) => size ?? "?").join("x");
  throw new UserError(`%${value.name} takes a shape that fits its type's ${stated}, not '${text}'`);
}

/** Strides that the type leaves open are row-major. */
function bufferFor(
  value: Value,
  type: MemrefType,
  sizes: readonly bigint[],
  extent: Extent,
  position: Position,
): Buffer {
  const stated = placementOf(type);
  const offset = stated.offset ?? 0n;
  const strides = sizes.map(() => 0n);
  let span = 1n;
  for (let dim = sizes.length - 1; dim >= 0; dim--) {
    strides[dim] = stated.strides[dim] ?? span;
    span = strides[dim] * (sizes[dim] || 1n);
  }
  const reachOf = (dim: number, size: bigint): bigint => (size > 0n ? size - 1n : 0n) * strides[dim];
  if (sizes.reduce((first, size, dim) => first + (strides[dim] < 0n ? reachOf(dim, size) : 0n), offset) < 0n) {
    throw new UserError(`cannot make a buffer for %${value.name}, whose elements lie before its start`, position);
  }
  const used = sizes.map((size, dim) =>
    dim === 0 && extent.isWhole && extent.shape[0] < size ? extent.shape[0] : size,
  );
  const length = used.reduce((end, size, dim) => end + (strides[dim] > 0n ? reachOf(dim, size) : 0n), offset + 1n);
  return { kind: "buffer", value, type, offset, sizes, strides, length };
}

function refusal({ op, buffer, dim, index, size, at }: Overrun, sizes: Sizes, func: Op, source: Source): UserError {
  const spell = ([{ name }, value]: readonly [Value, bigint]): string => `%${name} = ${value}`;
  const bounds = size === undefined ? "" : `, whose size is ${size}`;
  const given = sizes.integers.size > 0 ? ` (with ${[...sizes.integers].map(spell).join(", ")}; see --size)` : "";
  return new UserError(
    `@${symbolName(func)} is not run, since this is out of bounds: at ${at.map(spell).join(", ")} it reaches ` +
      `index ${index} in dimension ${dim} of %${buffer.name}${bounds}${given}`,
    { source, offset: op.span?.start ?? 0 },
  );
}
