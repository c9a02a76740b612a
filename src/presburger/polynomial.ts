/** Polynomials over named integer variables. */
import type { Linear } from "./linear.js";

/** Coefficients, none zero, by monomial: its variables in order, joined by spaces. The constant term is under "". */
export type Polynomial = ReadonlyMap<string, bigint>;

export const ZERO: Polynomial = new Map();

export function variablesOf(monomial: string): string[] {
  return monomial === "" ? [] : monomial.split(" ");
}

export function polynomialOf({ constant, terms }: Linear): Polynomial {
  return new Map(constant === 0n ? terms : [...terms, ["", constant]]);
}

export function isLinear(polynomial: Polynomial): boolean {
  return [...polynomial.keys()].every((monomial) => !monomial.includes(" "));
}

/** For a polynomial that is linear. */
export function linearOf(polynomial: Polynomial): Linear {
  return {
    constant: polynomial.get("") ?? 0n,
    terms: new Map([...polynomial].filter(([monomial]) => monomial !== "")),
  };
}

/** `left + factor * right` */
export function sum(left: Polynomial, right: Polynomial, factor = 1n): Polynomial {
  const result = new Map(left);
  for (const [monomial, coefficient] of right) {
    const total = (result.get(monomial) ?? 0n) + factor * coefficient;
    if (total === 0n) result.delete(monomial);
    else result.set(monomial, total);
  }
  return result;
}

export function product(left: Polynomial, right: Polynomial): Polynomial {
  return [...left].reduce((total, [first, factor]) => {
    const joined = (second: string): string => [...variablesOf(first), ...variablesOf(second)].sort().join(" ");
    return sum(total, new Map([...right].map(([second, coefficient]) => [joined(second), coefficient])), factor);
  }, ZERO);
}

/** `dividend = quotient * divisor + remainder`, where the remainder holds as little as it can of the divisor's first variable. */
export function divide(dividend: Polynomial, divisor: Linear): { quotient: Polynomial; remainder: Polynomial } {
  const [[lead, factor]] = divisor.terms;
  let [quotient, remainder] = [ZERO, dividend];
  for (;;) {
    const term = [...remainder].find(
      ([monomial, each]) => variablesOf(monomial).includes(lead) && each % factor === 0n,
    );
    if (!term) return { quotient, remainder };
    const names = variablesOf(term[0]);
    const part = new Map([[names.toSpliced(names.indexOf(lead), 1).join(" "), term[1] / factor]]);
    quotient = sum(quotient, part);
    remainder = sum(remainder, product(part, polynomialOf(divisor)), -1n);
  }
}
