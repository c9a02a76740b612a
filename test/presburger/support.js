// Systems written as text, random systems, and brute force over them.
import fc from "fast-check";
import { scaled } from "../support/suites.js";
import { add, atLeast, constant, equal, offset, variable } from "#dist/presburger/linear.js";

/** `form("2i - j + 3")` */
export function form(text) {
  return text
    .replaceAll(" ", "")
    .match(/[+-]?[^+-]+/g)
    .map((term) => term.match(/^([+-]?)(\d*)(.*)$/))
    .reduce(
      (sum, [, sign, digits, name]) => add(sum, name ? variable(name) : constant(1n), BigInt(sign + (digits || "1"))),
      constant(0n),
    );
}

const RELATIONS = {
  "=": equal,
  "<=": (left, right) => atLeast(right, left),
  "<": (left, right) => atLeast(right, offset(left, 1n)),
};

/** `system("0 <= i < N", "i = 2j")` */
export function system(...chains) {
  return chains.flatMap((chain) => {
    const forms = chain.split(/<=|<|=/).map(form);
    return chain.match(/<=|<|=/g).map((relation, index) => RELATIONS[relation](forms[index], forms[index + 1]));
  });
}

export function evaluate({ constant, terms }, point) {
  return [...terms].reduce((sum, [name, coefficient]) => sum + coefficient * point.get(name), constant);
}

export function holds(constraints, point) {
  return constraints.every(({ expr, equality }) =>
    equality ? evaluate(expr, point) === 0n : evaluate(expr, point) >= 0n,
  );
}

/** Each assignment of `low..high` to the names. */
export function grid(names, low, high) {
  const values = Array.from({ length: high - low + 1 }, (_, index) => BigInt(low + index));
  return names.reduce(
    (points, name) => points.flatMap((point) => values.map((value) => new Map(point).set(name, value))),
    [new Map()],
  );
}

export const HUGE = 2n ** 70n;
export const small = (limit) => fc.bigInt(BigInt(-limit), BigInt(limit));
const sparse = (values) => fc.oneof(fc.constant(0n), values);
/** Near multiples of a number past 64 bits, so that terms nearly cancel and the low digits decide. */
const huge = fc.tuple(small(3), small(3)).map(([high, low]) => high * HUGE + low);

export function forms(names, coefficients = small(3), constants = small(6)) {
  return fc
    .tuple(constants, ...names.map(() => coefficients))
    .map(([first, ...rest]) => rest.reduce((sum, value, at) => add(sum, variable(names[at]), value), constant(first)));
}

export function constraints(names, coefficients, constants) {
  return fc.record({ expr: forms(names, coefficients, constants), equality: fc.nat(4).map((draw) => draw === 2) });
}

/** Systems within the cube `-radius..radius`, each with all its integer points. */
function bounded(names, radius, coefficients, constants) {
  const cube = system(...names.map((name) => `-${radius} <= ${name} <= ${radius}`));
  const all = grid(names, -radius, radius);
  return fc.array(constraints(names, coefficients, constants), { maxLength: 5 }).map((extra) => ({
    names,
    system: [...extra, ...cube],
    points: all.filter((point) => holds(extra, point)),
    [fc.toStringMethod]: () => fc.stringify(extra),
  }));
}

export const NAMES = ["x", "y", "z"];
export const unitCases = bounded(NAMES, 3, small(1), small(4));
export const cases = fc.oneof(
  unitCases,
  bounded(NAMES, 5, small(9), small(20)),
  bounded(NAMES, 3, sparse(huge), huge),
  bounded([...NAMES, "u", "v"], 2, sparse(small(3)), small(4)),
);

/** Budgets that end at every stage of the work. */
export const lowBudgets = fc.nat(200);

export function check(...args) {
  fc.assert(fc.property(...args), { numRuns: scaled(400) });
}
