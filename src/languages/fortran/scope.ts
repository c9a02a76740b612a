/** What each name of a scope stands for. A name that may come from something unread is unknown. */
import { within, wordsIn } from "./syntax.js";
import type { Declaration, Dimension, Expression, Statement, TypeSpecification, Unit } from "./syntax.js";

export interface Entity {
  /** As it is first written. */
  readonly name: string;
  /** Tells it from all others. */
  readonly id: number;
  /** Its type and its bounds are written in this one. */
  readonly scope: Scope;
  /** In lower case. Besides those of the language: "dummy", "result", "common", "equivalence", "generic" and "associate". */
  readonly attributes: Set<string>;
  type?: TypeSpecification;
  dimensions?: readonly Dimension[];
  /** A constant's value, or what an associate name stands for. */
  init?: Expression;
  /** Of a derived type. */
  members?: Scope;
  /** Of a procedure that this file contains. */
  definition?: Unit;
  /** Why nothing is known of it, if so. */
  unknown?: Doubt;
}

export interface Doubt {
  readonly why: string;
  readonly advice?: string;
  readonly offset?: number;
}

/** Gives a module's scope, or why there is none. */
export type Modules = (name: string) => Scope | Doubt;

let entities = 0;

export class Scope {
  /** Why none of its names can be trusted, if so. */
  doubt?: Doubt;
  savesAll = false;
  /** The names in statements that are not followed. */
  readonly exposed = new Set<string>();
  readonly uses: (Declaration & { kind: "use" })[] = [];
  private readonly declared = new Map<string, Entity>();
  private readonly implicit = new Map<string, TypeSpecification>();
  private readonly access = new Map<string, string>();
  private readonly inner = new Map<Unit | Statement, Scope>();
  private readonly found = new Map<string, Entity | undefined>();
  private words?: Set<string>;

  /** A construct and a derived type have no `unit`. */
  constructor(
    declarations: readonly Declaration[],
    private readonly modules: Modules,
    readonly parent?: Scope,
    readonly unit?: Unit,
  ) {
    for (const name of unit?.dummies ?? []) this.own(name).attributes.add("dummy");
    if (unit?.kind === "function")
      Object.assign(this.own(unit.result ?? unit.name), { type: unit.type }).attributes.add("result");
    if (unit?.kind === "submodule" || unit?.kind === "separate")
      this.doubt = { why: "its declarations stand in another module" };
    for (const declaration of declarations) this.add(declaration);
    const entries = declarations.flatMap((each) => (each.kind === "entry" ? [each.dummies] : []));
    const lists = [unit?.dummies ?? [], ...entries].map((names) => names.map((name) => name.toLowerCase()));
    for (const name of entries.length > 0 ? lists.flat() : [])
      if (!lists.every((list) => list.includes(name)))
        this.own(name).unknown = { why: `${name} is a dummy of only some entries` };
    for (const definition of unit?.contained ?? [])
      Object.assign(this.own(definition.name), { definition }).attributes.add("external");
    this.doubt ??= parent?.doubt;
  }

  /** The scope of the unit that it is, or is in. */
  get owner(): Scope {
    return this.unit || !this.parent ? this : this.parent.owner;
  }

  /** Whether it stands inside the other, and is not that one. */
  isWithin(outer: Scope): boolean {
    return this.parent !== undefined && (this.parent === outer || this.parent.isWithin(outer));
  }

  get hasEquivalence(): boolean {
    return [...this.declared.values()].some(({ attributes }) => attributes.has("equivalence"));
  }

  /** Whether a variable may have a second name here. */
  get hasAssociations(): boolean {
    const isConstruct = !this.unit && this.parent !== undefined;
    return (
      isConstruct &&
      ([...this.declared.values()].some(({ attributes }) => attributes.has("associate")) || this.parent.hasAssociations)
    );
  }

  /** That of a procedure which it contains, or of a statement in it. */
  scopeOf(part: Unit | Statement): Scope {
    if (!("declarations" in part) || (!("last" in part) && part.declarations.length === 0)) return this;
    const scope =
      this.inner.get(part) ?? new Scope(part.declarations, this.modules, this, "last" in part ? part : undefined);
    this.inner.set(part, scope);
    return scope;
  }

  /** Nothing, if it is not declared. */
  lookup(given: string): Entity | undefined {
    const name = given.toLowerCase();
    if (!this.found.has(name)) {
      // Modules that use each other end here.
      this.found.set(name, undefined);
      this.found.set(name, this.declared.get(name) ?? this.used(name) ?? this.parent?.lookup(name));
    }
    return this.found.get(name);
  }

  /** A name that is not declared is a variable of the outermost procedure that mentions it. */
  variable(name: string): Entity {
    const known = this.lookup(name);
    if (known) return known;
    const { owner } = this;
    const host = owner.parent;
    if (host?.mentions(name.toLowerCase())) return host.variable(name);
    const entity = owner.own(name);
    if (owner.unit?.kind === "module") entity.unknown = { why: `${name} is declared only implicitly, in a module` };
    this.remember(entity);
    return entity;
  }

  /** A component, in the scope of a derived type. */
  member(name: string): Entity | undefined {
    const base = this.declared.get("")?.type;
    const parent = base?.base === "derived" ? this.parent?.lookup(base.name)?.members : undefined;
    return this.doubt
      ? undefined
      : (this.declared.get(name.toLowerCase()) ?? (parent === this ? undefined : parent?.member(name)));
  }

  implicitType(name: string): TypeSpecification {
    const letter = name[0].toLowerCase();
    return (
      this.implicit.get(letter) ??
      this.parent?.implicitType(name) ?? { base: letter >= "i" && letter <= "n" ? "integer" : "real" }
    );
  }

  /** Whether it may be a variable that is not declared, here or in a host. */
  isMentioned(name: string): boolean {
    return this.mentions(name) || (this.parent?.isMentioned(name) ?? false);
  }

  /** Whether a unit that uses this module may have a name from it. */
  private exported(name: string): Entity | undefined {
    const stated = this.access.has(name) || this.declared.get(name)?.attributes.has("public");
    const isPrivate =
      this.access.get(name) === "private" ||
      this.declared.get(name)?.attributes.has("private") ||
      (!stated && this.access.has(""));
    return isPrivate ? undefined : (this.lookup(name) ?? (this.mentions(name) ? this.variable(name) : undefined));
  }

  /** Here, and in each construct out to the unit. */
  private remember(entity: Entity): void {
    this.found.set(entity.name.toLowerCase(), entity);
    if (!this.unit) this.parent?.remember(entity);
  }

  private mentions(name: string): boolean {
    this.words ??= new Set([
      ...this.exposed,
      ...this.access.keys(),
      ...within(this.unit?.body ?? []).flatMap(({ text }) => [...wordsIn(text)]),
    ]);
    return this.words.has(name);
  }

  private used(name: string): Entity | undefined {
    const found = this.uses.flatMap(({ module, isOnly, items }) => {
      const listed = items.find(({ local }) => local.toLowerCase() === name)?.remote.toLowerCase();
      const isRenamed = this.uses.some(
        (use) => use.module === module && use.items.some(({ remote }) => remote.toLowerCase() === name),
      );
      if (!listed && (isOnly || isRenamed)) return [];
      const scope = this.modules(module);
      const doubt = scope instanceof Scope ? scope.doubt : scope;
      const entity = doubt ? undefined : (scope as Scope).exported(listed ?? name);
      if (entity || (!doubt && !listed)) return entity ?? [];
      const why = `${name} ${listed ? "comes" : "may come"} from the module ${module}${doubt ? `, and ${doubt.why}` : ""}`;
      return { ...this.made(name), unknown: { why, advice: doubt?.advice } };
    });
    // A name that two modules give cannot be used, unless it is generic.
    return found.find(({ unknown }) => !unknown) ?? found.at(0);
  }

  private made(name: string): Entity {
    return { name, id: entities++, scope: this, attributes: new Set() };
  }

  private own(name: string): Entity {
    const entity = this.declared.get(name.toLowerCase()) ?? this.made(name);
    this.declared.set(name.toLowerCase(), entity);
    return entity;
  }

  private add(declaration: Declaration): void {
    switch (declaration.kind) {
      case "use":
        return void this.uses.push(declaration);
      case "implicit":
        for (const { type, letters } of declaration.rules)
          for (const [, first, last = first] of letters.matchAll(/([a-z])(?:-([a-z]))?/g))
            for (const letter of "abcdefghijklmnopqrstuvwxyz")
              if (first <= letter && letter <= last) this.implicit.set(letter, type);
        return;
      case "declare":
        for (const { name, dimensions, hasLength, init } of declaration.entities) {
          const entity = this.own(name);
          for (const attribute of declaration.attributes) entity.attributes.add(attribute.name);
          entity.type = hasLength ? { base: "other", what: "a length of its own" } : (declaration.type ?? entity.type);
          entity.dimensions =
            dimensions ?? declaration.attributes.find((each) => each.dimensions)?.dimensions ?? entity.dimensions;
          entity.init = init ?? entity.init;
        }
        return;
      case "type": {
        const { type, attributes, members } = declaration;
        const parent = attributes.find((each) => each.parent)?.parent;
        const entity = Object.assign(this.own(type), { members: new Scope(members, this.modules, this) });
        for (const { name } of attributes) entity.attributes.add(name);
        if (parent) entity.members.own("").type = { base: "derived", name: parent };
        return;
      }
      case "access":
        for (const name of declaration.names) if (name) this.access.set(name.toLowerCase(), declaration.access);
        if (declaration.names.length === 0 && declaration.access === "private") this.access.set("", "private");
        return;
      case "expose":
        return declaration.names.forEach((name) => this.exposed.add(name.toLowerCase()));
      case "entry":
        for (const name of declaration.dummies) this.own(name).attributes.add("dummy");
        for (const name of declaration.names) this.own(name).unknown = { why: `${name} is an entry` };
        return;
      case "associate":
        return void Object.assign(this.own(declaration.name), { init: declaration.selector }).attributes.add(
          "associate",
        );
      case "save":
        return void (this.savesAll = true);
      case "unreadable":
        return void (this.doubt ??= declaration);
      case "ignored":
    }
  }
}
