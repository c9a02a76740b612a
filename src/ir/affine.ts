/**
 * Affine expressions, built with the local simplifications that MLIR applies whenever it builds one. An expression
 * therefore prints as mlir-opt prints it: `2 + d0 + 3` as `d0 + 5`.
 */
import type { AffineExpr, AffineMap, AffineOperator } from "./ir.js";

export function constant(value: bigint): AffineExpr {
  return { kind: "constant", value };
}

export function combine(operator: AffineOperator, left: AffineExpr, right: AffineExpr): AffineExpr {
  const simplified = SIMPLIFY[operator](left, right);
  if (simplified) return simplified;
  const commutes = operator === "add" || operator === "mul";
  return commutes && precedes(right, left)
    ? { kind: operator, left: right, right: left }
    : { kind: operator, left, right };
}

/** Whether an expression holds no dimension. */
export function isSymbolic(expr: AffineExpr): boolean {
  return "left" in expr ? isSymbolic(expr.right) && isSymbolic(expr.left) : expr.kind !== "dim";
}

/** Whether the results of `map` are its last dimensions, in order. */
export function isMinorIdentity({ dims, results }: AffineMap): boolean {
  return results.every((expr, at) => expr.kind === "dim" && expr.position === dims - results.length + at);
}

const add = (left: AffineExpr, right: AffineExpr): AffineExpr => combine("add", left, right);
const mul = (left: AffineExpr, right: AffineExpr): AffineExpr => combine("mul", left, right);
const valueOf = (expr: AffineExpr): bigint | undefined => (expr.kind === "constant" ? expr.value : undefined);

/** A constant, unless it would overflow MLIR's 64 bits. */
function folded(value: bigint): AffineExpr | undefined {
  return BigInt.asIntN(64, value) === value ? constant(value) : undefined;
}

function same(a: AffineExpr, b: AffineExpr): boolean {
  if ("left" in a) return b.kind === a.kind && same(a.right, b.right) && same(a.left, b.left);
  return a.kind === "constant" ? a.value === valueOf(b) : b.kind === a.kind && a.position === b.position;
}

function precedes(a: AffineExpr, b: AffineExpr): boolean {
  if (!("position" in a && "position" in b)) return false;
  return a.kind === b.kind ? a.position < b.position : a.kind === "dim";
}

/** The parts of `rest operator constant`. */
function withConstant(expr: AffineExpr, operator: AffineOperator): { rest: AffineExpr; value: bigint } | undefined {
  if (!("left" in expr) || expr.kind !== operator || expr.right.kind !== "constant") return undefined;
  return { rest: expr.left, value: expr.right.value };
}

function simplifyAdd(left: AffineExpr, right: AffineExpr): AffineExpr | undefined {
  const addend = valueOf(right);
  if (left.kind === "constant") return addend === undefined ? add(right, left) : folded(left.value + addend);
  if (!isSymbolic(right) && isSymbolic(left)) return add(right, left);
  if (addend === 0n) return left;
  const offset = withConstant(left, "add");
  if (offset && addend !== undefined) {
    const sum = folded(offset.value + addend);
    return sum && add(offset.rest, sum);
  }
  const [first, second] = [left, right].map((term) => withConstant(term, "mul") ?? { rest: term, value: 1n });
  const coefficient = same(first.rest, second.rest) && folded(first.value + second.value);
  if (coefficient) return mul(first.rest, coefficient);
  if (offset) return add(add(offset.rest, right), constant(offset.value));
  return recoverModulo(left, right);
}

/** `e - (e floordiv q) * q` is `e mod q`. */
function recoverModulo(left: AffineExpr, right: AffineExpr): AffineExpr | undefined {
  if (!("left" in right)) return undefined;
  const { left: product, right: factor } = right;
  if (valueOf(factor) === -1n && product.kind === "mul") {
    if (product.left.kind !== "floordiv") return undefined;
    const { left: dividend, right: divisor } = product.left;
    if (same(divisor, product.right) && same(left, dividend)) return combine("mod", left, divisor);
  }
  if (right.kind !== "mul" || product.kind !== "floordiv") return undefined;
  const divisor = valueOf(product.right) ?? 0n;
  if (divisor > 0n && valueOf(factor) === -divisor && same(left, product.left)) {
    return combine("mod", left, product.right);
  }
  if (left.kind !== "add") return undefined;
  const last = simplifyAdd(left.right, right);
  return last && add(left.left, last);
}

function simplifyMul(left: AffineExpr, right: AffineExpr): AffineExpr | undefined {
  const factor = valueOf(right);
  if (left.kind === "constant") return factor === undefined ? mul(right, left) : folded(left.value * factor);
  if (!isSymbolic(right)) return isSymbolic(left) ? mul(right, left) : undefined;
  if (factor === 1n) return left;
  if (factor === 0n) return right;
  const scaled = withConstant(left, "mul");
  if (!scaled) return undefined;
  if (factor === undefined) return mul(mul(scaled.rest, right), constant(scaled.value));
  const product = folded(scaled.value * factor);
  return product && mul(scaled.rest, product);
}

function floorDivide(dividend: bigint, divisor: bigint): bigint {
  const inexactAndNegative = dividend % divisor !== 0n && dividend < 0n !== divisor < 0n;
  return dividend / divisor - (inexactAndNegative ? 1n : 0n);
}

function largestKnownDivisor(expr: AffineExpr): bigint {
  switch (expr.kind) {
    case "constant":
      return expr.value < 0n ? -expr.value : expr.value;
    case "dim":
    case "symbol":
      return 1n;
    case "mul":
      return largestKnownDivisor(expr.left) * largestKnownDivisor(expr.right);
    case "floordiv":
    case "ceildiv": {
      const [known, divisor] = [largestKnownDivisor(expr.left), valueOf(expr.right)];
      return divisor && known % divisor === 0n ? largestKnownDivisor(constant(known / divisor)) : 1n;
    }
    case "add":
    case "mod": {
      let [a, b] = [largestKnownDivisor(expr.left), largestKnownDivisor(expr.right)];
      while (b !== 0n) [a, b] = [b, a % b];
      return a;
    }
  }
}

const divides = (divisor: bigint, expr: AffineExpr): boolean => largestKnownDivisor(expr) % divisor === 0n;

function simplifyDivision(left: AffineExpr, right: AffineExpr, sign: 1n | -1n): AffineExpr | undefined {
  const divisor = valueOf(right);
  if (!divisor) return undefined;
  if (left.kind === "constant") return folded(sign * floorDivide(sign * left.value, divisor));
  if (divisor === 1n) return left;
  const scaled = withConstant(left, "mul");
  return scaled && scaled.value % divisor === 0n ? mul(scaled.rest, constant(scaled.value / divisor)) : undefined;
}

function simplifyFloorDiv(left: AffineExpr, right: AffineExpr): AffineExpr | undefined {
  const divisor = valueOf(right);
  if (divisor && left.kind === "add" && (divides(divisor, left.left) || divides(divisor, left.right))) {
    return add(combine("floordiv", left.left, right), combine("floordiv", left.right, right));
  }
  return simplifyDivision(left, right, 1n);
}

function simplifyMod(left: AffineExpr, right: AffineExpr): AffineExpr | undefined {
  const modulus = valueOf(right);
  if (modulus === undefined || modulus < 1n) return undefined;
  if (left.kind === "constant") return constant(left.value - floorDivide(left.value, modulus) * modulus);
  if (divides(modulus, left)) return constant(0n);
  if (left.kind === "add" && divides(modulus, left.left)) return combine("mod", left.right, right);
  if (left.kind === "add" && divides(modulus, left.right)) return combine("mod", left.left, right);
  const inner = withConstant(left, "mod");
  return inner && inner.value >= 1n && inner.value % modulus === 0n ? combine("mod", inner.rest, right) : undefined;
}

const SIMPLIFY: Record<AffineOperator, (left: AffineExpr, right: AffineExpr) => AffineExpr | undefined> = {
  add: simplifyAdd,
  mul: simplifyMul,
  mod: simplifyMod,
  floordiv: simplifyFloorDiv,
  ceildiv: (left, right) => simplifyDivision(left, right, -1n),
};
