/** Makes types, and answers the questions about them that reading and verifying ask. */
import { isMinorIdentity } from "./affine.js";
import type { Attribute, Extent, Layout, Shaped, Type } from "./ir.js";
import { counted, reject } from "./malformed.js";
import { inline } from "./spell.js";

export const INDEX: Type = { kind: "index" };
export const I1 = scalarType("i1");
export const I32 = scalarType("i32");
export const I64 = scalarType("i64");
export const F64 = scalarType("f64");

/** `name` is that of an integer or a float type, such as `ui8` or `f8E5M2`. */
export function scalarType(name: string): Type {
  const bits = name === "tf32" ? 19 : parseInt(name.replace(/^\D+/, ""));
  if (bits >= 2 ** 24) reject(`'${name}' is wider than any integer type`);
  return { kind: /^[su]?i/.test(name) ? "integer" : "float", name, bits };
}

export function shapedType(shaped: Shaped): Type {
  const { container, dimensions, element } = shaped;
  const [parameters, sizes] = [shaped.parameters, dimensions ?? []];
  const most = container === "vector" ? 0 : container === "memref" && dimensions ? 2 : 1;
  if (parameters.length > most) reject(`too many parameters after the element type of a ${container}`);
  if (element.kind === "function") reject(`a ${container} cannot hold functions`);
  if (container === "vector" && (!dimensions || sizes.some((size) => size === "?" || size === "0"))) {
    reject("a vector's sizes must be positive constants");
  }
  const isScalable = sizes.some((size) => size.startsWith("["));
  if (isScalable && container !== "vector") reject(`a ${container} cannot have a scalable size`);
  if (container === "vector" && !isScalable) return { kind: "vector", shape: sizes.map(BigInt), element };
  if (container !== "memref" || !dimensions) return { kind: "other", text: inline.shaped(shaped), shaped };
  const shape = dimensions.map((size) => (size === "?" ? undefined : BigInt(size)));
  return memrefType(shape, element, parameters);
}

function memrefType(shape: readonly Extent[], element: Type, parameters: readonly Attribute[]): Type {
  const first = parameters.at(0);
  const hasLayout = parameters.length === 2 || first?.kind === "map" || (first?.kind === "other" && first.layout);
  const layout: Layout = first && hasLayout ? layoutOf(first, shape.length) : { kind: "identity" };
  const space = parameters.at(hasLayout ? 1 : 0);
  const isDefaultSpace = !space || (space.kind === "integer" && space.value === 0n);
  return isDefaultSpace
    ? { kind: "memref", shape, element, layout }
    : { kind: "memref", shape, element, layout, space };
}

function layoutOf(attribute: Attribute, rank: number): Layout {
  const requireRank = (found: number): void => {
    if (found !== rank) reject(`the layout has ${counted(found, "dimension")}, but the memref has ${rank}`);
  };
  if (attribute.kind === "map") {
    const { map } = attribute;
    requireRank(map.dims);
    return map.results.length === rank && isMinorIdentity(map) ? { kind: "identity" } : { kind: "map", map };
  }
  if (attribute.kind !== "other") return reject("expected a layout before the memory space");
  if (attribute.layout?.kind === "strided") requireRank(attribute.layout.strides.length);
  return attribute.layout ?? { kind: "other", attribute };
}

/** "memref", "vector" or "tensor", if the type is one of those. */
export function containerOf(type: Type): Shaped["container"] | undefined {
  if (type.kind === "other") return type.shaped?.container;
  return type.kind === "memref" || type.kind === "vector" ? type.kind : undefined;
}

/** A scalar is its own element. */
export function elementOf(type: Type): Type {
  if (type.kind === "other") return type.shaped?.element ?? type;
  return "element" in type ? type.element : type;
}

/** The sizes as they are written. A scalar has none. */
export function dimensionsOf(type: Type): readonly string[] {
  if (type.kind === "other") return type.shaped ? (type.shaped.dimensions ?? ["*"]) : [];
  return "shape" in type ? type.shape.map((size) => String(size ?? "?")) : [];
}

export function rankOf(type: Type): number {
  return "shape" in type ? type.shape.length : dimensionsOf(type).length;
}

/** The type of the same shape that holds `element`. */
export function withElement(type: Type, element: Type): Type {
  if (type.kind === "other") return type.shaped ? shapedType({ ...type.shaped, element }) : element;
  return "element" in type ? { ...type, element } : element;
}

/** The type of the elements that initialize a memref. */
export function tensorFor(type: Type): Type {
  if (type.kind !== "memref" || type.shape.includes(undefined)) reject("expected a memref whose sizes are all known");
  return shapedType({ container: "tensor", dimensions: dimensionsOf(type), element: type.element, parameters: [] });
}

/** Whether a type belongs to another dialect, and so could be anything. */
export function isOpaque(type: Type): boolean {
  return type.kind === "other" && type.text.startsWith("!");
}

/** Another dialect may have several spellings for one type, so only what comes before the first of those is compared. */
export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  const [first, second] = [inline.type(a), inline.type(b)];
  if (first === second) return true;
  const known = first.search(/[!#]/);
  return known >= 0 && second.startsWith(first.slice(0, known + 1));
}
