/** An op as its definition sees it: operands and results by the names of their groups. */
import type { Attribute, Attributes, Op, Type, Value } from "../ir.js";
import { counted, reject } from "../malformed.js";
import { inline } from "../spell.js";
import type { Definition, Group, RegionSpec, Typing } from "./definition.js";

export function typeOf(value: Value): Type {
  return value.type ?? reject(`needs the type of %${value.name ?? ""}`);
}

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
