/**
 * Cuts a loop into strips, and gives each iteration of a strip a column of its own in the loop's scratch arrays. The
 * iterations may then run side by side. See Feautrier, "Array expansion", 1988.
 *
 *     for y { for x { T[x] = A[y, x] }; for x { ... = T[n - x] } }
 *
 *     for s { for y in [0, 8) { for x { T[x, y] = A[8 * s + y, x] }; for x { ... = T[n - x, y] } } }
 */
import { affineFor, deallocation, madeFrom, region, standingFor, type Range } from "../../ir/build.js";
import { opWith, type Op, type Value } from "../../ir/ir.js";
import { bodyOf, copyOf, reshaped, memrefOf } from "../../ir/ops.js";
import { INDEX } from "../../ir/types.js";
import { add, constant, offset, subtract, variable, type Linear } from "../../presburger/linear.js";
import { isAffineAccess } from "../../region/accesses.js";
import { holds, type Site, type Sites } from "../../region/function/sites.js";
import { rangeOf } from "../../region/function/spans.js";
import { applyForms } from "../../region/maps.js";
import { Instance, withForms } from "./instance.js";
import { Patch } from "./patch.js";

export interface Widening {
  readonly site: Site;
  readonly size: bigint;
  /** Each allocation, and the task around which its wider form lives. */
  readonly scratch: readonly { readonly allocation: Site; readonly task: Site }[];
}

export function widen(sites: Sites, widenings: readonly Widening[]): Op {
  const { space } = sites;
  const patch = new Patch(sites);
  const upTo = (ends: readonly Linear[]): Range => ({
    lower: applyForms(space, [constant(0n)]),
    upper: applyForms(space, ends),
    step: 1n,
  });
  const moved = new Set<Site>();
  for (const { site, size, scratch } of widenings) {
    const [loop] = sites.countersOf(site);
    const [first] = loop.lower;
    const { length } = rangeOf(loop);
    const isCut = length === undefined || length > size;
    const counter: Value = { name: "strip", type: INDEX };
    const start = isCut ? add(first, variable(space.addLoop(counter)), size) : first;
    for (const { allocation, task } of scratch) {
      const [old] = allocation.op.results;
      const wide = withColumns(allocation.op, size);
      patch.before(task, [wide]);
      patch.after(task, [madeFrom(wide, deallocation(wide.results[0]))]);
      for (const access of sites.usersOf(old).filter((user) => holds(site, user) && isAffineAccess(user.op))) {
        const forms = [...sites.subscriptsOf(access), subtract(variable(loop.variable), start)];
        patch.replace(access, (op) => [withForms(space, op, forms)]);
        patch.redirect(access, old, wide.results[0]);
        moved.add(access);
      }
    }
    if (!isCut) continue;
    const counts = loop.upper.map((end) => space.divide(offset(subtract(end, first), size - 1n), size));
    const isWhole = loop.upper.length === 1 && length !== undefined && length % size === 0n;
    const ends = [constant(size), ...(isWhole ? [] : loop.upper.map((end) => subtract(end, start)))];
    const point = copyOf(loop.value);
    for (const inner of sites.within(site)) sites.loopsTo(inner);
    const instance = new Instance(space, new Map([[loop, add(start, variable(space.addLoop(point)))]]));
    patch.replace(site, (op) => {
      for (const inner of bodyOf(op).ops.slice(0, -1)) instance.add(inner);
      const points = standingFor(op, affineFor(upTo(ends), region([point], instance.ops)));
      return [madeFrom(op, affineFor(upTo(counts), region([counter], [points])))];
    });
  }

  for (const allocation of new Set(widenings.flatMap(({ scratch }) => scratch.map((each) => each.allocation)))) {
    const left = sites.usersOf(allocation.op.results[0]).filter((user) => !moved.has(user));
    if (!left.some(({ op }) => isAffineAccess(op))) for (const each of [allocation, ...left]) patch.remove(each);
  }
  return patch.apply();
}

/** It comes from the heap, since it may be too large for a stack. */
function withColumns(allocation: Op, columns: bigint): Op {
  const [old] = allocation.results;
  const type = memrefOf(old);
  if (!type) throw new Error(`%${old.name} is no memref`);
  const results = [reshaped(old, type, [...type.shape, columns])];
  return opWith(allocation, { name: "memref.alloc", results });
}
