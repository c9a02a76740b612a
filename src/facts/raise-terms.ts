/** States the values that bounds, subscripts and conditions are computed from. See rules/raise/schema.dl. */
import { normalize } from "../datalog/values.js";
import { INTEGER_PREDICATES } from "../ir/dialects/arith.js";
import type { AffineExpr, AffineMap, AffineOperator, Op, Value } from "../ir/ir.js";
import { integerOf, mapOf } from "../ir/ops.js";
import type { FactTable } from "./table.js";

/** Where a value is defined. `op` gives it, or holds the block that takes it. */
export interface Origin {
  readonly op: Op;
  readonly isArgument: boolean;
  readonly atTop: boolean;
}

const SPELLING: Readonly<Record<AffineOperator, string>> = {
  add: "arith.addi",
  mul: "arith.muli",
  floordiv: "arith.floordivsi",
  ceildiv: "arith.ceildivsi",
  mod: "affine.mod",
};

/** Ops that compute a value from their operands alone. */
export function isArithmetic({ name, regions, isAmbiguous }: Op): boolean {
  return regions.length === 0 && !isAmbiguous && /^(arith\.|affine\.(apply|min|max)$|memref\.dim$)/.test(name);
}

function bitsOf({ type }: Value): number | undefined {
  if (type?.kind === "index") return 64;
  return type?.kind === "integer" && type.bits > 0 && type.bits <= 64 ? type.bits : undefined;
}

export class Terms {
  readonly values = new Map<string, Value>();
  private readonly ids = new Map<Value, string>();
  private readonly pending: Value[] = [];
  private count = 0;

  constructor(
    private readonly table: FactTable,
    readonly origins: ReadonlyMap<Value, Origin>,
    /** Keeps the ids of one function apart from those of another. */
    private readonly prefix: string,
    private readonly lineOf: (op: Op) => number,
  ) {}

  of(value: Value): string {
    let id = this.ids.get(value);
    if (id === undefined) {
      this.ids.set(value, (id = this.fresh()));
      this.values.set(id, value);
      this.pending.push(value);
    }
    return id;
  }

  /** The "min" or "max" of the results of a map in `op`. */
  ofMap({ dims, results }: AffineMap, operands: readonly Value[], extreme: string, op: Op): string {
    const part = (name: string, inputs: readonly string[]): string => {
      const id = this.fresh();
      this.table.add("term_op", id, name);
      this.table.add("term_bits", id, 64);
      this.table.add("term_source", id, `the map of '${op.name}'`, this.lineOf(op));
      for (const relation of ["term_is_index", "term_in_map", "term_has_nsw"]) this.table.add(relation, id);
      this.stateOperands(id, inputs);
      return id;
    };
    const ofExpr = (expr: AffineExpr): string => {
      if ("left" in expr) return part(SPELLING[expr.kind], [ofExpr(expr.left), ofExpr(expr.right)]);
      if (expr.kind !== "constant") return this.of(operands[expr.position + (expr.kind === "dim" ? 0 : dims)]);
      const id = part("arith.constant", []);
      this.table.add("term_literal", id, normalize(expr.value));
      return id;
    };
    return results.map(ofExpr).reduce((left, right) => part(`arith.${extreme}si`, [left, right]));
  }

  /** States every value that has been named, and all that those are computed from. */
  finish(): void {
    for (let value; (value = this.pending.pop());) this.state(value);
  }

  private fresh(): string {
    return `${this.prefix}t${this.count++}`;
  }

  private state(value: Value): void {
    const { table } = this;
    const [id, bits, origin] = [this.of(value), bitsOf(value), this.origins.get(value)];
    if (!origin) return;
    const { op, isArgument, atTop } = origin;
    table.add("term_op", id, isArgument ? "block" : op.name);
    table.add("term_source", id, value.name === undefined ? "a value" : `%${value.name}`, this.lineOf(op));
    if (atTop) table.add("term_at_top", id);
    if (value.type?.kind === "memref") table.add("term_rank", id, value.type.shape.length);
    if (value.type?.kind === "index") table.add("term_is_index", id);
    if (bits === undefined) return;
    table.add("term_bits", id, bits);
    if (isArithmetic(op)) this.stateArithmetic(id, op, bits);
  }

  private stateArithmetic(id: string, op: Op, bits: number): void {
    const { table } = this;
    const extreme = op.name === "affine.max" ? "max" : "min";
    const map = op.name.startsWith("affine.") ? [this.ofMap(mapOf(op, "map"), op.operands, extreme, op)] : [];
    this.stateOperands(id, [...map, ...op.operands.map((operand) => this.of(operand))]);
    const literal = op.name === "arith.constant" ? integerOf(op, "value") : undefined;
    if (literal !== undefined) table.add("term_literal", id, normalize(BigInt.asIntN(bits, literal)));
    if (op.name === "arith.cmpi")
      table.add("term_predicate", id, INTEGER_PREDICATES[Number(integerOf(op, "predicate"))]);
    const flags = op.attributes.get("overflowFlags");
    const hasFlags = /^arith\.(add|sub|mul|shl|trunc)i$/.test(op.name) && flags?.kind === "other";
    if (hasFlags && flags.text.includes("nsw")) table.add("term_has_nsw", id);
  }

  private stateOperands(id: string, operands: readonly string[]): void {
    this.table.add("term_arity", id, operands.length);
    operands.forEach((operand, position) => this.table.add("term_operand", id, position, operand));
  }
}
