/** The memory of a region as memrefs: one for each base and type of element, with subscripts that count from zero. */
import type { Extent, MemrefType, Type, Value } from "../../ir/ir.js";
import { inline } from "../../ir/spell.js";
import type { Atoms } from "./atoms.js";
import { constantOf, difference, distinct, isSame, ONE, product, shifted, sum, ZERO, type Form } from "./forms.js";
import type { Access, Base } from "./needs.js";
import type { Node } from "./nodes.js";
import type { Ranges } from "./ranges.js";
import { divide, type Division } from "./strides.js";
import { unfit, Unfit } from "./unfit.js";

export interface Dimension {
  readonly stride: Form;
  /** The source's subscript, counted from zero, where the memref's is zero. */
  readonly start: Form;
  /** The least and the greatest subscript. */
  readonly low: Form;
  readonly high: Form;
}

export interface Buffer {
  readonly base: Base;
  readonly element: Type;
  readonly value: Value;
  readonly isWritten: boolean;
  /** Where the element with all subscripts zero is, in elements from the base. */
  readonly origin: Form;
  readonly dimensions: readonly Dimension[];
  /** These are just the dimensions that the source declares. */
  readonly isDeclared: boolean;
  readonly subscripts: ReadonlyMap<Access, readonly Form[]>;
}

type Use = Extract<Node, { kind: "load" | "store" }>;

export function buffersOf(uses: readonly Use[], atoms: Atoms, ranges: Ranges, leastRow: bigint): Buffer[] {
  const groups = new Map<string, Use[]>();
  for (const use of uses) {
    const key = `${use.access.base.address.key} ${inline.type(use.access.element)}`;
    groups.set(key, [...(groups.get(key) ?? []), use]);
  }
  return [...groups.values()].map((group) => {
    try {
      return bufferOf(group, atoms, ranges, leastRow);
    } catch (error) {
      if (!(error instanceof Unfit)) throw error;
      throw new Unfit(`in ${group[0].access.base.name}, ${error.message}`, error.advice, group[0].span.start);
    }
  });
}

export function isOwned({ kind }: Base): boolean {
  return kind === "scratch" || kind === "zeros";
}

function asDeclared(accesses: readonly Access[], atoms: Atoms): Division | undefined {
  const subscripts = accesses.map((access) => access.subscripts?.map((form) => atoms.linear(form)));
  return subscripts.flat().includes(undefined)
    ? undefined
    : { strides: accesses[0].declared, subscripts: subscripts as Form[][] };
}

function bufferOf(uses: readonly Use[], atoms: Atoms, ranges: Ranges, leastRow: bigint): Buffer {
  const accesses = [...new Set(uses.map(({ access }) => access))];
  const [{ base, element }] = accesses;
  const isWritten = uses.some(({ kind }) => kind === "store");
  const declared = asDeclared(accesses, atoms);
  if (base.isMade && !declared) unfit("a subscript is not affine in the counters");
  const { strides, subscripts } = declared ?? divide(accesses, atoms, ranges, leastRow);
  const kept: (Dimension & { forms: Form[] })[] = [];
  let origin = ZERO;
  strides.forEach((stride, dim) => {
    const given = subscripts.map((forms) => forms[dim]);
    if (!declared && !atoms.varies(given[0]) && distinct(given).length === 1)
      return void (origin = sum(origin, product(stride, given[0])));
    const [low, high] = (["min", "max"] as const).map((side) => {
      const ends = given.flatMap((form, at) => ranges.ends(side, form, accesses[at].domain));
      return ends.length > 0
        ? atoms.computed(side, ends, `${base.name}_${side === "min" ? "first" : "last"}${dim}`)
        : ZERO;
    });
    const start = given.every((form, at) => ranges.proves(form, accesses[at].domain)) && !isOwned(base) ? ZERO : low;
    origin = sum(origin, product(stride, start));
    const forms = given.map((form) => difference(form, start));
    kept.push({ stride, start, low: difference(low, start), high: difference(high, start), forms });
  });

  const isInside = (dim: number, size: bigint): boolean =>
    kept[dim].forms.every((form, at) => ranges.proves(shifted(difference(ZERO, form), size - 1n), accesses[at].domain));
  const shape = kept.map(({ high }, dim): Extent => {
    const [outer, own] = [kept[dim - 1]?.stride, kept[dim].stride].map((stride) => stride && constantOf(stride));
    const size = outer && own && !isOwned(base) ? outer / own : undefined;
    // The rows of a buffer that is written are tested. Those of another may well overlap.
    if (size && (isWritten || isInside(dim, size))) return size;
    const last = constantOf(high);
    return last === undefined ? undefined : last < 0n ? 1n : last + 1n;
  });
  const isDense = kept.every(({ stride }, dim) => {
    const next = kept.at(dim + 1);
    const size = shape[dim + 1];
    return next ? size !== undefined && isSame(stride, sum(ZERO, next.stride, size)) : isSame(stride, ONE);
  });
  const layout =
    isDense || isOwned(base)
      ? ({ kind: "identity" } as const)
      : ({ kind: "strided", strides: kept.map(({ stride }) => constantOf(stride)), offset: 0n } as const);
  const type: MemrefType = { kind: "memref", shape, element, layout };
  return {
    base,
    element,
    value: {
      name: base.name,
      type,
      firsts: declared && kept.map(({ start }, dim) => constantOf(sum(start, accesses[0].lower?.[dim] ?? ONE)) ?? 0n),
    },
    isWritten,
    origin,
    dimensions: kept.map(({ stride, start, low, high }) => ({ stride, start, low, high })),
    isDeclared: declared !== undefined,
    subscripts: new Map(accesses.map((access, at) => [access, kept.map(({ forms }) => forms[at])])),
  };
}

/** In elements from the base: the first that the region may touch, and the one after the last. */
export function hullOf({ origin, dimensions }: Buffer): [Form, Form] {
  const corner = (side: "low" | "high"): Form =>
    dimensions.reduce((all, each) => sum(all, product(each.stride, each[side])), origin);
  return [corner("low"), shifted(corner("high"), 1n)];
}
