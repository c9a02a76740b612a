/**
 * Computes the elements of a temporary where they are read.
 *
 *     for i { T[i] = f(A[i]) }; for j { R[j] = g(T[j + 1]) }      for j { R[j] = g(f(A[j + 1])) }
 */
import type { Block, Op, Value } from "../../ir/ir.js";
import { elementOf } from "../../region/accesses.js";
import { iterationFor, pointwiseOf, type Pointwise } from "../../region/function/pointwise.js";
import { holds, isLoad, type Site, type Sites } from "../../region/function/sites.js";
import { formKey } from "../../region/space.js";
import { Unsupported } from "../edit.js";
import { reading } from "../storage/editor.js";
import { withoutUnread } from "./drop.js";
import { forwarded, type MayShare } from "./forward.js";
import { Instance } from "./instance.js";
import { Patch } from "./patch.js";

export interface Inlining {
  readonly producer: Site;
  readonly consumers: readonly Site[];
}

/** A producer, once those before it have been inlined into it. */
interface Body {
  readonly shape: Pointwise;
  readonly ops: readonly Op[];
  readonly value: Value;
}

/** `delayed` has the releases that must wait, each with a task. */
export function inline(
  sites: Sites,
  inlinings: readonly Inlining[],
  delayed: readonly (readonly unknown[])[],
  mayShare: MayShare,
): Op {
  const patch = new Patch(sites);
  const sources = new Map<Value, Body>();
  const loads = new Map<Block, Site>();

  /** The ops of a block, with producers for its loads. Loads of one element share one copy. */
  function expanded(ops: readonly Op[]): Op[] {
    const renamed = new Map<Value, Value>();
    const known = new Map<Body, Map<string, Value>>();
    return ops.flatMap((op) => {
      const body = op.name === "affine.load" ? sources.get(op.results[0]) : undefined;
      if (!body) return renamed.size > 0 ? reading(op, renamed) : op;
      const { forms } = elementOf(reading(op, renamed), sites.space);
      const [key, copies] = [forms.map(formKey).join(), known.get(body) ?? new Map<string, Value>()];
      const instance = new Instance(sites.space, iterationFor(sites, body.shape, forms));
      if (!copies.has(key)) body.ops.forEach((each) => instance.add(each));
      const value = copies.get(key) ?? instance.value(body.value);
      known.set(body, copies.set(key, value));
      renamed.set(op.results[0], value);
      return instance.ops;
    });
  }

  const [gone, buffers] = [new Set<Site>(), new Set<Value>()];
  for (const { producer, consumers } of inlinings.toSorted((a, b) => a.producer.number - b.producer.number)) {
    const shape = pointwiseOf(sites, producer);
    if (!shape) throw new Unsupported("its nest does not compute each element on its own");
    const ops = expanded([...shape.ops, shape.store.op]);
    const body = { shape, ops: ops.slice(0, -1), value: ops[ops.length - 1].operands[0] };
    for (const load of sites.usersOf(shape.store.op.operands[1]).filter(isLoad)) {
      if (!consumers.some((consumer) => holds(consumer, load))) continue;
      sites.loopsTo(load);
      sources.set(load.op.results[0], body);
      loads.set(load.block, load);
    }
    for (const site of sites.within(producer)) gone.add(site);
    buffers.add(shape.store.op.operands[1]);
    patch.remove(producer);
  }
  for (const load of [...loads.values()].filter((each) => !gone.has(each)))
    patch.finishBlock(load, (ops) => (load.parent ? forwarded(expanded(ops), sites, mayShare) : expanded(ops)));
  patch.delay(delayed);
  return withoutUnread(patch.apply(), sites, buffers);
}
