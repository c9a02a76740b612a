/** Drives the solver from any allowed decision to the best one: tier by tier, then choice by choice. */
import type { Formula } from "../datalog/circuit.js";
import { holds, type Values } from "./cone.js";
import type { Encoding } from "./encoding.js";
import type { Literal } from "./sat.js";
import type { Sum } from "./sums.js";

interface Bound {
  readonly sum: Sum;
  readonly most: bigint;
}

export class Search {
  /** The minima of the tiers that are done. */
  private readonly settled: Bound[] = [];

  constructor(
    private readonly encoding: Encoding,
    /** An allowed decision that keeps to all that is settled. */
    private current: Values,
    /** Told of every allowed decision that the solver finds. */
    private readonly found: (values: Values) => void,
  ) {}

  /** Minimizes a sum, and keeps it at its minimum from now on. */
  settle(sum: Sum): void {
    this.lower(sum);
    this.encoding.sat.add([-sum.atLeast(sum.floor + 1n)]);
    this.settled.push({ sum, most: sum.floor });
  }

  /** Makes each choice in turn false if it can be. */
  breakTies(choices: readonly Formula[]): void {
    for (const choice of choices) {
      const literal = this.encoding.literal(choice);
      const isNeeded = holds(this.current, choice) && !this.find(-literal, this.settled);
      this.encoding.sat.add([isNeeded ? literal : -literal]);
    }
  }

  /**
   * Moves to a decision that minimizes the sum, and raises its floor to that. Parts come first: if they can all be at
   * their minima together, nothing is left to prove, and otherwise only the difference has to be searched.
   */
  private lower(sum: Sum): void {
    if (this.reach(sum, sum.floor)) return;
    if (sum.parts.length > 0) {
      for (const part of sum.parts) this.lower(part);
      sum.raiseFloor(sum.parts.reduce((total, part) => total + part.floor, 0n));
      if (this.reach(sum, sum.floor)) return;
    }
    sum.raiseFloor(sum.floor + 1n);
    while (this.reach(sum, sum.value(this.current) - 1n));
    sum.raiseFloor(sum.value(this.current));
  }

  private reach(sum: Sum, most: bigint): boolean {
    if (most < sum.floor) return false;
    return sum.value(this.current) <= most || this.find(-sum.atLeast(most + 1n), [...this.settled, { sum, most }]);
  }

  /** Moves to a decision within the bounds, if there is one. Each model that exceeds a bound is cut off. */
  private find(assumption: Literal, bounds: readonly Bound[]): boolean {
    for (;;) {
      const values = this.encoding.solve([assumption]);
      if (!values) return false;
      this.found(values);
      const exceeded = bounds.filter(({ sum, most }) => sum.value(values) > most);
      for (const { sum, most } of exceeded) sum.cut(values, most + 1n);
      if (exceeded.length > 0) continue;
      this.current = values;
      return true;
    }
  }
}
