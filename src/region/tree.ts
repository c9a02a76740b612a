/**
 * The schedule tree. Its leaves are statements, each with a domain. A loop runs its variable over the values that the
 * domains below it allow, so a schedule is stated by conditions that tie new variables to those of the source:
 *
 *     for i { S(i) }      in tiles of 32:    for t step 32 { for i { S(i) if t <= i < t + 32 } }
 *                         reversed:          for r { let i = n - 1 - r { S(i) } }
 */
import type { Op, Value } from "../ir/ir.js";
import type { Linear, System } from "../presburger/linear.js";
import type { Access } from "./accesses.js";
import { sourcePlacements, treeOf, type Condition, type Loop, type Nest, type Statement } from "./nest.js";

/** So many iterations of a loop, from `origin` on. */
export interface Strip {
  readonly loop: Loop;
  readonly origin: Linear;
  readonly size: bigint;
  /** Present if each origin is this one plus a multiple of the size. */
  readonly first?: Linear;
}

/** What a strip is for: the caches, the copies of unroll-and-jam, or the lanes of a vector. */
export type Purpose = "tile" | "jam" | "vector";

export interface LoopHead {
  readonly kind: "loop";
  readonly loop: Loop;
  /** Present in a loop over strips: those that one of its iterations runs. */
  readonly strips?: readonly Strip[];
  /** With `strips`, what they are for. Without, the loop runs within one strip of a register tile. */
  readonly purpose?: Purpose;
  /** It was parallel until it came to run within strips. */
  readonly wasParallel?: boolean;
}

/** A loop of the source that no longer runs as one: its variable is computed from those around it. */
export interface LetHead {
  readonly kind: "let";
  readonly loop: Loop;
  readonly form: Linear;
}

/** Whole tiles run apart from the others, as straight code. The loops below it run what they leave. */
export interface RegistersHead {
  readonly kind: "registers";
  /** Unrolled and jammed. */
  readonly rows?: Strip;
  /** Runs inside the straight code. */
  readonly stream?: Loop;
  /** Written as vectors. */
  readonly lanes?: Strip;
  /** The positions of the statements that are written so. */
  readonly kernels: readonly number[];
  /** The widths of the tiles that fill what is left of a whole one, each what the one before it leaves. */
  readonly narrow: readonly bigint[];
  /** The sides whose last tile, if the loop's length leaves it short, is a kernel of that size. */
  readonly shortened: ReadonlySet<"rows" | "lanes">;
  /** Its first lane is the last iteration of the strip. */
  readonly descends: boolean;
  /** Loads of what no store of the tile changes. */
  readonly steady: ReadonlySet<Op>;
  /** Loads and stores of elements that may live in registers while the tile runs. */
  readonly held: ReadonlySet<Op>;
  /** Accesses that are made in squares along the rows. */
  readonly transposed: ReadonlySet<Op>;
  /** Loads whose lanes are shuffled out of whole vectors. */
  readonly interleaved: ReadonlySet<Op>;
  /** Stores whose elements in the next tile along the lanes are prefetched, one in so many. */
  readonly prefetched: ReadonlyMap<Op, bigint>;
}

/** What some loads read is copied first, for one strip of the stream by one strip of the rows or the lanes. */
export interface PackHead {
  readonly kind: "pack";
  readonly statement: number;
  readonly loads: ReadonlySet<Op>;
  /** What the copy holds of them, each in a buffer of its own. */
  readonly values: ReadonlySet<Value>;
  /** The loads are made in squares of this side along the stream, and transposed. */
  readonly square?: bigint;
  /** The rows of a step are copied as vectors. */
  readonly inVectors: boolean;
  readonly side: "rows" | "lanes";
  /** As the register tile does. */
  readonly descends: boolean;
  readonly stream: Strip;
  readonly across: Strip;
  /** That side of the register tile, and the other. */
  readonly size: bigint;
  readonly other: Loop;
  /** The width of the tiles that fill what is left of a whole one, along this side. They read the copy too. */
  readonly narrowSize?: bigint;
}

/** The elements of the copy. A block that ends within a tile has room for all of that tile. */
export function packedLength({ stream, across, size }: Pick<PackHead, "stream" | "across" | "size">): bigint {
  return stream.size * ((across.size + size - 1n) / size) * size;
}

/** Where the test fails, the body runs without its strips. */
export interface VersionHead {
  readonly kind: "version";
  readonly test: System;
}

/** An inner node, but for its body. */
export type Head = LoopHead | LetHead | RegistersHead | PackHead | VersionHead;

export type Tree =
  (Head & { readonly body: readonly Tree[] }) | { readonly kind: "statement"; readonly statement: Statement };

/** Sibling nests as one schedule. */
export interface Region {
  readonly nest: Nest;
  readonly accesses: readonly Access[];
  readonly tree: readonly Tree[];
  /** Ops that compute bounds of the tree, and have to run before it. */
  readonly before: readonly Op[];
  /** The buffers to pack, by name, along a loop of a statement's register tile. */
  readonly packs: readonly { readonly buffer: string; readonly statement: number; readonly along: Value }[];
}

export function regionOf(nest: Nest, accesses: readonly Access[]): Region {
  return { nest, accesses, tree: treeOf(sourcePlacements(nest)), before: [], packs: [] };
}

/** A statement, with the nodes around it from the outermost in. Most edits are simpler on a list of these. */
export interface Leaf {
  readonly statement: Statement;
  readonly path: readonly Head[];
}

export function leavesOf(tree: readonly Tree[], path: readonly Head[] = []): Leaf[] {
  return tree.flatMap((node) =>
    node.kind === "statement" ? [{ statement: node.statement, path }] : leavesOf(node.body, [...path, node]),
  );
}

/** Neighbours share the nodes with which both their paths start. A copy of a head is another node. */
export function treeFrom(leaves: readonly Leaf[]): Tree[] {
  const bodies: Tree[][] = [[]];
  leaves.forEach(({ statement, path }, index) => {
    const shared = index > 0 ? sharedDepth(leaves[index - 1].path, path) : 0;
    bodies.length = shared + 1;
    for (const head of path.slice(shared)) {
      const body: Tree[] = [];
      bodies[bodies.length - 1].push({ ...head, body });
      bodies.push(body);
    }
    bodies[path.length].push({ kind: "statement", statement });
  });
  return bodies[0];
}

export function sharedDepth(first: readonly Head[], second: readonly Head[]): number {
  let depth = 0;
  while (depth < first.length && first[depth] === second[depth]) depth++;
  return depth;
}

export function statementsUnder(node: Tree): readonly Statement[] {
  if (node.kind === "statement") return [node.statement];
  return node.body.length === 1 ? statementsUnder(node.body[0]) : node.body.flatMap(statementsUnder);
}

export function restricted(statement: Statement, conditions: readonly Condition[]): Statement {
  return { ...statement, domain: [...statement.domain, ...conditions] };
}

export function isStripLoop(head: Head): head is LoopHead & { readonly strips: readonly Strip[] } {
  return head.kind === "loop" && head.strips !== undefined;
}

/** A loop over single iterations, and not over strips. */
export function isPointLoop(head: Head): head is LoopHead {
  return head.kind === "loop" && head.strips === undefined;
}

/** Threads share the loops over strips, and not the iterations of one strip. */
export function withinStrips(head: LoopHead): LoopHead {
  return { ...head, loop: { ...head.loop, parallel: false }, wasParallel: head.loop.parallel || head.wasParallel };
}

/** The innermost strip that the path cuts out of a loop. */
export function stripOf(path: readonly Head[], { variable }: Loop, purpose?: Purpose): Strip | undefined {
  return path
    .flatMap((head) => (isStripLoop(head) && (!purpose || head.purpose === purpose) ? head.strips : []))
    .findLast(({ loop }) => loop.variable === variable);
}

/** What runs where the test of a version fails. Loops that were parallel are so again. */
export function withoutStrips(tree: readonly Tree[], gone: readonly string[] = []): Tree[] {
  return tree.flatMap((node): Tree[] => {
    if (node.kind === "statement") {
      const domain = node.statement.domain.filter(({ strip }) => strip === undefined || !gone.includes(strip));
      return [{ kind: "statement", statement: { ...node.statement, domain } }];
    }
    if (isStripLoop(node)) return withoutStrips(node.body, [...gone, node.loop.variable]);
    const body = withoutStrips(node.body, gone);
    if (node.kind === "let") return [{ ...node, body }];
    if (node.kind !== "loop") return body;
    return [{ kind: "loop", loop: { ...node.loop, parallel: node.loop.parallel || node.wasParallel === true }, body }];
  });
}
