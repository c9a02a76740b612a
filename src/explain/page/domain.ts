/** The iterations of a statement as points, with a value assumed for each size that the text leaves open. */
import type { Database } from "../../datalog/database.js";
import type { Pattern, Tuple } from "../../datalog/values.js";
import { loopId } from "../../facts/entities.js";
import type { NestModel } from "../../passes/analysis.js";
import { range, samplePoint } from "../../presburger/bounds.js";
import { floorDiv } from "../../presburger/integers.js";
import { constant, equal, variable, type Linear, type System } from "../../presburger/linear.js";
import { iterationsOf } from "../../region/domain.js";
import type { Loop, Statement } from "../../region/nest.js";
import type { Space } from "../../region/space.js";

/** Values of loop variables. */
export type Point = ReadonlyMap<string, bigint>;

export type Place = "start" | "middle" | "end";

/** A walk gives up after testing so many values, since a guard may exclude nearly all. */
const MOST_TRIES = 5000;

/** A rule base of the user's need not have the relations that pictures are drawn from. */
export function rowsOf(database: Database, relation: string, pattern: Pattern): readonly Tuple[] {
  const columns = database.program.declarations.get(relation)?.columns.length;
  return columns === pattern.length ? database.match(relation, pattern) : [];
}

export function valueAt(point: Point, { variable: name }: Loop): bigint {
  const value = point.get(name);
  if (value === undefined) throw new Error(`the point has no value for ${name}`);
  return value;
}

export class Domain {
  private readonly system: System;

  /** Nothing, if the bounds are not affine, or if no sizes were found for which the statement runs. */
  static of(model: NestModel, position: number): Domain | undefined {
    const { space, statements } = model.nest;
    const statement = statements[position];
    if (!statement.loops.every(({ lower, upper }) => [...lower, ...upper].every((form) => space.isAffine(form))))
      return undefined;
    for (const sizes of guessesAt(model, position)) {
      const domain = new Domain(space, statement, sizes);
      if (domain.pointAt("start", statement.loops)) return domain;
    }
    return undefined;
  }

  constructor(
    private readonly space: Space,
    readonly statement: Statement,
    /** A value from outside the nest that is not here is 0. */
    readonly sizes: Point,
  ) {
    const iterations = iterationsOf(statement, space);
    const names = new Set(iterations.flatMap(({ expr }) => [...expr.terms.keys()]));
    const fixed = [...names].flatMap((name) => {
      const value = space.variables.get(name)?.invariant ? this.valueOf(name, new Map()) : undefined;
      return value === undefined ? [] : [equal(variable(name), constant(value))];
    });
    this.system = [...iterations, ...fixed];
  }

  /** Nothing, if the form depends on data or divides by zero. */
  evaluate({ constant: start, terms }: Linear, point: Point): bigint | undefined {
    let sum = start;
    for (const [name, factor] of terms) {
      const value = this.valueOf(name, point);
      if (value === undefined) return undefined;
      sum += factor * value;
    }
    return sum;
  }

  /** A guard that depends on data is taken to let the point through. */
  contains(point: Point): boolean {
    const guarded = this.statement.domain.every(({ constraints, negated }) => {
      const values = constraints.map(({ expr }) => this.evaluate(expr, point));
      if (values.includes(undefined)) return true;
      return (
        negated !== values.every((value = 0n, index) => (constraints[index].equality ? value === 0n : value >= 0n))
      );
    });
    const onStep = (loop: Loop): boolean => {
      const starts = loop.lower.flatMap((form) => this.evaluate(form, point) ?? []);
      const start = starts.reduce((a, b) => (a > b ? a : b), starts[0]);
      return starts.length > 0 && (valueAt(point, loop) - start) % loop.step === 0n;
    };
    return guarded && this.statement.loops.every(onStep);
  }

  /** The least and the greatest value of a loop, among the iterations that agree with `held` and meet `also`. */
  extent(loop: Loop, held: Point, also: System = []): readonly [bigint, bigint] | undefined {
    const holding = [...held].map(([name, value]) => equal(variable(name), constant(value)));
    const found = range([...this.system, ...holding, ...also], variable(loop.variable));
    return found === "empty" || found.min === undefined || found.max === undefined ? undefined : [found.min, found.max];
  }

  /** Gives each of these loops in turn a value at that place in what is left of its range. */
  pointAt(place: Place, loops: readonly Loop[]): Point | undefined {
    const point = new Map<string, bigint>();
    for (const loop of loops) {
      const extent = this.extent(loop, point);
      if (!extent) return undefined;
      const [low, high] = extent;
      // A whole number of 16 steps keeps the alignment that the first iteration has.
      const unit = high - low >= 64n * loop.step ? 16n * loop.step : loop.step;
      point.set(loop.variable, { start: low, middle: low + ((high - low) / 2n / unit) * unit, end: high }[place]);
    }
    return point;
  }

  /** Up to `count` consecutive iterations when the loops run in this order, from `from` or from the first. */
  walk(order: readonly Loop[], count: number, from?: Point): Point[] {
    const points: Point[] = [];
    let tries = 0;
    const visit = (depth: number, held: Point, resume: Point | undefined): void => {
      if (depth === order.length) {
        if (this.contains(held)) points.push(held);
        return;
      }
      const loop = order[depth];
      const extent = this.extent(loop, held);
      // Finding an extent is the work of many tests.
      tries += 10;
      if (!extent) return;
      const [step, first] = [spacingOf(loop), resume ? valueAt(resume, loop) : extent[0]];
      for (let value = first; value <= extent[1] && points.length < count && tries++ < MOST_TRIES; value += step)
        visit(depth + 1, new Map(held).set(loop.variable, value), value === first ? resume : undefined);
    };
    visit(0, new Map(), from);
    return points;
  }

  private valueOf(name: string, point: Point): bigint | undefined {
    const meaning = this.space.get(name);
    switch (meaning.kind) {
      case "loop":
        return point.get(name);
      case "value":
        return meaning.invariant ? (this.sizes.get(name) ?? 0n) : undefined;
      case "division": {
        const numerator = this.evaluate(meaning.numerator, point);
        return numerator === undefined ? undefined : floorDiv(numerator, meaning.divisor);
      }
      case "nonlinear": {
        const [left, right] = [this.evaluate(meaning.left, point), this.evaluate(meaning.right, point)];
        if (left === undefined || right === undefined) return undefined;
        if (meaning.operator === "mul") return left * right;
        if (right <= 0n) return undefined;
        const quotient = floorDiv(meaning.operator === "ceildiv" ? left + right - 1n : left, right);
        return meaning.operator === "mod" ? left - quotient * right : quotient;
      }
    }
  }
}

/** All values of the loop are a multiple of this apart. A step that counts from a moving bound may land anywhere. */
export function spacingOf({ lower, step }: Loop): bigint {
  return lower.length === 1 && [...lower[0].terms.values()].every((factor) => factor % step === 0n) ? step : 1n;
}

/** The values from outside the nest that some forms are computed from. */
export function sizesIn(space: Space, forms: readonly Linear[]): string[] {
  const names = new Set(forms.flatMap(({ terms }) => [...terms.keys()]));
  for (const name of names) {
    const meaning = space.get(name);
    const parts = "numerator" in meaning ? [meaning.numerator] : "left" in meaning ? [meaning.left, meaning.right] : [];
    for (const { terms } of parts) for (const inner of terms.keys()) names.add(inner);
  }
  return [...names].filter((name) => space.get(name).kind === "value" && space.get(name).invariant);
}

/** First the trip counts that the rules assume; then those, with lower bounds at 0; then any that let it run. */
function* guessesAt({ nest: { space, statements }, database }: NestModel, position: number): Generator<Point> {
  const statement = statements[position];
  const assumed = new Map<string, bigint>();
  statement.loops.forEach(({ upper }, depth) => {
    for (const [, count] of rowsOf(database, "trips", [loopId(position, depth), undefined])) {
      for (const name of sizesIn(space, upper)) {
        const known = assumed.get(name);
        if (known === undefined || BigInt(count) < known) assumed.set(name, BigInt(count));
      }
    }
  });
  yield assumed;
  const starts = sizesIn(
    space,
    statement.loops.flatMap(({ lower }) => lower),
  );
  yield new Map([...assumed].filter(([name]) => !starts.includes(name)));
  const any = samplePoint(
    iterationsOf(statement, space),
    statement.loops.map((loop) => loop.variable),
  );
  if (any) yield any;
}
