/** The ops of a region's function, as statements. */
import { DYNAMIC, required } from "../../../ir/attributes.js";
import type { Block, Op, Type, Value } from "../../../ir/ir.js";
import { bodyOf, integerOf, integersOf, mapOf } from "../../../ir/ops.js";
import { INDEX } from "../../../ir/types.js";
import { initialValues } from "../../../region/extract.js";
import { constantOf, fixed, product, shifted, sum, ZERO, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { Body } from "./body.js";
import { foldedIn, updatesIn } from "./folding.js";
import type { Habits } from "./habits.js";
import { accessOf, isAccess, runAt, shuffles, widthOf } from "./lanes.js";
import { constantText, operationText, primary, type Text } from "./operations.js";

export interface Context {
  readonly body: Body;
  readonly uses: ReadonlyMap<Value, number>;
  readonly definitions: ReadonlyMap<Value, Op>;
  readonly habits: Habits;
  readonly mayFork: boolean;
  /** Writes the ops that make memory. Gives false for any other. */
  readonly allocate: (op: Op) => boolean;
}

const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

export class StatementWriter {
  private readonly body: Body;
  private folded: ReadonlySet<Value> = new Set();
  /** The block's vectors are written as loops over lanes. */
  private isByLane = true;
  /** The counter of such a loop, while it is written, and the vectors that are used after it. */
  private lane?: string;
  private passing: ReadonlySet<Value> = new Set();
  /** The vectors that are arrays, and those of which the next loop over lanes has a copy in one. */
  private readonly arrays = new Map<Value, string>();
  private readonly gathered = new Map<Value, string>();
  /** The values that have a variable of their own, and those that take the one of a value that a loop carries. */
  private readonly owned = new Set<Value>();
  private readonly updates = new Map<Value, Value>();
  private readonly blocks = new Map<Op, readonly Op[]>();
  private isThreaded = false;

  constructor(private readonly context: Context) {
    this.body = context.body;
  }

  /** Gives the values that it yields. `isTile` if a loop carries vectors through it. */
  block({ ops }: Block, isTile = false): readonly Value[] {
    const outer = { folded: this.folded, isByLane: this.isByLane };
    const all = ops.slice(0, -1).filter(({ name }) => name !== "affine.prefetch");
    for (const op of ops) this.blocks.set(op, ops);
    this.isByLane = !ops.some(shuffles);
    // No expression may reach into a loop over lanes, or over one.
    const hasLanes =
      this.isByLane &&
      all.some(({ name, results }) => name === "affine.vector_store" || results.some((result) => widthOf(result) > 1));
    const folded = hasLanes ? new Set<Value>() : foldedIn(all, this.context.uses, false);
    for (let at = 0; at < all.length;) {
      const { run, width } = this.isByLane ? runAt(all.slice(at), isTile, this.body) : { run: [], width: 1 };
      this.folded = folded;
      if (run.length > 0) this.overLanes(run, width);
      else this.write(all[at]);
      at += Math.max(1, run.length);
    }
    Object.assign(this, outer);
    return ops[ops.length - 1].operands;
  }

  private overLanes(run: readonly Op[], width: number): void {
    const { body, uses } = this.context;
    const inside = new Map<Value, number>();
    for (const operand of run.flatMap(({ operands }) => operands)) inside.set(operand, (inside.get(operand) ?? 0) + 1);
    for (const value of inside.keys())
      if (body.isKnown(value) && !this.arrays.has(value) && body.lanesOf(value).length > 1) this.gather(value);
    this.folded = foldedIn(run, uses, true);
    this.passing = new Set(
      run.flatMap(({ results }) => results).filter((value) => uses.get(value) !== inside.get(value)),
    );
    this.laneLoop(width, () => run.forEach((op) => this.write(op)));
  }

  private laneLoop(width: number, write: () => void): void {
    const { body, habits } = this.context;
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

  private textOf(value: Value, lane: number): Text {
    const array =
      this.lane &&
      (this.arrays.get(value) ?? (this.body.lanesOf(value).length > 1 ? this.gathered.get(value) : undefined));
    return array ? primary(`${array}(${this.lane})`) : this.body.lane(value, lane);
  }

  private lanesIn(value: Value): number[] {
    return upTo(this.lane ? 1 : widthOf(value));
  }

  private define(value: Value, textOf: (lane: number) => Text): void {
    const { body } = this;
    const lanes = this.lanesIn(value);
    const texts = lanes.map(textOf);
    const carried = this.updates.get(value);
    if (this.folded.has(value)) return body.setTexts(value, texts);
    if (carried && (!this.lane || widthOf(value) === 1 || this.arrays.has(carried))) this.alias(value, carried);
    else this.declare(value, this.lane !== undefined && this.passing.has(value));
    for (const lane of lanes) body.line(`${this.textOf(value, lane).text} = ${texts[lane].text}`);
    this.owned.add(value);
  }

  private declare(value: Value, isArray: boolean): void {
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

  private alias(value: Value, other: Value): void {
    const array = this.arrays.get(other);
    if (array) this.arrays.set(value, array);
    this.body.setTexts(value, this.body.lanesOf(other));
  }

  /** As if all at once. */
  private assign(targets: readonly Value[], given: readonly Value[]): void {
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
    if (this.arrays.has(target) && (this.arrays.has(value) || this.body.lanesOf(value).length === 1))
      this.laneLoop(widthOf(target), write);
    else write();
  }

  private write(op: Op): void {
    const { body } = this;
    const { name, operands, results } = op;
    const [result] = results;
    if (isAccess(op)) return this.access(op);
    if (this.context.allocate(op)) return;
    switch (name) {
      case "affine.for":
        return this.loop(op, ["lowerBoundMap", "upperBoundMap"], integerOf(op, "step") ?? 1n);
      case "affine.parallel":
        return this.parallel(op);
      case "affine.if": {
        const { dims, symbols, constraints } = required(op.attributes, "condition", "set").set;
        const forms = body.applied({ dims, symbols, results: constraints.map(({ expr }) => expr) }, operands);
        return this.conditional(
          op,
          forms.map((form, at) => `${body.spell(form)} ${constraints[at].equality ? "==" : ">="} 0`).join(" .and. ") ||
            ".true.",
        );
      }
      case "scf.if":
        return this.conditional(op, body.lane(operands[0]).text);
      case "affine.apply":
      case "affine.min":
      case "affine.max":
        return body.setForm(
          result,
          body.extreme(name === "affine.max" ? "max" : "min", body.applied(mapOf(op, "map"), operands)),
        );
      case "arith.constant":
        return result.type?.kind === "index"
          ? body.setForm(result, fixed(integerOf(op, "value") ?? 0n))
          : body.setTexts(result, [constantText(op)]);
      case "memref.dim":
        return body.setForm(result, body.placeOf(operands[0]).sizes[Number(constantOf(body.formOf(operands[1])))]);
      case "memref.reinterpret_cast":
        return this.view(op);
      case "vector.broadcast":
        return body.setTexts(result, [body.lane(operands[0])]);
      case "vector.extract":
        return body.setTexts(result, [body.lane(operands[0], Number(integersOf(op, "static_position")[0]))]);
      case "vector.from_elements":
        return body.setTexts(
          result,
          operands.map((operand) => body.lane(operand)),
        );
      case "vector.shuffle": {
        const lanes = operands.flatMap((operand) => upTo(widthOf(operand)).map((lane) => body.lane(operand, lane)));
        return body.setTexts(
          result,
          integersOf(op, "mask").map((lane) => lanes[Math.max(0, Number(lane))]),
        );
      }
      default:
        if (!/^(arith|math)\./.test(name)) unfit(`Fortran has no way to write ${name}`);
        return this.define(result, (lane) =>
          operationText(
            op,
            operands.map((operand) => this.textOf(operand, lane)),
            this.context.habits.branchesAtMerge && operands.some((operand) => this.isComputed(operand)),
          ),
        );
    }
  }

  private access(op: Op): void {
    const { body } = this;
    const { memref, subscripts, value } = accessOf(op, body);
    const { element, logicalKind } = body.placeOf(memref);
    const at = (lane: number): string => {
      const offset = widthOf(value) > 1 ? shifted(this.lane ? body.term(this.lane) : ZERO, BigInt(lane)) : ZERO;
      return element(subscripts.map((form, dim) => (dim === subscripts.length - 1 ? sum(form, offset) : form)));
    };
    if (op.results.length > 0)
      return this.define(value, (lane) => primary(logicalKind ? `logical(${at(lane)})` : at(lane)));
    for (const lane of this.lanesIn(value)) {
      const { text } = this.textOf(value, lane);
      body.line(`${at(lane)} = ${logicalKind ? `logical(${text}, ${logicalKind})` : text}`);
    }
  }

  private view(op: Op): void {
    const { body } = this;
    const dynamic = op.operands.slice(1);
    const [[offset], sizes, strides] = ["static_offsets", "static_sizes", "static_strides"].map((name) =>
      integersOf(op, name).map((value) => (value === DYNAMIC ? body.formOf(dynamic.shift() as Value) : fixed(value))),
    );
    const source = body.placeOf(op.operands[0]);
    const flat = source.flat ?? unfit("it takes a view of an array with several dimensions");
    const element = (subscripts: readonly Form[]): string =>
      flat(subscripts.reduce((all, form, dim) => sum(all, product(form, strides[dim])), offset));
    body.places.set(op.results[0], { ...source, sizes, element });
  }

  private loop(op: Op, maps: readonly string[], step: bigint): void {
    const { body } = this;
    const [lower, upper] = maps.map((name) => mapOf(op, name));
    const [counter, ...carried] = bodyOf(op).args;
    const from = body.extreme("max", body.applied(lower, op.operands));
    const to = body.extreme("min", body.applied(upper, op.operands.slice(lower.dims + lower.symbols)), -1n);
    const [isTile, isByLane] = [carried.some((value) => widthOf(value) > 1), !bodyOf(op).ops.some(shuffles)];
    carried.forEach((value, at) => this.start(value, initialValues(op)[at], isByLane, op));
    for (const [next, value] of updatesIn(bodyOf(op), this.context.uses)) this.updates.set(next, value);
    const name = body.counter(counter.name ?? "i");
    body.setForm(counter, body.term(name));
    if (isTile && !isByLane) for (const line of this.context.habits.overScalars) body.line(line);
    body.line(`do ${name} = ${body.spell(from)}, ${body.spell(to)}${step === 1n ? "" : `, ${step}`}`);
    body.indented(() => this.assign(carried, this.block(bodyOf(op), isTile)));
    body.line("end do");
    body.release(name);
    op.results.forEach((result, at) => this.alias(result, carried[at]));
  }

  /** A value that a loop carries takes over the variable of its first value, if that is computed just before and only for it. */
  private start(carried: Value, initial: Value, isArray: boolean, loop: Op): void {
    const { uses, definitions } = this.context;
    const isAlike = this.arrays.has(initial) === (isArray && widthOf(initial) > 1);
    const isBeside = this.blocks.get(definitions.get(initial) as Op) === this.blocks.get(loop);
    if (this.owned.has(initial) && uses.get(initial) === 1 && isAlike && isBeside) return this.alias(carried, initial);
    this.declare(carried, isArray);
    this.copy(carried, initial);
  }

  private isComputed(value: Value): boolean {
    return /^(arith\.(add|sub|mul|div|ext|trunc)f|arith\.sitofp|math\.)/.test(
      this.context.definitions.get(value)?.name ?? "",
    );
  }

  private parallel(op: Op): void {
    const { body } = this;
    if (bodyOf(op).args.length !== 1 || op.results.length > 0)
      unfit("Fortran has no way to write one of its parallel loops");
    const write = (): void => this.loop(op, ["lowerBoundsMap", "upperBoundsMap"], integersOf(op, "steps")[0]);
    if (this.isThreaded || !this.context.mayFork) return write();
    const [first, known] = [body.lines.length, body.declared.size];
    body.line("!$omp parallel do");
    this.isThreaded = true;
    write();
    this.isThreaded = false;
    // OpenMP makes the counters private by itself.
    const own = [...body.declared.keys()].slice(known);
    if (own.length > 0) body.lines[first] += ` private(${own.join(", ")})`;
  }

  private conditional(op: Op, condition: string): void {
    const { body } = this;
    for (const result of op.results) this.declare(result, true);
    body.line(`if (${condition}) then`);
    op.regions.forEach(({ blocks: [block] }, at) => {
      if (!block) return;
      if (at > 0) body.line("else");
      body.indented(() => this.assign(op.results, this.block(block)));
    });
    body.line("end if");
  }
}
