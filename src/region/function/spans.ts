/**
 * The indices that a subscript takes in one iteration of a loop, by interval arithmetic on the loops inside it.
 *
 *     for y { for k in [0, 5) { T[2 * y + k + 1] } }      in y: from 2 * y + 1, to 2 * y + 5
 */
import type { Value } from "../../ir/ir.js";
import { integerOf, mapOf } from "../../ir/ops.js";
import { add, offset, subtract, variable, type Linear } from "../../presburger/linear.js";
import type { Loop } from "../nest.js";
import type { Counter, Site, Sites } from "./sites.js";

export interface Span {
  /** It has no constant term, and one value throughout the iteration. */
  readonly origin: Linear;
  /** The first and the last index, counted from the origin. */
  readonly low: bigint;
  readonly high: bigint;
}

/** A lower and an upper bound, which are a constant apart if any two are. */
export function rangeOf({ lower, upper }: Loop): { first: Linear; end: Linear; length?: bigint } {
  let best = { first: lower[0], end: upper[0], length: undefined as bigint | undefined };
  for (const first of lower) {
    for (const end of upper) {
      const { terms, constant: length } = subtract(end, first);
      if (terms.size === 0 && (best.length === undefined || length < best.length)) best = { first, end, length };
    }
  }
  return best;
}

/** How often the loop at a place runs. Most have plain numbers for bounds, and no form is made of those. */
export function tripsOf(sites: Sites, place: number): { most: bigint; isExact: boolean } | undefined {
  const { op } = sites.at(place);
  const count = (length: bigint, step: bigint): bigint => (length > 0n ? (length + step - 1n) / step : 0n);
  if (op.name === "affine.for") {
    const [lower, upper] = [mapOf(op, "lowerBoundMap").results, mapOf(op, "upperBoundMap").results];
    if (lower.length + upper.length === 2 && lower[0].kind === "constant" && upper[0].kind === "constant")
      return { most: count(upper[0].value - lower[0].value, integerOf(op, "step") ?? 1n), isExact: true };
  }
  const loop = sites.counterAt(place);
  const { length } = rangeOf(loop);
  return length === undefined
    ? undefined
    : { most: count(length, loop.step), isExact: loop.lower.length + loop.upper.length === 2 };
}

/** With no loop, the span is that of all iterations. Nothing, if its width is not known to be a constant. */
export function spanOf(sites: Sites, access: Site, dim: number, loop?: Counter): Span | undefined {
  const { space } = sites;
  const inner = sites.loopsTo(access).filter(({ number }) => !loop || number > loop.number);
  const extreme = (sign: bigint): Linear =>
    inner.reduceRight((form, each) => {
      const factor = form.terms.get(each.variable);
      if (!factor) return form;
      const { first, end } = rangeOf(each);
      return add(add(form, variable(each.variable), -factor), factor * sign > 0n ? offset(end, -1n) : first, factor);
    }, sites.subscriptsOf(access)[dim]);
  const [low, high] = [extreme(-1n), extreme(1n)];
  const moving = [...inner, ...(loop ? [loop] : [])].map((each) => each.variable);
  const isSteady = (name: string): boolean =>
    name === loop?.variable || !space.get(name).loops.some((each) => moving.includes(each));
  if (subtract(high, low).terms.size > 0 || !space.isAffine(low) || ![...low.terms.keys()].every(isSteady))
    return undefined;
  return { origin: offset(low, -low.constant), low: low.constant, high: high.constant };
}

/** A text for the terms of a form. Those of two nests have the same one if they are sure to be equal. */
export class TermKeys {
  private readonly numbers = new Map<Value, number>();

  constructor(private readonly sites: Sites) {}

  of({ terms }: Linear): string {
    const parts = [...terms].map(([name, factor]) => `${factor}*${this.ofVariable(name)}`);
    return parts.sort().join("+");
  }

  whole(form: Linear): string {
    return `${this.of(form)}+${form.constant}`;
  }

  ofSubscripts(access: Site): string {
    const plain = this.sites.plainSubscriptsOf(access);
    const texts = plain?.map((each) => (typeof each === "number" ? `1*loop${each}+0` : `+${each}`));
    return (texts ?? this.sites.subscriptsOf(access).map((form) => this.whole(form))).join();
  }

  private ofVariable(name: string): string {
    const meaning = this.sites.space.get(name);
    if (meaning.kind === "division") return `(${this.whole(meaning.numerator)})/${meaning.divisor}`;
    if (meaning.kind === "loop") return `loop${this.sites.placeOf(meaning.value) ?? name}`;
    return meaning.kind === "value" ? this.ofValue(meaning.value) : name;
  }

  /** Front ends take one size again for each nest. */
  ofValue(value: Value): string {
    const op = this.sites.definitions.get(value);
    if (op?.name === "arith.constant" && op.attributes.get("value")?.kind === "integer")
      return `${integerOf(op, "value")}`;
    if (op?.name === "memref.dim" || op?.name === "arith.index_cast")
      return `${op.name}(${op.operands.map((each) => this.ofValue(each)).join()})`;
    if (!this.numbers.has(value)) this.numbers.set(value, this.numbers.size);
    return `%${this.numbers.get(value)}`;
  }
}
