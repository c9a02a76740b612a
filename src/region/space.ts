/**
 * The integer variables of one nest, and every index value as a linear form over them. Whatever is not linear becomes
 * a variable of its own: `i mod 4` is `i - 4 * q` with `q = i floordiv 4`, and a loaded index is a variable about which
 * nothing is known.
 */
import type { AffineExpr, AffineMap, AffineOperator, Op, Value } from "../ir/ir.js";
import { floorDiv } from "../presburger/integers.js";
import { add, atLeast, constant, offset, scale, subtract, variable } from "../presburger/linear.js";
import type { Constraint, Linear } from "../presburger/linear.js";
import { integerOf, mapOf, textOf, type Definitions } from "../ir/ops.js";

export type Variable = {
  /** The loop variables that it is computed from. */
  readonly loops: readonly string[];
  /** It has one value throughout the nest. */
  readonly invariant: boolean;
} & (
  | { readonly kind: "loop" | "value"; readonly value: Value }
  | { readonly kind: "division"; readonly numerator: Linear; readonly divisor: bigint }
  | { readonly kind: "nonlinear"; readonly operator: AffineOperator; readonly left: Linear; readonly right: Linear }
);

/** These give a result for any operands, unless a map of theirs divides by a variable. */
const CANNOT_FAIL = /^(arith|affine|memref)\.(?!.*(div|rem|delinearize))/;

/** Equal operands, and an equal name, give equal results. */
const TOTAL_FUNCTIONS = new Set([
  "arith.index_cast",
  "arith.index_castui",
  "arith.extsi",
  "arith.extui",
  "memref.dim",
  "memref.get_global",
]);

/** `arith` wraps at 64 bits. Below this factor and offset, no loop that ends in a lifetime makes a subscript wrap. */
const LARGEST_ARITH_FACTOR = 1n << 24n;
const LARGEST_ARITH_OFFSET = 1n << 48n;

/** A value stands for itself if its form, written out, has more terms. Each `mod` in a chain doubles their number. */
const MOST_TERMS = 100;

/** A chain of definitions is followed this far, which keeps the stack shallow. */
const LONGEST_CHAIN = 200;

export function formKey({ constant, terms }: Linear): string {
  let key = `${constant}`;
  for (const name of terms.size > 1 ? [...terms.keys()].sort() : terms.keys()) key += ` ${terms.get(name)}${name}`;
  return key;
}

export function dividesByVariable(expr: AffineExpr): boolean {
  if (!("left" in expr)) return false;
  const safe = expr.kind === "add" || expr.kind === "mul" || (expr.right.kind === "constant" && expr.right.value > 0n);
  return !safe || dividesByVariable(expr.left) || dividesByVariable(expr.right);
}

function cannotFail({ name, attributes }: Op): boolean {
  const map = attributes.get("map");
  return CANNOT_FAIL.test(name) && !(map?.kind === "map" && map.map.results.some(dividesByVariable));
}

/** What `arith` gives where exact arithmetic gives `form`. Nothing, if that depends on whether it wraps. */
function wrapped(form: Linear): Linear | undefined {
  if (form.terms.size === 0) return constant(BigInt.asIntN(64, form.constant));
  const within = (value: bigint, limit: bigint): boolean => -limit <= value && value <= limit;
  const small = [...form.terms.values()].every((factor) => within(factor, LARGEST_ARITH_FACTOR));
  return small && within(form.constant, LARGEST_ARITH_OFFSET) ? form : undefined;
}

export class Space {
  readonly variables = new Map<string, Variable>();
  /** The variables that MLIR accepts as symbols, since the source uses them so. */
  readonly symbols = new Set<string>();
  private readonly forms = new Map<Value, Linear>();
  private readonly namesByKey = new Map<string, string>();
  /** How many terms each variable that is computed from forms has, written out. */
  private readonly sizes = new Map<string, number>();
  private readonly fallible = new Set<string>();
  private hasDivisions = false;
  private chain = 0;

  constructor(
    readonly definitions: Definitions,
    /** The values that the nest defines. */
    private readonly inside: Pick<ReadonlySet<Value>, "has">,
    private readonly isPure: (op: Op) => boolean,
  ) {}

  get(name: string): Variable {
    const found = this.variables.get(name);
    if (!found) throw new Error(`no variable named ${name}`);
    return found;
  }

  addLoop(value: Value): string {
    const name = `i${this.variables.size}`;
    this.variables.set(name, { kind: "loop", value, loops: [name], invariant: false });
    this.forms.set(value, variable(name));
    return name;
  }

  formOf(value: Value): Linear {
    const known = this.forms.get(value);
    if (known) return known;
    const op = this.chain < LONGEST_CHAIN ? this.definitions.get(value) : undefined;
    this.chain++;
    const traced = op && !op.isAmbiguous ? this.computedBy(op) : undefined;
    // What is computed before the nest has not failed, and is better used than computed again.
    const usable = traced && this.sizeOf(traced) <= MOST_TERMS && (this.inside.has(value) || !this.mayFail(traced));
    const form = usable ? traced : this.opaque(value, op);
    this.chain--;
    this.forms.set(value, form);
    return form;
  }

  formsOf(map: AffineMap, operands: readonly Value[]): Linear[] {
    const convert = (expr: AffineExpr): Linear => {
      switch (expr.kind) {
        case "constant":
          return constant(expr.value);
        case "dim": {
          // The result of `arith` is a valid dimension only by being a valid symbol, and only symbols may be multiplied.
          const operand = operands[expr.position];
          const form = this.formOf(operand);
          return this.definitions.get(operand)?.name.startsWith("arith.") ? this.asSymbol(form) : form;
        }
        case "symbol":
          return this.asSymbol(this.formOf(operands[map.dims + expr.position]));
        default:
          return this.combine(expr.kind, convert(expr.left), convert(expr.right));
      }
    };
    return map.results.map(convert);
  }

  combine(operator: AffineOperator, left: Linear, right: Linear): Linear {
    if (operator === "add") return add(left, right);
    if (operator === "mul" && left.terms.size === 0) return scale(right, left.constant);
    if (operator === "mul" && right.terms.size === 0) return scale(left, right.constant);
    if (right.terms.size > 0 || right.constant <= 0n) {
      const key = `${operator}(${formKey(left)},${formKey(right)})`;
      const meaning: Variable = { kind: "nonlinear", operator, left, right, ...this.variation([left, right]) };
      return this.intern(key, meaning, [left, right], operator !== "mul");
    }
    const divisor = right.constant;
    const quotient = this.divide(operator === "ceildiv" ? offset(left, divisor - 1n) : left, divisor);
    return operator === "mod" ? add(left, quotient, -divisor) : quotient;
  }

  /** `numerator floordiv divisor`, for a positive divisor. */
  divide(numerator: Linear, divisor: bigint): Linear {
    const terms = [...numerator.terms];
    if (terms.every(([, coefficient]) => coefficient % divisor === 0n)) {
      const divided = new Map(terms.map(([name, coefficient]) => [name, coefficient / divisor]));
      return { constant: floorDiv(numerator.constant, divisor), terms: divided };
    }
    const key = `(${formKey(numerator)})/${divisor}`;
    return this.intern(key, { kind: "division", numerator, divisor, ...this.variation([numerator]) }, [numerator]);
  }

  /** The form with some variables replaced, inside divisions and products too. */
  substitute(form: Linear, forms: ReadonlyMap<string, Linear>): Linear {
    const replaced = (name: string): Linear => {
      const meaning = this.get(name);
      if (!meaning.loops.some((loop) => forms.has(loop))) return variable(name);
      if (meaning.kind === "division") return this.divide(this.substitute(meaning.numerator, forms), meaning.divisor);
      if (meaning.kind !== "nonlinear") return forms.get(name) ?? variable(name);
      return this.combine(
        meaning.operator,
        this.substitute(meaning.left, forms),
        this.substitute(meaning.right, forms),
      );
    };
    return [...form.terms].reduce((sum, [name, factor]) => add(sum, replaced(name), factor), constant(form.constant));
  }

  variation(forms: readonly Linear[]): Pick<Variable, "loops" | "invariant"> {
    const loops: string[] = [];
    let invariant = true;
    for (const form of forms) {
      if (form.terms.size === 0) continue;
      for (const name of form.terms.keys()) {
        const used = this.get(name);
        invariant &&= used.invariant;
        for (const loop of used.loops) if (!loops.includes(loop)) loops.push(loop);
      }
    }
    return { loops, invariant };
  }

  /** True if every variable that changes in the nest is a loop's, or a division of such a form. */
  isAffine(form: Linear): boolean {
    return [...form.terms.keys()].every((name) => {
      const used = this.get(name);
      return used.invariant || used.kind === "loop" || (used.kind === "division" && this.isAffine(used.numerator));
    });
  }

  /** True if the nest computes the form by something that can fail, such as a division by a variable. */
  mayFail(form: Linear): boolean {
    return this.fallible.size > 0 && [...form.terms.keys()].some((name) => this.fallible.has(name));
  }

  /** The constraints that define the divisions in some forms. */
  divisionsIn(forms: readonly Linear[]): Constraint[] {
    const constraints: Constraint[] = [];
    if (!this.hasDivisions) return constraints;
    const names = new Set(forms.flatMap((form) => [...form.terms.keys()]));
    for (const name of names) {
      const used = this.get(name);
      if (used.kind !== "division") continue;
      const multiple = scale(variable(name), used.divisor);
      constraints.push(atLeast(used.numerator, multiple), atLeast(offset(multiple, used.divisor - 1n), used.numerator));
      for (const inner of used.numerator.terms.keys()) names.add(inner);
    }
    return constraints;
  }

  private sizeOf({ terms }: Linear): number {
    let size = 0;
    for (const name of terms.keys()) size += this.sizes.get(name) ?? 1;
    return size;
  }

  private asSymbol(form: Linear): Linear {
    for (const name of form.terms.keys()) {
      const used = this.get(name);
      if (this.symbols.has(name)) continue;
      this.symbols.add(name);
      if (used.kind === "division") this.asSymbol(used.numerator);
      if (used.kind === "nonlinear") [used.left, used.right].forEach((side) => this.asSymbol(side));
    }
    return form;
  }

  private computedBy(op: Op): Linear | undefined {
    if (op.name === "affine.apply") return this.formsOf(mapOf(op, "map"), op.operands)[0];
    if (op.name === "arith.constant") {
      const value = integerOf(op, "value");
      const { type } = op.results[0];
      return value === undefined
        ? undefined
        : constant(BigInt.asIntN(type?.kind === "integer" ? type.bits : 64, value));
    }
    if (op.results[0].type?.kind !== "index") return undefined;
    const operand = (index: number): Linear => this.formOf(op.operands[index]);
    switch (op.name) {
      case "arith.index_cast":
        return operand(0).terms.size === 0 ? operand(0) : undefined;
      case "arith.addi":
        return wrapped(add(operand(0), operand(1)));
      case "arith.subi":
        return wrapped(subtract(operand(0), operand(1)));
      case "arith.muli": {
        if (operand(0).terms.size > 0 && operand(1).terms.size > 0 && !this.inside.has(op.results[0])) return undefined;
        return wrapped(this.combine("mul", operand(0), operand(1)));
      }
      default:
        return undefined;
    }
  }

  private opaque(value: Value, op: Op | undefined): Linear {
    const inside = this.inside.has(value);
    // A flag such as `nneg` may make poison of what its like computes.
    const total =
      op !== undefined &&
      TOTAL_FUNCTIONS.has(op.name) &&
      [...op.attributes.keys()].every((key) => key === "name" || key.includes("."));
    const operands = op && (inside || total) ? op.operands.map((operand) => this.formOf(operand)) : [];
    const { loops, invariant } = this.variation(operands);
    const repeatable = op !== undefined && op.regions.length === 0 && this.isPure(op);
    // Front ends cast one size, or take one global, again and again, and the copies must be known to be equal.
    const bits = value.type?.kind === "integer" ? value.type.bits : "";
    const key = total
      ? `${op.name}${bits}(${operands.map(formKey).join()})${textOf(op, "name") ?? ""}`
      : `${this.variables.size}`;
    const meaning: Variable = { kind: "value", value, loops, invariant: !inside || (repeatable && invariant) };
    return this.intern(key, meaning, operands, inside && op !== undefined && !cannotFail(op));
  }

  private intern(key: string, meaning: Variable, parts: readonly Linear[], fails = false): Linear {
    const known = this.namesByKey.get(key);
    if (known) return variable(known);
    const name = `v${this.variables.size}`;
    this.variables.set(name, meaning);
    this.namesByKey.set(key, name);
    this.hasDivisions ||= meaning.kind === "division";
    if (meaning.kind !== "value")
      this.sizes.set(
        name,
        parts.reduce((size, part) => size + this.sizeOf(part), 1),
      );
    if (fails || parts.some((part) => this.mayFail(part))) this.fallible.add(name);
    return variable(name);
  }
}
