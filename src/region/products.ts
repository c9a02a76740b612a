/** Multiplies out the products in subscripts, and notes their invariant factors, which may be the lengths of rows. */
import { scale, variable, type Linear } from "../presburger/linear.js";
import { polynomialOf, product, sum, ZERO, type Polynomial } from "../presburger/polynomial.js";
import { formKey, type Space } from "./space.js";

/** A product stands for itself beyond these, so that a chain of them does not blow up. */
const MOST_TERMS = 32;
const DEEPEST = 4;

export class Products {
  private readonly found = new Map<string, Linear>();

  constructor(
    private readonly space: Space,
    /** Whether to look into an `arith.muli` that stands before the nest. */
    private readonly opensHoisted: boolean,
  ) {}

  /** Of the forms that were expanded. In `2 * (i * n + j)`, both `n` and `2 * n` count. */
  get factors(): Linear[] {
    return [...this.found.values()];
  }

  expand({ constant, terms }: Linear, depth = 0): Polynomial {
    let result = polynomialOf({ constant, terms: ZERO });
    for (const [name, coefficient] of terms)
      result = sum(result, this.expandTerm(name, coefficient, depth), coefficient);
    return result;
  }

  private expandTerm(name: string, coefficient: bigint, depth: number): Polynomial {
    const sides = depth < DEEPEST ? this.sidesOf(name) : [];
    const invariants = sides.filter((side) => side.terms.size > 0 && this.space.variation([side]).invariant);
    if (invariants.length === 0) return polynomialOf(variable(name));
    for (const side of invariants) {
      for (const factor of [side, scale(side, coefficient < 0n ? -coefficient : coefficient)])
        this.found.set(formKey(factor), factor);
    }
    const [left, right] = sides.map((side) => this.expand(side, depth + 1));
    return left.size * right.size > MOST_TERMS ? polynomialOf(variable(name)) : product(left, right);
  }

  private sidesOf(name: string): Linear[] {
    const { space } = this;
    const meaning = space.get(name);
    if (meaning.kind === "nonlinear") return meaning.operator === "mul" ? [meaning.left, meaning.right] : [];
    if (!this.opensHoisted || meaning.kind !== "value" || !meaning.invariant || meaning.value.type?.kind !== "index")
      return [];
    const op = space.definitions.get(meaning.value);
    const sides = op?.name === "arith.muli" ? op.operands.map((operand) => space.formOf(operand)) : [];
    // The nest's geometry does not hold the definition of a division that is first met here.
    return space.divisionsIn(sides).length === 0 ? sides : [];
  }
}
