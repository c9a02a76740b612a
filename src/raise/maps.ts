/** Writes terms as the results of one affine map, in the forms that rules/raise/affine.dl found for them. */
import type { Database, Tuple, Value as Datum } from "../datalog/database.js";
import { combine, constant } from "../ir/affine.js";
import type { AffineExpr, AffineOperator, Value } from "../ir/ir.js";
import type { Applied } from "../ir/build.js";

export interface Inputs {
  readonly database: Database;
  readonly dimension: (term: Datum) => Value;
  readonly symbol: (term: Datum) => Value;
}

export interface Test {
  readonly expr: AffineExpr;
  readonly equality: boolean;
}

const _ = undefined;

function binary(operator: Datum, left: AffineExpr, right: AffineExpr): AffineExpr {
  if (operator === "sub") return combine("add", left, combine("mul", right, constant(-1n)));
  return combine(operator as AffineOperator, left, right);
}

export const plus = (expr: AffineExpr, amount: Datum): AffineExpr => combine("add", expr, constant(BigInt(amount)));

export class MapWriter {
  private readonly operands = { dim: [] as Value[], symbol: [] as Value[] };

  constructor(private readonly inputs: Inputs) {}

  applied(results: readonly AffineExpr[]): Applied {
    const { dim, symbol } = this.operands;
    return { map: { dims: dim.length, symbols: symbol.length, results }, operands: [...dim, ...symbol] };
  }

  expr(term: Datum): AffineExpr {
    const known = this.row("term_constant", term, _);
    if (known) return constant(BigInt(known[1]));
    if (this.row("term_dimension", term)) return this.input("dim", this.inputs.dimension(term));
    if (!this.row("term_expands", term)) return this.input("symbol", this.inputs.symbol(term));
    const by = this.row("reads_by", term, _, _, _);
    if (by) return binary(by[1], this.expr(by[2]), constant(BigInt(by[3])));
    const [[, operator, left, right]] = this.inputs.database.match("reads_as", [term, _, _, _]);
    return binary(operator, this.expr(left), this.expr(right));
  }

  /** The expressions of which `term` is the least, or the greatest. */
  bound(term: Datum, extreme: "min" | "max"): AffineExpr[] {
    if (!this.row("term_splits", term, extreme)) return [this.expr(term)];
    const list = this.row("splits_through", term, extreme, _)?.[2];
    const [, operator, left, right] = this.row("reads_as", term, _, _, _) ?? [];
    if (list === undefined) return [...this.bound(left, extreme), ...this.bound(right, extreme)];
    const members = this.bound(list, extreme);
    return operator
      ? members.map((member) => binary(operator, member, this.expr(list === left ? right : left)))
      : members;
  }

  /** The tests that all pass just where `condition` has this truth, 1 or 0. */
  tests(condition: Datum, truth: Datum): Test[] {
    const tests: Test[] = [];
    const seen = new Set<Tuple>();
    const pending = [[condition, truth]];
    for (let next; (next = pending.pop());) {
      const join = this.row("term_joins", ...next, _, _, _);
      const row = join ?? this.inputs.database.match("term_constrains", [...next, _, _, _, _])[0];
      if (seen.has(row)) continue;
      seen.add(row);
      const [, , left, right, number, relation] = row;
      if (join) {
        pending.push([right, number], [left, number]);
      } else {
        const difference = binary("sub", this.expr(left), this.expr(right));
        tests.push({ expr: plus(difference, -BigInt(number)), equality: relation === "==" });
      }
    }
    return tests;
  }

  private input(kind: "dim" | "symbol", value: Value): AffineExpr {
    const list = this.operands[kind];
    return { kind, position: list.includes(value) ? list.indexOf(value) : list.push(value) - 1 };
  }

  private row(relation: string, ...pattern: (Datum | undefined)[]): Tuple | undefined {
    return this.inputs.database.match(relation, pattern).at(0);
  }
}
