/** What the harnesses of C and Fortran have in common: the functions that can be measured, and their sizes. */
import { didYouMean } from "../datalog/nearest.js";
import { iterationsOf, reachOf, type Values } from "../languages/kernel/evaluate.js";
import type { Kernel } from "../languages/kernel/kernel.js";
import { UserError, type Position } from "../source.js";
import type { AskedSizes } from "./call.js";
import type { Program } from "./harness.js";

const DEFAULT_SIZES = [1000n, 500n, 200n, 100n, 50n, 20n];
/** The default size is the greatest at which a function stays within these. */
const MOST_ITERATIONS = 2_000_000_000n;
export const MOST_ELEMENTS = 50_000_000n;

export interface SourceHarness {
  /** Given the user's file, or the rewritten one. */
  readonly programFor: (file: string) => Pick<Program, "text" | "outputs" | "fortran">;
  /** As `--size` takes them. */
  readonly sizes: readonly string[];
}

/** A function of the user's that has a region. */
export interface Measurable {
  readonly name: string;
  readonly start: number;
  readonly kernels: readonly Kernel<unknown>[];
  readonly harnessFor: (asked: AskedSizes, position: Position) => SourceHarness;
}

export interface Sizing {
  /** That of each integer that is not given. */
  readonly size: bigint;
  /** The greatest of all. */
  readonly side: bigint;
  readonly given: (name: string) => string | undefined;
  readonly values: Values;
  /** How many elements of this array the regions reach. */
  readonly reach: (name: string) => bigint;
}

export function sizingFor(kernels: readonly Kernel<unknown>[], asked: AskedSizes): Sizing {
  const given = (name: string): string | undefined =>
    asked.named.get(name) ?? asked.named.get(name.replace("->", ".")) ?? asked.named.get(name.replace(/.*(->|\.)/, ""));
  const valuesAt =
    (size: bigint): Values =>
    (name) =>
      /^-?\d+$/.test(given(name) ?? "") ? BigInt(given(name) as string) : size;
  const reach = (name: string | undefined, values: Values): bigint =>
    kernels
      .flatMap((kernel) =>
        kernel.buffers.flatMap((buffer) =>
          (name ?? buffer.base.address.description) === buffer.base.address.description
            ? reachOf(buffer, kernel, values)
            : [],
        ),
      )
      .reduce((a, b) => (a > b ? a : b), 0n);
  const fits = (size: bigint): boolean =>
    reach(undefined, valuesAt(size)) <= MOST_ELEMENTS &&
    kernels.every((kernel) => iterationsOf(kernel, valuesAt(size)) <= MOST_ITERATIONS);
  const size = asked.others ?? DEFAULT_SIZES.find(fits) ?? 10n;
  const values = valuesAt(size);
  const side = [size, ...[...asked.named.keys()].map(values)].reduce((a, b) => (a > b ? a : b));

  return { size, side, given, values, reach: (name) => reach(name, values) };
}

/** `sizes` are those that the function has taken, as `n=100`. */
export function refuseStraySizes(asked: AskedSizes, sizes: readonly string[], owner: string, position: Position): void {
  if (asked.isShared) return;
  const known = sizes.map((each) => each.split("=")[0]);
  const stray = [...asked.named.keys()].find(
    (name) => !known.some((each) => each === name || each.endsWith(`.${name}`)),
  );
  if (stray)
    throw new UserError(
      `--size names '${stray}', which ${owner} does not take${didYouMean(stray, known) || `; there are ${known.join(", ")}`}`,
      position,
    );
}
