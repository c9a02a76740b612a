/** Domains as systems of constraints. */
import { add, equal, offset, scale, variable, type Constraint } from "../presburger/linear.js";
import type { Condition, Statement } from "./nest.js";
import type { Space } from "./space.js";

export function bothWays({ expr, equality }: Constraint): Constraint[] {
  return (equality ? [expr, scale(expr, -1n)] : [expr]).map((side) => ({ expr: side, equality: false }));
}

/** The convex part of a domain, with the definitions of its divisions. */
export function inequalities(domain: readonly Condition[], space: Space): Constraint[] {
  const constraints: Constraint[] = [];
  for (const { constraints: stated, negated } of domain) {
    if (!negated)
      for (const each of stated) for (const side of bothWays(each)) constraints.push(withoutDivision(side, space));
  }
  return [...constraints, ...space.divisionsIn(constraints.map(({ expr }) => expr))];
}

/** Holds at every iteration of a statement. It may hold at more: under an `else`, or a step from a `max`. */
export function iterationsOf({ domain, loops }: Pick<Statement, "domain" | "loops">, space: Space): Constraint[] {
  const stepped = loops.filter(({ step, lower }) => step > 1n && lower.length === 1);
  const steps = stepped.map(({ variable: name, lower, step }) =>
    equal(variable(name), add(lower[0], variable(`${name}n`), step)),
  );
  return [...inequalities(domain, space), ...steps, ...space.divisionsIn(stepped.map(({ lower }) => lower[0]))];
}

/** `e + n floordiv d >= 0` is `d * e + n >= 0`, which bounds the variables of `n` as well as those of `e`. */
export function withoutDivision(constraint: Constraint, space: Space, ofInvariantsToo = false): Constraint {
  for (const [name, sign] of constraint.expr.terms) {
    const meaning = space.get(name);
    if (meaning.kind !== "division" || (meaning.invariant && !ofInvariantsToo) || sign * sign !== 1n) continue;
    const rest = scale(add(constraint.expr, variable(name), -sign), meaning.divisor);
    const expr = offset(add(rest, meaning.numerator, sign), sign > 0n ? 0n : meaning.divisor - 1n);
    return withoutDivision({ expr, equality: false }, space, ofInvariantsToo);
  }
  return constraint;
}
