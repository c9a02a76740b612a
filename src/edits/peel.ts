/**
 * Splits a loop around one iteration.
 *
 *     for j in [0, n)      peel j at k      for j in [0, k); for j in [k, k + 1); for j in [k + 1, n)
 */
import { add, constant, offset, variable, type Linear } from "../presburger/linear.js";
import { isPointLoop, type Region } from "../region/tree.js";
import { chainOf, nameOf, rebounded, replaced } from "./chain.js";
import { Unsupported, type LoopRef, type NamedForm } from "./edit.js";

export function peel(region: Region, ref: LoopRef, at: Linear): Region {
  const chain = chainOf(region, [ref]);
  const [head] = chain.heads;
  const { lower, upper } = head.loop;
  const past = offset(at, 1n);
  const parts = [
    { upper: [...upper, at] },
    { lower: [...lower, at], upper: [...upper, past] },
    { lower: [...lower, past] },
  ];
  return replaced(
    region,
    chain,
    parts.flatMap((bounds) => rebounded(chain.inside, head, bounds)),
  );
}

/** A point may name the loops outside the one that is peeled, and the symbols of the nest. */
export function pointOf(region: Region, ref: LoopRef, { constant: start, terms }: NamedForm): Linear {
  const { space, depths } = region.nest;
  const { path, heads } = chainOf(region, [ref]);
  const symbols = [...space.symbols].flatMap((name) => {
    const meaning = space.get(name);
    return meaning.kind === "value" && !depths.has(meaning.value) ? [{ variable: name, value: meaning.value }] : [];
  });
  const known = [
    ...symbols,
    ...path
      .slice(0, -1)
      .filter(isPointLoop)
      .map(({ loop }) => loop),
  ];
  return terms.reduce((sum, { name, factor }) => {
    const found = known.findLast(({ value }) => value.name === name);
    if (!found)
      throw new Unsupported(`${name} is neither a loop outside ${nameOf(heads[0].loop)} nor a size of the nest`);
    return add(sum, variable(found.variable), factor);
  }, constant(start));
}
