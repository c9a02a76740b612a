/**
 * Makes a schedule tree of a scattering: each iteration has a vector of times, and they run in its order. One time after
 * another becomes a sequence, where it is known for all statements, or else a loop. Statements whose ranges differ share
 * a loop under guards, or are parted (after Quilleré, Rajopadhye and Wilde, "Generation of efficient nested loops from
 * polyhedra", 2000).
 */
import { makeOp } from "../ir/build.js";
import { opWith, type Span } from "../ir/ir.js";
import { INDEX } from "../ir/types.js";
import { implies } from "../presburger/bounds.js";
import { abs, gcd } from "../presburger/integers.js";
import { add, atLeast, constant, equal, offset, subtract, variable } from "../presburger/linear.js";
import type { Constraint, Linear, System } from "../presburger/linear.js";
import { maySolve } from "../presburger/omega.js";
import { project } from "../presburger/project.js";
import { bothWays } from "./domain.js";
import type { Condition, Loop, Statement } from "./nest.js";
import {
  constraintKey,
  factorOf,
  Intractable,
  mayHold,
  negated,
  pinned,
  substituted,
  tidied,
  withDivisions,
} from "./pieces.js";
import { formKey, type Space } from "./space.js";
import type { Tree } from "./tree.js";

/** Some iterations of a statement. Forms may read its loops, and other variables that only this piece gives a meaning. */
export interface Scattered {
  readonly statement: Statement;
  readonly system: System;
  /** Iterations with equal times run in the order of the statements, and then of their loops. */
  readonly time: readonly Linear[];
  readonly span?: Span;
}

export interface ScanSettings {
  /** For the loops that equal no loop of a statement, by their place among the times. */
  readonly names: readonly string[];
  /** Keep guards out of innermost loops, at the cost of copies. */
  readonly isForSpeed: boolean;
  /** Gives an invariant that stands in for the end of a loop that has none. */
  readonly endOfEndless?: () => Linear;
}

interface Piece extends Scattered {
  /** The values of the statement's loops. */
  readonly values: readonly Linear[];
}

/** A place in the tree: which time comes next, and what holds of the loops around it. */
interface Level {
  readonly depth: number;
  readonly open: readonly string[];
  readonly bounds: System;
}

const MOST_STEPS = 20_000;
/** More statements than this share an innermost loop under guards. */
const MOST_PARTED = 4;

export function scatter(given: readonly Scattered[], space: Space, settings: ScanSettings): Tree[] {
  const length = Math.max(0, ...given.map(({ time }) => time.length));
  const pieces = given.map((each): Piece => {
    const values = each.statement.loops.map((loop) => variable(loop.variable));
    const padding = Array.from({ length: length - each.time.length }, () => constant(0n));
    return { ...each, values, time: [...each.time, ...padding, constant(BigInt(each.statement.position)), ...values] };
  });
  return new Scanner(space, settings).start(pieces);
}

class Scanner {
  /** Stands for the time that is being looked at. */
  private readonly now: string;
  private readonly conditions = new Map<string, Condition>();
  private steps = 0;

  constructor(
    private readonly space: Space,
    private readonly settings: ScanSettings,
  ) {
    this.now = space.addLoop({ type: INDEX });
  }

  start(pieces: readonly Piece[]): Tree[] {
    const live = pieces
      .filter(({ system }) => mayHold(system, this.space))
      .map((piece) => this.narrowed(piece, [], []));
    return this.scan(live, { depth: 0, open: [], bounds: [] });
  }

  private scan(given: readonly Piece[], level: Level): Tree[] {
    if (++this.steps > MOST_STEPS) throw new Intractable("has a scattering that takes too many loops");
    if (given.every(({ time }) => time.length <= level.depth)) return given.map((piece) => this.leaf(piece, level));
    const times = given.map((piece) => this.timeOf(piece, level));
    if (times.every((time) => this.isKnown(time, level.open)) && areInStep(times))
      return this.sequence(given, times, level);

    const pieces = given.map((piece) => this.withEnd(piece, level));
    const ranges = pieces.map((piece) => this.rangeOf(piece, level));
    const values = ranges.flatMap((range) => pinned(this.now, range, (name) => name !== this.now, this.space) ?? []);
    if (values.length === pieces.length && areInStep(values)) return this.sequence(pieces, values, level);

    const ends = tidied(ranges.flat().flatMap(bothWays)).filter((each) => factorOf(each, this.now) !== 0n);
    const common = ends.filter((end) => ranges.every((range) => implies(range, end)));
    const cut = this.cutAmong(
      ends.filter((end) => !common.includes(end)),
      common,
      pieces,
      ranges,
      level,
    );
    if (!cut) return [this.loop(pieces, common, level)];
    return (factorOf(cut, this.now) < 0n ? [cut, negated(cut)] : [negated(cut), cut]).flatMap((side) => {
      const within = pieces.map((piece) =>
        this.narrowed(piece, this.at(this.timeOf(piece, level), [side]), level.open),
      );
      return this.scan(
        within.filter(({ system }) => mayHold(system, this.space)),
        level,
      );
    });
  }

  private sequence(pieces: readonly Piece[], values: readonly Linear[], level: Level): Tree[] {
    const offsets = [...new Set(values.map(({ constant }) => constant))].sort((a, b) => Number(a - b));
    return offsets.flatMap((own) => {
      const group = pieces.flatMap((piece, at) =>
        values[at].constant === own
          ? this.narrowed(piece, [equal(this.timeOf(piece, level), values[at])], level.open)
          : [],
      );
      return this.scan(group, { ...level, depth: level.depth + 1 });
    });
  }

  /** A bound at which to part the statements: where that copies none, where one loop has no bounds for all, or for speed. */
  private cutAmong(
    ends: System,
    common: System,
    pieces: readonly Piece[],
    ranges: readonly System[],
    level: Level,
  ): Constraint | undefined {
    const copiesOf = (end: Constraint): number =>
      ranges.filter((range) => [end, negated(end)].every((side) => maySolve([...range, side]))).length;
    const ranked = ends.map((end) => ({ end, copies: copiesOf(end) })).sort((a, b) => a.copies - b.copies);
    const isOpenAt = (end: Constraint): boolean =>
      !common.some((each) => factorOf(each, this.now) * factorOf(end, this.now) > 0n);
    const isInnermost = pieces.every(
      ({ values }) => this.space.variation(values).loops.filter((name) => !level.open.includes(name)).length <= 1,
    );
    const isWanted = this.settings.isForSpeed && isInnermost && pieces.length <= MOST_PARTED;
    return ranked.find(({ end, copies }) => copies === 0 || isOpenAt(end) || isWanted)?.end;
  }

  private loop(pieces: readonly Piece[], common: System, level: Level): Tree {
    const { depth, open } = level;
    const strides = pieces.map((piece) => this.strideOf(piece, level));
    const [first] = strides;
    const isShared = strides.every(
      ({ start, step }) =>
        step === first.step && areInStep([start, first.start]) && (start.constant - first.start.constant) % step === 0n,
    );
    const { start, step } = isShared ? first : { start: constant(0n), step: 1n };
    const namesakes = pieces.flatMap((piece) =>
      piece.statement.loops.filter(
        (_, at) => step === 1n && formKey(piece.values[at]) === formKey(this.timeOf(piece, level)),
      ),
    );
    const wished = this.settings.names.at(depth);
    const misleads = pieces.some(({ statement }) => statement.loops.some((loop) => loop.value.name === wished));
    const value = { name: namesakes.at(0)?.value.name ?? ((!misleads && wished) || `c${depth + 1}`), type: INDEX };
    const spans = pieces.flatMap(({ span }) => span ?? []);
    const span =
      spans.length > 0
        ? { start: Math.min(...spans.map(({ start }) => start)), end: Math.max(...spans.map(({ end }) => end)) }
        : undefined;
    const op = opWith(makeOp("affine.for", []), { span });
    const loop: Loop = {
      variable: this.space.addLoop(value),
      value,
      op,
      lower: [],
      upper: [],
      step: 1n,
      parallel: false,
    };

    const time = add(start, variable(loop.variable), step);
    const inside = {
      depth: depth + 1,
      open: [...open, loop.variable],
      bounds: [...level.bounds, ...this.at(time, common)],
    };
    const placed = pieces.map((piece) => this.narrowed(piece, [equal(this.timeOf(piece, level), time)], inside.open));
    return { kind: "loop", loop, body: this.scan(placed, inside) };
  }

  /** The piece's times are `start` plus multiples of `step`. */
  private strideOf(piece: Piece, level: Level): { start: Linear; step: bigint } {
    const { now } = this;
    const { system } = this.narrowed(piece, [equal(this.timeOf(piece, level), variable(now))], [...level.open, now]);
    for (const constraint of system.filter((each) => each.equality && abs(factorOf(each, now)) === 1n)) {
      const rest = add(variable(now), constraint.expr, -factorOf(constraint, now));
      const hidden = [...rest.terms].filter(([name]) => !this.isKnown(variable(name), level.open));
      const step = hidden.reduce((all, [, factor]) => gcd(all, factor), 0n);
      if (step > 1n)
        return { start: hidden.reduce((form, [name, factor]) => add(form, variable(name), -factor), rest), step };
    }
    return { start: constant(0n), step: 1n };
  }

  private leaf({ statement, system, values }: Piece, { bounds }: Level): Tree {
    const domain = tidied([...system, ...bounds]).map((constraint): Condition => {
      const key = constraintKey(constraint);
      if (!this.conditions.has(key))
        this.conditions.set(key, { constraints: [constraint], negated: false, op: makeOp("affine.if", []) });
      return this.conditions.get(key) as Condition;
    });
    return statement.loops.reduceRight<Tree>(
      (inner, loop, at) => ({ kind: "let", loop, form: values[at], body: [inner] }),
      {
        kind: "statement",
        statement: { ...statement, domain },
      },
    );
  }

  /** A system that holds all the piece's values of `now`, beside what is known. */
  private rangeOf(piece: Piece, level: Level): System {
    const system = withDivisions([...piece.system, equal(this.timeOf(piece, level), variable(this.now))], this.space);
    const names = new Set(system.flatMap(({ expr }) => [...expr.terms.keys()]));
    return project(
      system,
      [...names].filter((name) => name !== this.now && !this.isKnown(variable(name), level.open)),
    );
  }

  private withEnd(piece: Piece, level: Level): Piece {
    const factors = this.rangeOf(piece, level)
      .flatMap(bothWays)
      .map((each) => factorOf(each, this.now));
    const [hasStart, hasEnd] = [factors.some((factor) => factor > 0n), factors.some((factor) => factor < 0n)];
    if (hasStart && hasEnd) return piece;
    const end = hasStart ? this.settings.endOfEndless?.() : undefined;
    if (!end) throw new Intractable(hasStart ? "has an endless loop" : "has a loop with no first iteration");
    return this.narrowed(piece, [atLeast(offset(end, -1n), this.timeOf(piece, level))], level.open);
  }

  /** The piece where more holds. Each variable that is not known, and that an equality gives, is replaced. */
  private narrowed(piece: Piece, more: System, open: readonly string[]): Piece {
    const { space } = this;
    const system = tidied([...piece.system, ...more]);
    for (const { expr } of system.filter(({ equality }) => equality))
      for (const [name, factor] of expr.terms) {
        if (abs(factor) !== 1n || space.get(name).kind !== "loop" || open.includes(name)) continue;
        const value = add(variable(name), expr, -factor);
        if (space.variation([value]).loops.includes(name)) continue;
        const forms = new Map([[name, value]]);
        const [time, values] = [piece.time, piece.values].map((all) =>
          all.map((form) => space.substitute(form, forms)),
        );
        return this.narrowed({ ...piece, time, values, system: substituted(system, forms, space) }, [], open);
      }
    return { ...piece, system };
  }

  private at(time: Linear, system: System): System {
    return substituted(system, new Map([[this.now, time]]), this.space);
  }

  private timeOf({ time }: Piece, { depth }: Level): Linear {
    return time.at(depth) ?? constant(0n);
  }

  private isKnown(form: Linear, open: readonly string[]): boolean {
    return this.space.variation([form]).loops.every((name) => open.includes(name));
  }
}

/** They differ by constants. */
function areInStep(forms: readonly Linear[]): boolean {
  return forms.every((form) => subtract(form, forms[0]).terms.size === 0);
}
