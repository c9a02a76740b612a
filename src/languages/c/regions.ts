/** Finds the regions of a function: the largest runs of statements that can be read, and that hold a nest. */
import type { Database } from "../../datalog/database.js";
import type { Span } from "../../ir/ir.js";
import { constantOf } from "../kernel/forms.js";
import { kernelOf, type Kernel } from "../kernel/kernel.js";
import { orUnfit, unfit, Unfit } from "../kernel/unfit.js";
import type { Setting } from "./lower/reader.js";
import { readRegion } from "./lower/region.js";
import type { Pragmas } from "./pragmas.js";
import {
  definitionCalled,
  partsOf,
  within,
  type Definition,
  type Entity,
  type Loop,
  type Statement,
  type Syntax,
} from "./syntax.js";

export interface Found extends Span {
  readonly owner: Definition;
  readonly kernel: Kernel<Entity>;
}

export interface Search {
  readonly setting: Setting;
  readonly pragmas: Pragmas;
  readonly rules: () => Database;
  readonly leave: (loop: Loop, why: Unfit) => void;
}

/** More statements than this are not tried together. */
const LONGEST_RUN = 24;

const DECLARES_TYPE = /\b(enum|struct|union)\b *\w* *([{;]|__attribute|\.\.\.)/;

interface Run {
  readonly first: number;
  readonly last: number;
  /** Absent for single loops, which gain nothing by themselves. */
  readonly kernel?: Kernel<Entity>;
}

export function regionsIn(search: Search): Found[] {
  const { setting, pragmas } = search;
  const { owner } = setting;
  const found: Found[] = [];
  const nextName = (): string => (found.length === 0 ? owner.entity.name : `${owner.entity.name}.${found.length + 1}`);

  function read(statements: readonly Statement[], least: number): Kernel<Entity> | undefined {
    const parts = readRegion(statements, setting);
    if (parts.depth < least) return undefined;
    return kernelOf(nextName(), parts, search.rules());
  }

  /** A pragma keeps the loops of `held` more levels as they are. */
  function inList(items: readonly Statement[], held: number): void {
    const open: { run?: Run } = {};
    const close = (): void => {
      const { first, last, kernel } = open.run ?? {};
      if (kernel && first !== undefined && last !== undefined) {
        const isNamed = kernel.name === nextName();
        const made = isNamed ? kernel : (read(items.slice(first, last + 1), 2) as Kernel<Entity>);
        found.push({ owner, kernel: made, start: items[first].start, end: items[last].end });
      }
      open.run = undefined;
    };
    items.forEach((item, at) => {
      const pragma = pragmas.before(item.start);
      const levels = Math.max(held, pragma ? pragmas.reachOf(pragma) : 0);
      if (item.kind !== "loop" || !pragmas.isMarked(item)) {
        if (levels > 0 || !isPlain(item)) close();
        return descend(item, item.kind === "loop" || (pragma && levels === 1) ? levels - 1 : levels);
      }
      const alone = orUnfit(() =>
        levels > 0
          ? unfit(pragma ? `it stands under '#pragma ${pragma.text}'` : "a pragma before a loop around it covers it")
          : read([item], 2),
      );
      if (alone instanceof Unfit) {
        close();
        if (isNest(item, setting)) search.leave(item, alone);
        return descend(item, levels - 1);
      }
      const { run } = open;
      const together = run && joined(run, alone, items.slice(run.first, at + 1));
      if (!together) close();
      open.run = together ? { first: run.first, last: at, kernel: together } : { first: at, last: at, kernel: alone };
    });
    close();
  }

  /** Loops are one region if one passes data to the other, and each keeps the rows that it has alone. */
  function joined(
    run: Run,
    next: Kernel<Entity> | undefined,
    statements: readonly Statement[],
  ): Kernel<Entity> | undefined {
    const { end } = statements[statements.length - 1];
    const declared = statements.flatMap((each) => (each.kind === "declaration" ? each.declared : []));
    // The region becomes a block, which ends the scope of all that it declares.
    const isEnclosed =
      declared.every(({ entity }) => entity.kind === "variable" && entity.mentions.every((offset) => offset < end)) &&
      !statements.some((each) => each.kind === "declaration" && DECLARES_TYPE.test(setting.quote(each)));
    if (
      (!run.kernel && !next) ||
      statements.length > LONGEST_RUN ||
      !isEnclosed ||
      !pragmas.isMarked({ start: statements[0].start, end })
    )
      return undefined;
    const parts = [
      run.kernel ?? orUnfit(() => read(statements.slice(0, run.last - run.first + 1), 1)),
      next ?? orUnfit(() => read(statements.slice(-1), 1)),
    ];
    const all = orUnfit(() => read(statements, 2));
    if (!all || all instanceof Unfit) return undefined;
    const [before, after] = parts.map((part) => (part instanceof Unfit || !part ? undefined : shapesOf(part)));
    const whole = shapesOf(all);
    const keeps = (own?: ReturnType<typeof shapesOf>): boolean =>
      own !== undefined &&
      [...own].every(([key, { rows }]) => !whole.get(key)?.isWritten || whole.get(key)?.rows === rows);
    const shares = [...(before ?? [])].some(
      ([key, { isWritten }]) => after?.has(key) && (isWritten || after.get(key)?.isWritten),
    );
    return shares && keeps(before) && keeps(after) ? all : undefined;
  }

  function descend(node: Syntax, held: number): void {
    if (held === Infinity && node.kind !== "loop" && !within(node).some(({ kind }) => kind === "loop")) return;
    if (node.kind === "block") return inList(node.items, held);
    if (node.kind === "loop" || node.kind === "if" || node.kind === "switch" || node.kind === "label")
      for (const part of partsOf(node))
        if (isStatement(part) && (node.kind !== "loop" || part === node.body)) inList([part], held);
  }

  const pragma = pragmas.before(owner.start);
  descend(owner.body, pragma ? Infinity : 0);
  return found;
}

/** It holds a loop, or calls a function that is little more than one. */
function isNest({ body, test }: Loop, { knowledge, quote }: Setting): boolean {
  if (test && quote(test) === "0") return false;
  const callees = within(body).flatMap((node) => definitionCalled(node) ?? []);
  const hasLoop = (nodes: readonly Syntax[]): boolean => nodes.some(({ kind }) => kind === "loop");
  return hasLoop(within(body)) || (callees.length === 1 && hasLoop(knowledge.nodesOf(callees[0])));
}

function isPlain(statement: Statement): boolean {
  return statement.kind === "expression" || statement.kind === "declaration";
}

function isStatement(node: Syntax): node is Statement {
  return ["block", "declaration", "expression", "if", "switch", "label", "jump", "loop"].includes(node.kind);
}

/** For each base, whether it is written, and the strides of its rows. */
function shapesOf({ buffers, atoms }: Kernel<Entity>): Map<string, { isWritten: boolean; rows: string }> {
  return new Map(
    buffers.map(({ base, isWritten, dimensions }) => {
      const open = dimensions.filter(({ stride }) => constantOf(stride) !== 1n);
      return [base.address.key, { isWritten, rows: open.map(({ stride }) => atoms.describe(stride)).join() }];
    }),
  );
}
