/**
 * Names for values. Both schemes name a region's values as the printer enters it, so a value that two sibling regions
 * both define gets a name in each.
 */
import { DEFINITIONS } from "../dialects/index.js";
import { OpView } from "../dialects/definition.js";
import type { Op, Region, Value } from "../ir.js";

export interface Names {
  /** Names what the region itself defines. `owner` holds the region. */
  enter(region: Region, owner: Op): void;
  /** From here on the op's results are in scope. */
  passed(op: Op): void;
  leave(): void;
  /** Without `%`, and with `#1` for a member of a group. */
  of(value: Value): string | undefined;
}

/** Runs of an op's results that share a name, as `%pair:2` does. */
interface ResultGroup {
  readonly name?: string;
  readonly values: readonly Value[];
}

/** `pair`, of `pair#1`. */
export function groupName(name: string): string {
  return name.includes("#") ? name.slice(0, name.indexOf("#")) : name;
}

/** The groups that the source had. */
export function sourceGroups(results: readonly Value[]): ResultGroup[] {
  const groups: { name?: string; values: Value[] }[] = [];
  for (const value of results) {
    const name = value.name && groupName(value.name);
    const last = groups.at(-1);
    if (last && last.name === name) last.values.push(value);
    else groups.push({ name, values: [value] });
  }
  return groups;
}

/** The groups that mlir-opt makes, with the names that it suggests. */
export function suggestedGroups(op: Op): ResultGroup[] {
  if (op.results.length === 0) return [];
  if (op.foreign) return sourceGroups(op.results).map(({ name, values }) => ({ name: suggestion(name), values }));
  const definition = DEFINITIONS.get(op.name);
  if (!definition?.results || !Object.values(definition.results)[0].name) return [{ values: op.results }];
  const view = new OpView(op, definition);
  return Object.entries(definition.results)
    .map(([group, { name }]) => ({ name: typeof name === "function" ? name(view) : name, values: view.values(group) }))
    .filter(({ values }) => values.length > 0);
}

/** What a dialect would suggest for a value of its own is not known; the source is the best guess. */
function suggestion(name: string | undefined): string | undefined {
  return name === undefined || /^(?:arg)?\d+$/.test(name) ? undefined : name.replace(/(?<=[^\d_]\d*)(?:_\d+)+$/, "");
}

export function nameGroup(names: Map<Value, string>, name: string, values: readonly Value[]): void {
  if (values.length === 1) names.set(values[0], name);
  else values.forEach((value, at) => names.set(value, `${name}#${at}`));
}

/** mlir-opt's scheme. A nested region counts on from where the whole of its parent stopped. */
export class Numbering implements Names {
  private readonly names = new Map<Value, string>();
  private readonly taken = new Set<string>();
  private next = { value: 0, argument: 0, conflict: 0 };
  private readonly outer: { readonly next: Numbering["next"]; readonly added: string[] }[] = [];

  enter(region: Region, owner: Op): void {
    this.outer.push({ next: this.next, added: [] });
    this.next = { ...this.next };
    region.blocks.forEach(({ args, ops }, index) => {
      for (const arg of args) {
        const suggested = owner.foreign && suggestion(arg.name);
        this.names.set(arg, this.fresh(suggested ?? (index === 0 ? `arg${this.next.argument++}` : undefined)));
      }
      for (const op of ops)
        for (const { name, values } of suggestedGroups(op)) nameGroup(this.names, this.fresh(name), values);
    });
  }

  passed(): void {
    // Every name of a region is taken from its start.
  }

  leave(): void {
    const { next = this.next, added = [] } = this.outer.pop() ?? {};
    this.next = next;
    for (const name of added) this.taken.delete(name);
  }

  of(value: Value): string | undefined {
    return this.names.get(value);
  }

  private fresh(suggested: string | undefined): string {
    if (suggested === undefined) return String(this.next.value++);
    let name = suggested;
    while (this.taken.has(name)) name = `${suggested}_${this.next.conflict++}`;
    this.taken.add(name);
    this.outer.at(-1)?.added.push(name);
    return name;
  }
}
