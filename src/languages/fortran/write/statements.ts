/** The ops of a region's function, as statements. */
import { DYNAMIC, required } from "../../../ir/attributes.js";
import type { Block, Op, Value } from "../../../ir/ir.js";
import { bodyOf, integerOf, integersOf, mapOf } from "../../../ir/ops.js";
import { initialValues } from "../../../region/extract.js";
import { constantOf, fixed, product, shifted, sum, ZERO, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { Body } from "./body.js";
import { mustWaitForRun, foldedIn, updatesIn } from "./folding.js";
import type { Habits } from "./habits.js";
import { needsScalars, runsLaneByLane, accessOf, isAccess, runAt, widthOf } from "./lanes.js";
import { constantText, operationText, primary } from "./operations.js";
import { upTo, ValueWriter } from "./values.js";

export interface Context {
  readonly body: Body;
  readonly uses: ReadonlyMap<Value, number>;
  readonly definitions: ReadonlyMap<Value, Op>;
  readonly habits: Habits;
  readonly mayFork: boolean;
  /** Writes the ops that make memory. Gives false for any other. */
  readonly allocate: (op: Op) => boolean;
}

export class StatementWriter {
  private readonly body: Body;
  private readonly values: ValueWriter;
  private readonly blocks = new Map<Op, readonly Op[]>();
  private isThreaded = false;

  constructor(private readonly context: Context) {
    this.body = context.body;
    this.values = new ValueWriter(context.body, context.uses, context.habits);
  }

  /** Gives the values that it yields. `isTile` if a loop carries vectors through it. */
  block(block: Block, isTile = false): readonly Value[] {
    const { ops } = block;
    const outer = this.values.folded;
    const all = ops.slice(0, -1).filter(({ name }) => name !== "affine.prefetch");
    for (const op of ops) this.blocks.set(op, ops);
    const isByLane = !this.values.lane && !needsScalars(block, isTile);
    // No expression may reach into a loop over lanes, or over one.
    const hasLanes =
      isByLane &&
      all.some(({ name, results }) => name === "affine.vector_store" || results.some((result) => widthOf(result) > 1));
    const folded = hasLanes ? new Set<Value>() : foldedIn(all, this.context.uses, false);
    for (let at = 0; at < all.length;) {
      const { run, width } = isByLane ? runAt(all.slice(at), isTile, this.body) : { run: [], width: 1 };
      this.values.folded = folded;
      if (run.length > 0) this.values.overLanes(run, width, (op) => this.write(op));
      else this.write(all[at]);
      at += Math.max(1, run.length);
    }
    this.values.folded = outer;
    return ops[ops.length - 1].operands;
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
      case "scf.execute_region":
        for (const each of results) this.values.declare(each, true);
        return this.values.assign(results, this.block(bodyOf(op)));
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
        return this.values.define(result, (lane) =>
          operationText(
            op,
            operands.map((operand, at) =>
              at === 0 && mustWaitForRun(op, this.context.definitions)
                ? this.values.held(operand, lane)
                : this.values.textOf(operand, lane),
            ),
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
      const offset =
        widthOf(value) > 1 ? shifted(this.values.lane ? body.term(this.values.lane) : ZERO, BigInt(lane)) : ZERO;
      return element(subscripts.map((form, dim) => (dim === subscripts.length - 1 ? sum(form, offset) : form)));
    };
    if (op.results.length > 0)
      return this.values.define(value, (lane) => primary(logicalKind ? `logical(${at(lane)})` : at(lane)));
    for (const lane of this.values.lanesIn(value)) {
      const { text } = this.values.textOf(value, lane);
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
    const { body, values } = this;
    const { habits } = this.context;
    const [lower, upper] = maps.map((name) => mapOf(op, name));
    const [counter, ...carried] = bodyOf(op).args;
    const from = body.extreme("max", body.applied(lower, op.operands));
    const to = body.extreme("min", body.applied(upper, op.operands.slice(lower.dims + lower.symbols)), -1n);
    const isTile = carried.some((value) => widthOf(value) > 1);
    const isInsideLanes = isTile && habits.vectorizesOuterLoops && runsLaneByLane(op);
    const isByLane = isInsideLanes || !needsScalars(bodyOf(op), isTile);
    initialValues(op).forEach((initial, at) => {
      const isJustBefore = this.blocks.get(this.context.definitions.get(initial) as Op) === this.blocks.get(op);
      values.start(op.results[at], initial, isByLane, isJustBefore);
      if (!isInsideLanes) values.alias(carried[at], op.results[at]);
    });
    for (const [next, value] of updatesIn(bodyOf(op), this.context.uses)) values.updates.set(next, value);
    const write = (last: Form): void => {
      const name = body.counter(counter.name ?? "i");
      body.setForm(counter, body.term(name));
      body.line(`do ${name} = ${body.spell(from)}, ${body.spell(last)}${step === 1n ? "" : `, ${step}`}`);
      body.indented(() => values.assign(carried, this.block(bodyOf(op), isTile)));
      body.line("end do");
      body.release(name);
    };
    if (isTile && !isByLane) for (const line of habits.overScalars) body.line(line);
    if (!isInsideLanes) return write(to);
    // The `max` changes nothing. It shows the compiler that the loop runs.
    body.line(`if (${body.spell(from)} <= ${body.spell(to)}) then`);
    body.indented(() =>
      values.aroundLoop(carried, op.results, bodyOf(op).ops, () => write(body.extreme("max", [from, to]))),
    );
    body.line("end if");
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
    for (const result of op.results) this.values.declare(result, true);
    body.line(`if (${condition}) then`);
    op.regions.forEach(({ blocks: [block] }, at) => {
      if (!block) return;
      if (at > 0) body.line("else");
      body.indented(() => this.values.assign(op.results, this.block(block)));
    });
    body.line("end if");
  }
}
