/** A nest that computes each element of a box on its own, as `for i, j { T[i, j + 1] = f(...) }` does. */
import type { Op } from "../../ir/ir.js";
import { bodyOf, memrefOf } from "../../ir/ops.js";
import { add, constant, offset, scale, subtract, variable, type Linear } from "../../presburger/linear.js";
import { isLoop } from "../extract.js";
import { isStore, type Counter, type Site, type Sites } from "./sites.js";
import { rangeOf, type TermKeys } from "./spans.js";

export interface Pointwise {
  readonly store: Site;
  /** Each with the dimension that it runs along. One of a single iteration may have none. */
  readonly loops: readonly { readonly loop: Counter; readonly dim?: number }[];
  /** All ops but the loops and the store, from the outside in. */
  readonly ops: readonly Op[];
}

/** A perfect nest with one store, no two iterations of which name the same element. Only arithmetic stands between its loops. */
export function pointwiseOf(sites: Sites, task: Site): Pointwise | undefined {
  const inside = sites.within(task);
  const [around, stores] = [inside.filter(({ op }) => op.regions.length > 0), inside.filter(isStore)];
  const innermost = around.at(-1);
  const isLink = (site: Site, at: number): boolean =>
    isLoop(site.op) && site.op.results.length === 0 && (at === 0 || site.parent === around[at - 1]);
  if (stores.length !== 1 || !innermost || !around.every(isLink)) return undefined;
  if (inside.some((site) => !around.includes(site) && site.parent !== innermost && !sites.isPure(site.op)))
    return undefined;

  const [store] = stores;
  const forms = sites.subscriptsOf(store);
  const counters = around.flatMap((site) => sites.countersOf(site));
  const loops = counters.map((loop) => {
    const dim = rangeOf(loop).length === 1n ? -1 : forms.findIndex(({ terms }) => terms.has(loop.variable));
    return { loop, dim: dim < 0 ? undefined : dim };
  });
  const names = counters.map(({ variable: name }) => name);
  const movers = (form: Linear): number =>
    sites.space.variation([form]).loops.filter((name) => names.includes(name)).length;
  const isSolvable = ({ loop, dim }: Pointwise["loops"][number]): boolean => {
    if (loop.step !== 1n || [...loop.lower, ...loop.upper].some((bound) => !sites.space.isAffine(bound))) return false;
    if (dim === undefined) return rangeOf(loop).length === 1n && loop.lower.length === 1 && movers(loop.lower[0]) === 0;
    const factor = forms[dim].terms.get(loop.variable) ?? 0n;
    const rest = add(forms[dim], variable(loop.variable), -factor);
    return factor * factor === 1n && movers(rest) === 0 && sites.space.isAffine(rest);
  };
  if (!loops.every(isSolvable)) return undefined;
  const ops = around.flatMap(({ op }) =>
    bodyOf(op)
      .ops.slice(0, -1)
      .filter((each) => each.regions.length === 0 && each !== store.op),
  );
  return { store, loops, ops };
}

/** The iteration that stores the element with these subscripts. */
export function iterationFor(
  sites: Sites,
  { store, loops }: Pointwise,
  element: readonly Linear[],
): Map<Counter, Linear> {
  const forms = sites.subscriptsOf(store);
  return new Map(
    loops.map(({ loop, dim }) => {
      if (dim === undefined) return [loop, loop.lower[0]];
      const factor = forms[dim].terms.get(loop.variable) ?? 1n;
      return [loop, scale(subtract(element[dim], add(forms[dim], variable(loop.variable), -factor)), factor)];
    }),
  );
}

/** Whether it stores to every element of a buffer that the function allocates. */
export function fillsWhole(sites: Sites, { store, loops }: Pointwise, keys: TermKeys): boolean {
  const buffer = store.op.operands[1];
  const sizes = [...(sites.definitions.get(buffer)?.operands ?? [])];
  const forms = sites.subscriptsOf(store);
  const isBox = loops.every(({ loop }) => loop.lower.length === 1 && loop.upper.length === 1);
  const shape = (memrefOf(buffer)?.shape ?? []).map((size) =>
    size === undefined ? sites.space.formOf(sizes.shift() ?? buffer) : constant(size),
  );
  return (
    isBox &&
    shape.every((size, dim) => {
      const { loop } = loops.find((each) => each.dim === dim) ?? {};
      if (!loop) return size.terms.size === 0 && size.constant === 1n;
      const at = (value: Linear): Linear => sites.space.substitute(forms[dim], new Map([[loop.variable, value]]));
      const ends = [at(loop.lower[0]), at(offset(loop.upper[0], -1n))];
      const [first, last] = forms[dim].terms.get(loop.variable) === 1n ? ends : ends.toReversed();
      return keys.whole(first) === keys.whole(constant(0n)) && keys.whole(last) === keys.whole(offset(size, -1n));
    })
  );
}
