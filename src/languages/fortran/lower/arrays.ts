/** Elements and sections of arrays, and the temporaries that the reader makes. */
import type { Value } from "../../../ir/ir.js";
import { difference, ONE, product, shifted, sum, ZERO, type Form } from "../../kernel/forms.js";
import { joined, type Access, type Base, type Need } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import type { Argument } from "../syntax.js";
import { irType, type Intrinsic } from "../types.js";
import { boundsOf } from "./bounds.js";
import { eachPoint, formOf, lengthOf } from "./loops.js";
import { converted } from "./numbers.js";
import type { Reader } from "./reader.js";
import { entryOf } from "./scalars.js";
import { isSameElement } from "./speculation.js";
import type { Elements, Scalar, Variable } from "./values.js";
import { areSteady, steadyElement, written } from "./variables.js";

/** Elements that can be stored too. */
export interface Section extends Elements {
  readonly base: Base;
  readonly accessAt: (point: readonly Form[]) => Access;
}

/** In a branch, what has just been stored is not loaded again, so that the store can wait until the branches meet. */
function load({ builder, isInBranch }: Reader, access: Access): Value {
  const isPlain = isInBranch && builder.domain.counter === undefined;
  const last = isPlain
    ? builder.nodes.findLast(
        (node) =>
          node.kind === "loop" || node.kind === "if" || (node.kind === "store" && node.access.base === access.base),
      )
    : undefined;
  return last?.kind === "store" && isSameElement(last.access, access) ? last.value : builder.load(access);
}

function sectionWith(
  reader: Reader,
  type: Intrinsic,
  base: Base,
  shape: readonly Form[],
  accessAt: Section["accessAt"],
): Section {
  const why = `is read from ${base.address.description} in the loops`;
  return {
    type,
    base,
    shape,
    accessAt,
    at: (point) => ({ type, data: load(reader, accessAt(point)), needs: [], why }),
  };
}

export function store(reader: Reader, { type, accessAt, base }: Section, point: readonly Form[], value: Scalar): void {
  if (reader.calls.length > 0 && !base.isMade)
    unfit(`it calls ${reader.calls.at(-1)?.name}, which assigns to ${base.name}`, "move the call out of the loops");
  reader.builder.store(accessAt(point), converted(reader, value, type).data);
}

/** With no subscripts, the whole array. */
export function sectionOf(reader: Reader, variable: Variable, args?: readonly Argument[]): Section {
  const { text, rank, type, base } = variable;
  if (args && (args.length !== rank || args.some(({ keyword }) => keyword)))
    unfit(`${text} does not have ${args.length} dimensions`);
  const { lower, extents } = boundsOf(reader, variable);
  if (lower.length === 0) unfit(`the bounds of ${text} depend on themselves`);
  const all: Need[] = [];
  const shape: Form[] = [];
  const dimensions = lower.map((low, dim): ((point: readonly Form[]) => Form) => {
    const { value } = args?.[dim] ?? { value: { kind: "range" } as const };
    const given = (expression: Argument["value"] | undefined): Form | undefined => {
      const { form, needs = [] } = expression ? formOf(reader, expression, `a subscript of ${text}`) : {};
      all.push(...needs);
      return form;
    };
    if (value.kind !== "range") {
      const subscript = difference(given(value) as Form, low);
      return () => subscript;
    }
    const [from, step] = [given(value.low) ?? low, given(value.step) ?? ONE];
    const to = given(value.high) ?? shifted(sum(low, extents[dim] ?? unfit(`the size of ${text} is not known`)), -1n);
    const position = shape.push(lengthOf(reader, { from, to, step })) - 1;
    return (point) => sum(difference(from, low), product(step, shifted(point[position], -1n)));
  });
  // A shape bounds loops, whether or not an element is used.
  if (shape.length > 0) reader.needs.push(...all);
  const strides = lower.map((_, dim) => (extents.slice(0, dim) as Form[]).reduce(product, ONE)).reverse();
  const needs = joined(all);
  const section = sectionWith(reader, type, base, shape, (point) => {
    const subscripts = dimensions.map((at) => at(point)).reverse();
    const offset = subscripts.reduce((total, form, dim) => sum(total, product(form, strides[dim])), ZERO);
    return {
      base,
      element: irType(type),
      offset,
      declared: strides,
      subscripts,
      lower: lower.toReversed(),
      domain: reader.builder.domain,
      needs,
    };
  });
  // An integer such as `n(2)` may be a bound.
  const isSteady =
    args &&
    type.base === "integer" &&
    base.kind === "variable" &&
    !reader.assigned.has(base.name.toLowerCase()) &&
    extents.at(-1) &&
    !reader.setting.site.hasAssociations &&
    base.whole !== "equivalence" &&
    areSteady(reader, args);
  return isSteady
    ? { ...section, at: () => entryOf(reader, variable, steadyElement(reader, text, variable.entity, args)) }
    : section;
}

/** A new array of any size. */
export function temporary(reader: Reader, name: string, type: Intrinsic, shape: readonly Form[]): Section {
  const key = reader.newKey();
  const base: Base = { address: { ...written(name), key }, name, kind: "scratch", whole: key, isMade: true };
  return sectionWith(reader, type, base, shape, (point) => ({
    base,
    element: irType(type),
    offset: ZERO,
    declared: point.map(() => ONE),
    subscripts: point.map((form) => shifted(form, -1n)).reverse(),
    domain: reader.builder.domain,
    needs: [],
  }));
}

/** Computes all elements now, so that later stores leave them as they are. */
export function evaluated(reader: Reader, name: string, elements: Elements): Elements {
  const { shape, type, at } = elements;
  if (shape.length === 0) return always(at([]));
  const made = temporary(reader, name, type, shape);
  eachPoint(reader, shape, (point) => store(reader, made, point, at(point)));
  return made;
}

export function always(value: Scalar): Elements {
  return { type: value.type, shape: [], at: () => value };
}

/** For elements that are each asked for many times. */
export function cheap(reader: Reader, name: string, elements: Elements): Elements {
  return elements.isCostly ? evaluated(reader, name, elements) : elements;
}
