/**
 * Makes one loop of two, the inner of which has a constant length.
 *
 *     for i in [0, n) { for j in [0, 8) { S(i, j) } }      for i in [0, 8 * n) { S(i floordiv 8, i mod 8) }
 */
import { copyOf } from "../ir/ops.js";
import { add, scale, subtract, variable, type Linear } from "../presburger/linear.js";
import { boundsOf } from "../region/extract.js";
import { restricted, type Head, type Region } from "../region/tree.js";
import { chainOf, nameOf, replaced } from "./chain.js";
import { Unsupported, type LoopRef } from "./edit.js";

export function coalesce(region: Region, refs: readonly LoopRef[]): Region {
  const { space } = region.nest;
  const chain = chainOf(region, refs);
  const [outer, inner] = chain.heads.map(({ loop }) => loop);
  if (chain.path.at(-2) !== chain.heads[0])
    throw new Unsupported(`${nameOf(inner)} does not stand directly inside ${nameOf(outer)}`);
  const { constant: length, terms } = subtract(inner.upper[0], inner.lower[0]);
  if (inner.lower.length + inner.upper.length > 2 || terms.size > 0 || length < 1n)
    throw new Unsupported(`${nameOf(inner)} does not have a constant length`);
  const value = copyOf(outer.value);
  const scaled = (bound: Linear): Linear => scale(bound, length);
  const bounds = { lower: outer.lower.map(scaled), upper: outer.upper.map(scaled) };
  const loop = {
    ...outer,
    ...bounds,
    value,
    variable: space.addLoop(value),
    parallel: outer.parallel && inner.parallel,
  };
  const quotient = space.divide(variable(loop.variable), length);
  const heads: Head[] = [
    { kind: "loop", loop },
    { kind: "let", loop: outer, form: quotient },
    { kind: "let", loop: inner, form: add(add(inner.lower[0], variable(loop.variable)), quotient, -length) },
  ];
  const conditions = boundsOf(loop);
  const made = chain.inside.map(({ statement, path }) => ({
    statement: restricted(statement, conditions),
    path: path.toSpliced(chain.path.length - 2, 2, ...heads),
  }));
  return replaced(region, chain, made);
}
