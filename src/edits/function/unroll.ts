/**
 * Writes out all iterations of a loop.
 *
 *     for k in [0, 3) { s += A[i + k] }      s += A[i]; s += A[i + 1]; s += A[i + 2]
 */
import type { Op, Value } from "../../ir/ir.js";
import { bodyOf } from "../../ir/ops.js";
import { offset } from "../../presburger/linear.js";
import { initialValues } from "../../region/extract.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { rangeOf } from "../../region/function/spans.js";
import { reading } from "../storage/editor.js";
import { forwarded, type MayShare } from "./forward.js";
import { Instance } from "./instance.js";
import { Patch } from "./patch.js";

export function unroll(sites: Sites, loops: readonly Site[], mayShare: MayShare): Op {
  const patch = new Patch(sites);
  const results = new Map<Value, Value>();
  for (const site of loops) for (const inner of sites.within(site)) sites.loopsTo(inner);

  function iterations(site: Site, op: Op): Op[] {
    const [loop] = sites.countersOf(site);
    const { first, length = 0n } = rangeOf(loop);
    const { args, ops } = bodyOf(op);
    const made: Op[] = [];
    let carried = initialValues(op);
    for (let passed = 0n; passed < length; passed += loop.step) {
      const instance = new Instance(sites.space, new Map([[loop, offset(first, passed)]]));
      carried.forEach((value, at) => instance.bind(args[at + 1], value));
      for (const inner of ops.slice(0, -1)) instance.add(inner);
      carried = ops[ops.length - 1].operands.map((value) => instance.value(value));
      made.push(...instance.ops);
    }
    op.results.forEach((result, at) => results.set(result, results.get(carried[at]) ?? carried[at]));
    return made;
  }

  for (const site of loops) {
    patch.replace(site, (op) => iterations(site, op));
    patch.finishBlock(site, (given) => {
      const ops = given.map((op) => reading(op, results));
      return site.parent && !loops.includes(site.parent) ? forwarded(ops, sites, mayShare) : ops;
    });
  }
  const func = patch.apply();
  // A later block of the function may use the results of an outermost loop.
  return loops.some(({ parent, op }) => !parent && op.results.length > 0) ? reading(func, results) : func;
}
