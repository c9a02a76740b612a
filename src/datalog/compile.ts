/** Compiles an ordered conjunction to a chain of closures over a frame of slots. */
import { bindingTerms } from "./order.js";
import { named, type Aggregation, type Condition, type Conjunction, type Program } from "./program.js";
import * as steps from "./steps.js";
import type { Expression, Link, Match, Recent, Run, Step, Store } from "./steps.js";
import { isVariable, variablesIn, type Atom, type Comparison, type Term, type Variable } from "./syntax.js";
import { columnSet, Table } from "./table.js";
import { BUILTINS, interned, type Bindings, type Tuple, type Value } from "./values.js";
import { WORK_PER_ROW, type Meter } from "./work.js";

export interface Plan {
  /** The frame at the start of a run: the given values, then constants and blanks. */
  readonly frame: Tuple;
  readonly start: Step;
  /** The slots of the notes. */
  readonly noted: readonly number[];
}

/**
 * A plan that emits the values of `outputs` for each way that the conjunction holds. The frame then holds each of the
 * `notes` too: the value of a term, or the position in its table of the row that an atom of the conjunction matched.
 */
export function compile(
  program: Program,
  conjunction: Conjunction,
  outputs: readonly Term[],
  given: Bindings = new Map(),
  notes: readonly (Term | Atom)[] = [],
): Plan {
  const wanted = [...outputs, ...notes.flatMap((note) => (note.kind === "atom" ? note.terms : note))];
  const frame = [...given.values()];
  const compiler = new Compiler(program, frame, new Map([...given.keys()].map((name, slot) => [name, slot])), wanted);
  compiler.add(conjunction);
  const slots = outputs.map((term) => compiler.slotOf(term));
  const noted = notes.map((note) => (note.kind === "atom" ? compiler.positionSlot(note) : compiler.slotOf(note)));
  // One string makes V8 store every plan's frame in the same way.
  frame.push("");
  return { frame, noted, start: compiler.finish((run) => run.emit(steps.gather(run.frame, slots), run.frame)) };
}

/** Whether `emit` stopped the run, which it does by returning true. */
export function execute(plan: Plan, store: Store, meter: Meter, emit: Run["emit"], recent?: Recent): boolean {
  return plan.start({ frame: plan.frame.slice(), store, meter, recent, emit });
}

/** The variables and wildcards that the conjunction binds, each once, in order. */
export function boundBy(conjunction: Conjunction): Variable[] {
  const variables = conjunction.flatMap(bindingTerms).filter(isVariable);
  return [...new Map(variables.map((variable) => [variable.name, variable])).values()];
}

const FOLDS = {
  count: { operator: "+", empty: 0 },
  sum: { operator: "+", empty: 0 },
  product: { operator: "*", empty: 1 },
  min: { operator: "min", empty: undefined },
  max: { operator: "max", empty: undefined },
} as const;

class Compiler {
  private readonly links: Link[] = [];
  private readonly positions = new Map<Atom, number>();

  constructor(
    private readonly program: Program,
    private readonly frame: Value[],
    /** The slots of the variables that are bound so far. */
    private readonly slots: Map<string, number>,
    /** Absent in an aggregate, where each value of a wildcard counts. */
    private readonly outputs?: readonly Term[],
  ) {}

  add(conjunction: Conjunction): void {
    for (const condition of conjunction) this.addCondition(condition);
  }

  finish(last: Step): Step {
    return this.links.reduceRight((next, link) => link(next), last);
  }

  /** The slot that holds the term's value, adding a step to compute it if need be. */
  slotOf(term: Term): number {
    if (term.kind === "constant")
      return this.newSlot(typeof term.value === "string" ? interned(term.value) : term.value);
    if (term.kind !== "operation") return named(this.slots, term.name);
    const slot = this.newSlot();
    this.links.push(steps.assign(slot, this.expression(term)));
    return slot;
  }

  positionSlot(atom: Atom): number {
    const slot = this.positions.get(atom) ?? this.newSlot();
    this.positions.set(atom, slot);
    return slot;
  }

  private newSlot(value: Value = 0): number {
    return this.frame.push(value) - 1;
  }

  private isKnown(term: Term): boolean {
    return isVariable(term) ? this.slots.has(term.name) : variablesIn([term]).every(({ name }) => this.slots.has(name));
  }

  private isRead(term: Term): boolean {
    if (term.kind !== "wildcard" || !this.outputs) return true;
    return this.outputs.some((output) => output.kind === "wildcard" && output.name === term.name);
  }

  private addCondition(condition: Condition): void {
    switch (condition.kind) {
      case "atom": {
        const relation = named(this.program.relations, condition.relation);
        return this.addMatch(condition.terms, (match) =>
          condition.negated
            ? steps.absent(relation, match)
            : steps.join(condition, relation, match, this.positionSlot(condition)),
        );
      }
      case "call": {
        const functor = named(this.program.functors, condition.functor);
        const slots = condition.terms.map((term) => this.slotOf(term));
        return this.addMatch(condition.results, (match) =>
          condition.negated ? steps.fails(functor, slots) : steps.call(functor, slots, match),
        );
      }
      case "comparison":
        return this.addComparison(condition);
      case "range": {
        const [low, high] = [this.slotOf(condition.low), this.slotOf(condition.high)];
        return this.addMatch([condition.result], ({ knownSlots, freeSlots }) =>
          knownSlots.length > 0
            ? steps.within(knownSlots[0], low, high)
            : steps.countUp(freeSlots[0] ?? this.newSlot(), low, high),
        );
      }
      case "aggregate": {
        const slot = this.newSlot();
        this.links.push(steps.assign(slot, this.aggregate(condition)));
        return this.unify(condition.result, slot);
      }
    }
  }

  private addMatch(terms: readonly Term[], link: (match: Match) => Link): void {
    const known: number[] = [];
    const free: number[] = [];
    terms.forEach((term, column) => {
      if (this.isKnown(term)) known.push(column);
      else if (this.isRead(term)) free.push(column);
    });
    const knownSlots = known.map((column) => this.slotOf(terms[column]));
    const freeSlots = free.map(() => this.newSlot());
    this.links.push(link({ known: columnSet(known), knownSlots, free, freeSlots }));
    // Variables come first, since the expressions beside them may use them.
    free.forEach((column, i) => isVariable(terms[column]) && this.unify(terms[column], freeSlots[i]));
    free.forEach((column, i) => isVariable(terms[column]) || this.unify(terms[column], freeSlots[i]));
  }

  private addComparison({ operator, left, right }: Comparison): void {
    if (operator !== "=") this.links.push(steps.compare(operator, this.slotOf(left), this.slotOf(right)));
    else if (this.isKnown(right)) this.unify(left, this.slotOf(right));
    else this.unify(right, this.slotOf(left));
  }

  private unify(term: Term, slot: number): void {
    if (isVariable(term) && !this.slots.has(term.name)) this.slots.set(term.name, slot);
    else this.links.push(steps.compare("=", this.slotOf(term), slot));
  }

  private expression(term: Term): Expression {
    if (term.kind !== "operation") {
      const slot = this.slotOf(term);
      return (run) => run.frame[slot];
    }
    const { apply, unit } = BUILTINS[term.operator];
    const operands = term.operands.map((operand) => this.expression(operand));
    if (operands.length === 1) {
      if (term.operator === "-") operands.unshift(() => 0);
      else operands.push(() => unit);
    }
    return operands.reduce((left, right) => (run) => {
      const a = left(run);
      const b = right(run);
      return a === undefined || b === undefined ? undefined : apply(a, b, run.meter);
    });
  }

  /** A binding for which the aggregated expression has no value is left out. */
  private aggregate({ operator, value, alternatives, shared, at }: Aggregation): Expression {
    const { apply } = BUILTINS[FOLDS[operator].operator];
    // No aggregate is entered again while it runs, since none is in a cycle, so one total serves all runs.
    let total: Value | undefined;
    // One conjunction never yields a binding twice, but two may yield the same.
    let seen: Map<string, Table> | undefined;
    const starts = alternatives.map((conjunction) => {
      const inner = new Compiler(
        this.program,
        this.frame,
        new Map(shared.map((name) => [name, named(this.slots, name)])),
      );
      inner.add(conjunction);
      const valueSlot = inner.slotOf(value ?? { kind: "constant", value: 1, at });
      const locals = boundBy(conjunction)
        .map(({ name }) => name)
        .filter((name) => !shared.includes(name))
        .sort();
      const [signature, slots] = [locals.join(), locals.map((name) => named(inner.slots, name))];
      return inner.finish(({ frame, meter }) => {
        if (seen) {
          const bindings = seen.get(signature) ?? new Table();
          seen.set(signature, bindings);
          if (!bindings.add(steps.gather(frame, slots))) return false;
          meter.spend(WORK_PER_ROW);
        }
        total = total === undefined ? frame[valueSlot] : (apply(total, frame[valueSlot], meter) ?? total);
        return false;
      });
    });
    return (run) => {
      total = FOLDS[operator].empty;
      seen = starts.length > 1 ? new Map() : undefined;
      for (const start of starts) start(run);
      return total;
    };
  }
}
