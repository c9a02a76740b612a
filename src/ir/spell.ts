/** Spells types, attributes and affine expressions as mlir-opt does. */
import type { AffineExpr, AffineMap, Attribute, Extent, IntegerSet, Layout, Shaped, Type } from "./ir.js";
import { quote, quoteIfNeeded } from "./strings.js";

/** An expression has no literal for this index, since its negation is out of range. */
const LEAST = -(2n ** 63n);

const isSubtracted = (value: bigint): boolean => value < 0n && value !== LEAST;

type Variable = Extract<AffineExpr, { position: number }>;
type NameVariable = (variable: Variable) => string;

export const byPosition: NameVariable = ({ kind, position }) => `${kind === "dim" ? "d" : "s"}${position}`;

export function spellExpr(expr: AffineExpr, name: NameVariable): string {
  const tight = (operand: AffineExpr): string =>
    "left" in operand ? `(${spellExpr(operand, name)})` : spellExpr(operand, name);
  if (expr.kind === "constant") return expr.value === LEAST ? `(${LEAST + 1n} - 1)` : String(expr.value);
  if (!("left" in expr)) return name(expr);
  const { kind, left, right } = expr;
  if (kind === "mul" && right.kind === "constant" && right.value === -1n) return `-${tight(left)}`;
  if (kind !== "add") return `${tight(left)} ${kind === "mul" ? "*" : kind} ${tight(right)}`;

  const first = spellExpr(left, name);
  if (right.kind === "constant" && isSubtracted(right.value)) return `${first} - ${-right.value}`;
  if (right.kind !== "mul" || right.right.kind !== "constant" || !isSubtracted(right.right.value)) {
    return `${first} + ${spellExpr(right, name)}`;
  }
  if (right.right.value < -1n) return `${first} - ${tight(right.left)} * ${-right.right.value}`;
  return `${first} - ${right.left.kind === "add" ? tight(right.left) : spellExpr(right.left, name)}`;
}

function spellInputs({ dims, symbols }: AffineMap | IntegerSet): string {
  const list = (prefix: string, length: number): string => Array.from({ length }, (_, at) => prefix + at).join(", ");
  return `(${list("d", dims)})${symbols > 0 ? `[${list("s", symbols)}]` : ""}`;
}

/** Without the `affine_map<...>` around it. */
export function spellBareMap(map: AffineMap): string {
  return `${spellInputs(map)} -> (${map.results.map((expr) => spellExpr(expr, byPosition)).join(", ")})`;
}

/** A map that has an alias is one object, which a file may use thousands of times. */
const mapTexts = new WeakMap<AffineMap, string>();

function spellMap(map: AffineMap): string {
  let text = mapTexts.get(map);
  if (text === undefined) mapTexts.set(map, (text = `affine_map<${spellBareMap(map)}>`));
  return text;
}

function spellSet(set: IntegerSet): string {
  const rows = set.constraints.map(
    ({ expr, equality }) => `${spellExpr(expr, byPosition)} ${equality ? "==" : ">="} 0`,
  );
  return `affine_set<${spellInputs(set)} : (${rows.join(", ")})>`;
}

const spellExtent = (extent: Extent): string => String(extent ?? "?");

/** How one output refers to what may have an alias. */
export interface References {
  /** Given the text of a map or a set, what to write in its place. */
  affine(text: string): string;
  /** Given text that the reader did not look into, what to write in its place. */
  opaque(text: string): string;
}

export class Speller {
  private readonly types = new WeakMap<Type, string>();

  constructor(private readonly references: References) {}

  type(type: Type): string {
    let text = this.types.get(type);
    if (text === undefined) this.types.set(type, (text = this.spellType(type)));
    return text;
  }

  /** Text that the reader did not look into. */
  text(text: string): string {
    return this.references.opaque(text);
  }

  typeList(types: readonly Type[]): string {
    return types.map((type) => this.type(type)).join(", ");
  }

  /** What follows an arrow: a single type needs no parentheses, unless it has an arrow of its own. */
  resultTypes(types: readonly Type[]): string {
    return types.length === 1 && types[0].kind !== "function" ? this.type(types[0]) : `(${this.typeList(types)})`;
  }

  signature(inputs: readonly Type[], results: readonly Type[]): string {
    return `(${this.typeList(inputs)}) -> ${this.resultTypes(results)}`;
  }

  shaped({ container, dimensions = ["*"], element, parameters }: Shaped): string {
    const rest = [this.type(element), ...parameters.map((parameter) => this.element(parameter))];
    return `${container}<${[...dimensions, rest.join(", ")].join("x")}>`;
  }

  attribute(attribute: Attribute): string {
    const type = "type" in attribute && attribute.kind !== "type" && attribute.kind !== "integers" && attribute.type;
    const text = this.untyped(attribute);
    return type && !(attribute.kind === "integer" && isNamed(type, "i1")) ? `${text} : ${this.type(type)}` : text;
  }

  /** An attribute without the `: type` that may follow it. */
  untyped(attribute: Attribute): string {
    switch (attribute.kind) {
      case "integer":
        return spellInteger(attribute.value, attribute.type);
      case "float":
        return attribute.text;
      case "string":
        return quote(attribute.value);
      case "symbol":
        return attribute.path.map((name) => `@${quoteIfNeeded(name)}`).join("::");
      case "type":
        return this.type(attribute.type);
      case "map":
        return this.references.affine(spellMap(attribute.map));
      case "set":
        return this.references.affine(spellSet(attribute.set));
      case "array":
        return `[${attribute.elements.map((element) => this.element(element)).join(", ")}]`;
      case "integers": {
        const values = attribute.values.map((value) => spellInteger(value, attribute.type)).join(", ");
        return `array<${this.type(attribute.type)}${values && `: ${values}`}>`;
      }
      case "dictionary":
        return this.dictionary(attribute.entries);
      case "unit":
        return "unit";
      case "other":
        return this.references.opaque(attribute.text);
    }
  }

  dictionary(entries: Iterable<readonly [string, Attribute]>): string {
    const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
    const spelled = sorted.map(([key, value]) =>
      value.kind === "unit" ? quoteIfNeeded(key) : `${quoteIfNeeded(key)} = ${this.attribute(value)}`,
    );
    return `{${spelled.join(", ")}}`;
  }

  /** Inside an array or a type, `i64` and `f64` go without saying. */
  private element(attribute: Attribute): string {
    const implied =
      (attribute.kind === "integer" && isNamed(attribute.type, "i64")) ||
      (attribute.kind === "float" && isNamed(attribute.type, "f64") && !attribute.text.startsWith("0x"));
    return implied ? this.untyped(attribute) : this.attribute(attribute);
  }

  private spellType(type: Type): string {
    switch (type.kind) {
      case "index":
        return "index";
      case "integer":
      case "float":
        return type.name;
      case "vector":
        return this.shaped({
          container: "vector",
          dimensions: type.shape.map(String),
          element: type.element,
          parameters: [],
        });
      case "memref": {
        const parameters = [layoutAttribute(type.layout), type.space].filter((parameter) => parameter !== undefined);
        return this.shaped({
          container: "memref",
          dimensions: type.shape.map(spellExtent),
          element: type.element,
          parameters,
        });
      }
      case "function":
        return this.signature(type.inputs, type.results);
      case "other":
        return type.shaped ? this.shaped(type.shaped) : this.references.opaque(type.text);
    }
  }
}

function isNamed(type: Type, name: string): boolean {
  return "name" in type && type.name === name;
}

function spellInteger(value: bigint, type: Type): string {
  return String(isNamed(type, "i1") ? value !== 0n : value);
}

export function layoutAttribute(layout: Layout): Attribute | undefined {
  switch (layout.kind) {
    case "identity":
      return undefined;
    case "map":
      return layout;
    case "other":
      return layout.attribute;
    case "strided": {
      const offset = layout.offset === 0n ? "" : `, offset: ${spellExtent(layout.offset)}`;
      return { kind: "other", text: `strided<[${layout.strides.map(spellExtent).join(", ")}]${offset}>`, layout };
    }
  }
}

/** Spells maps and sets in place, so that the text stands alone. */
export const inline = new Speller({ affine: (text) => text, opaque: (text) => text });
