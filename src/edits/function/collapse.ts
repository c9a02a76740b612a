/**
 * Makes one loop of two that walk whole rows. Their nest sees those rows as one, through a view.
 *
 *     for y in [0, 7) { for x in [0, 7) { A[c, y, x] } }      V = A as c x 49; for y in [0, 49) { V[c, y] }
 */
import { integers } from "../../ir/attributes.js";
import { affineFor, madeFrom, makeOp, region } from "../../ir/build.js";
import { opWith, type Attribute, type Extent, type MemrefType, type Op, type Value } from "../../ir/ir.js";
import { accessedBy, bodyOf, copyOf, memrefOf } from "../../ir/ops.js";
import { I32 } from "../../ir/types.js";
import { add, constant, variable } from "../../presburger/linear.js";
import { holds, isLoad, isStore, type Site, type Sites } from "../../region/function/sites.js";
import { rangeOf } from "../../region/function/spans.js";
import { stridesOf } from "../../region/layout.js";
import { applyForms } from "../../region/maps.js";
import { withoutUnused } from "./forward.js";
import { Instance, withForms } from "./instance.js";
import { Patch } from "./patch.js";

export interface Viewing {
  readonly nest: Site;
  /** Its layout is the default one, and its type states its sizes. */
  readonly buffer: Value;
}

/** Each of the loops holds nothing but arithmetic and one loop. Both have a constant length, and count by ones. */
export function collapse(sites: Sites, loops: readonly Site[], viewings: readonly Viewing[]): Op {
  const patch = new Patch(sites);
  for (const viewing of viewings) view(patch, sites, viewing);
  for (const site of loops) {
    for (const inner of sites.within(site).slice(1)) {
      sites.loopsTo(inner);
      patch.finishBlock(inner, (ops) => withoutUnused(ops, sites.isPure));
    }
    patch.replace(site, (op) => [collapsed(sites, site, op)]);
  }
  return patch.apply();
}

function view(patch: Patch, sites: Sites, { nest, buffer }: Viewing): void {
  const type = memrefOf(buffer);
  if (!type) throw new Error(`%${buffer.name} is no memref`);
  const [rows = 0n, length = 0n] = type.shape.slice(-2);
  const op = madeFrom(nest.op, reshaped(buffer, { ...type, shape: [...type.shape.slice(0, -2), rows * length] }));
  const [result] = op.results;

  const allocation = sites.within(nest).find((site) => site.op.results.includes(buffer));
  if (allocation) patch.after(allocation, [op]);
  else patch.before(nest, [op]);
  for (const site of sites.usersOf(buffer)) {
    if (!holds(nest, site) || !(isLoad(site) || isStore(site)) || accessedBy(site.op) !== buffer) continue;
    const forms = sites.subscriptsOf(site);
    const [row, column] = forms.slice(-2);
    patch.replace(site, (access) => [
      withForms(sites.space, access, [...forms.slice(0, -2), add(column, row, length)]),
    ]);
    patch.redirect(site, buffer, result);
  }
}

/** Unlike a `memref.collapse_shape`, this op needs no pass of its own to be lowered. */
function reshaped(buffer: Value, type: MemrefType): Op {
  const known = (extents: readonly Extent[] = []): Attribute => integers(extents.map((extent = 0n) => extent));
  const op = makeOp("memref.reinterpret_cast", [buffer], [], {
    static_offsets: integers([0]),
    static_sizes: known(type.shape),
    static_strides: known(stridesOf(type)),
    operandSegmentSizes: integers([1, 0, 0, 0], I32),
  });
  return opWith(op, { results: [{ name: buffer.name, type }] });
}

function collapsed(sites: Sites, site: Site, op: Op): Op {
  const { space } = sites;
  const [outer, inner] = sites.within(site).flatMap((each) => sites.countersOf(each));
  const [{ first: top, length: rows = 0n }, { first: left, length = 1n }] = [outer, inner].map(rangeOf);
  const value = copyOf(outer.value);
  const count = variable(space.addLoop(value));
  const passed = space.divide(count, length);
  const row = add(top, passed);
  const column = add(add(space.substitute(left, new Map([[outer.variable, row]])), count), passed, -length);

  const instance = new Instance(
    space,
    new Map([
      [outer, row],
      [inner, column],
    ]),
  );
  const within = (loop: Op): readonly Op[] => bodyOf(loop).ops.slice(0, -1);
  for (const each of within(op).flatMap((part) => (part.name === "affine.for" ? within(part) : part)))
    instance.add(each);
  const { ops } = region([], instance.ops).blocks[0];
  const range = {
    lower: applyForms(space, [constant(0n)]),
    upper: applyForms(space, [constant(rows * length)]),
    step: 1n,
  };
  return madeFrom(op, affineFor(range, region([value], withoutUnused(ops, sites.isPure).slice(0, -1))));
}
