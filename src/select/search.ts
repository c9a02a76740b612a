/** Drives the solver from any allowed decision to the best one: tier by tier, then choice by choice. */
import type { Formula } from "../datalog/circuit.js";
import { holds, type Values } from "./cone.js";
import type { Encoding } from "./encoding.js";
import type { Literal } from "./sat.js";
import { floorOf, type Sum } from "./sums.js";

interface Bound {
  readonly sum: Sum;
  readonly most: bigint;
}

const MOST_RECALLED = 24;

export class Search {
  /** The minima of the tiers that are done. */
  private readonly settled: Bound[] = [];
  /** The latest allowed decisions that keep to all that is settled. One of them often saves a call of the solver. */
  private recalled: Values[];

  constructor(
    private readonly encoding: Encoding,
    /** An allowed decision that keeps to all that is settled. */
    private current: Values,
    /** Told of every allowed decision that the solver finds. */
    private readonly found: (values: Values) => void,
  ) {
    this.recalled = [current];
  }

  /** Minimizes a sum, and keeps it at its minimum from now on. */
  settle(sum: Sum): void {
    this.lower(sum);
    this.encoding.sat.add([-sum.atLeast(sum.floor + 1n)]);
    this.settled.push({ sum, most: sum.floor });
    this.recalled = this.recalled.filter((values) => sum.value(values) <= sum.floor);
  }

  /** Whether no other decision keeps to all that is settled, so that later tiers have nothing to decide. */
  isForced(choices: readonly Formula[]): boolean {
    const { current, encoding } = this;
    if (this.recalled.some((values) => choices.some((choice) => values[choice] !== current[choice]))) return false;
    const differs = encoding.sat.variable();
    const opposites = choices.map((choice) => encoding.literal(holds(current, choice) ? -choice : choice));
    encoding.sat.add([-differs, ...opposites]);
    return !this.find(differs, this.settled);
  }

  /** Makes each choice in turn false if it can be. */
  breakTies(choices: readonly Formula[]): void {
    // Mostly none can, and one call shows it.
    const { sat } = this.encoding;
    const fewer = sat.variable();
    const chosen = choices.filter((choice) => holds(this.current, choice));
    sat.add([-fewer, ...chosen.map((choice) => -this.encoding.literal(choice))]);
    if (chosen.length === 0 || !this.find(fewer, this.settled)) return;
    for (const choice of choices) {
      const literal = this.encoding.literal(choice);
      const isNeeded = holds(this.current, choice) && !this.find(-literal, this.settled);
      sat.add([isNeeded ? literal : -literal]);
    }
  }

  /**
   * Moves to a decision that minimizes the sum, and raises its floor to that. Parts come first: if they can all be at
   * their minima together, nothing is left to prove, and otherwise only the difference has to be searched.
   */
  private lower(sum: Sum): void {
    if (this.recall(sum) <= sum.floor) return;
    if (sum.parts.length > 0) {
      for (const part of sum.parts) this.lower(part);
      sum.raiseFloor(floorOf(sum.parts));
      this.recall(sum);
    }
    while (this.reach(sum, sum.value(this.current) - 1n));
    sum.raiseFloor(sum.value(this.current));
  }

  /** Moves to the recalled decision with the least sum, and gives that sum. */
  private recall(sum: Sum): bigint {
    let least = sum.value(this.current);
    for (let index = 0; index < this.recalled.length && least > sum.floor; index++) {
      const value = sum.value(this.recalled[index]);
      if (value >= least) continue;
      least = value;
      this.current = this.recalled[index];
    }
    return least;
  }

  private reach(sum: Sum, most: bigint): boolean {
    return most >= sum.floor && this.find(-sum.atLeast(most + 1n), [...this.settled, { sum, most }]);
  }

  /** Moves to a decision within the bounds, if there is one. Each model that exceeds a bound is cut off. */
  private find(assumption: Literal, bounds: readonly Bound[]): boolean {
    for (;;) {
      const values = this.encoding.solve([assumption]);
      if (!values) return false;
      this.found(values);
      const exceeded = bounds.filter(({ sum, most }) => sum.value(values) > most);
      for (const { sum, most } of exceeded) sum.cut(values, most + 1n);
      if (!exceeded.some((bound) => this.settled.includes(bound))) this.recalled.push(values);
      if (this.recalled.length > MOST_RECALLED) this.recalled.shift();
      if (exceeded.length > 0) continue;
      this.current = values;
      return true;
    }
  }
}
