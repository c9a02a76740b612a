/** The inequalities that a region's IR needs, of its integers and of the rows of its buffers. */
import { variablesOf } from "../../presburger/polynomial.js";
import type { Atoms } from "./atoms.js";
import type { Buffer } from "./buffers.js";
import { constantOf, difference, product, shifted, sum, term, ZERO } from "./forms.js";
import type { Form } from "./forms.js";
import type { Domain } from "./needs.js";
import type { Ranges } from "./ranges.js";
import { unfit } from "./unfit.js";
import { BELOW, type Subject } from "./subject.js";

export function isProved(form: Form, { atoms, ranges }: Subject): boolean {
  return ranges.proves(atoms.linear(form) as Form, BELOW);
}

/** What is not proved, with forms that are at least zero if it holds. */
export function claimsOf({ needs, atoms, ranges }: Subject): { claim: string; forms: Form[] }[] {
  return needs.flatMap((need) => {
    if (need.kind !== "holds") return [];
    const { form, domain, claim } = need;
    const linear = atoms.conjuncts(form, true);
    const open = linear?.filter((each) => !ranges.proves(each, domain));
    const forms = open
      ? open.flatMap((each) => ranges.ends("min", each, domain))
      : leastOf(form, domain, atoms, ranges);
    if (forms.some((each) => (constantOf(each) ?? 0n) < 0n)) unfit(`it is read only if ${claim}, which is not so`);
    return forms.length > 0 ? [{ claim, forms }] : [];
  });
}

/** For a sum of sizes times linear forms: those sizes, and the least that the sum can be if none is negative. */
function leastOf(form: Form, domain: Domain, atoms: Atoms, ranges: Ranges): Form[] {
  const parts = new Map<string, Form>();
  for (const [monomial, factor] of form) {
    const [moving, still] = [true, false].map((varies) =>
      variablesOf(monomial)
        .filter((id) => atoms.get(id).varies === varies)
        .join(" "),
    );
    const [size, own] = moving ? [still, moving] : ["", still];
    parts.set(size, sum(parts.get(size) ?? ZERO, term(own), factor));
  }
  let least = ZERO;
  for (const [size, part] of parts) {
    const ends = ranges.ends(
      "min",
      atoms.linear(part) ?? unfit(`${atoms.describe(form)} is not affine in the counters`),
      domain,
    );
    if (ends.length === 0) return [];
    least = sum(least, product(term(size), atoms.computed("min", ends)));
  }
  return [...[...parts.keys()].map((size) => term(size)), least];
}

/** For each dimension, forms of which one is at least zero if a step in it leaves behind all that smaller strides reach. */
export function rowConditions({ dimensions }: Buffer, atoms: Atoms): Form[][] {
  const isInside = (a: Form, b: Form): boolean => {
    const [x, y] = [constantOf(a), constantOf(b)];
    const divides =
      a.size === 1 &&
      [...b.keys()].every((monomial) =>
        variablesOf([...a.keys()][0]).every((id) => variablesOf(monomial).includes(id)),
      );
    return x !== undefined ? y === undefined || x < y : divides && y === undefined;
  };
  const conditions = (order: readonly (typeof dimensions)[number][]): Form[] =>
    order.map(({ stride }, dim) =>
      order
        .slice(dim + 1)
        .reduce((room, inner) => difference(room, product(inner.stride, inner.high)), shifted(stride, -1n)),
    );
  const [a, b, ...rest] = dimensions;
  // Either of two unrelated strides may be the greater.
  if (b && !isInside(b.stride, a.stride))
    return [[dimensions, [b, a, ...rest]].map((order) => atoms.computed("min", conditions(order), "room"))];
  return conditions(dimensions).map((form) => [form]);
}
