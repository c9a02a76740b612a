/** What the rest of a file says about a variable's likely value. */
import type { Span } from "../../ir/ir.js";
import { constantValue } from "./constants.js";
import type { Dialect } from "./dialect.js";
import { definitionCalled, holds, variableOf, within } from "./syntax.js";
import type { Definition, Entity, Expression, Syntax } from "./syntax.js";

export class Knowledge {
  private readonly nodes = new Map<Definition, readonly Syntax[]>();
  private calls?: Map<Definition, (Expression & { kind: "call" })[]>;

  constructor(
    private readonly definitions: readonly Definition[],
    private readonly dialect: Dialect,
  ) {}

  nodesOf(definition: Definition): readonly Syntax[] {
    const nodes = this.nodes.get(definition) ?? within(definition.body);
    this.nodes.set(definition, nodes);
    return nodes;
  }

  /** A constant that the variable, or its member, most likely holds. It is only a guess, and must be tested. */
  likelyValue(entity: Entity, owner: Definition, member?: string, depth = 0): bigint | undefined {
    if (entity.assignments > 0 || depth > 4) return undefined;
    if (member !== undefined) {
      const { init, type } = entity;
      if (init?.kind !== "list" || type.kind !== "record" || entity.storage !== "automatic") return undefined;
      const members = type.record.members ?? [];
      const isPositional =
        init.designators.every((each) => each === undefined) &&
        members.every((each) => each.type.kind !== "array" && each.type.kind !== "record");
      const item =
        init.items[isPositional ? members.findIndex(({ name }) => name === member) : init.designators.indexOf(member)];
      const isWritten = (node: Syntax): boolean =>
        node.kind === "assign" && node.left.kind === "member" && node.left.name === member;
      return item && !this.definitions.some((each) => this.nodesOf(each).some(isWritten))
        ? constantValue(item, this.dialect, true)
        : undefined;
    }
    if (entity.escapes) return undefined;
    if (entity.storage !== "parameter")
      return entity.init && (entity.storage !== "external" || entity.type.isConst)
        ? constantValue(entity.init, this.dialect, true)
        : undefined;
    const calls = this.callsOf(owner);
    if (owner.entity.storage !== "static" || calls.length !== owner.entity.mentions.length) return undefined;
    const values = calls.map(({ args, start }) => {
      const arg = args.at(owner.parameters.indexOf(entity));
      const caller = this.definitions.find((each) => holds(each, start)) as Definition;
      return arg?.kind === "name" && arg.entity?.kind === "variable"
        ? this.likelyValue(arg.entity, caller, undefined, depth + 1)
        : arg && constantValue(arg, this.dialect, true);
    });
    return new Set(values).size === 1 ? values[0] : undefined;
  }

  /** The constant that the function has last assigned to a local variable before a region. That too is only a guess. */
  lastAssigned(entity: Entity, owner: Definition, region: Span): bigint | undefined {
    const nodes = this.nodesOf(owner);
    const writes = nodes.filter(
      (node) =>
        (node.kind === "assign" ? variableOf(node.left) : node.kind === "step" && variableOf(node.operand)) === entity,
    );
    const last = writes.findLast(({ end }) => end <= region.start);
    const value = last ? (last.kind === "assign" && !last.operator ? last.right : undefined) : entity.init;
    if (!value || entity.storage !== "automatic" || entity.escapes) return undefined;
    const isBetween = (node: Syntax): boolean =>
      node.kind === "loop"
        ? node.start < region.start && holds(node, region.start) !== holds(node.body, value.start)
        : /^(if|switch|label)$/.test(node.kind) && holds(node, value.start) && !holds(node, region.start);
    return nodes.some(isBetween) ? undefined : constantValue(value, this.dialect, true);
  }

  private callsOf(definition: Definition): (Expression & { kind: "call" })[] {
    if (!this.calls) {
      this.calls = new Map(this.definitions.map((each) => [each, []]));
      for (const node of this.definitions.flatMap((each) => this.nodesOf(each)))
        if (node.kind === "call") this.calls.get(definitionCalled(node) as Definition)?.push(node);
    }
    return this.calls.get(definition) ?? [];
  }
}
