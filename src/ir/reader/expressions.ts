/** Gives meaning to the affine expressions that the grammar has parsed. */
import type { Source } from "../../source.js";
import { combine, constant, isSymbolic } from "../affine.js";
import type { AffineExpr, AffineMap, AffineOperator, IntegerSet } from "../ir.js";
import { reject } from "../malformed.js";
import { fail } from "./lexical.js";
import { MOST_OPERATORS } from "./limits.js";
import type { Use } from "./syntax.js";

type VariableKind = "dim" | "symbol";

export type ExprSyntax = { readonly at: number } & (
  | { readonly kind: "number"; readonly digits: string }
  | { readonly kind: "identifier"; readonly name: string }
  | { readonly kind: "value"; readonly use: Use; readonly as: VariableKind }
  | { readonly kind: "negation"; readonly operand: ExprSyntax }
  /** Operators of equal precedence, which bind to the left. */
  | { readonly kind: "chain"; readonly first: ExprSyntax; readonly rest: readonly Link[] }
);

interface Link {
  readonly operator: AffineOperator | "subtract";
  readonly operand: ExprSyntax;
  readonly at: number;
}

type Variable = Extract<ExprSyntax, { kind: "identifier" | "value" }>;

const negate = (expr: AffineExpr): AffineExpr => combine("mul", expr, constant(-1n));

function evaluate(source: Source, root: ExprSyntax, bind: (variable: Variable) => AffineExpr): AffineExpr {
  let operators = 0;
  const link = (left: AffineExpr, { operator, operand, at }: Link): AffineExpr => {
    if (++operators > MOST_OPERATORS) fail(source, at, `this expression has more than ${MOST_OPERATORS} operators`);
    const right = visit(operand);
    if (operator === "subtract") return combine("add", left, negate(right));
    if (operator !== "add" && !isSymbolic(right) && !(operator === "mul" && isSymbolic(left))) {
      const needed = operator === "mul" ? "one side of '*'" : `the right side of '${operator}'`;
      fail(source, at, `this is not affine: ${needed} must hold only constants and symbols`);
    }
    return combine(operator, left, right);
  };
  const visit = (expr: ExprSyntax): AffineExpr => {
    switch (expr.kind) {
      case "number": {
        const value = BigInt(expr.digits);
        return value < 2n ** 63n ? constant(value) : fail(source, expr.at, "this constant is too large for an index");
      }
      case "identifier":
      case "value":
        return bind(expr);
      case "negation":
        return negate(visit(expr.operand));
      case "chain":
        return expr.rest.reduce(link, visit(expr.first));
    }
  };
  return visit(root);
}

interface Inputs {
  readonly dims: readonly string[];
  readonly symbols: readonly string[];
}

export function affineMap(source: Source, { dims, symbols }: Inputs, exprs: readonly ExprSyntax[]): AffineMap {
  const variables = new Map<string, AffineExpr>();
  dims.forEach((name, position) => variables.set(name, { kind: "dim", position }));
  symbols.forEach((name, position) => variables.set(name, { kind: "symbol", position }));
  if (variables.size < dims.length + symbols.length) reject("two dimensions or symbols have the same name");
  const bind = (variable: Variable): AffineExpr =>
    (variable.kind === "identifier" ? variables.get(variable.name) : undefined) ??
    fail(source, variable.at, "expected one of the declared dimensions and symbols");
  return { dims: dims.length, symbols: symbols.length, results: exprs.map((expr) => evaluate(source, expr, bind)) };
}

interface Comparison {
  readonly left: ExprSyntax;
  readonly relation: "==" | ">=" | "<=";
  readonly right: ExprSyntax;
}

export function integerSet(source: Source, inputs: Inputs, comparisons: readonly Comparison[]): IntegerSet {
  const differences = comparisons.map(({ left, relation, right }): ExprSyntax => {
    const [first, operand] = relation === "<=" ? [right, left] : [left, right];
    return { kind: "chain", first, rest: [{ operator: "subtract", operand, at: left.at }], at: left.at };
  });
  const { dims, symbols, results } = affineMap(source, inputs, differences);
  const constraints = results.map((expr, at) => ({ expr, equality: comparisons[at].relation === "==" }));
  return {
    dims,
    symbols,
    constraints: constraints.length > 0 ? constraints : [{ expr: constant(0n), equality: true }],
  };
}

/** A map with its operands, the dimensions first. */
export interface AppliedMap {
  readonly map: AffineMap;
  readonly operands: readonly Use[];
}

/**
 * The map that expressions over values stand for, such as `%i + 1, symbol(%n)`. Among subscripts a value stays what its
 * first mention made it; among the bounds of `affine.parallel` it may be both a dimension and a symbol.
 */
export function appliedMap(source: Source, exprs: readonly ExprSyntax[], mayBeBoth = false): AppliedMap {
  const operands: Record<VariableKind, Use[]> = { dim: [], symbol: [] };
  const variables = new Map<string, AffineExpr>();
  const bind = (variable: Variable): AffineExpr => {
    if (variable.kind === "identifier") return fail(source, variable.at, "expected a value, such as '%i'");
    const { use, as } = variable;
    const key = `${use.name}#${use.index ?? 0}${mayBeBoth ? as : ""}`;
    const expr = variables.get(key) ?? { kind: as, position: operands[as].push(use) - 1 };
    variables.set(key, expr);
    return expr;
  };
  const results = exprs.map((expr) => evaluate(source, expr, bind));
  const { dim, symbol } = operands;
  return { map: { dims: dim.length, symbols: symbol.length, results }, operands: dim.concat(symbol) };
}
