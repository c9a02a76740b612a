/** The loops of a function as a script names them, both ways: from names to loops, and from loops to names. */
import { didYouMean } from "../datalog/nearest.js";
import { refTo } from "../edits/chain.js";
import type { LoopRef } from "../edits/edit.js";
import type { Op, Value } from "../ir/ir.js";
import { isGuard, isLoop } from "../region/extract.js";
import { isPointLoop, statementsUnder, stripOf, type Head, type Region, type Tree } from "../region/tree.js";
import { locate, type Source } from "../source.js";
import { printName } from "./print.js";
import { opsIn, variablesOf } from "./program.js";
import type { Name } from "./syntax.js";

export interface Listed {
  readonly value: Value;
  /** Where it stands in the source. Loops with the same name and offset are copies of one. */
  readonly offset: number;
  /** The loop of the same nest that it stands directly in. */
  readonly parent?: Listed;
  /** Present if it is in a tree that is still being edited: the positions of its statements, and whether it has strips. */
  readonly open?: { readonly region: Region; readonly statements: readonly number[]; readonly hasStrips: boolean };
}

/** The name does not fit the program. */
export class Misnamed extends Error {
  constructor(
    readonly given: Name,
    message: string,
  ) {
    super(message);
  }
}

const listedByOp = new WeakMap<Op, readonly Listed[]>();

/** In the order of the text. `open` gives the tree for an outermost loop that has one, and null if another's tree holds it. */
export function listLoops(scope: Op, open: (root: Op) => Region | null | undefined = () => undefined): Listed[] {
  function inOp(op: Op, parent?: Listed): readonly Listed[] {
    if (op.regions.length === 0) return [];
    if (!isLoop(op)) return opsIn(op).flatMap((inner) => inOp(inner, isGuard(op) ? parent : undefined));
    const region = open(op);
    if (region !== undefined) return region ? inTree(region, region.tree, []) : [];
    const known = listedByOp.get(op);
    if (known && known[0].parent === parent && !hasOpen(op)) return known;
    const own: Listed[] = [];
    for (const value of variablesOf(op)) own.push({ value, offset: op.span?.start ?? 0, parent: own.at(-1) ?? parent });
    const all = [...own, ...opsIn(op).flatMap((inner) => inOp(inner, own.at(-1)))];
    if (all.every((each) => !each.open)) listedByOp.set(op, all);
    return all;
  }

  function hasOpen(op: Op): boolean {
    return opsIn(op).some((inner) => inner.regions.length > 0 && (open(inner) !== undefined || hasOpen(inner)));
  }

  function inTree(region: Region, nodes: readonly Tree[], path: readonly Head[], parent?: Listed): Listed[] {
    return nodes.flatMap((node) => {
      if (node.kind === "statement") return node.statement.ops.flatMap((op) => inOp(op));
      const inside = [...path, node];
      if (!isPointLoop(node)) return inTree(region, node.body, inside, parent);
      const statements = statementsUnder(node).map(({ position }) => position);
      const state = { region, statements, hasStrips: stripOf(path, node.loop) !== undefined };
      const own = { value: node.loop.value, offset: node.loop.op.span?.start ?? 0, parent, open: state };
      return [own, ...inTree(region, node.body, inside, own)];
    });
  }

  return opsIn(scope).flatMap((op) => inOp(op));
}

export function chainTo(loop: Listed): Listed[] {
  return loop.parent ? [...chainTo(loop.parent), loop] : [loop];
}

/** In a tree, the copy that holds this statement. */
export function refOf({ value, open }: Listed, statement = open?.statements[0] ?? 0): LoopRef {
  if (!open) return { value, statement: 0 };
  return refTo(open.region.nest, { value }, { position: statement });
}

export class LoopNames {
  constructor(
    readonly loops: readonly Listed[],
    private readonly source: Source,
    /** Loops that generating an earlier nest has removed. A script may still see them, so names are kept clear of theirs. */
    private readonly gone: readonly Listed[] = [],
  ) {}

  /** All loops that the name fits, if any. */
  all(given: Name): Listed[] {
    return this.loops.filter(
      ({ value, offset }) => (value.name ?? "") === given.name && isAt(given, this.source, offset),
    );
  }

  /** The one loop that the name stands for. */
  one(name: Name): Listed {
    const found = this.fitting(name);
    if (found.length > 1) throw this.ambiguous(name, found);
    return found[0];
  }

  /**
   * The loops with these names that stand one inside another. A name may fit loops elsewhere too. If it fits several
   * copies of one loop, there is an answer for each.
   */
  chains(names: readonly Name[]): Listed[][] {
    const fits = names.map((name) => this.fitting(name));
    const chains = [...new Set(fits.flat())].flatMap((last) => {
      const around = chainTo(last);
      const chain = fits.flatMap((some) => around.findLast((loop) => some.includes(loop)) ?? []);
      return chain.length === names.length && chain.includes(last) ? [chain] : [];
    });
    if (chains.length === 0)
      throw new Misnamed(names[0], `no statement stands in all of ${names.map(printName).join(", ")}`);
    names.forEach((name, at) => {
      const found = chains.map((chain) => chain[at]);
      if (found.some(({ offset }) => offset !== found[0].offset)) throw this.ambiguous(name, found);
    });
    return chains;
  }

  /** The shortest name that fits no other loop. Without `exact`, it may fit copies of it. */
  nameOf(loop: Listed, exact = true): Name {
    const { line, column } = locate({ source: this.source, offset: loop.offset });
    const name = loop.value.name ?? "";
    const spellings = [{ name }, { name, line }, { name, line, column }];
    const rivals = [...this.loops, ...this.gone].filter(
      ({ value, offset }) => (value.name ?? "") === name && offset !== loop.offset,
    );
    const spelling = spellings.find((each) => !rivals.some(({ offset }) => isAt(each, this.source, offset))) ?? {
      name,
    };
    const copies = this.fitting(spelling);
    return exact && copies.length > 1 ? { ...spelling, copy: copies.indexOf(loop) + 1 } : spelling;
  }

  private fitting(given: Name): Listed[] {
    const found = this.all(given);
    const chosen = given.copy === undefined ? found : found.slice(given.copy - 1, given.copy);
    if (chosen.length > 0) return chosen;
    const distance = ({ offset }: Listed): number =>
      Math.abs(locate({ source: this.source, offset }).line - (given.line ?? 0));
    const nearest =
      found.at(-1) ??
      this.all({ name: given.name })
        .toSorted((a, b) => distance(a) - distance(b))
        .at(0);
    const near = nearest
      ? `; did you mean '${printName(this.nameOf(nearest, found.length > 0))}'?`
      : this.nearestTo(given);
    throw new Misnamed(given, `there is no loop '${printName(given)}'${near}`);
  }

  /** A loop on the same line has probably been renamed. */
  private nearestTo({ name, line }: Name): string {
    const spell = (loops: readonly Listed[]): string[] => [
      ...new Set(loops.map((loop) => printName(this.nameOf(loop, false)))),
    ];
    const sameLine =
      line === undefined ? undefined : this.loops.find(({ offset }) => isAt({ name, line }, this.source, offset));
    if (sameLine) return `; did you mean '${spell([sameLine])[0]}'?`;
    const known = spell(this.loops.slice(0, MOST_NAMED));
    const near = didYouMean(name, new Set(this.loops.map(({ value }) => value.name ?? "")));
    return (
      near ||
      (known.length > 0
        ? `; there are ${known.join(", ")}`
        : "; there is no affine loop here, and 'raise' may make some")
    );
  }

  private ambiguous(given: Name, found: readonly Listed[]): Misnamed {
    const areCopies = found.every(({ offset }) => offset === found[0].offset);
    const names = new Set(found.slice(0, MOST_NAMED).map((loop) => printName(this.nameOf(loop, areCopies))));
    return new Misnamed(given, `several loops are named '${printName(given)}'; write ${[...names].join(" or ")}`);
  }
}

const MOST_NAMED = 8;

export function isAt({ line, column }: Name, source: Source, offset: number): boolean {
  if (line === undefined) return true;
  const place = locate({ source, offset });
  return place.line === line && (column === undefined || place.column === column);
}
