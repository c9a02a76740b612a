/** Removes buffers that nothing reads, with their stores and with the loops that then do nothing. */
import { isAnnotated } from "../../ir/dialects/annotations.js";
import type { Op, Value } from "../../ir/ir.js";
import { isGuard, isLoop } from "../../region/extract.js";
import { isLoad, isStore, Sites, type Site } from "../../region/function/sites.js";
import { withoutUnused } from "./forward.js";
import { Patch } from "./patch.js";

export function drop(sites: Sites, allocations: readonly Site[]): Op {
  const patch = new Patch(sites);
  const around = new Set<Site>();
  for (const allocation of allocations) {
    for (const site of [allocation, ...sites.usersOf(allocation.op.results[0])]) {
      patch.remove(site);
      for (let inner = site; isStore(site) && inner.parent; inner = inner.parent) {
        patch.finishBlock(inner, (ops) => withoutUnused(ops, sites.isPure));
        around.add(inner.parent);
      }
    }
  }
  for (const site of around) patch.replace(site, (op) => (isEmpty(op) ? [] : [op]));
  return patch.apply();
}

function isEmpty(op: Op): boolean {
  const holdsNothing = op.regions.every(({ blocks }) => blocks.every(({ ops }) => ops.length === 1));
  return (isLoop(op) || isGuard(op)) && op.results.length === 0 && holdsNothing && !isAnnotated(op);
}

/** `func` is what an edit has made of the sites. Those of these temporaries that it no longer reads are dropped. */
export function withoutUnread(func: Op, { isPure }: Sites, buffers: ReadonlySet<Value>): Op {
  if (buffers.size === 0) return func;
  const sites = new Sites(func, isPure);
  const unread = sites.all.filter(
    ({ op: { results } }) => buffers.has(results[0]) && !sites.usersOf(results[0]).some(isLoad),
  );
  return drop(sites, unread);
}
