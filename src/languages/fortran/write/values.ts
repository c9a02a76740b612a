/** Gives values their variables. A vector is an array, a scalar for each lane, or one scalar inside a loop over lanes. */
import type { Op, Type, Value } from "../../../ir/ir.js";
import type { Body } from "./body.js";
import { foldedIn } from "./folding.js";
import type { Habits } from "./habits.js";
import { widthOf } from "./lanes.js";
import { primary, type Text } from "./operations.js";

export const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

export class ValueWriter {
  /** The values that stand in their one use. */
  folded: ReadonlySet<Value> = new Set();
  /** The counter of such a loop, while it is written, and the vectors that are used after it. */
  lane?: string;
  private passing: ReadonlySet<Value> = new Set();
  /** The vectors that are arrays, and those of which the next loop over lanes has a copy in one. */
  private readonly arrays = new Map<Value, string>();
  private readonly gathered = new Map<Value, string>();
  /** The values that have a variable of their own, and those that take the one of a value that a loop carries. */
  private readonly owned = new Set<Value>();
  /** The carried vectors that are one scalar, since their loop is inside a loop over lanes. */
  private readonly ofOneLane = new Set<Value>();
  readonly updates = new Map<Value, Value>();

  constructor(
    private readonly body: Body,
    private readonly uses: ReadonlyMap<Value, number>,
    private readonly habits: Habits,
  ) {}

  overLanes(run: readonly Op[], width: number, write: (op: Op) => void): void {
    const { uses } = this;
    const inside = new Map<Value, number>();
    for (const operand of run.flatMap(({ operands }) => operands)) inside.set(operand, (inside.get(operand) ?? 0) + 1);
    this.gatherOperands(run);
    this.folded = foldedIn(run, uses, true);
    this.passing = new Set(
      run.flatMap(({ results }) => results).filter((value) => uses.get(value) !== inside.get(value)),
    );
    this.laneLoop(width, () => run.forEach(write));
  }

  /**
   * A loop over lanes around another loop, which `write` writes. Each of `carried` is a scalar in there. It starts from
   * its array in `results`, and ends in it.
   */
  aroundLoop(carried: readonly Value[], results: readonly Value[], ops: readonly Op[], write: () => void): void {
    this.gatherOperands(ops);
    this.passing = new Set();
    this.laneLoop(widthOf(results[0]), () => {
      carried.forEach((value, at) => {
        this.declare(value, false);
        this.ofOneLane.add(value);
        this.copy(value, results[at]);
      });
      write();
      carried.forEach((value, at) => this.copy(results[at], value));
    });
  }

  private gatherOperands(ops: readonly Op[]): void {
    for (const value of new Set(ops.flatMap(({ operands }) => operands)))
      if (this.body.isKnown(value) && !this.arrays.has(value) && this.body.lanesOf(value).length > 1)
        this.gather(value);
  }

  private laneLoop(width: number, write: () => void): void {
    const { body, habits } = this;
    const [name, first] = [body.counter("lane"), body.lines.length];
    for (const line of [...habits.overLanes(width), `do ${name} = 0, ${width - 1}`]) body.line(line);
    const count = body.lines.length;
    this.lane = name;
    body.indented(write);
    this.lane = undefined;
    body.release(name);
    // Broadcasts take no statement.
    if (body.lines.length === count) body.lines.length = first;
    else body.line("end do");
  }

  /** Puts lanes that are scalars into an array. */
  private gather(value: Value): void {
    const { body } = this;
    const name = body.variable(value.name, value.type as Type, `(0:${widthOf(value) - 1})`);
    body.lanesOf(value).forEach(({ text }, lane) => body.line(`${name}(${lane}) = ${text}`));
    this.gathered.set(value, name);
  }

  textOf(value: Value, lane: number): Text {
    const array =
      this.lane &&
      (this.arrays.get(value) ?? (this.body.lanesOf(value).length > 1 ? this.gathered.get(value) : undefined));
    return array ? primary(`${array}(${this.lane})`) : this.body.lane(value, lane);
  }

  lanesIn(value: Value): number[] {
    return upTo(this.lane ? 1 : widthOf(value));
  }

  define(value: Value, textOf: (lane: number) => Text): void {
    const { body } = this;
    const lanes = this.lanesIn(value);
    const texts = lanes.map(textOf);
    const carried = this.updates.get(value);
    if (this.folded.has(value)) return body.setTexts(value, texts);
    if (carried && (!this.lane || this.arrays.has(carried) || this.ofOneLane.has(carried))) this.alias(value, carried);
    else this.declare(value, this.lane !== undefined && this.passing.has(value));
    for (const lane of lanes) body.line(`${this.textOf(value, lane).text} = ${texts[lane].text}`);
    this.owned.add(value);
  }

  declare(value: Value, isArray: boolean): void {
    const { body } = this;
    const [width, type] = [widthOf(value), value.type as Type];
    if (!isArray || width === 1)
      return body.setTexts(
        value,
        this.lanesIn(value).map(() => primary(body.variable(value.name, type))),
      );
    const name = body.variable(value.name, type, `(0:${width - 1})`);
    this.arrays.set(value, name);
    body.setTexts(
      value,
      upTo(width).map((lane) => primary(`${name}(${lane})`)),
    );
  }

  alias(value: Value, other: Value): void {
    const array = this.arrays.get(other);
    if (array) this.arrays.set(value, array);
    this.body.setTexts(value, this.body.lanesOf(other));
  }

  /** As if all at once. */
  assign(targets: readonly Value[], given: readonly Value[]): void {
    const { body } = this;
    const lanes = (value: Value): string[] => body.lanesOf(value).map(({ text }) => text);
    const moved = targets.flatMap((target, at) =>
      lanes(target).join() === lanes(given[at]).join() ? [] : { target, value: given[at] },
    );
    const overwritten = new Set(moved.flatMap(({ target }) => lanes(target)));
    for (const move of moved.filter(({ value }) => lanes(value).some((text) => overwritten.has(text)))) {
      const copy = { name: move.value.name, type: move.value.type };
      this.declare(copy, this.arrays.has(move.value));
      this.copy(copy, move.value);
      move.value = copy;
    }
    for (const { target, value } of moved) this.copy(target, value);
  }

  private copy(target: Value, value: Value): void {
    const write = (): void =>
      this.lanesIn(target).forEach((lane) =>
        this.body.line(`${this.textOf(target, lane).text} = ${this.textOf(value, lane).text}`),
      );
    if (!this.lane && this.arrays.has(target) && (this.arrays.has(value) || this.body.lanesOf(value).length === 1))
      this.laneLoop(widthOf(target), write);
    else write();
  }

  /** A value that a loop carries takes over the variable of its first value, if that is computed just before and only for it. */
  start(carried: Value, initial: Value, isArray: boolean, isJustBefore: boolean): void {
    const isAlike = this.arrays.has(initial) === (isArray && widthOf(initial) > 1);
    if (this.owned.has(initial) && this.uses.get(initial) === 1 && isAlike && isJustBefore)
      return this.alias(carried, initial);
    this.declare(carried, isArray);
    this.copy(carried, initial);
  }

  /** The value's text, through a variable. */
  held(value: Value, lane: number): Text {
    const name = this.body.variable(value.name, value.type as Type);
    this.body.line(`${name} = ${this.textOf(value, lane).text}`);
    return primary(name);
  }
}
