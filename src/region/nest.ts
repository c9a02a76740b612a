/** A nest as statements, their domains, and a tree that orders them. */
import type { Op, Value } from "../ir/ir.js";
import type { Linear, System } from "../presburger/linear.js";
import type { Space } from "./space.js";

export interface Loop {
  readonly variable: string;
  /** The induction variable, which has the loop's name. */
  readonly value: Value;
  /** The op that it comes from. One `affine.parallel` may give several loops. */
  readonly op: Op;
  /** It runs from the greatest of `lower` up to, and not including, the least of `upper`. */
  readonly lower: readonly Linear[];
  readonly upper: readonly Linear[];
  readonly step: bigint;
  readonly parallel: boolean;
}

/** One bound of a loop, or the test of an `affine.if`. */
export interface Condition {
  readonly constraints: System;
  /** The statement runs where the constraints do not all hold. */
  readonly negated: boolean;
  /** The loop or the `affine.if`. */
  readonly op: Op;
  /** It belongs to the loop over strips that has this variable, and says nothing outside that loop. */
  readonly strip?: string;
}

export interface Statement {
  /** Its place in the source, counted from 0. Copies that an edit makes of it keep that. */
  readonly position: number;
  /** A run of ops with no loop of the nest among them. */
  readonly ops: readonly Op[];
  /** The loops around it in the source, outermost first. */
  readonly loops: readonly Loop[];
  /** It runs where all of these hold. Statements in one loop or branch share the same objects. */
  readonly domain: readonly Condition[];
}

export type Node =
  | { readonly kind: "loop"; readonly loop: Loop; readonly body: readonly Node[] }
  | { readonly kind: "statement"; readonly statement: Statement };

/** Arithmetic on induction variables and outside values. It can be computed again wherever it is needed. */
export interface Floating {
  readonly op: Op;
  readonly loops: readonly Loop[];
  /** It stands in an `affine.if`, which may be what keeps it from failing. */
  readonly guarded: boolean;
}

/** An SSA value that one statement defines and a later one uses. Statements are given by position. */
export interface Flow {
  readonly value: Value;
  readonly from: number;
  readonly to: number;
}

export interface Nest {
  /** The outermost loop. If the nest was read from several siblings, the first of them. */
  readonly op: Op;
  readonly space: Space;
  readonly statements: readonly Statement[];
  readonly floating: ReadonlyMap<Value, Floating>;
  readonly flows: readonly Flow[];
  /** For each value that the nest defines, how many of its loops stand around the definition. */
  readonly depths: ReadonlyMap<Value, number>;
}

/** One statement's copy of a loop: the statement's position, and the loop's depth in the source. */
export interface LoopPosition {
  readonly statement: number;
  readonly depth: number;
}

/** Where a statement stands in a tree. */
export interface Placement {
  readonly statement: Statement;
  /** Outermost first. */
  readonly loops: readonly Loop[];
  /** How many of the outer loops it shares with the statement before it. */
  readonly shared: number;
}

export function commonDepth(first: readonly Loop[], second: readonly Loop[]): number {
  let depth = 0;
  while (depth < first.length && first[depth] === second[depth]) depth++;
  return depth;
}

export function sourcePlacements({ statements }: Nest): Placement[] {
  return statements.map((statement, index) => ({
    statement,
    loops: statement.loops,
    shared: index === 0 ? 0 : commonDepth(statements[index - 1].loops, statement.loops),
  }));
}

export function treeOf(placements: readonly Placement[]): Node[] {
  const bodies: Node[][] = [[]];
  for (const { statement, loops, shared } of placements) {
    bodies.length = shared + 1;
    for (const loop of loops.slice(shared)) {
      const body: Node[] = [];
      bodies[bodies.length - 1].push({ kind: "loop", loop, body });
      bodies.push(body);
    }
    bodies[loops.length].push({ kind: "statement", statement });
  }
  return bodies[0];
}

export function statementsIn(node: Node): readonly Statement[] {
  return node.kind === "loop" ? node.body.flatMap(statementsIn) : [node.statement];
}

/** The outermost loops. */
export function rootsOf({ statements }: Nest): Op[] {
  return [...new Set(statements.map(({ loops }) => loops[0].op))];
}

export function hasIterArgs(loop: Loop): boolean {
  return loop.op.name === "affine.for" && loop.op.results.length > 0;
}
