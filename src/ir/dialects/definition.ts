/** How an op is described. One definition drives the op's reading, verifying and printing. */
import type { AffineMap, Attribute, Attributes, Op, Type, Value } from "../ir.js";
import { counted, reject } from "../malformed.js";
import { inline, type Speller } from "../spell.js";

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
  readonly syntax: string | ((op: OpView, out: Phrases) => string);
}

/** What the printer lends to a definition that prints its own op. */
export interface Phrases {
  readonly spell: Speller;
  newline(deeper?: number): string;
  value(value: Value): string;
  values(values: readonly Value[]): string;
  argument(value: Value, type?: string): string;
  variables(values: readonly Value[]): string;
  typedValues(values: readonly Value[]): string;
  inputs(values: readonly Value[], dims: number): string;
  subscripts(map: AffineMap, operands: readonly Value[]): string;
  mixed(sizes: readonly bigint[], operands: readonly Value[]): string;
  assignments(args: readonly Value[], inits: readonly Value[]): string;
  carried(keyword: string, args: readonly Value[], inits: readonly Value[]): string;
  successor(op: OpView, index: number, operands: readonly Value[]): string;
  attributes(op: OpView, shown?: readonly string[]): string;
  region(op: OpView, index: number, header?: () => string, terminator?: "shown"): string;
  branches(op: OpView): string;
}

export type Dialect = Readonly<Record<string, Definition>>;

/** The same definition for several ops, given as names with spaces between. */
export function each(names: string, definition: Definition): Dialect {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, definition]));
}

export function typeOf(value: Value): Type {
  return value.type ?? reject(`needs the type of %${value.name ?? ""}`);
}

/** An op as its definition sees it: operands and results by the names of their groups. */
export class OpView implements Typing {
  readonly attributes: Attributes;
  private readonly groups = new Map<string, readonly Value[]>();

  /** Rejects an op whose values do not fill the groups. */
  constructor(
    readonly op: Op,
    readonly definition: Definition,
  ) {
    this.attributes = op.attributes;
    // An operand's count may follow from the first result's type, and a later result's count from an operand's type.
    for (const name in definition.results) {
      if (op.results.length === 0 && !definition.results[name].count) reject("expects a result");
      this.groups.set(name, op.results);
      break;
    }
    this.divide(op.operands, definition.operands ?? {}, "operand");
    this.divide(op.results, definition.results ?? {}, "result");
  }

  values(group: string): readonly Value[] {
    return this.groups.get(group) ?? [];
  }

  type(group: string): Type {
    return typeOf(this.values(group)[0]);
  }

  types(group: string): readonly Type[] {
    return this.values(group).map(typeOf);
  }

  /** An attribute in its usual spelling, or undefined if it is absent or at its default. */
  normalized(name: string): Attribute | undefined {
    const attribute = this.attributes.get(name);
    const normalize = this.definition.attributes?.[name]?.normalize;
    return attribute && normalize ? normalize(attribute, this) : attribute;
  }

  /** The versioned attributes that the source has outside the dictionary. */
  get keywords(): readonly string[] {
    return this.op.spelling?.kind === "keywords" ? this.op.spelling.names : [];
  }

  /** The arguments of a region's entry block. */
  args(region = 0): readonly Value[] {
    return this.op.regions.at(region)?.blocks.at(0)?.args ?? [];
  }

  regionSpecs(): readonly RegionSpec[] {
    const { regions = [] } = this.definition;
    return typeof regions === "function" ? regions(this) : regions;
  }

  private divide(values: readonly Value[], groups: Readonly<Record<string, Group>>, noun: string): void {
    let taken = 0;
    for (const name in groups) {
      const { count, is } = groups[name];
      const left = values.length - taken;
      const wanted = typeof count === "function" ? count(this) : count === "rest" ? left : count && left === 0 ? 0 : 1;
      if (wanted > left || wanted < 0) reject(`expects ${counted(wanted, noun)} as '${name}', but has ${left}`);
      const group = values.slice(taken, (taken += wanted));
      const misfit = is && group.find(({ type }) => type && !is.has(type));
      if (misfit) reject(`expects '${name}' to be ${is.description}, not ${inline.type(typeOf(misfit))}`);
      this.groups.set(name, group);
    }
    if (taken < values.length) reject(`expects ${counted(taken, noun)}, but has ${values.length}`);
  }
}
