/** Names values as the source did, and makes up a name only where that one is missing or would clash. */
import type { Op, Piece, Region, Value } from "../ir.js";
import { groupName, nameGroup, sourceGroups, suggestedGroups, type Names } from "./names.js";
import { allOps, allOpsIn, definedBy } from "./walk.js";

/** The names that stand in an op's foreign text, where no printer can change them. */
export function namesInText({ foreign }: Op): readonly string[] {
  return foreign?.filter(isName).map(({ text }) => groupName(text.slice(1))) ?? NONE;
}

const NONE: readonly string[] = [];

/** The reader makes a piece of its own of each name that is no operand. */
function isName(piece: Piece): piece is Extract<Piece, { kind: "text" }> {
  return piece.kind === "text" && piece.text[0] === "%";
}

/** The values that those names may stand for. */
function valuesInText(op: Op): Value[] {
  const names = namesInText(op);
  return [...op.operands, ...op.results].filter(({ name }) => name && names.includes(groupName(name)));
}

interface Scope {
  readonly region: Region;
  /** The names that the region itself defines. */
  readonly own: Set<string>;
  /** The names that have come into scope in it. */
  readonly shown: string[];
  /** The names that something in the region defines and must keep. */
  fixed?: ReadonlySet<string>;
}

export class SourceNames implements Names {
  private readonly names = new Map<Value, string>();
  /** How often each name is in scope. */
  private readonly visible = new Map<string, number>();
  private readonly scopes: Scope[] = [];
  private readonly ops: readonly Op[];
  private readonly inText: ReadonlySet<Value>;
  private readonly fixedAnywhere: ReadonlySet<string>;
  /** Every name in the ops, and every name made up for them. */
  private taken: Set<string> | undefined;
  private counter = 0;

  /** A `pinned` value is defined by text that stays as it is, so it keeps its name and others give way. */
  constructor(
    roots: readonly Op[],
    private readonly pinned: ReadonlySet<Value> = new Set(),
  ) {
    this.ops = allOps(roots);
    this.inText = new Set(this.ops.filter(({ foreign }) => foreign).flatMap(valuesInText));
    this.fixedAnywhere = this.fixedBy(this.ops);
  }

  enter(region: Region, owner: Op): void {
    const inText = namesInText(owner);
    const scope: Scope = { region, own: new Set(), shown: [] };
    this.scopes.push(scope);
    for (const { args } of region.blocks) {
      for (const arg of args) this.show(this.choose(scope, [arg], "arg", inText.includes(arg.name ?? "")));
    }
    for (const name of inText) this.show(name);
    for (const { ops } of region.blocks) {
      for (const op of ops) {
        if (op.results.length === 0) continue;
        const suggested = op.results[0].name ? undefined : suggestedGroups(op)[0].name;
        if (op.results.length === 1) this.choose(scope, op.results, suggested, false);
        else for (const { values } of sourceGroups(op.results)) this.choose(scope, values, suggested, false);
      }
    }
  }

  passed({ results }: Op): void {
    for (const value of results) this.show(groupName(this.of(value)));
  }

  leave(): void {
    for (const name of this.scopes.pop()?.shown ?? []) this.visible.set(name, (this.visible.get(name) ?? 1) - 1);
  }

  /** A value from outside the ops has its source name. */
  of(value: Value): string {
    let name = this.names.get(value);
    if (name === undefined) this.names.set(value, (name = value.name ?? this.fresh(undefined)));
    return name;
  }

  private choose(scope: Scope, values: readonly Value[], suggested: string | undefined, isInText: boolean): string {
    const wish = values[0].name && groupName(values[0].name);
    const isNamedByText = isInText || values.some((value) => this.inText.has(value));
    const keeps = wish && (isNamedByText || this.pinned.has(values[0]) || this.isFree(scope, wish));
    const name = keeps ? wish : this.fresh(wish ?? suggested);
    scope.own.add(name);
    nameGroup(this.names, name, values);
    return name;
  }

  private isFree(scope: Scope, name: string): boolean {
    if (scope.own.has(name) || this.visible.get(name)) return false;
    return !this.fixedAnywhere.has(name) || !(scope.fixed ??= this.fixedBy(allOpsIn(scope.region))).has(name);
  }

  private show(name: string): void {
    this.visible.set(name, (this.visible.get(name) ?? 0) + 1);
    this.scopes.at(-1)?.shown.push(name);
  }

  private fixedBy(ops: readonly Op[]): Set<string> {
    const fixed = new Set<string>();
    for (const op of ops) {
      if (op.foreign) for (const name of namesInText(op)) fixed.add(name);
      if (this.pinned.size === 0) continue;
      for (const value of definedBy(op)) if (value.name && this.pinned.has(value)) fixed.add(groupName(value.name));
    }
    return fixed;
  }

  private fresh(suggested: string | undefined): string {
    const taken = (this.taken ??= this.allNames());
    const stem = suggested === undefined || /^\d/.test(suggested) ? undefined : suggested;
    let name = stem ?? String(this.counter);
    while (taken.has(name)) name = stem === undefined ? String(++this.counter) : `${stem}_${this.counter++}`;
    taken.add(name);
    return name;
  }

  private allNames(): Set<string> {
    const names = new Set(this.fixedAnywhere);
    for (const op of this.ops)
      for (const { name } of op.operands.concat(definedBy(op))) if (name) names.add(groupName(name));
    return names;
  }
}
