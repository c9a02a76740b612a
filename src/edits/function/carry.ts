/**
 * Passes a stored value on to the next iteration in `iter_args`.
 *
 *     for j in [1, n) { T[j] = f(T[j - 1]) }      if n > 1 { for j in [1, n) iter_args(t = T[0]) { T[j] = f(t); yield f(t) } }
 */
import { affineFor, affineIf, madeFrom, region, standingFor } from "../../ir/build.js";
import { opWith, type Op } from "../../ir/ir.js";
import { bodyOf, copyOf } from "../../ir/ops.js";
import { offset, subtract } from "../../presburger/linear.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { applyForms } from "../../region/maps.js";
import { withForms } from "./instance.js";
import { Patch } from "./patch.js";

export interface Carrying {
  readonly site: Site;
  readonly pairs: readonly { readonly load: Site; readonly store: Site }[];
}

export function carry(sites: Sites, carryings: readonly Carrying[]): Op {
  const { space } = sites;
  const patch = new Patch(sites);
  for (const { site, pairs } of carryings) {
    const [loop] = sites.countersOf(site);
    const [first] = loop.lower;
    const start = new Map([[loop.variable, first]]);
    const initial = pairs.map(({ load }) =>
      opWith(
        withForms(
          space,
          load.op,
          sites.subscriptsOf(load).map((form) => space.substitute(form, start)),
        ),
        { results: load.op.results.map(copyOf) },
      ),
    );
    const ops = bodyOf(site.op)
      .ops.slice(0, -1)
      .filter((op) => !pairs.some(({ load }) => load.op === op));
    const held = pairs.map(({ load }) => load.op.results[0]);
    const body = region(
      [loop.value, ...held],
      ops,
      pairs.map(({ store }) => store.op.operands[0]),
    );
    const range = { lower: applyForms(space, loop.lower), upper: applyForms(space, loop.upper), step: 1n };
    const made = [
      ...initial,
      standingFor(
        site.op,
        affineFor(
          range,
          body,
          initial.map(({ results }) => results[0]),
        ),
      ),
    ];

    // The first element need not exist where the loop does not run.
    const runs = loop.upper
      .map((end) => offset(subtract(end, first), -1n))
      .filter(({ terms, constant }) => terms.size > 0 || constant < 0n);
    const guarded = (): Op =>
      madeFrom(
        site.op,
        affineIf(
          applyForms(space, runs),
          runs.map(() => false),
          made,
          [],
        ),
      );
    patch.replace(site, () => (runs.length > 0 ? [guarded()] : made));
  }
  return patch.apply();
}
