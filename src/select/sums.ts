/**
 * A sum of charges, as a tree over groups. The solver never sees an amount, only literals that stand for "this part
 * of the sum is at least so much", and clauses between them that are added as models show the need.
 */
import { holds, type Values } from "./cone.js";
import type { Encoding } from "./encoding.js";
import { type Group, partition, type Term } from "./groups.js";
import { ALWAYS, type Literal, NEVER } from "./sat.js";

export function sumOf(groups: readonly Group[], encoding: Encoding): Sum {
  if (groups.length === 1) return new GroupSum(groups[0].terms, encoding);
  const parts = partition(groups).map((part) => sumOf(part, encoding));
  return new CompoundSum(parts, encoding);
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

  constructor(
    private readonly terms: readonly Term[],
    encoding: Encoding,
  ) {
    super(encoding);
    this.floor = terms.reduce((least, { amount }) => (amount < least ? amount : least), 0n);
  }

  value(values: Values): bigint {
    const { terms } = this;
    for (let index = 0; index < terms.length; index++) if (holds(values, terms[index].when)) return terms[index].amount;
    return 0n;
  }

  atLeast(amount: bigint): Literal {
    if (amount <= this.floor) return ALWAYS;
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
    if (amount <= this.floor) return { literal: ALWAYS, reached: this.floor };
    return { literal: this.atLeast(amount), reached: this.roundUp(amount) ?? amount };
  }

  /** The least that the sum can be, if it is to be at least `amount`. */
  private roundUp(amount: bigint): bigint | undefined {
    let least = amount <= 0n ? 0n : undefined;
    for (const term of this.terms) {
      if (term.amount >= amount && (least === undefined || term.amount < least)) least = term.amount;
    }
    return least;
  }
}

class CompoundSum extends Sum {
  floor: bigint;
  /** The parts' floors when `atLeast` last tied each literal to them. Higher floors give stronger clauses. */
  private readonly linked = new Map<Literal, bigint>();

  constructor(
    readonly parts: readonly Sum[],
    encoding: Encoding,
  ) {
    super(encoding);
    this.floor = floorOf(parts);
  }

  value(values: Values): bigint {
    return this.parts.reduce((total, part) => total + part.value(values), 0n);
  }

  atLeast(amount: bigint): Literal {
    if (amount <= this.floor) return ALWAYS;
    const literal = this.step(amount);
    const floors = floorOf(this.parts);
    if (this.linked.get(literal) === floors) return literal;
    this.linked.set(literal, floors);
    const excess = amount - floors;
    for (const part of this.parts) this.encoding.sat.add([-part.atLeast(part.floor + excess), literal]);
    return literal;
  }

  cut(values: Values, amount: bigint): { literal: Literal; reached: bigint } {
    if (amount <= this.floor) return { literal: ALWAYS, reached: this.floor };
    const dearest = this.parts
      .map((part) => ({ part, excess: part.value(values) - part.floor }))
      .sort((a, b) => (a.excess > b.excess ? -1 : a.excess < b.excess ? 1 : 0));
    // Blame the fewest parts that reach the amount together, and each for no more than it takes.
    let reached = floorOf(this.parts);
    let blamed = 0;
    while (reached < amount) reached += dearest[blamed++].excess;
    const clause = dearest.slice(0, blamed).map(({ part, excess }) => {
      const others = reached - part.floor - excess;
      const own = part.cut(values, amount - others);
      reached = others + own.reached;
      return -own.literal;
    });
    const literal = this.step(reached);
    this.encoding.sat.add([...clause, literal]);
    return { literal, reached };
  }
}

export function floorOf(parts: readonly Sum[]): bigint {
  return parts.reduce((total, { floor }) => total + floor, 0n);
}
