/**
 * The pairs of iterations of a dependence that a schedule tree would run out of order, as integer sets. The tree orders
 * two iterations by the first loop around both in which they differ, and else by the order of its leaves.
 */
import { NEGATIVE, POSITIVE, ZERO } from "../presburger/boxes.js";
import { add, atLeast, constant, equal, scale, subtract, variable } from "../presburger/linear.js";
import type { Linear, System } from "../presburger/linear.js";
import { maySolve } from "../presburger/omega.js";
import type { Access } from "../region/accesses.js";
import { inequalities } from "../region/domain.js";
import type { Loop } from "../region/nest.js";
import { formKey } from "../region/space.js";
import { within } from "../region/strips.js";
import { isStripLoop, leavesOf, sharedDepth, withoutStrips } from "../region/tree.js";
import type { Head, Leaf, LoopHead, RegistersHead, Strip, Tree } from "../region/tree.js";
import type { Entities } from "./entities.js";
import { carriedAt, Meetings, second } from "./meeting.js";

/** See `breaks` in rules/tree/legality.dl. */
export type Way = "backward" | "parallel" | "tile" | "vector" | "pack";

export interface Breach {
  readonly way: Way;
  readonly system: System;
}

/** What ties the loops of the tree to a statement's own. */
interface Ties {
  /** The variables that are computed from others. */
  readonly lets: System;
  /** The conditions that edits have put on the statement. */
  readonly added: System;
  /** That strips start at multiples of their size. It is slow to test, and seldom matters. */
  readonly alignment: System;
}

const distanceIn = ({ variable: name }: Loop): Linear => subtract(variable(second(name)), variable(name));
const level = (loop: Loop): System[number] => equal(distanceIn(loop), constant(0n));
const ahead = (loop: Loop, sign: bigint): System[number] => atLeast(scale(distanceIn(loop), sign), constant(loop.step));

export class Breaches {
  private readonly meetings: Meetings;
  /** The tree's leaves, and those that it has if each test of a version fails. */
  private readonly schedules: readonly (readonly Leaf[])[];
  private readonly ties = new Map<Leaf, Ties>();

  constructor(
    private readonly entities: Entities,
    tree: readonly Tree[],
  ) {
    this.meetings = new Meetings(entities);
    const leaves = leavesOf(tree);
    const hasVersions = leaves.some(({ path }) => path.some(({ kind }) => kind === "version"));
    this.schedules = hasVersions ? [leaves, leavesOf(fallbackOf(tree))] : [leaves];
  }

  /** Of the iterations in which `b` meets `a`, and that first differ at `depth` in the source. No set is known to be empty. */
  *of(a: Access, b: Access, compared: string, depth: number): Generator<Breach> {
    for (const leaves of this.schedules) {
      const [from, to] = [a, b].map((access) =>
        leaves.filter(({ statement }) => statement.position === access.statement),
      );
      for (const first of from)
        for (const later of to)
          yield* this.between(
            { first, later, isReversed: leaves.indexOf(later) < leaves.indexOf(first) },
            a,
            b,
            compared,
            depth,
          );
    }
  }

  /** A quick answer where the loops around both are the source's, or run over strips of those: their signs show the order. */
  keeps(a: Access, b: Access, signs: readonly number[]): boolean {
    const { statements } = this.entities.nest;
    const signOf = ({ variable: name }: Loop): number =>
      signs[statements[a.statement].loops.findIndex((loop) => loop.variable === name)] ?? NEGATIVE;
    return this.schedules.every((leaves) => {
      if (leaves.length !== statements.length) return false;
      const [from, to] = [a, b].map((access) =>
        leaves.findIndex(({ statement }) => statement.position === access.statement),
      );
      const pair = [leaves[from], leaves[to]];
      for (const head of pair[0].path.slice(0, sharedDepth(pair[0].path, pair[1].path))) {
        if (head.kind === "registers" ? !keepsInTile(head, signOf) : head.kind === "pack" && head.loads.has(b.op))
          return false;
        if (head.kind !== "loop") continue;
        const cut = head.strips?.find((strip) => pair.every((leaf) => keepsTo(this.tiesOf(leaf).added, head, strip)));
        const sign = signOf(cut?.loop ?? head.loop);
        if (sign & NEGATIVE || (head.loop.parallel && sign !== ZERO)) return false;
        if (sign === POSITIVE && !cut) return true;
      }
      return from <= to;
    });
  }

  private *between(
    { first, later, isReversed }: { first: Leaf; later: Leaf; isReversed: boolean },
    a: Access,
    b: Access,
    compared: string,
    depth: number,
  ): Generator<Breach> {
    const { loops } = this.entities.nest.statements[a.statement];
    const shared = first.path.slice(0, sharedDepth(first.path, later.path));
    const moved = shared.findIndex((head, at) => head.kind !== "loop" || head.loop !== loops[at]);
    const kept = moved < 0 ? shared.length : moved;
    // The loops that are as in the source order the two as it does.
    if (depth < kept || (kept === shared.length && first === later)) return;

    const { system, distances } = this.meetings.of(a, b, compared);
    const [mine, theirs] = [this.tiesOf(first), this.tiesOf(later)];
    const inSecond = (constraints: System): System => constraints.map((each) => this.meetings.inSecond(each));
    const alignment = [...mine.alignment, ...inSecond(theirs.alignment)];
    // Most tests fail without the conditions of strips, which make a system many times slower to solve.
    let loose = [...system, ...carriedAt(distances, depth), ...mine.lets, ...inSecond(theirs.lets)];
    let strips = [...mine.added, ...inSecond(theirs.added)];
    const hasStrips = strips.length > 0;
    function* test({ way, when, implied = when }: Hazard): Generator<Breach> {
      if (!maySolve([...loose, ...implied])) return;
      const tight = [...loose, ...strips, ...when];
      const exact = [...tight, ...alignment];
      if ((!hasStrips || maySolve(tight)) && (alignment.length === 0 || maySolve(exact))) yield { way, system: exact };
    }

    // Iterations in different strips of one loop are in the order of their strips.
    const apart: Apart = (head, sign) => {
      const cut = head.strips?.find((strip) => [mine, theirs].every(({ added }) => keepsTo(added, head, strip)));
      return { when: [ahead(head.loop, sign)], implied: cut && [ahead(cut.loop, sign)] };
    };
    // The source promises that the iterations of its parallel loops do not meet.
    const isPromised = depth < distances.length && loops[depth].parallel;
    for (const head of shared.slice(kept)) {
      for (const hazard of hazardsOf(head, a, b, apart, isPromised)) yield* test(hazard);
      if (head.kind !== "loop") continue;
      if (isStripLoop(head)) strips = [...strips, level(head.loop)];
      else if (!maySolve((loose = [...loose, level(head.loop)]))) return;
    }
    if (isReversed) yield* test({ way: "backward", when: [] });
  }

  private tiesOf(leaf: Leaf): Ties {
    const known = this.ties.get(leaf);
    if (known) return known;
    const { space, statements } = this.entities.nest;
    const source = statements[leaf.statement.position];
    const lets = leaf.path.flatMap((head) =>
      head.kind === "let" ? [equal(variable(head.loop.variable), head.form)] : [],
    );
    const alignment = leaf.path.flatMap((head) => {
      if (head.kind !== "loop" || head.loop.step === 1n || head.loop.lower.length !== 1) return [];
      const { variable: name, lower, step } = head.loop;
      return [equal(variable(name), add(lower[0], variable(`${name}n`), step)), ...space.divisionsIn(lower)];
    });
    const added = inequalities(
      leaf.statement.domain.filter((condition) => !source.domain.includes(condition)),
      space,
    );
    const ties = { lets: [...lets, ...space.divisionsIn(lets.map(({ expr }) => expr))], added, alignment };
    this.ties.set(leaf, ties);
    return ties;
  }
}

/** Whether the conditions keep a statement to the strip, and the loop runs over the origins of such strips. */
function keepsTo(conditions: System, { loop }: LoopHead, strip: Strip): boolean {
  const keys = new Set(conditions.map(({ expr }) => formKey(expr)));
  const isOrigin =
    strip.size === loop.step && strip.loop.step === 1n && formKey(strip.origin) === formKey(variable(loop.variable));
  return isOrigin && within(strip).every(({ expr }) => keys.has(formKey(expr)));
}

interface Hazard {
  readonly way: Way;
  readonly when: System;
  /** What follows from that for the loops of the source. */
  readonly implied?: System;
}

/** That the second iteration is further on in a loop, or with -1 further back. */
type Apart = (head: LoopHead, sign: bigint) => Omit<Hazard, "way">;

/** How a node may spoil the order of two iterations that the loops around it do not tell apart. */
function hazardsOf(head: Head, from: Access, to: Access, apart: Apart, isPromised: boolean): Hazard[] {
  switch (head.kind) {
    case "loop": {
      const backward = { way: "backward", ...apart(head, -1n) } as const;
      if (!head.loop.parallel || isPromised) return [backward];
      return [backward, { way: "parallel", ...apart(head, 1n) }, { ...backward, way: "parallel" }];
    }
    case "registers": {
      const others = [head.rows?.loop, head.stream].filter((loop) => loop !== undefined);
      const lanes = head.lanes ? [head.lanes.loop] : [];
      return [
        ...[...others, ...lanes].map((loop): Hazard => ({ way: "tile", when: [ahead(loop, -1n)] })),
        // A vector holds iterations of one statement.
        ...(from.statement === to.statement ? lanes : []).map((loop): Hazard => ({
          way: "vector",
          when: [...others.map(level), ahead(loop, 1n)],
        })),
      ];
    }
    case "pack":
      return head.loads.has(to.op) ? [{ way: "pack", when: [] }] : [];
    case "let":
    case "version":
      return [];
  }
}

function keepsInTile({ rows, stream, lanes }: RegistersHead, signOf: (loop: Loop) => number): boolean {
  const [row, step, lane] = [rows?.loop, stream, lanes?.loop].map((loop) => (loop ? signOf(loop) : ZERO));
  return ((row | step | lane) & NEGATIVE) === 0 && (lane === ZERO || row === POSITIVE || step === POSITIVE);
}

function fallbackOf(tree: readonly Tree[]): Tree[] {
  return tree.flatMap((node) => {
    if (node.kind === "statement") return node;
    return node.kind === "version" ? withoutStrips(node.body) : { ...node, body: fallbackOf(node.body) };
  });
}
