/** Names values as the source did, and makes up a name only where that one is missing or would clash. */
import type { Op, Region, Value } from "../ir.js";
import { nameGroup, sourceGroups, suggestedGroups, type Names } from "./names.js";

const MENTION = /%([\w$.-]+)/g;

/** The ops and all that they hold, in no particular order. */
export function* allOps(ops: readonly Op[]): Generator<Op> {
  const stack = ops.toReversed();
  for (let op = stack.pop(); op; op = stack.pop()) {
    yield op;
    for (const { blocks } of op.regions) for (const block of blocks) for (const inner of block.ops) stack.push(inner);
  }
}

/** The names that stand in an op's foreign text, where no printer can change them. */
export function namesInText({ foreign = [] }: Op): string[] {
  return foreign.flatMap((piece) =>
    piece.kind === "text" && piece.text.startsWith("%")
      ? Array.from(piece.text.matchAll(MENTION), ([, name]) => name)
      : [],
  );
}

const baseName = ({ name }: Value): string | undefined => name?.split("#")[0];

export class SourceNames implements Names {
  private readonly names = new Map<Value, string>();
  /** Every name in the ops, and every name made up for them. */
  private readonly taken = new Set<string>();
  /** How often each name is in scope. */
  private readonly visible = new Map<string, number>();
  private readonly scopes: string[][] = [];
  private counter = 0;

  /** A value that `isPinned` is defined by text that stays as it is, so it keeps its name and others give way. */
  constructor(
    ops: readonly Op[],
    private readonly isPinned: (value: Value) => boolean = () => false,
  ) {
    for (const op of allOps(ops)) {
      for (const value of [...op.operands, ...definedBy(op)]) this.taken.add(baseName(value) ?? "");
      for (const name of namesInText(op)) this.taken.add(name);
    }
  }

  enter(region: Region, owner: Op): void {
    const inText = namesInText(owner);
    const fixed = this.fixedIn(region);
    const own = new Set<string>();
    const choose = (values: readonly Value[], name: string | undefined, suggested?: string): string => {
      const isFixed = name !== undefined && (this.isPinned(values[0]) || (inText.includes(name) && !own.has(name)));
      const isFree = name !== undefined && !own.has(name) && !this.visible.get(name) && !fixed.has(name);
      const chosen = isFixed || isFree ? name : this.fresh(name ?? suggested);
      own.add(chosen);
      nameGroup(this.names, chosen, values);
      return chosen;
    };
    const args = region.blocks.flatMap((block) => block.args.map((arg) => choose([arg], baseName(arg), "arg")));
    for (const op of region.blocks.flatMap((block) => block.ops)) {
      const suggested = op.results.some(({ name }) => name === undefined) ? suggestedGroups(op)[0].name : undefined;
      for (const { name, values } of sourceGroups(op.results)) choose(values, name, suggested);
    }
    this.scopes.push([]);
    for (const name of [...inText, ...args]) this.show(name);
  }

  passed({ results }: Op): void {
    for (const value of results) this.show((this.of(value) ?? "").split("#")[0]);
  }

  leave(): void {
    for (const name of this.scopes.pop() ?? []) this.visible.set(name, (this.visible.get(name) ?? 1) - 1);
  }

  /** A value from outside the ops has its source name. */
  of(value: Value): string | undefined {
    if (!this.names.has(value)) this.names.set(value, value.name ?? this.fresh(undefined));
    return this.names.get(value);
  }

  /** Brings a name into scope until its region is left. */
  private show(name: string): void {
    this.visible.set(name, (this.visible.get(name) ?? 0) + 1);
    this.scopes.at(-1)?.push(name);
  }

  /** The names that something in the region defines and must keep. */
  private fixedIn(region: Region): Set<string> {
    const fixed = new Set<string>();
    for (const op of allOps(region.blocks.flatMap((block) => block.ops))) {
      for (const value of definedBy(op)) if (this.isPinned(value)) fixed.add(baseName(value) ?? "");
      for (const name of namesInText(op)) fixed.add(name);
    }
    return fixed;
  }

  private fresh(suggested: string | undefined): string {
    const stem = suggested === undefined || /^\d/.test(suggested) ? undefined : suggested;
    let name = stem ?? String(this.counter);
    while (this.taken.has(name)) name = stem === undefined ? String(++this.counter) : `${stem}_${this.counter++}`;
    this.taken.add(name);
    return name;
  }
}

/** Results, and the arguments of the op's own blocks. */
export function definedBy({ results, regions }: Op): readonly Value[] {
  return regions.length === 0
    ? results
    : [...results, ...regions.flatMap(({ blocks }) => blocks.flatMap(({ args }) => args))];
}
