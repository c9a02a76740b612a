/** Linear forms and constraints over named integer variables. */

export interface Linear {
  readonly constant: bigint;
  /** Coefficients by variable. None is zero. */
  readonly terms: ReadonlyMap<string, bigint>;
}

/** `expr == 0` or `expr >= 0`. */
export interface Constraint {
  readonly expr: Linear;
  readonly equality: boolean;
}

/** A conjunction. */
export type System = readonly Constraint[];

const NO_TERMS: ReadonlyMap<string, bigint> = new Map();

export function constant(value: bigint): Linear {
  return { constant: value, terms: NO_TERMS };
}

export function variable(name: string): Linear {
  return { constant: 0n, terms: new Map<string, bigint>().set(name, 1n) };
}

/** `left + factor * right` */
export function add(left: Linear, right: Linear, factor = 1n): Linear {
  if (right.terms.size === 0) return offset(left, factor * right.constant);
  // `forEach` makes no iterator and no pair for each term, which V8 leaves out only once it has optimized this.
  const terms = new Map<string, bigint>();
  left.terms.forEach((coefficient, name) => terms.set(name, coefficient));
  right.terms.forEach((coefficient, name) => {
    const sum = (terms.get(name) ?? 0n) + factor * coefficient;
    if (sum === 0n) terms.delete(name);
    else terms.set(name, sum);
  });
  return { constant: left.constant + factor * right.constant, terms };
}

export function subtract(left: Linear, right: Linear): Linear {
  return add(left, right, -1n);
}

export function scale(form: Linear, factor: bigint): Linear {
  return add(constant(0n), form, factor);
}

export function offset(form: Linear, amount: bigint): Linear {
  return { constant: form.constant + amount, terms: form.terms };
}

export function atLeast(left: Linear, right: Linear): Constraint {
  return { expr: subtract(left, right), equality: false };
}

export function equal(left: Linear, right: Linear): Constraint {
  return { expr: subtract(left, right), equality: true };
}
