/**
 * The accesses of an allocation through its views, written on one shape that all its reshapes refine.
 *
 *     T: 8 x 6, with a view V: 8 x 2 x 3       V[i, h, j] is T[i, 3 * h + j]
 *     T: 8 x 2 x 3, with a view V: 8 x 6       T becomes 8 x 6, and T[i, h, j] becomes T[i, 3 * h + j]
 */
import type { Extent, Value } from "../../ir/ir.js";
import { memrefOf } from "../../ir/ops.js";
import { add, constant, type Linear } from "../../presburger/linear.js";
import { beneathSubview, isAffineAccess } from "../accesses.js";
import { stridesOf } from "../layout.js";
import type { Site, Sites } from "./sites.js";

export interface CommonShape {
  readonly shape: readonly Extent[];
  readonly accesses: ReadonlyMap<Site, readonly Linear[]>;
  readonly views: readonly Site[];
}

const RESHAPES = new Set(["memref.expand_shape", "memref.collapse_shape"]);

/** An access, with its subscripts on the allocation or on a reshape of it. */
interface Traced {
  readonly site: Site;
  readonly on: Value;
  readonly forms: readonly Linear[];
}

/** Nothing, if a subview or a cast is reshaped, or if a reshape has strides that its type does not state. */
export function commonShapeOf(sites: Sites, buffer: Value): CommonShape | undefined {
  const [traced, views, shapes]: [Traced[], Site[], Value[]] = [[], [], [buffer]];
  type Beneath = (forms: readonly Linear[]) => readonly Linear[] | undefined;

  function follow(value: Value, on: Value, beneath: Beneath): boolean {
    return sites.usersOf(value).every((site) => {
      const { name, results } = site.op;
      if (isAffineAccess(site.op)) {
        const forms = beneath(sites.subscriptsOf(site));
        return forms?.every((form) => sites.space.isAffine(form)) && traced.push({ site, on, forms }) > 0;
      }
      if (name === "memref.dealloc") return value === buffer;
      if (name === "memref.dim") return value === buffer && isDimension(sites.space.formOf(site.op.operands[1]));
      if (results.length !== 1 || !memrefOf(results[0])) return false;
      views.push(site);
      if (RESHAPES.has(name))
        return value === on && shapes.push(results[0]) > 0 && follow(results[0], results[0], beneath);
      if (name !== "memref.subview") return name === "memref.cast" && follow(results[0], on, beneath);
      // An offset must be a valid operand of an affine map wherever the view is used.
      sites.loopsTo(site);
      return (
        site.op.operands.slice(1).every((offset) => !site.parent || isLoopsOnly(sites.space.formOf(offset))) &&
        follow(results[0], on, (forms) => {
          const inner = beneathSubview(
            site.op,
            forms.map((form) => ({ form, width: 1n })),
            sites.space,
          );
          return inner && beneath(inner.map(({ form }) => form));
        })
      );
    });
  }

  const isDimension = (form: Linear): boolean =>
    form.terms.size === 0 && form.constant >= 0n && form.constant < (memrefOf(buffer)?.shape.length ?? 0);
  const isLoopsOnly = ({ terms }: Linear): boolean =>
    [...terms.keys()].every((name) => sites.space.get(name).kind === "loop");

  const type = memrefOf(buffer);
  if (!type || !follow(buffer, buffer, (forms) => forms)) return undefined;
  if (shapes.length === 1)
    return { shape: type.shape, views, accesses: new Map(traced.map(({ site, forms }) => [site, forms])) };

  const strides = new Map(
    shapes.map((each) => [each, [memrefOf(each) ?? []].flat().flatMap((own) => stridesOf(own) ?? [undefined])]),
  );
  if ([...strides.values()].flat().some((stride) => !stride)) return undefined;
  const stridesIn = (value: Value): bigint[] => (strides.get(value) ?? []).filter((stride) => stride !== undefined);
  const outermost = type.shape.at(0);
  const total = outermost === undefined ? undefined : outermost * stridesIn(buffer)[0];
  const used = [...new Set(traced.map(({ on }) => on))];
  const common = stridesIn(buffer).filter(
    (cut) => cut === 1n || (cut !== total && used.every((each) => stridesIn(each).includes(cut))),
  );
  const cuts = [...new Set(common)];
  // An open size stays that of the outermost dimension.
  if (cuts.length === 0 || (total === undefined && cuts[0] !== stridesIn(buffer)[0])) return undefined;
  const shape = cuts.map((cut, dim) => (dim > 0 ? cuts[dim - 1] / cut : total && total / cut));

  const merged = ({ on, forms }: Traced): Linear[] =>
    cuts.map((cut, at) =>
      forms.reduce((sum, form, dim) => {
        const stride = stridesIn(on)[dim];
        const isHere = memrefOf(on)?.shape[dim] !== 1n && stride >= cut && (at === 0 || stride < cuts[at - 1]);
        return isHere ? add(sum, form, stride / cut) : sum;
      }, constant(0n)),
    );
  return { shape, views, accesses: new Map(traced.map((each) => [each.site, merged(each)])) };
}
