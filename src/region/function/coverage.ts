/**
 * Whether stores have written all that a load reads. For each store, one iteration that would write the element is
 * solved for, in the load's variables. The load is covered if, wherever it runs, one of those runs before it.
 */
import { bodyOf } from "../../ir/ops.js";
import { add, atLeast, equal, offset, scale, subtract, variable } from "../../presburger/linear.js";
import type { Constraint, Linear, System } from "../../presburger/linear.js";
import { maySolve } from "../../presburger/omega.js";
import { bothWays } from "../domain.js";
import { boundsOf, constraintsOf, isGuard, isLoop } from "../extract.js";
import { holds, type Counter, type Site, type Sites } from "./sites.js";

/** What is left of a load's domain is kept as a union of so many parts at most. */
const MOST_PARTS = 64;

/** Only stores in the same iteration of `scope` count. It holds the load and the stores; the default is the function. */
export function isCovered(sites: Sites, load: Site, stores: readonly Site[], scope?: Site): boolean {
  const { space } = sites;
  if (!sites.subscriptsOf(load).every((form) => space.isAffine(form))) return false;
  const withDivisions = (system: System): System => [...system, ...space.divisionsIn(system.map(({ expr }) => expr))];
  let open: System[] = [conditionsOn(sites, load).constraints];
  for (const cover of stores.flatMap((store) => coversBy(sites, store, load, scope))) {
    const sides = cover.flatMap(bothWays);
    open = open
      .flatMap((part) => sides.map((side, at) => [...part, ...sides.slice(0, at), negated(side)]))
      .filter((part) => maySolve(withDivisions(part)));
    if (open.length === 0 || open.length > MOST_PARTS) break;
  }
  return open.length === 0;
}

function negated({ expr }: Constraint): Constraint {
  return { expr: offset(scale(expr, -1n), -1n), equality: false };
}

/** What holds wherever the site runs, from the ops around it up to one that is `known` to run. */
function conditionsOn(
  sites: Sites,
  site: Site,
  isKnown: (around: Site, inner: Site) => boolean = () => false,
): { constraints: Constraint[]; suffices: boolean } {
  const constraints: Constraint[] = [];
  let suffices = true;
  sites.loopsTo(site);
  for (
    let [inner, around] = [site, site.parent];
    around && !isKnown(around, inner);
    [inner, around] = [around, around.parent]
  ) {
    const loops = sites.countersOf(around);
    const isThen = isGuard(around.op) && inner.block === bodyOf(around.op);
    const own = isThen
      ? constraintsOf(around.op, sites.space)
      : loops.flatMap(boundsOf).flatMap((each) => each.constraints);
    const affine = own.filter(({ expr }) => sites.space.isAffine(expr));
    suffices &&=
      (isThen || isLoop(around.op)) && affine.length === own.length && loops.every(({ step }) => step === 1n);
    constraints.push(...affine);
  }
  return { constraints, suffices };
}

/** Sets of the load's iterations, in each of which the store has written the element before. */
function coversBy(sites: Sites, store: Site, load: Site, scope: Site | undefined): System[] {
  const { space } = sites;
  const isOutside = (site: Site): boolean => scope !== undefined && holds(site, scope);
  // In one block of an op that is no loop, the store runs if the load does.
  const isShared = (around: Site, inner: Site): boolean =>
    (isOutside(around) || !isLoop(around.op)) &&
    (sites.blocks.get(inner.block) ?? []).some((each) => holds(each, load));
  const { constraints, suffices } = conditionsOn(sites, store, isShared);
  const [written, read] = [store, load].map((access) => sites.subscriptsOf(access));
  if (!suffices || !written.every((form) => space.isAffine(form))) return [];
  const own = sites.loopsTo(store).filter(({ site }) => !isOutside(site));
  const common = own.filter(({ site }) => holds(site, load));

  /** The store runs in the load's iteration of so many common loops, and then in an earlier one of the next. */
  function coverAt(level: number): System[] {
    const carrier = common.at(level);
    if (carrier ? carrier.parallel || !isPlainWithin(carrier.site, store) : store.number > load.number) return [];
    const solved = solve(own.slice(level), written, read);
    const moved = (form: Linear): Linear => space.substitute(form, solved);
    const earlier = carrier
      ? [atLeast(offset(variable(carrier.variable), -1n), moved(variable(carrier.variable)))]
      : [];
    const runs = constraints.map(({ expr, equality }) => ({ expr: moved(expr), equality }));
    return [[...written.map((form, dim) => equal(moved(form), read[dim])), ...earlier, ...runs]];
  }

  /** Any values are sound, since they are then tested. A loop that no subscript settles gets its first iteration. */
  function solve(free: readonly Counter[], own: readonly Linear[], wanted: readonly Linear[]): Map<string, Linear> {
    const solved = new Map<string, Linear>();
    own.forEach((form, dim) => {
      const [loop, ...others] = free.filter(({ variable: name }) => form.terms.has(name) && !solved.has(name));
      const factor = loop && form.terms.get(loop.variable);
      if (others.length > 0 || (factor !== 1n && factor !== -1n)) return;
      const rest = space.substitute(add(form, variable(loop.variable), -factor), solved);
      solved.set(loop.variable, scale(subtract(wanted[dim], rest), factor));
    });
    for (const { variable: name, lower } of free)
      if (!solved.has(name)) solved.set(name, space.substitute(lower[0], solved));
    return solved;
  }

  /** In another iteration, nothing says that an op which is no loop takes the store's branch again. */
  function isPlainWithin(outer: Site, inner: Site): boolean {
    const { parent } = inner;
    return !parent || parent === outer || ((isLoop(parent.op) || !holds(parent, load)) && isPlainWithin(outer, parent));
  }

  return Array.from({ length: common.length + 1 }, (_, level) => coverAt(common.length - level)).flat();
}
