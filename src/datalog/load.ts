/**
 * Rule files to a checked program. The base files share one scope. Each user file, with what it includes, sees the
 * names of the files before it and may shadow them.
 */
import { lineOf, UserError, type Position, type Source } from "../source.js";
import { Checker } from "./check.js";
import { didYouMean } from "./nearest.js";
import { parseFile, type DocumentedItem } from "./parse.js";
import { named, type Declaration, type Declared, type Functor, type Program, type Rule } from "./program.js";
import { stratify } from "./stratify.js";
import type { Column, Name, RelationItem, RuleItem } from "./syntax.js";

export interface RuleFile {
  readonly source: Source;
  readonly user: boolean;
}

/** Finds an included file, or throws `UserError`. Sources with the same name are the same file. */
export type Include = (path: string, from: Source) => Source;

const BUILTIN_TYPES = ["number", "symbol", "any"];

type Parse = (source: Source) => readonly DocumentedItem[];

interface PlacedItem extends DocumentedItem {
  readonly source: Source;
}

export function loadProgram(files: readonly RuleFile[], include: Include, parse: Parse = parseFile): Program {
  const loader = new Loader(include, parse);
  loader.add(
    files.flatMap(({ source, user }) => (user ? [] : source)),
    0,
  );
  files.filter(({ user }) => user).forEach(({ source }, index) => loader.add([source], index + 1));

  const { types, declarations, functors, scope, overridden } = loader;
  const rules = loader.rules.filter((rule) => rule.rank > 0 || rule.always || !overridden.has(rule.head.relation));
  const graph = stratify(declarations, rules);
  const dependsOnChoices = (name: string): boolean => named(graph.relations, name).dependsOnChoices;
  return { types, declarations, functors, rules, scope, overridden, dependsOnChoices, ...graph };
}

class Loader {
  readonly types = new Map<string, Declared>();
  readonly declarations = new Map<string, Declaration>();
  readonly functors = new Map<string, Functor>();
  readonly scope = { relations: new Map<string, Declaration>(), functors: new Map<string, Functor>() };
  readonly rules: Rule[] = [];
  readonly overridden = new Set<string>();
  private readonly seen = new Set<string>();

  constructor(
    private readonly include: Include,
    private readonly parse: Parse,
  ) {}

  /** Among the files of one rank, a name may be used before it is declared. */
  add(sources: readonly Source[], rank: number): void {
    const items = sources.flatMap((source) => this.read(source));
    for (const { item, source, doc } of items) {
      if (item.kind !== "type") continue;
      const position = { source, offset: item.at };
      if (BUILTIN_TYPES.includes(item.name)) throw new UserError(`'${item.name}' is a built-in type`, position);
      refuseDuplicate(item.name, this.types.get(item.name), rank, position);
      if (!this.types.has(item.name)) this.types.set(item.name, { name: item.name, rank, doc, position });
    }
    for (const item of items) this.declare(item, rank);
    for (const { item, source } of items) if (item.kind === "override") this.override(item, source);
    for (const { item, source, doc } of items) if (item.kind === "rule") this.addRule(item, source, doc, rank);
  }

  private read(source: Source): PlacedItem[] {
    if (this.seen.has(source.name)) return [];
    this.seen.add(source.name);
    return this.parse(source).flatMap(({ item, doc }) =>
      item.kind === "include" ? this.read(this.find(item.path, { source, offset: item.at })) : { item, doc, source },
    );
  }

  private find(path: string, position: Position): Source {
    try {
      return this.include(path, position.source);
    } catch (error) {
      throw error instanceof UserError && !error.diagnostic.location ? new UserError(error.message, position) : error;
    }
  }

  private declare({ item, source, doc }: PlacedItem, rank: number): void {
    if (item.kind !== "relation" && item.kind !== "functor") return;
    const position = { source, offset: item.at };
    if (item.kind === "functor") {
      const { parameters, results } = item;
      refuseDuplicate(item.name, this.scope.functors.get(item.name), rank, position);
      this.checkColumns([...parameters, ...results], source);
      const functor = { name: unusedName(item.name, this.functors), parameters, results, rank, doc, position };
      this.functors.set(functor.name, functor);
      this.scope.functors.set(item.name, functor);
      return;
    }
    refuseDuplicate(item.name, this.scope.relations.get(item.name), rank, position);
    this.checkColumns(item.columns, source);
    const declaration: Declaration = {
      name: unusedName(item.name, this.declarations),
      columns: item.columns,
      input: item.qualifiers.includes("input"),
      public: item.qualifiers.includes("public"),
      open: item.qualifiers.includes("open"),
      replaceable: item.qualifiers.includes("replaceable"),
      key: item.key?.map((column) => columnIndex(column, item, source)),
      rank,
      doc,
      position,
    };
    this.declarations.set(declaration.name, declaration);
    this.scope.relations.set(item.name, declaration);
  }

  private checkColumns(columns: readonly Column[], source: Source): void {
    const unknown = columns.find(({ type }) => !this.types.has(type) && !BUILTIN_TYPES.includes(type));
    if (!unknown) return;
    const hint = didYouMean(unknown.type, [...BUILTIN_TYPES, ...this.types.keys()]);
    throw new UserError(`unknown type '${unknown.type}'${hint}`, { source, offset: unknown.at });
  }

  private override({ name, at }: Name, source: Source): void {
    const { relations } = this.scope;
    const declaration = relations.get(name);
    const position = { source, offset: at };
    if (!declaration) throw new UserError(`unknown relation '${name}'${didYouMean(name, relations.keys())}`, position);
    if (!declaration.replaceable) throw new UserError(`'${name}' is not replaceable`, position);
    this.overridden.add(declaration.name);
  }

  private addRule({ head, body, choice, always, at }: RuleItem, source: Source, doc: string, rank: number): void {
    const checker = new Checker(this.scope, source);
    const declaration = checker.relation(head);
    const position = { source, offset: at };
    if (rank > 0 && declaration.rank === 0) this.checkUnsealed(declaration, choice, position);
    if (choice && (declaration.input || declaration.key)) {
      throw new UserError(`'${head.relation}' is an input or has a key, so it cannot be a choice`, position);
    }
    const alternatives = checker.body(body, head);
    this.rules.push({
      head: { ...head, relation: declaration.name },
      body,
      alternatives,
      choice,
      always,
      rank,
      doc,
      position,
    });
  }

  private checkUnsealed({ name, open, replaceable }: Declaration, choice: boolean, position: Position): void {
    if (choice) throw new UserError(`'${name}' is built in, so this file cannot make it a choice`, position);
    if (open || this.overridden.has(name)) return;
    const remedy = replaceable
      ? `write '.override ${name}' to replace its rules`
      : "this file can read it but not add to it";
    throw new UserError(`'${name}' is sealed: ${remedy}`, position);
  }
}

function refuseDuplicate(name: string, earlier: Declared | undefined, rank: number, position: Position): void {
  if (earlier?.rank !== rank) return;
  const place = `${earlier.position.source.name}:${lineOf(earlier.position)}`;
  throw new UserError(`'${name}' is already declared at ${place}`, position);
}

function unusedName(name: string, taken: ReadonlyMap<string, unknown>): string {
  return taken.has(name) ? unusedName(`${name}'`, taken) : name;
}

function columnIndex({ name, at }: Name, relation: RelationItem, source: Source): number {
  const names = relation.columns.map((column) => column.name);
  if (names.includes(name)) return names.indexOf(name);
  throw new UserError(`'${relation.name}' has no column '${name}'${didYouMean(name, names)}`, { source, offset: at });
}
