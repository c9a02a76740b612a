/**
 * A sum of charges, as a tree over groups. The solver never sees an amount, only literals that stand for "this part
 * of the sum is at least so much", and clauses between them that are added as models show the need.
 */
import { holds, type Values } from "./cone.js";
import type { Encoding } from "./encoding.js";
import { type Group, halve, type Term } from "./groups.js";
import { ALWAYS, type Literal, NEVER } from "./sat.js";

export function sumOf(groups: readonly Group[], encoding: Encoding): Sum {
  if (groups.length === 1) return new GroupSum(groups[0].terms, encoding);
  const [left, right] = halve(groups);
  return new PairSum(sumOf(left, encoding), sumOf(right, encoding), encoding);
}

export abstract class Sum {
  /** No allowed decision costs less. */
  abstract floor: bigint;
  abstract readonly parts: readonly Sum[];
  /** In ascending order. Each literal implies the one before. */
  private readonly steps: { readonly amount: bigint; readonly literal: Literal }[] = [];

  constructor(protected readonly encoding: Encoding) {}

  abstract value(values: Values): bigint;

  /** The literal for "at least `amount`", which any one group sets if it is that dear with the rest at their floors. */
  abstract atLeast(amount: bigint): Literal;

  /**
   * A no-good cut. Given a decision that costs at least `amount`, returns a literal for "at least `reached`", which is
   * `amount` or more, and makes this decision set it, with all others that are about as dear in every group.
   */
  abstract cut(values: Values, amount: bigint): { readonly literal: Literal; readonly reached: bigint };

  /** Records that no allowed decision costs less than `amount`. */
  raiseFloor(amount: bigint): void {
    if (amount <= this.floor) return;
    this.floor = amount;
    const passed = this.steps.findLast((step) => step.amount <= amount);
    if (passed) this.encoding.sat.add([passed.literal]);
  }

  /** The literal for "at least `amount`". A new one is passed to `define`, with the amount of the next one up. */
  protected step(amount: bigint, define?: (literal: Literal, next: bigint | undefined) => void): Literal {
    if (amount <= this.floor) return ALWAYS;
    const index = this.steps.findLastIndex((step) => step.amount < amount) + 1;
    const above = this.steps.at(index);
    if (above?.amount === amount) return above.literal;
    const { sat } = this.encoding;
    // The search assumes the opposite of these, and a positive assumption is the cheapest.
    const literal = -sat.variable();
    if (above) sat.add([-above.literal, literal]);
    if (index > 0) sat.add([-literal, this.steps[index - 1].literal]);
    this.steps.splice(index, 0, { amount, literal });
    define?.(literal, above?.amount);
    return literal;
  }
}

/** Terms of which at most one holds. */
class GroupSum extends Sum {
  floor: bigint;
  readonly parts = [];
  private readonly terms: readonly Term[];
  /** What the sum can be, in ascending order. */
  private readonly amounts: readonly bigint[];

  constructor(terms: readonly Term[], encoding: Encoding) {
    super(encoding);
    this.terms = terms;
    this.amounts = [...new Set([0n, ...terms.map(({ amount }) => amount)])].sort((a, b) => (a < b ? -1 : 1));
    this.floor = this.amounts[0];
  }

  value(values: Values): bigint {
    const { terms } = this;
    for (let index = 0; index < terms.length; index++) if (holds(values, terms[index].when)) return terms[index].amount;
    return 0n;
  }

  atLeast(amount: bigint): Literal {
    const least = this.roundUp(amount);
    if (least === undefined) return NEVER;
    return this.step(least, (literal, next) => {
      const isNew = (value: bigint): boolean => value >= least && (next === undefined || value < next);
      for (const term of this.terms) if (isNew(term.amount)) this.encoding.imply(term.when, literal);
      if (!isNew(0n)) return;
      // The sum is at least 0 unless a negative term holds.
      const rewards = this.terms.filter((term) => term.amount < 0n);
      this.encoding.sat.add([...rewards.map(({ when }) => -this.encoding.literal(-when)), literal]);
    });
  }

  cut(_: Values, amount: bigint): { literal: Literal; reached: bigint } {
    return { literal: this.atLeast(amount), reached: this.roundUp(amount) ?? amount };
  }

  private roundUp(amount: bigint): bigint | undefined {
    return this.amounts.find((value) => value >= amount);
  }
}

class PairSum extends Sum {
  floor: bigint;
  readonly parts: readonly [Sum, Sum];
  /** The parts' floors when `atLeast` last tied each literal to them. Higher floors give stronger clauses. */
  private readonly linked = new Map<Literal, bigint>();

  constructor(left: Sum, right: Sum, encoding: Encoding) {
    super(encoding);
    this.parts = [left, right];
    this.floor = left.floor + right.floor;
  }

  value(values: Values): bigint {
    return this.parts[0].value(values) + this.parts[1].value(values);
  }

  atLeast(amount: bigint): Literal {
    if (amount <= this.floor) return ALWAYS;
    const [left, right] = this.parts;
    const literal = this.step(amount);
    const floors = left.floor + right.floor;
    if (this.linked.get(literal) === floors) return literal;
    this.linked.set(literal, floors);
    this.encoding.sat.add([-left.atLeast(amount - right.floor), literal]);
    this.encoding.sat.add([-right.atLeast(amount - left.floor), literal]);
    return literal;
  }

  cut(values: Values, amount: bigint): { literal: Literal; reached: bigint } {
    if (amount <= this.floor) return { literal: ALWAYS, reached: this.floor };
    const [left, right] = this.parts;
    const [leftExcess, rightExcess] = [left.value(values) - left.floor, right.value(values) - right.floor];
    const needed = amount - left.floor - right.floor;
    // Blame one part if that is enough, or else both in proportion.
    const excess = leftExcess + rightExcess;
    const share =
      leftExcess >= needed ? needed : rightExcess >= needed ? 0n : (needed * leftExcess + excess - 1n) / excess;
    const first = left.cut(values, left.floor + share);
    const second = right.cut(values, amount - first.reached);
    const reached = first.reached + second.reached;
    const literal = this.step(reached);
    this.encoding.sat.add([-first.literal, -second.literal, literal]);
    return { literal, reached };
  }
}
