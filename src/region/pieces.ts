/**
 * Integer sets as lists of convex pieces, with no hidden variable: "i is even" is `i - 2 * (i floordiv 2) = 0`. In that
 * form a piece can be negated, so sets can be subtracted and compared exactly.
 */
import { gcd, abs } from "../presburger/integers.js";
import { add, atLeast, equal, offset, scale, subtract, variable } from "../presburger/linear.js";
import type { Constraint, Linear, System } from "../presburger/linear.js";
import { maySolve } from "../presburger/omega.js";
import { tighten } from "../presburger/project.js";
import { bothWays } from "./domain.js";
import type { Loop, Statement } from "./nest.js";
import { formKey, type Space } from "./space.js";

/** The set is past a limit, or has no form of this kind. The message follows "it". */
export class Intractable extends Error {}

const MOST_PIECES = 256;

export const factorOf = ({ expr }: Constraint, name: string): bigint => expr.terms.get(name) ?? 0n;
export const constraintKey = ({ expr, equality }: Constraint): string => `${formKey(expr)} ${equality}`;
export const negated = ({ expr }: Constraint): Constraint => ({ expr: offset(scale(expr, -1n), -1n), equality: false });

export function withDivisions(system: System, space: Space): System {
  return [...system, ...space.divisionsIn(system.map(({ expr }) => expr))];
}

export function mayHold(system: System, space: Space): boolean {
  return maySolve(withDivisions(system, space));
}

export function isImplied(constraint: Constraint, system: System, space: Space): boolean {
  return bothWays(constraint).every((side) => !mayHold([...system, negated(side)], space));
}

/** Each constraint once, in lowest terms, and none that always holds. */
export function tidied(system: System): System {
  const isTrivial = ({ expr, equality }: Constraint): boolean =>
    expr.terms.size === 0 && (equality ? expr.constant === 0n : expr.constant >= 0n);
  const kept = system.map(tighten).filter((constraint) => !isTrivial(constraint));
  return [...new Map(kept.map((constraint) => [constraintKey(constraint), constraint])).values()];
}

export function substituted(system: System, forms: ReadonlyMap<string, Linear>, space: Space): System {
  return tidied(system.map(({ expr, equality }) => ({ expr: space.substitute(expr, forms), equality })));
}

/** The one value that an equality, or two bounds that lie close together, leave the variable, in terms that are known. */
export function pinned(
  name: string,
  system: System,
  isKnown: (name: string) => boolean,
  space: Space,
): Linear | undefined {
  const own = system.filter(
    ({ expr }) => expr.terms.has(name) && [...expr.terms.keys()].every((other) => other === name || isKnown(other)),
  );
  const sides = own.toSorted((a, b) => Number(abs(factorOf(a, name)) - abs(factorOf(b, name)))).flatMap(bothWays);
  const upper = sides.find(
    (above) =>
      factorOf(above, name) < 0n &&
      sides.some((below) => {
        const room = add(above.expr, below.expr);
        return room.terms.size === 0 && room.constant < -factorOf(above, name);
      }),
  );
  return upper && greatestUnder(upper, name, space);
}

function greatestUnder(upper: Constraint, name: string, space: Space): Linear {
  const factor = -factorOf(upper, name);
  return space.divide(add(upper.expr, variable(name), factor), factor);
}

/** The points for which some values of the locals exist. These stand in no division. */
export function withoutLocals(given: System, locals: readonly string[], space: Space): System {
  let system = tidied(given);
  for (;;) {
    const left = locals.filter((name) => system.some(({ expr }) => expr.terms.has(name)));
    if (left.length === 0) return system;
    const next = replacement(system, left, space);
    const reduced = next ? substituted(system, new Map([next]), space) : shadowOfOne(system, left, space);
    if (!reduced || reduced.length > MOST_PIECES) throw new Intractable("has local dimensions that are too entangled");
    system = reduced;
  }
}

/** A value for a local; or, as in Euclid's algorithm, a change of variables that makes an equality's factors smaller. */
function replacement(system: System, locals: readonly string[], space: Space): [string, Linear] | undefined {
  const terms = system
    .filter(({ equality }) => equality)
    .map(({ expr }) => ({
      expr,
      own: [...expr.terms].filter(([name]) => locals.includes(name)).sort(([, a], [, b]) => Number(abs(a) - abs(b))),
    }));
  for (const { expr, own } of terms)
    for (const [name, factor] of own) if (abs(factor) === 1n) return [name, add(variable(name), expr, -factor)];
  for (const name of locals) {
    const value = pinned(name, system, (other) => !locals.includes(other), space);
    if (value) return [name, value];
  }
  const [least, other] = terms.find(({ own }) => own.length > 1)?.own ?? [];
  return least && [least[0], add(variable(least[0]), variable(other[0]), -(other[1] / least[1]))];
}

/** Fourier-Motzkin, for the first local where that is exact over the integers: a factor of 1 in each pair of its bounds. */
function shadowOfOne(given: System, locals: readonly string[], space: Space): System | undefined {
  // `2 * l + 4 * m + e >= 0` is `l + 2 * m + e floordiv 2 >= 0`.
  const system = given.map(({ expr, equality }): Constraint => {
    const own = { constant: 0n, terms: new Map([...expr.terms].filter(([name]) => locals.includes(name))) };
    const divisor = [...own.terms.values()].reduce(gcd, 0n);
    return {
      equality,
      expr: divisor > 1n ? add(space.divide(own, divisor), space.divide(subtract(expr, own), divisor)) : expr,
    };
  });
  for (const name of locals) {
    const [lowers, uppers] = [1n, -1n].map((sign) => system.filter((each) => factorOf(each, name) * sign > 0n));
    if (![lowers, uppers].some((side) => side.every((each) => abs(factorOf(each, name)) === 1n))) continue;
    const pairs = lowers.flatMap((lower) =>
      uppers.map((upper) => ({
        expr: add(scale(lower.expr, -factorOf(upper, name)), upper.expr, factorOf(lower, name)),
        equality: false,
      })),
    );
    return tidied([...system.filter(({ expr }) => !expr.terms.has(name)), ...pairs]);
  }
  return undefined;
}

/** The points of the pieces that are in none of the others. Pieces that share no point stay so. */
export function without(pieces: readonly System[], others: readonly System[], space: Space): System[] {
  const outside = (piece: System, other: System): System[] => {
    if (!mayHold([...piece, ...other], space)) return [piece];
    const sides = other.flatMap(bothWays).filter((side) => !isImplied(side, piece, space));
    return sides
      .map((side, at) => [...piece, ...sides.slice(0, at), negated(side)])
      .filter((each) => mayHold(each, space));
  };
  return others.reduce<System[]>(
    (rest, other) => limited(rest.flatMap((piece) => outside(piece, other))),
    pieces.filter((piece) => mayHold(piece, space)),
  );
}

/** The same set, in pieces that share no point. */
export function disjoint(pieces: readonly System[], space: Space): System[] {
  return limited(limited(pieces).flatMap((piece, at) => without([piece], pieces.slice(0, at), space)));
}

export function intersection(first: readonly System[], second: readonly System[]): System[] {
  return limited(first.flatMap((piece) => second.map((other) => [...piece, ...other])));
}

function limited(pieces: readonly System[]): System[] {
  if (pieces.length > MOST_PIECES) throw new Intractable(`has a set of over ${MOST_PIECES} pieces`);
  return [...pieces];
}

/** For each of the forms, where it is the first of the greatest. With -1, of the least. */
export function casesOfGreatest(forms: readonly Linear[], sign = 1n): System[] {
  return forms.map((form, at) =>
    forms.map((other, place) => atLeast(scale(form, sign), offset(scale(other, sign), place < at ? 1n : 0n))),
  );
}

/** Exactly the iterations of a statement, in pieces that share none. */
export function piecesOf({ domain, loops }: Pick<Statement, "domain" | "loops">, space: Space): System[] {
  const stepsOf = ({ variable: name, lower, step }: Loop): System[] =>
    casesOfGreatest(lower).map((where, at) => {
      const passed = subtract(variable(name), lower[at]);
      return [...where, equal(passed, scale(space.divide(passed, step), step))];
    });
  const [excluded, held] = [true, false].map((side) => domain.filter(({ negated }) => negated === side));
  const convex = [held.flatMap(({ constraints }) => constraints)];
  const stepped = loops
    .filter(({ step }) => step > 1n)
    .reduce<System[]>((all, loop) => intersection(all, stepsOf(loop)), convex);
  return without(
    stepped.map(tidied),
    excluded.map(({ constraints }) => constraints),
    space,
  );
}
