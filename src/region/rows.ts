/**
 * Splits flat subscripts into rows. `(i + 1) * n + j - 1` has the parts `j - 1` and `i + 1`, in rows of length `n`.
 * Where the first part of each of two subscripts lies from 0 to `n - 1`, they are equal only if their parts are. See
 * Grosser and others, "Optimistic delinearization of parametrically sized arrays", 2015; here nothing is left to run time.
 */
import type { Value } from "../ir/ir.js";
import { implies } from "../presburger/bounds.js";
import { add, atLeast, constant, offset, type Linear } from "../presburger/linear.js";
import {
  divide,
  isLinear,
  linearOf,
  polynomialOf,
  sum,
  variablesOf,
  type Polynomial,
} from "../presburger/polynomial.js";
import type { Access, Subscript } from "./accesses.js";
import { iterationsOf } from "./domain.js";
import type { Nest } from "./nest.js";
import { Products } from "./products.js";

export interface Part extends Subscript {
  /** It is proved to lie within its row wherever the access runs. True of the last part, which counts rows. */
  readonly fits: boolean;
}

/** One dimension of a buffer. Lengths and parts are innermost first, and there is one part more than there are lengths. */
export interface Split {
  readonly lengths: readonly Linear[];
  readonly parts: ReadonlyMap<Access, readonly Part[]>;
}

const MOST_LENGTHS = 4;
const MOST_FACTORS = 6;

/** Whole rows that may have to move between two parts: `i * n + n - 1 - j` is in row `i`, not in row `i + 1`. */
const CARRIES = [0n, 1n, -1n];

const known = new WeakMap<readonly Access[], ReadonlyMap<Value, readonly Split[]>>();

/** The dimensions of each buffer whose subscripts hold products, and are affine once they are split. */
export function splitsOf(nest: Nest, accesses: readonly Access[]): ReadonlyMap<Value, readonly Split[]> {
  const remembered = known.get(accesses);
  if (remembered) return remembered;
  const splits = new Map<Value, Split[]>();
  known.set(accesses, splits);
  if (![...nest.space.variables.values()].some(({ kind }) => kind === "nonlinear")) return splits;
  for (const buffer of new Set(accesses.flatMap((access) => access.buffer ?? []))) {
    const own = accesses.filter((access) => access.buffer === buffer && access.subscripts);
    const dimensions = (own.at(0)?.subscripts ?? []).map((_, dim) => splitDimension(nest, own, dim));
    if (dimensions.every((split) => split !== undefined) && dimensions.some(({ lengths }) => lengths.length > 0))
      splits.set(buffer, dimensions);
  }
  return splits;
}

/** The parts of all dimensions, outermost first, as the subscripts of an array that had these rows would stand. */
export function partsOf(dimensions: readonly Split[], access: Access): Part[] {
  return dimensions.flatMap(({ parts }) => parts.get(access)?.toReversed() ?? []);
}

/** The first split whose parts all fit, or else the first that there is. */
function splitDimension(nest: Nest, accesses: readonly Access[], dim: number): Split | undefined {
  const subscripts = accesses.flatMap((access) => access.subscripts?.[dim] ?? []);
  let first: Split | undefined;
  for (const opensHoisted of [false, true]) {
    const products = new Products(nest.space, opensHoisted);
    const whole = subscripts.map(({ form }) => products.expand(form));
    for (const polynomials of [whole, withoutBase(nest, whole)]) {
      const rests = polynomials.map((rest, index) => ({
        access: accesses[index],
        rest,
        width: subscripts[index].width,
        parts: [],
      }));
      for (const split of splitsBy(nest, rests, products.factors.slice(0, MOST_FACTORS), [])) {
        if ([...split.parts.values()].flat().every(({ fits }) => fits)) return split;
        first ??= split;
      }
    }
  }
  return first;
}

/** Less the invariant terms that all share, such as the offset of a view, which have no say in whether two are equal. */
function withoutBase({ space }: Nest, polynomials: readonly Polynomial[]): Polynomial[] {
  const shared = [...polynomials[0]].filter(
    ([monomial, coefficient]) =>
      variablesOf(monomial).every((name) => space.get(name).invariant) &&
      polynomials.every((other) => other.get(monomial) === coefficient),
  );
  return polynomials.map((polynomial) => sum(polynomial, new Map(shared), -1n));
}

/** A subscript of which some inner parts have been taken. */
interface Rest {
  readonly access: Access;
  readonly rest: Polynomial;
  readonly width: bigint;
  readonly parts: readonly Part[];
}

function* splitsBy(
  nest: Nest,
  rests: readonly Rest[],
  factors: readonly Linear[],
  lengths: readonly Linear[],
): Generator<Split> {
  if (rests.every(({ rest }) => isLinear(rest))) {
    const parts = new Map(
      rests.map(({ access, rest, width, parts }) => [access, [...parts, { form: linearOf(rest), width, fits: true }]]),
    );
    if ([...parts.values()].flat().every(({ form }) => nest.space.isAffine(form))) yield { lengths, parts };
    return;
  }
  for (const length of lengths.length < MOST_LENGTHS ? factors : []) {
    const divided = rests.map(({ rest }) => divide(rest, length));
    if (!divided.every(({ remainder }) => isLinear(remainder))) continue;
    const next = rests.map(({ access, width, parts }, index) => {
      const { quotient, remainder } = divided[index];
      const partWith = (carry: bigint): Subscript => ({ form: add(linearOf(remainder), length, carry), width });
      const proved = CARRIES.find((carry) => liesWithin(nest, access, partWith(carry), length));
      const rest = sum(quotient, polynomialOf(constant(proved ?? 0n)), -1n);
      return { access, rest, width: 1n, parts: [...parts, { ...partWith(proved ?? 0n), fits: proved !== undefined }] };
    });
    yield* splitsBy(nest, next, factors, [...lengths, length]);
  }
}

function liesWithin(
  { statements, space }: Nest,
  { statement }: Access,
  { form, width }: Subscript,
  length: Linear,
): boolean {
  const domain = [...iterationsOf(statements[statement], space), ...space.divisionsIn([form, length])];
  return implies(domain, atLeast(form, constant(0n))) && implies(domain, atLeast(length, offset(form, width)));
}
