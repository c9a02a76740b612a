/** How an op is described. One definition drives the op's reading, verifying and printing. */
import type { Attribute, Attributes, Type } from "../ir.js";
import type { Writer } from "../printer/writer.js";
import type { OpView } from "./view.js";

/** What is known of an op while its types are still being worked out. */
export interface Typing {
  readonly attributes: Attributes;
  /** The type of the first value in a group. */
  type(group: string): Type;
  types(group: string): readonly Type[];
}

export interface TypeClass {
  readonly description: string;
  readonly has: (type: Type) => boolean;
}

/** A named run of operands or results. It is a single value unless it says otherwise. */
export interface Group {
  /** How many values it has. "rest" is what the other groups leave, and "optional" is at most one of that. */
  readonly count?: "optional" | "rest" | ((op: Typing) => number);
  readonly is?: TypeClass;
  /** The type of each value, or the types of all, where they follow from the rest of the op. */
  readonly type?: (op: Typing) => Type;
  readonly types?: (op: Typing) => readonly Type[];
  /** What mlir-opt calls a result. */
  readonly name?: string | ((op: Typing) => string);
}

export interface AttributeSpec {
  readonly description: string;
  readonly accepts: (attribute: Attribute) => boolean;
  readonly optional?: boolean;
  /** The attribute in its usual spelling, or undefined if it has its default value. */
  readonly normalize?: (attribute: Attribute, op: Typing) => Attribute | undefined;
  /** How a format writes it, if not as any attribute is written. */
  readonly notation?: Notation;
  /** Some versions of MLIR have it in the dictionary, and others in the op's own syntax. It stays where it was read. */
  readonly versioned?: boolean;
  /** Whether custom form would say more than the attribute does, since versions give it different meanings. */
  readonly needsGenericForm?: (attribute: Attribute) => boolean;
}

export type Notation =
  /** One of some keywords. */
  | { readonly kind: "word"; readonly words: ReadonlyMap<string, Attribute> }
  /** The `<...>` of an attribute whose text starts with `prefix`. */
  | { readonly kind: "angles"; readonly prefix: string }
  /** A number with no `: type`. */
  | { readonly kind: "integer"; readonly type: Type }
  /** `1, 2, 3` */
  | { readonly kind: "integers"; readonly type: Type }
  /** A map with no `affine_map<...>` around it. */
  | { readonly kind: "map" };

export interface RegionSpec {
  /** "optional" is none or one. The default is exactly one. */
  readonly blocks?: "optional" | "any";
  readonly args?: (op: OpView) => readonly Type[];
  /** The op that ends the region, and the types that it must pass on. */
  readonly terminator?: string;
  readonly yields?: (op: OpView) => readonly Type[];
  /** Whether the custom form may leave the terminator out. */
  readonly implicit?: boolean;
}

export interface Definition {
  readonly operands?: Readonly<Record<string, Group>>;
  readonly results?: Readonly<Record<string, Group>>;
  /** All that belong to the op itself. */
  readonly attributes?: Readonly<Record<string, AttributeSpec>>;
  /** The attributes that an op with so many operands means, where an older version's generic form lacks them. */
  readonly implied?: (operands: number) => Readonly<Record<string, Attribute>>;
  /** Whether the custom form has a result only if it names one, since older versions have none. */
  readonly resultIsRecent?: boolean;
  readonly regions?: readonly RegionSpec[] | ((op: OpView) => readonly RegionSpec[]);
  /** For each successor, the types that the op passes to it. */
  readonly successors?: (op: OpView) => readonly (readonly Type[])[];
  /** Whether the generic form has `operandSegmentSizes`. */
  readonly segments?: boolean;
  readonly terminator?: boolean;
  /** Whether its regions see no value from outside. */
  readonly isolated?: boolean;
  /** What the groups cannot say. It calls `reject`. */
  readonly verify?: (op: OpView) => void;
  /**
   * The custom form after the op's name: a format (see format.ts), or a function that prints it. In that case
   * grammar/mlir/structured.peggy has the rule that reads it.
   */
  readonly syntax: string | ((op: OpView, out: Writer) => string);
}

export type Dialect = Readonly<Record<string, Definition>>;

/** The same definition for several ops, given as names with spaces between. */
export function each(names: string, definition: Definition): Dialect {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, definition]));
}
