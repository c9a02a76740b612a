/**
 * Folds dimensions of a temporary, so that elements which are never live together share their memory. One that is left
 * with a single element, or a few, and is used in one block, becomes values.
 *
 *     T = alloc n x m; for y { T[y, x] = ...; ... = T[y - 2, x] }      T = alloc 3 x m; T[y mod 3, x], T[(y - 2) mod 3, x]
 */
import { combine } from "../../ir/affine.js";
import { integers } from "../../ir/attributes.js";
import { opWith, type Op, type Value } from "../../ir/ir.js";
import { reshaped, mapOf, memrefOf } from "../../ir/ops.js";
import { I32 } from "../../ir/types.js";
import { constant, offset, subtract, type Linear } from "../../presburger/linear.js";
import { isAffineAccess } from "../../region/accesses.js";
import type { Counter, Site, Sites } from "../../region/function/sites.js";
import { spanOf } from "../../region/function/spans.js";
import { Unsupported } from "../edit.js";
import { withoutUnread } from "./drop.js";
import { forwarded, type MayShare } from "./forward.js";
import { withForms } from "./instance.js";
import { allocatingIn } from "./private.js";
import { Patch } from "./patch.js";

export interface Fold {
  readonly dim: number;
  readonly size: bigint;
  /** Present unless it is a ring: indices count from `low` in the window of this loop. */
  readonly window?: { readonly loop: Counter; readonly low: bigint };
}

export interface Contraction {
  readonly allocation: Site;
  readonly folds: readonly Fold[];
  /** The parallel loop that is to allocate it. */
  readonly inside?: Site;
}

export function contract(sites: Sites, contractions: readonly Contraction[], mayShare: MayShare): Op {
  const patch = new Patch(sites);
  const forwardable = new Set<Value>();
  const made = new Set<Value>();
  for (const { allocation, folds, inside } of contractions) {
    const [old] = allocation.op.results;
    const op = resized(allocation.op, new Map(folds.map(({ dim, size }) => [dim, size])));
    const [buffer] = op.results;
    const users = sites.usersOf(old);
    const accesses = users.filter((user) => isAffineAccess(user.op));
    for (const access of accesses) {
      const forms = sites.subscriptsOf(access).map((form, dim) =>
        folded(
          sites,
          access,
          form,
          folds.find((fold) => fold.dim === dim),
        ),
      );
      patch.replace(access, (each) => [inRings(withForms(sites.space, each, forms), folds)]);
    }
    for (const user of users) patch.redirect(user, old, buffer);
    patch.replace(allocation, () => [op]);
    if (inside) {
      for (const site of [allocation, ...users.filter((user) => !accesses.includes(user))]) patch.remove(site);
      patch.replace(inside, (loop) => [allocatingIn(loop, [op])]);
    }
    made.add(buffer);
    if (accesses.some(({ block }) => block !== accesses[0].block)) continue;
    forwardable.add(buffer);
    patch.finishBlock(accesses[0], (ops) =>
      forwarded(ops, sites, (a, b) => !made.has(a) && !made.has(b) && mayShare(a, b)),
    );
  }
  return withoutUnread(patch.apply(), sites, forwardable);
}

function folded(sites: Sites, access: Site, form: Linear, fold: Fold | undefined): Linear {
  if (!fold) return form;
  if (fold.size === 1n) return constant(0n);
  if (!fold.window) return form;
  const span = spanOf(sites, access, fold.dim, fold.window.loop);
  if (!span) throw new Unsupported("a subscript has no window in the loop");
  return offset(subtract(form, span.origin), -fold.window.low);
}

function inRings(access: Op, folds: readonly Fold[]): Op {
  const map = mapOf(access, "map");
  const results = map.results.map((expr, dim) => {
    const ring = folds.find((fold) => fold.dim === dim && !fold.window);
    return ring ? combine("mod", expr, { kind: "constant", value: ring.size }) : expr;
  });
  return opWith(access, {
    attributes: new Map([...access.attributes, ["map", { kind: "map", map: { ...map, results } }]]),
  });
}

/** The allocation, with other sizes for some dimensions and a new result. */
export function resized(allocation: Op, sizes: ReadonlyMap<number, bigint>): Op {
  const [old] = allocation.results;
  const type = memrefOf(old);
  if (!type) throw new Error(`%${old.name} is no memref`);
  const open = [...type.shape.keys()].filter((dim) => type.shape[dim] === undefined);
  const operands = allocation.operands.filter((_, at) => !sizes.has(open[at]));
  const attributes = new Map([...allocation.attributes, ["operandSegmentSizes", integers([operands.length, 0], I32)]]);
  const shape = type.shape.map((size, dim) => sizes.get(dim) ?? size);
  return opWith(allocation, { operands, attributes, results: [reshaped(old, type, shape)] });
}
