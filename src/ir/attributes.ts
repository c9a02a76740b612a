/** Makes attributes, and takes the known ones apart. */
import { floatLiteral } from "./floats.js";
import type { AffineMap, Attribute, Attributes, Type } from "./ir.js";
import { reject } from "./malformed.js";
import { inline } from "./spell.js";
import { dimensionsOf, elementOf, F64, I1, I32, I64, shapedType } from "./types.js";

/** Among an op's static sizes, this stands for one that an operand gives. */
export const DYNAMIC = -(2n ** 63n);

export const UNIT: Attribute = { kind: "unit" };

export function integer(value: bigint, type: Type = I64): Attribute {
  return { kind: "integer", value, type };
}

export function boolean(value: boolean): Attribute {
  return integer(value ? 1n : 0n, I1);
}

export function integers(values: readonly (bigint | number)[], type: Type = I64): Attribute {
  return { kind: "integers", values: values.map(BigInt), type };
}

/** What a numeric literal means in `type`: `255 : i8` is -1. */
export function number(literal: string, type: Type = literal.includes(".") ? F64 : I64): Attribute {
  if (type.kind !== "float") return integer(integerIn(type, literal), type);
  const isBits = literal.startsWith("0x") && BigInt(literal) >> BigInt(type.bits) === 0n;
  if (!isBits && !literal.includes(".")) reject(`'${literal}' is no value of type ${type.name}: a float has a point`);
  return { kind: "float", ...floatLiteral(literal, type.name), type };
}

export function integerIn(type: Type, literal: string): bigint {
  if ((type.kind !== "integer" && type.kind !== "index") || literal.includes(".")) {
    reject(`'${literal}' is no value of type ${inline.type(type)}`);
  }
  const written = literal.startsWith("-") ? -BigInt(literal.slice(1)) : BigInt(literal);
  const { name, bits } = type.kind === "index" ? { name: "si64", bits: 64 } : type;
  const [signed, unsigned] = [BigInt.asIntN(bits, written), BigInt.asUintN(bits, written)];
  const fits = (written === signed && !name.startsWith("u")) || (written === unsigned && !name.startsWith("s"));
  if (!fits) reject(`${literal} is out of range for ${inline.type(type)}`);
  return name.startsWith("u") || name === "i1" ? unsigned : signed;
}

/** `array<type: literals>` */
export function denseArray(type: Type, literals: readonly string[]): Attribute {
  if (type.kind !== "float")
    return integers(
      literals.map((literal) => integerIn(type, literal)),
      type,
    );
  const values = literals.map((literal) => inline.untyped(number(literal, type))).join(", ");
  return { kind: "other", text: `array<${type.name}${values && `: ${values}`}>` };
}

/** Longer element lists stay as they are written: mlir-opt would print their bytes, and they can be megabytes. */
const LONGEST_RESPELLED = 4096;
const NUMBER = /-?(?:0x[\da-fA-F]+|\d+(?:\.\d*(?:[eE][-+]?\d+)?)?)/g;

/** `dense<...> : type`, where `body` includes the angle brackets. */
export function dense(body: string, type: Type): Attribute {
  if (body.length > LONGEST_RESPELLED || /["(]/.test(body)) return { kind: "other", text: `dense${body}`, type };
  const element = elementOf(type);
  const tidy = body.replace(/\s+/g, "").replaceAll(",", ", ");
  const spelled = tidy.replace(NUMBER, (literal) => inline.untyped(number(literal, element)));
  const values = spelled.match(/[^<>[\], ]+/g) ?? [];
  const count = dimensionsOf(type).reduce((product, size) => product * Number(size), 1);
  if (spelled.includes("[") && values.length !== count && !Number.isNaN(count)) {
    reject(`${inline.type(type)} has ${count} elements, but the list has ${values.length}`);
  }
  return { kind: "other", text: new Set(values).size === 1 ? `dense<${values[0]}>` : `dense${spelled}`, type };
}

export function denseIntegers(
  values: readonly (bigint | number)[],
  container: "tensor" | "vector",
  element = I32,
): Attribute {
  const type = shapedType({ container, dimensions: [String(values.length)], element, parameters: [] });
  return dense(values.length > 0 ? `<[${values.join(", ")}]>` : "<>", type);
}

/** More than any op lists. It bounds what a short splat, such as `dense<1>`, can unfold into. */
const MOST_LISTED = 2 ** 16;

/** The values of `array<i64: 1, 2>`, `[1, 2]` or `dense<[1, 2]>`. */
export function integersOf(attribute: Attribute | undefined): readonly bigint[] | undefined {
  if (attribute?.kind === "integers") return attribute.values;
  if (attribute?.kind === "array") {
    const values = attribute.elements.flatMap((element) => (element.kind === "integer" ? [element.value] : []));
    return values.length === attribute.elements.length ? values : undefined;
  }
  if (attribute?.kind !== "other" || !attribute.type || !/^dense<(?:[-\d[\],\s]|true|false)*>$/.test(attribute.text)) {
    return undefined;
  }
  const written = attribute.text.replaceAll("true", "1").replaceAll("false", "0").match(/-?\d+/g) ?? [];
  const length = Number(dimensionsOf(attribute.type).join("x"));
  if (written.length !== 1) return written.map(BigInt);
  return length <= MOST_LISTED ? Array.from({ length }, () => BigInt(written[0])) : undefined;
}

/** The attribute `name`, which must be there and be of `kind`. */
export function required<Kind extends Attribute["kind"]>(
  attributes: Attributes,
  name: string,
  kind: Kind,
): Extract<Attribute, { kind: Kind }> {
  const attribute = attributes.get(name);
  if (attribute?.kind !== kind) reject(`needs the ${kind} attribute '${name}'`);
  return attribute as Extract<Attribute, { kind: Kind }>;
}

export function mapIn(attributes: Attributes, name: string): AffineMap {
  // Most attributes that are read are maps, and `required` sees every kind.
  const attribute = attributes.get(name);
  return attribute?.kind === "map" ? attribute.map : required(attributes, name, "map").map;
}

export function integersIn(attributes: Attributes, name: string): readonly bigint[] {
  return integersOf(attributes.get(name)) ?? reject(`needs a list of integers as '${name}'`);
}
