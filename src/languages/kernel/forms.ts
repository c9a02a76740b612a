/** Integers as polynomials over atoms: loop counters, and numbers that stay the same in a region. */
import { abs, gcd } from "../../presburger/integers.js";
import { product, sum, variablesOf, ZERO, type Polynomial } from "../../presburger/polynomial.js";

export type Form = Polynomial;

export { product, sum, ZERO };

export function fixed(value: bigint): Form {
  return value === 0n ? ZERO : new Map([["", value]]);
}

export function term(monomial: string, factor = 1n): Form {
  return new Map([[monomial, factor]]);
}

export const ONE = fixed(1n);

export function difference(left: Form, right: Form): Form {
  return sum(left, right, -1n);
}

export function scaled(form: Form, factor: bigint): Form {
  return sum(ZERO, form, factor);
}

export function shifted(form: Form, amount: bigint): Form {
  return sum(form, fixed(amount));
}

export function constantOf(form: Form): bigint | undefined {
  return form.size === (form.has("") ? 1 : 0) ? (form.get("") ?? 0n) : undefined;
}

export function idsIn(form: Form): string[] {
  return [...new Set([...form.keys()].flatMap(variablesOf))];
}

export function keyOf(form: Form): string {
  return [...form]
    .map(([monomial, factor]) => `${factor}*${monomial}`)
    .sort()
    .join("+");
}

export function isSame(left: Form, right: Form): boolean {
  return difference(left, right).size === 0;
}

export function distinct(forms: readonly Form[]): Form[] {
  return [...new Map(forms.map((form) => [keyOf(form), form])).values()];
}

/** The greatest number that divides all coefficients. */
export function contentOf(form: Form): bigint {
  return abs([...form.values()].reduce(gcd, 0n));
}

/** Nothing, unless the number divides each coefficient. */
export function exactQuotient(form: Form, divisor: bigint): Form | undefined {
  if (contentOf(form) % divisor !== 0n) return undefined;
  return new Map([...form].map(([monomial, factor]) => [monomial, factor / divisor]));
}

export function replaced(form: Form, valueOf: (id: string) => Form): Form {
  return [...form].reduce(
    (total, [monomial, factor]) => sum(total, variablesOf(monomial).map(valueOf).reduce(product, ONE), factor),
    ZERO,
  );
}

/** As in `2 * n * i - 1`, which both C and Fortran read. */
export function spellForm(
  form: Form,
  nameOf: (id: string) => string,
  number: (value: bigint) => string = String,
): string {
  const rank = ([monomial, factor]: [string, bigint]): number => (monomial === "" ? 2 : factor < 0n ? 1 : 0);
  const parts = [...form]
    .sort((a, b) => rank(a) - rank(b))
    .map(([monomial, factor]) => {
      const factors = [
        ...(abs(factor) === 1n && monomial ? [] : [number(abs(factor))]),
        ...variablesOf(monomial).map(nameOf),
      ];
      return `${factor < 0n ? "-" : "+"} ${factors.join(" * ")}`;
    });
  return parts.join(" ").replace(/^\+ /, "").replace(/^- /, "-") || number(0n);
}

/** A union of conjunctions. Each form is at least zero. */
export type Cases = readonly (readonly Form[])[];

const MOST_CASES = 8;

export function negation(form: Form): Form {
  return shifted(scaled(form, -1n), -1n);
}

/** Nothing, if there would be too many cases. */
export function both(left: Cases, right: Cases): Cases | undefined {
  return left.length * right.length > MOST_CASES ? undefined : left.flatMap((a) => right.map((b) => [...a, ...b]));
}

export function complement(cases: Cases): Cases | undefined {
  return cases.reduce<Cases | undefined>(
    (all, forms) =>
      all &&
      both(
        all,
        forms.map((form) => [negation(form)]),
      ),
    [[]],
  );
}
