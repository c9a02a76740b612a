/**
 * Cuts a loop into chunks that threads share. Each has temporaries of its own, and first fills them as far as it needs.
 *
 *     for y { T[y] = ...; R[y] = T[y - 2] }
 *
 *     parallel c { T = alloc; for y in [64 * c - 2, 64 * c + 64) { T[y] = ...; if y >= 64 * c { R[y] = T[y - 2] } } }
 */
import { affineFor, affineIf, affineParallel, madeFrom, region, standingFor } from "../../ir/build.js";
import type { Op, Value } from "../../ir/ir.js";
import { INDEX } from "../../ir/types.js";
import { add, constant, offset, subtract, variable, type Linear } from "../../presburger/linear.js";
import { isAffineAccess } from "../../region/accesses.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { applyForms } from "../../region/maps.js";
import { Patch } from "./patch.js";
import { allocatingIn } from "./private.js";

export interface Chunking {
  readonly site: Site;
  readonly size: bigint;
  readonly allocations: readonly Site[];
  /** For each op of the body that has an effect, how many iterations before its chunk it starts. */
  readonly leads: ReadonlyMap<Site, bigint>;
}

export function chunk(sites: Sites, chunkings: readonly Chunking[]): Op {
  const { space } = sites;
  const patch = new Patch(sites);
  const apply = (...forms: Linear[]): ReturnType<typeof applyForms> => applyForms(space, forms);
  for (const { site, size, allocations, leads } of chunkings) {
    const [loop] = sites.countersOf(site);
    const [first] = loop.lower;
    const counter: Value = { name: "chunk", type: INDEX };
    const start = add(first, variable(space.addLoop(counter)), size);
    const earliest = [...leads.values()].reduce((a, b) => (a > b ? a : b), 0n);
    for (const [stage, lead] of leads) {
      const test = apply(offset(subtract(variable(loop.variable), start), lead));
      if (lead < earliest) patch.replace(stage, (op) => [madeFrom(op, affineIf(test, [false], [op], []))]);
    }
    for (const allocation of allocations)
      for (const each of [allocation, ...sites.usersOf(allocation.op.results[0])])
        if (!isAffineAccess(each.op)) patch.remove(each);

    const counts = loop.upper.map((end) => space.divide(offset(subtract(end, first), size - 1n), size));
    const isWhole = loop.upper.every(
      (end) => subtract(end, first).terms.size === 0 && subtract(end, first).constant % size === 0n,
    );
    const lower = earliest > 0n ? apply(first, offset(start, -earliest)) : apply(start);
    const upper = apply(offset(start, size), ...(isWhole ? [] : loop.upper));
    patch.replace(site, (op) => {
      const inner = standingFor(op, affineFor({ lower, upper, step: 1n }, op.regions[0]));
      const outer = affineParallel(
        { lower: apply(constant(0n)), upper: apply(...counts), step: 1n },
        region([counter], [inner]),
      );
      return [
        allocatingIn(
          madeFrom(op, outer),
          allocations.map((each) => each.op),
        ),
      ];
    });
  }
  return patch.apply();
}
