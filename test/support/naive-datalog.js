// The meaning of rule bodies, read off the syntax as written: no plans, no indexes, and BigInt for all arithmetic.

const small = (n) => (n >= -(2n ** 53n) + 1n && n < 2n ** 53n ? Number(n) : n);
const abs = (a) => (a < 0n ? -a : a);
const gcd = (a, b) => (b === 0n ? abs(a) : gcd(b, a % b));
const floorDivide = (a, b) => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);

const ARITHMETIC = {
  "+": (a, b) => a + b,
  "-": (a, b) => (b === undefined ? -a : a - b),
  "*": (a, b) => a * b,
  "/": (a, b) => (b === 0n ? undefined : floorDivide(a, b)),
  "%": (a, b) => (b === 0n ? undefined : a - b * floorDivide(a, b)),
  band: (a, b) => a & b,
  bor: (a, b) => a | b,
  bxor: (a, b) => a ^ b,
  bshl: (a, b) => (b < 0n ? undefined : a * 2n ** b),
  bshr: (a, b) => (b < 0n ? undefined : floorDivide(a, 2n ** b)),
  abs,
  gcd: (...all) => all.reduce(gcd),
  popcount: (a) => (a < 0n ? undefined : BigInt([...a.toString(2)].filter((digit) => digit === "1").length)),
};

function order(a, b) {
  if ((typeof a === "string") !== (typeof b === "string")) return typeof a === "string" ? 1 : -1;
  return a < b ? -1 : a > b ? 1 : 0;
}

const COMPARISONS = { "=": [0], "!=": [-1, 1], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };

export function applyOperator(operator, values) {
  if (values.includes(undefined)) return undefined;
  if (operator === "cat") return values.join("");
  if (operator === "min" || operator === "max") return values.toSorted(order).at(operator === "min" ? 0 : -1);
  if (values.some((value) => typeof value === "string")) return undefined;
  const result = ARITHMETIC[operator](...values.map(BigInt));
  return result === undefined ? undefined : small(result);
}

export function valueOf(term, bindings) {
  if (term.kind === "constant") return term.value;
  if (term.kind !== "operation") return bindings.get(term.name);
  return applyOperator(
    term.operator,
    term.operands.map((operand) => valueOf(operand, bindings)),
  );
}

export function fold(operator, values) {
  if (operator === "min" || operator === "max") return applyOperator(operator, values);
  const [step, empty] = operator === "product" ? ["*", 1] : ["+", 0];
  return values.reduce((total, value) => applyOperator(step, [total, value]) ?? total, empty);
}

export const keyOf = (values) => JSON.stringify(values.map((value) => `${typeof value} ${value}`));

function matches(terms, rows, bindings) {
  return rows.flatMap((row) => {
    const extended = new Map(bindings);
    terms.forEach((term, column) => term.name && !extended.has(term.name) && extended.set(term.name, row[column]));
    return terms.every((term, column) => valueOf(term, extended) === row[column]) ? [extended] : [];
  });
}

function none(terms, rows, bindings) {
  const defined = terms.every((term) => term.kind === "wildcard" || valueOf(term, bindings) !== undefined);
  return defined && matches(terms, rows, bindings).length === 0 ? [bindings] : [];
}

/** What each distinct binding of the braces contributes. `bodies` are the ways in which they can hold. */
export function contributions(aggregate, bodies, bindings, world) {
  const all = bodies.flatMap((body) => solutions(body, bindings, world));
  const distinct = new Map(all.map((each) => [keyOf([...each].sort(([a], [b]) => order(a, b)).flat()), each]));
  const values = [...distinct.values()].map((each) => (aggregate.value ? valueOf(aggregate.value, each) : 1));
  return values.filter((value) => value !== undefined);
}

function extend(literal, bindings, world) {
  const value = (term) => valueOf(term, bindings);
  switch (literal.kind) {
    case "atom":
      return (literal.negated ? none : matches)(literal.terms, world.rows(literal.relation), bindings);
    case "call": {
      const values = literal.terms.map(value);
      if (values.includes(undefined)) return [];
      return (literal.negated ? none : matches)(literal.results, world.call(literal.functor, values), bindings);
    }
    case "comparison": {
      const [left, right] = [value(literal.left), value(literal.right)];
      if (left !== undefined && right !== undefined) {
        return COMPARISONS[literal.operator].includes(order(left, right)) ? [bindings] : [];
      }
      if (literal.operator !== "=" || (left ?? right) === undefined) return [];
      return matches([left === undefined ? literal.left : literal.right], [[left ?? right]], bindings);
    }
    case "range": {
      const length = applyOperator("-", [value(literal.high), value(literal.low)]) ?? 0;
      const rows = Array.from({ length }, (_, index) => [applyOperator("+", [value(literal.low), index])]);
      return matches([literal.result], rows, bindings);
    }
    case "aggregate": {
      const total = fold(literal.operator, contributions(literal, world.bodiesOf(literal), bindings, world));
      return total === undefined ? [] : matches([literal.result], [[total]], bindings);
    }
    case "disjunction":
      return literal.branches.flatMap((branch) => solutions(branch, bindings, world));
  }
}

/**
 * All bindings under which the literals hold, taken strictly from first to last.
 * `world` has `rows(relation)`, `call(functor, values)` and `bodiesOf(aggregate)`.
 */
export function solutions(literals, bindings, world) {
  return literals.reduce((found, literal) => found.flatMap((each) => extend(literal, each, world)), [bindings]);
}
