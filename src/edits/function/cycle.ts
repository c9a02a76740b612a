/**
 * Makes each iteration of a loop a whole cycle of the buffers that it takes in turn, so that every sweep names one.
 * What is left of the last cycle stays a loop as it was.
 *
 *     for t iter_args(P = U, Q = V) { Q = f(P); yield Q, P }          for c { V = f(U); U = f(V) }
 *     for t { U[(t + 1) mod 2] = f(U[t mod 2]) }                      for c { U[1] = f(U[0]); U[0] = f(U[1]) }
 */
import { affineFor, madeFrom, region, type Range } from "../../ir/build.js";
import { opWith, type Op, type Value } from "../../ir/ir.js";
import { bodyOf, copyOf, mayBeBuffer } from "../../ir/ops.js";
import { add, constant, offset, subtract, variable, type Linear } from "../../presburger/linear.js";
import { initialValues } from "../../region/extract.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { applyForms } from "../../region/maps.js";
import { reading } from "../storage/editor.js";
import { Instance } from "./instance.js";
import { Patch } from "./patch.js";

export function cycle(sites: Sites, loops: readonly { site: Site; period: bigint }[]): Op {
  const { space } = sites;
  const patch = new Patch(sites);
  const results = new Map<Value, Value>();
  const range = (lower: readonly Linear[], upper: readonly Linear[]): Range => ({
    lower: applyForms(space, lower),
    upper: applyForms(space, upper),
    step: 1n,
  });

  /** The loop over whole cycles, which passes on all but the buffers, and the values that the loop then has. */
  function wholeCycles(site: Site, period: bigint, cycles: Linear): { op: Op; values: Value[] } {
    const [loop] = sites.countersOf(site);
    const { args, ops } = bodyOf(site.op);
    const counter = copyOf(args[0]);
    const start = add(loop.lower[0], variable(space.addLoop(counter)), period);
    const initial = initialValues(site.op);
    const passed = [...initial.keys()].filter((at) => !mayBeBuffer(args[at + 1]));
    const own = passed.map((at) => copyOf(args[at + 1]));
    const among = (values: readonly Value[]): Value[] =>
      initial.map((value, at) => values[passed.indexOf(at)] ?? value);
    const body: Op[] = [];
    let carried = among(own);
    for (let step = 0n; step < period; step++) {
      const instance = new Instance(space, new Map([[loop, offset(start, step)]]));
      carried.forEach((value, at) => instance.bind(args[at + 1], value));
      for (const inner of ops.slice(0, -1)) instance.add(inner);
      carried = ops[ops.length - 1].operands.map((value) => instance.value(value));
      body.push(...instance.ops);
    }
    const [entering, leaving] = [initial, carried].map((values) => passed.map((at) => values[at]));
    const op = affineFor(range([constant(0n)], [cycles]), region([counter, ...own], body, leaving), entering);
    return { op: madeFrom(site.op, op), values: among(op.results) };
  }

  for (const { site, period } of loops) {
    for (const inner of sites.within(site)) sites.loopsTo(inner);
    const [{ lower, upper }] = sites.countersOf(site);
    const length = subtract(upper[0], lower[0]);
    const cycles = space.divide(length, period);
    const { op, values } = wholeCycles(site, period, cycles);
    const isKnown = length.terms.size === 0 && length.constant >= 0n;
    if (period === 1n || (isKnown && length.constant % period === 0n)) {
      site.op.results.forEach((result, at) => results.set(result, results.get(values[at]) ?? values[at]));
      patch.replace(site, () => [op]);
      continue;
    }
    // The second end changes nothing, but tells how short the loop is.
    const start = add(lower[0], cycles, period);
    const left = isKnown ? range([start], upper) : range([start, ...lower], [...upper, offset(start, period - 1n)]);
    const rest = madeFrom(site.op, affineFor(left, site.op.regions[0], values));
    patch.replace(site, () => [op, opWith(rest, { results: site.op.results })]);
  }
  return reading(patch.apply(), results);
}
