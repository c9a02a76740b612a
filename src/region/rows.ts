/**
 * The ways to split flat subscripts into rows, by dividing polynomials. `(i + 1) * n + j - 1` has the parts `j - 1` and
 * `i + 1`, in rows of length `n`. Which of them is valid is for rules/enable/readings.dl to say.
 */
import type { Value } from "../ir/ir.js";
import { implies } from "../presburger/bounds.js";
import { add, atLeast, constant, offset, type Linear } from "../presburger/linear.js";
import { divide, isLinear, linearOf, sum, variablesOf, type Polynomial } from "../presburger/polynomial.js";
import type { Access, Subscript } from "./accesses.js";
import { iterationsOf } from "./domain.js";
import type { Nest } from "./nest.js";
import { Products } from "./products.js";
import { formKey } from "./space.js";

/** One dimension of a buffer. Lengths and parts are innermost first, and there is one part more than there are lengths. */
export interface Reading {
  readonly buffer: Value;
  readonly dim: number;
  readonly lengths: readonly Linear[];
  readonly parts: ReadonlyMap<Access, readonly Linear[]>;
}

/** These bound the search, for one dimension of a buffer. */
export interface Limits {
  readonly lengths: number;
  readonly factors: number;
  readonly readings: number;
}

/** Of each buffer whose subscripts hold products, plainest first. */
export function readingsOf(nest: Nest, accesses: readonly Access[], limits: () => Limits): Reading[] {
  if (![...nest.space.variables.values()].some(({ kind }) => kind === "nonlinear")) return [];
  return [...new Set(accesses.flatMap((access) => access.buffer ?? []))].flatMap((buffer) => {
    const own = accesses.filter((access) => access.buffer === buffer && access.subscripts);
    const readings = (own.at(0)?.subscripts ?? []).flatMap((_, dim) =>
      divisionsOf(
        nest,
        own.flatMap((access) => access.subscripts?.[dim].form ?? []),
        limits(),
      ).map(({ lengths, parts }) => ({
        buffer,
        dim,
        lengths,
        parts: new Map(own.map((access, index) => [access, parts[index]])),
      })),
    );
    return readings.some(({ lengths }) => lengths.length > 0) ? readings : [];
  });
}

/** A part, once it has lent whole rows to the part inside it, and borrowed some from the next. */
export function partOf(
  { dim, lengths, parts }: Reading,
  access: Access,
  level: number,
  lent: bigint,
  borrowed: bigint,
): Subscript {
  const form = offset(parts.get(access)?.[level] ?? constant(0n), -lent);
  return {
    form: level < lengths.length ? add(form, lengths[level], borrowed) : form,
    width: level === 0 ? (access.subscripts?.[dim].width ?? 1n) : 1n,
  };
}

/** Whether the part is proved to lie from 0 to `length - 1`, wherever the access runs. */
export function liesWithin(
  { statements, space }: Nest,
  { statement }: Access,
  { form, width }: Subscript,
  length: Linear,
): boolean {
  const domain = [...iterationsOf(statements[statement], space), ...space.divisionsIn([form, length])];
  return implies(domain, atLeast(form, constant(0n))) && implies(domain, atLeast(length, offset(form, width)));
}

/** Some subscripts, each divided by the same lengths in turn. */
interface Division {
  readonly lengths: readonly Linear[];
  readonly parts: readonly (readonly Linear[])[];
}

function divisionsOf(nest: Nest, forms: readonly Linear[], most: Limits): Division[] {
  const found = new Map<string, Division>();
  for (const opensHoisted of [false, true]) {
    const products = new Products(nest.space, opensHoisted);
    const whole = forms.map((form) => products.expand(form));
    for (const rests of [whole, withoutBase(nest, whole)]) {
      const start = { lengths: [], parts: forms.map(() => []) };
      for (const division of divisionsBy(rests, products.factors.slice(0, most.factors), most.lengths, start)) {
        if (found.size >= most.readings) return [...found.values()];
        const key = [division.lengths, ...division.parts].map((each) => each.map(formKey).join()).join(";");
        found.set(key, division);
      }
    }
  }
  return [...found.values()];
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

/** The ways to go on from `taken`, which has left `rests`, until no product remains, with at most so many lengths. */
function* divisionsBy(
  rests: readonly Polynomial[],
  factors: readonly Linear[],
  most: number,
  taken: Division,
): Generator<Division> {
  const partsWith = (next: readonly Polynomial[]): Linear[][] =>
    taken.parts.map((parts, at) => [...parts, linearOf(next[at])]);
  if (rests.every(isLinear)) {
    yield { lengths: taken.lengths, parts: partsWith(rests) };
    return;
  }
  for (const length of taken.lengths.length < most ? factors : []) {
    const divided = rests.map((rest) => divide(rest, length));
    const remainders = divided.map(({ remainder }) => remainder);
    if (!remainders.every(isLinear)) continue;
    const next = { lengths: [...taken.lengths, length], parts: partsWith(remainders) };
    yield* divisionsBy(
      divided.map(({ quotient }) => quotient),
      factors,
      most,
      next,
    );
  }
}
