/** The source's arrays, as dummies of a region's procedure. */
import type { MemrefType, Value } from "../../../ir/ir.js";
import { constantOf, fixed, idsIn, ONE, shifted, sum, ZERO, type Form } from "../../kernel/forms.js";
import type { Given } from "../../kernel/given.js";
import type { Argument } from "../../kernel/kernel.js";
import type { Bounds, Variable } from "../lower/values.js";
import type { Found } from "../regions.js";
import { offsetOf, type Body } from "./body.js";

export interface Dummy {
  readonly name: string;
  readonly type: string;
  readonly shape?: () => string;
  readonly actual: { readonly form: Form } | { readonly given: Given };
}

/** With `isViewed`, it is taken as one dimension. */
export function arrayDummy(
  body: Body,
  { kernel, surface }: Found,
  value: Value,
  { buffer, origin, strides, sizes }: Argument & { kind: "buffer" },
  isViewed: boolean,
): Dummy {
  const { base, dimensions, isDeclared, isWritten } = buffer;
  const { type } = surface.variables.get(base.address.key) as Variable;
  const { lower, extents } = surface.bounds.get(base.address.key) as Bounds;
  const array = body.names.fresh(base.name);
  const dummy = {
    name: array,
    type: `${type.base}(${type.bytes}), intent(${isWritten ? "inout" : "in"})`,
    actual: { given: base.address },
  };
  const { shape } = value.type as MemrefType;
  const place = {
    array,
    sizes: sizes.map((size, dim) => (shape[dim] ? fixed(shape[dim]) : size)),
    logicalKind: type.base === "logical" && type.bytes !== 4 ? type.bytes : undefined,
  };
  if (!isDeclared || isViewed) {
    const flat = (offset: Form): string => `${array}(${body.spell(sum(origin, offset))})`;
    body.places.set(value, {
      ...place,
      flat,
      element: (subscripts) => flat(offsetOf(subscripts, strides, ZERO)),
    });
    return { ...dummy, shape: () => "(0:*)" };
  }
  const defined = new Set(kernel.steps.flatMap((step) => (step.kind === "let" ? step.atom.id : [])));
  const firsts = lower.map((form) => (idsIn(form).every((id) => defined.has(id)) ? form : ONE));
  const bounds = (): string[] =>
    firsts.map((first, dim) => {
      const last = dim === firsts.length - 1 ? "*" : body.spell(shifted(sum(first, extents[dim] as Form), -1n));
      return constantOf(first) === 1n ? last : `${body.spell(first)}:${last}`;
    });
  const element = (subscripts: readonly Form[]): string =>
    `${array}(${subscripts
      .map((form, dim) => sum(form, dimensions[dim].start))
      .reverse()
      .map((form, dim) => body.spell(sum(form, firsts[dim])))
      .join(",")})`;
  body.places.set(value, { ...place, element });
  return { ...dummy, shape: () => `(${bounds().join(",")})` };
}
