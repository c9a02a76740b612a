/** Splits the flat subscripts of a nest into rows, and says when they stay within those. */
import type { Value } from "../../ir/ir.js";
import { accessedBy, memrefOf } from "../../ir/ops.js";
import { implies } from "../../presburger/bounds.js";
import {
  add,
  atLeast,
  constant,
  offset,
  scale,
  subtract,
  variable,
  type Constraint,
  type Linear,
} from "../../presburger/linear.js";
import { divide, isLinear, linearOf, type Polynomial } from "../../presburger/polynomial.js";
import { project, simplify } from "../../presburger/project.js";
import { Products } from "../products.js";
import { isLoad, isStore, type Site, type Sites } from "./sites.js";

export interface Rows {
  readonly buffer: Value;
  /** Outermost first. The buffer has one dimension more. */
  readonly lengths: readonly Linear[];
  readonly subscripts: ReadonlyMap<Site, readonly Linear[]>;
  /** Over values that are known before the nest. */
  readonly test: readonly Constraint[];
}

const MOST_LENGTHS = 3;
const VALUE = "value";

/** Nothing, unless all subscripts with products can be split. */
export function rowsIn(sites: Sites, nest: Site): Rows[] {
  const accesses = sites.within(nest).filter((site) => isLoad(site) || isStore(site));
  const isProduct = (name: string): boolean =>
    sites.space.get(name).kind === "nonlinear" && !sites.space.get(name).invariant;
  const flat = accesses.filter(
    (site) =>
      !sites.plainSubscriptsOf(site) && sites.subscriptsOf(site).some(({ terms }) => [...terms.keys()].some(isProduct)),
  );
  const all = [...new Set(flat.map(({ op }) => accessedBy(op) as Value))].map((buffer) =>
    rowsOf(
      sites,
      buffer,
      accesses.filter(({ op }) => accessedBy(op) === buffer),
    ),
  );
  return all.includes(undefined) ? [] : (all as Rows[]);
}

function rowsOf(sites: Sites, buffer: Value, accesses: readonly Site[]): Rows | undefined {
  const { space } = sites;
  const type = memrefOf(buffer);
  if (type?.shape.length !== 1 || type.layout.kind !== "identity") return undefined;
  const products = new Products(space, false);
  const whole = accesses.map((site) => products.expand(sites.subscriptsOf(site)[0]));
  const domains = accesses.map((site) => {
    const bounds = sites
      .loopsTo(site)
      .flatMap(({ variable: name, lower, upper }) => [
        ...lower.map((start) => atLeast(variable(name), start)),
        ...upper.map((end) => atLeast(offset(end, -1n), variable(name))),
      ]);
    return [...bounds, ...space.divisionsIn(bounds.map(({ expr }) => expr))];
  });

  function split(
    rests: readonly Polynomial[],
    lengths: readonly Linear[],
    parts: readonly (readonly Linear[])[],
  ): Rows | undefined {
    if (rests.every(isLinear)) {
      const subscripts = parts.map((own, at) => [linearOf(rests[at]), ...own]);
      return subscripts.flat().every((form) => space.isAffine(form)) ? tested(lengths, subscripts) : undefined;
    }
    for (const length of lengths.length < MOST_LENGTHS ? products.factors : []) {
      const divided = rests.map((rest) => divide(rest, length));
      if (!divided.every(({ remainder }) => isLinear(remainder))) continue;
      // `i * n + n - 1 - j` is in row `i`.
      const borrows = divided.map(({ remainder }, at) =>
        implies(domains[at], atLeast(constant(-1n), linearOf(remainder))),
      );
      const quotients = divided.map(({ quotient }, at): Polynomial =>
        borrows[at] ? new Map([...quotient, ["", (quotient.get("") ?? 0n) - 1n]]) : quotient,
      );
      const found = split(
        quotients,
        [length, ...lengths],
        parts.map((own, at) => [add(linearOf(divided[at].remainder), length, borrows[at] ? 1n : 0n), ...own]),
      );
      if (found) return found;
    }
    return undefined;
  }

  function tested(lengths: readonly Linear[], subscripts: readonly (readonly Linear[])[]): Rows | undefined {
    const needed = subscripts.flatMap((forms, at) =>
      lengths
        .flatMap((length, level) => [forms[level + 1], subtract(offset(length, -1n), forms[level + 1])])
        .map((form) => whenNotNegative(form, domains[at])),
    );
    if (needed.includes(undefined)) return undefined;
    const test = simplify(needed.flat() as Constraint[], []);
    return { buffer, lengths, subscripts: new Map(accesses.map((site, at) => [site, subscripts[at]])), test };
  }

  /** Conditions under which the form is at least zero throughout the domain. */
  function whenNotNegative(form: Linear, domain: readonly Constraint[]): Constraint[] | undefined {
    const system = [...domain, ...space.divisionsIn([form])];
    if (implies(system, atLeast(form, constant(0n)))) return [];
    const moving = [
      ...new Set([...system.map(({ expr }) => expr), form].flatMap(({ terms }) => [...terms.keys()])),
    ].filter((name) => !space.get(name).invariant);
    const shadow = project([...system, { expr: subtract(variable(VALUE), form), equality: true }], moving);
    for (const { expr, equality } of shadow) {
      const factor = expr.terms.get(VALUE) ?? 0n;
      const least = scale(add(expr, variable(VALUE), -factor), factor > 0n ? -1n : 1n);
      if ((factor > 0n || (equality && factor < 0n)) && (least.terms.size > 0 || least.constant >= 0n))
        return [atLeast(least, constant(0n))];
    }
    return undefined;
  }

  return split(
    whole,
    [],
    accesses.map(() => []),
  );
}
