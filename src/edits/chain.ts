/** What the edits of a tree share: finding the loops that an edit names, and putting something in their place. */
import { boundsIn, contextUnder, OUTSIDE, Unbounded, type Bounds, type Context } from "../region/bounds.js";
import { boundsOf } from "../region/extract.js";
import type { Loop, Nest, Statement } from "../region/nest.js";
import { isPointLoop, leavesOf, treeFrom } from "../region/tree.js";
import type { Head, Leaf, LoopHead, Purpose, Region } from "../region/tree.js";
import { Unsupported, type LoopRef } from "./edit.js";

export const MADE_BY: Readonly<Record<Purpose, string>> = { tile: "tiled", jam: "jammed", vector: "vectorized" };

export function nameOf({ value }: Loop): string {
  return value.name ?? "_";
}

function firstIn({ statements }: Nest, value: Loop["value"]): number {
  return statements.findIndex(({ loops }) => loops.some((loop) => loop.value === value));
}

/** The copy of a loop that holds a statement. */
export function refTo(nest: Nest, { value }: Pick<Loop, "value">, { position }: Pick<Statement, "position">): LoopRef {
  return { value, statement: position - firstIn(nest, value) };
}

/** That of the statement by which the reference tells its copy. */
export function positionOf(nest: Nest, { value, statement }: LoopRef): number {
  return firstIn(nest, value) + statement;
}

export function headOf(nest: Nest, leaves: readonly Leaf[], ref: LoopRef): LoopHead {
  const [position, { value }] = [positionOf(nest, ref), ref];
  const path = leaves.find((leaf) => leaf.statement.position === position)?.path ?? [];
  const head = path.filter(isPointLoop).find(({ loop }) => loop.value === value);
  if (!head) throw new Unsupported(`${value.name} is not a loop of this nest`);
  return head;
}

/** Loops that stand one inside another. */
export interface Chain {
  /** All of the region's. */
  readonly leaves: readonly Leaf[];
  /** The loops, in the order in which they were named. */
  readonly heads: readonly LoopHead[];
  /** The leaves that all of them hold. These are neighbours. */
  readonly inside: readonly Leaf[];
  /** The nodes around those, down to the innermost of the loops. */
  readonly path: readonly Head[];
}

export function chainOf({ nest, tree }: Region, refs: readonly LoopRef[]): Chain {
  const leaves = leavesOf(tree);
  const heads = refs.map((ref) => headOf(nest, leaves, ref));
  const inside = leaves.filter(({ path }) => heads.every((head) => path.includes(head)));
  if (inside.length === 0) throw new Unsupported("these loops do not stand one inside another");
  const { path } = inside[0];
  return { leaves, heads, inside, path: path.slice(0, Math.max(...heads.map((head) => path.indexOf(head))) + 1) };
}

/** The region with other leaves for those inside the chain. A loop that they no longer share is distributed. */
export function replaced(region: Region, { leaves, inside }: Chain, made: readonly Leaf[]): Region {
  return { ...region, tree: treeFrom(leaves.toSpliced(leaves.indexOf(inside[0]), inside.length, ...made)) };
}

export function statementsAt(leaves: readonly Leaf[], head: Head): Statement[] {
  return leaves.filter(({ path }) => path.includes(head)).map(({ statement }) => statement);
}

/** What holds inside the last node of a path. */
export function contextIn(nest: Nest, leaves: readonly Leaf[], path: readonly Head[]): Context {
  return path.reduce(
    (context, head) =>
      head.kind === "loop"
        ? boundsAt(nest, context, head.loop, statementsAt(leaves, head)).inside
        : contextUnder(context, head),
    OUTSIDE,
  );
}

export function boundsAt({ space }: Nest, context: Context, loop: Loop, statements: readonly Statement[]): Bounds {
  try {
    return boundsIn(context, loop, statements, space);
  } catch (error) {
    throw error instanceof Unbounded ? new Unsupported(`the bounds of ${nameOf(loop)} are too hard to derive`) : error;
  }
}

/** Leaves of one loop, with other bounds for it. Each call makes a loop of its own. */
export function rebounded(leaves: readonly Leaf[], head: LoopHead, changes: Partial<Loop>): Leaf[] {
  const made: LoopHead = { kind: "loop", loop: { ...head.loop, ...changes } };
  const bounds = boundsOf(made.loop);
  const isOld = ({ op, constraints: [first] }: Statement["domain"][number]): boolean =>
    op === head.loop.op && first.expr.terms.has(head.loop.variable);
  return leaves.map(({ statement, path }) => ({
    statement: {
      ...statement,
      domain: statement.domain
        .filter((each) => !isOld(each))
        .toSpliced(statement.domain.findIndex(isOld), 0, ...bounds),
    },
    path: path.map((each) => (each === head ? made : each)),
  }));
}
