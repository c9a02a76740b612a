/** Compiles an ordered conjunction to instructions over a frame of slots. */
import { blankCodes, codebookOf, type Codebook } from "./codes.js";
import { ARITHMETIC, Instruction, Opcode, type Match, type Plan } from "./instructions.js";
import { bindingTerms } from "./order.js";
import { named, type Aggregation, type Condition, type Conjunction, type Program } from "./program.js";
import { isVariable, variablesIn, type Atom, type Comparison, type Term, type Variable } from "./syntax.js";
import { columnSet } from "./table.js";
import { BUILTINS, type Bindings, type Value } from "./values.js";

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
  const builder = new PlanBuilder(codebookOf(program));
  const bound = new Map([...given].map(([name, value]) => [name, builder.constant(value)]));
  const compiler = new Compiler(program, builder, bound, wanted);
  compiler.add(conjunction);
  const slots = outputs.map((term) => compiler.slotOf(term));
  const noted = notes.map((note) => (note.kind === "atom" ? compiler.positionSlot(note) : compiler.slotOf(note)));
  builder.add(Opcode.emit);
  return { instructions: builder.instructions, frame: builder.frame, outputs: slots, noted };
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
  min: { operator: "min", empty: NaN },
  max: { operator: "max", empty: NaN },
} as const;

const ORDERS = { "<": Opcode.less, ">": Opcode.less, "<=": Opcode.notLess, ">=": Opcode.notLess } as const;

/** A plan as it is being written. */
class PlanBuilder {
  readonly instructions: Instruction[] = [];
  readonly frame = blankCodes().slice(0, 1);
  /** The latest instruction that may hold in another way. */
  back = -1;

  constructor(private readonly codebook: Codebook) {}

  slot(): number {
    return this.frame.push(0) - 1;
  }

  constant(value: Value): number {
    return this.frame.push(this.codebook.encode(value)) - 1;
  }

  add(opcode: Opcode, target = 0, left = 0, right = 0): Instruction {
    const instruction = new Instruction(opcode, this.back, target, left, right);
    this.instructions.push(instruction);
    return instruction;
  }

  /** Later instructions that fail come back to the one just added. */
  branch(): void {
    this.back = this.instructions.length - 1;
  }

  compute(operator: string, target: number, left: number, right: number): number {
    this.add(ARITHMETIC[operator] ?? Opcode.apply, target, left, right).operation = BUILTINS[operator].apply;
    return target;
  }
}

class Compiler {
  private readonly positions = new Map<Atom, number>();

  constructor(
    private readonly program: Program,
    private readonly builder: PlanBuilder,
    /** The slots of the variables that are bound so far. */
    private readonly slots: Map<string, number>,
    /** Absent in an aggregate, where each value of a wildcard counts. */
    private readonly outputs?: readonly Term[],
  ) {}

  add(conjunction: Conjunction): void {
    for (const condition of conjunction) this.addCondition(condition);
  }

  /** The slot that holds the term's value, adding instructions to compute it if need be. */
  slotOf(term: Term): number {
    const { builder } = this;
    if (term.kind === "constant") return builder.constant(term.value);
    if (term.kind !== "operation") return named(this.slots, term.name);
    const operands = term.operands.map((operand) => this.slotOf(operand));
    if (operands.length === 1) {
      if (term.operator === "-") operands.unshift(builder.constant(0));
      else operands.push(builder.constant(BUILTINS[term.operator].unit ?? 0));
    }
    return operands.reduce((left, right) => builder.compute(term.operator, builder.slot(), left, right));
  }

  positionSlot(atom: Atom): number {
    const slot = this.positions.get(atom) ?? this.builder.slot();
    this.positions.set(atom, slot);
    return slot;
  }

  private isKnown(term: Term): boolean {
    return isVariable(term) ? this.slots.has(term.name) : variablesIn([term]).every(({ name }) => this.slots.has(name));
  }

  private isRead(term: Term): boolean {
    if (term.kind !== "wildcard" || !this.outputs) return true;
    return this.outputs.some((output) => output.kind === "wildcard" && output.name === term.name);
  }

  private addCondition(condition: Condition): void {
    const { builder } = this;
    switch (condition.kind) {
      case "atom":
        return this.addMatch(condition.terms, (match) => {
          const lookup = this.addLookup(condition.negated, this.positionSlot(condition), match);
          lookup.atom = condition;
          lookup.relation = named(this.program.relations, condition.relation);
        });
      case "call": {
        const slots = condition.terms.map((term) => this.slotOf(term));
        return this.addMatch(condition.results, (match) => {
          const call = builder.add(Opcode.call, builder.slot());
          call.functor = named(this.program.functors, condition.functor);
          call.knownSlots = slots;
          this.addLookup(condition.negated, call.target, match);
        });
      }
      case "comparison":
        return this.addComparison(condition);
      case "range": {
        const [low, high] = [this.slotOf(condition.low), this.slotOf(condition.high)];
        return this.addMatch([condition.result], ({ knownSlots, freeSlots }) => {
          if (knownSlots.length > 0) builder.add(Opcode.within, knownSlots[0], low, high);
          else {
            builder.add(Opcode.countUp, freeSlots[0] ?? builder.slot(), low, high);
            builder.branch();
          }
        });
      }
      case "aggregate":
        return this.unify(condition.result, this.aggregate(condition));
    }
  }

  private addLookup(negated: boolean, target: number, match: Match): Instruction {
    const lookup = Object.assign(this.builder.add(negated ? Opcode.absent : Opcode.join, target), match);
    // With no column to copy, one row is as good as many.
    if (!negated && match.free.length > 0) this.builder.branch();
    return lookup;
  }

  private addMatch(terms: readonly Term[], add: (match: Match) => void): void {
    const known: number[] = [];
    const free: number[] = [];
    terms.forEach((term, column) => {
      if (this.isKnown(term)) known.push(column);
      else if (this.isRead(term)) free.push(column);
    });
    const knownSlots = known.map((column) => this.slotOf(terms[column]));
    const freeSlots = free.map(() => this.builder.slot());
    add({ known: columnSet(known), knownSlots, free, freeSlots });
    // Variables come first, since the expressions beside them may use them.
    free.forEach((column, i) => isVariable(terms[column]) && this.unify(terms[column], freeSlots[i]));
    free.forEach((column, i) => isVariable(terms[column]) || this.unify(terms[column], freeSlots[i]));
  }

  private addComparison({ operator, left, right }: Comparison): void {
    if (operator !== "=") {
      const [a, b] = [this.slotOf(left), this.slotOf(right)];
      if (operator === "!=") this.builder.add(Opcode.differs, 0, a, b);
      else if (operator === "<" || operator === ">=") this.builder.add(ORDERS[operator], 0, a, b);
      else this.builder.add(ORDERS[operator], 0, b, a);
    } else if (this.isKnown(right)) this.unify(left, this.slotOf(right));
    else this.unify(right, this.slotOf(left));
  }

  private unify(term: Term, slot: number): void {
    if (isVariable(term) && !this.slots.has(term.name)) this.slots.set(term.name, slot);
    else this.builder.add(Opcode.equals, 0, this.slotOf(term), slot);
  }

  /** The slot of the total. A binding for which the aggregated expression has no value is left out. */
  private aggregate({ operator, value, alternatives, shared, at }: Aggregation): number {
    const { builder } = this;
    const { back } = builder;
    const total = builder.slot();
    builder.add(Opcode.copy, total, builder.constant(FOLDS[operator].empty));
    // One conjunction never yields a binding twice, but two may yield the same.
    const seen = new Map<string, number>();
    for (const conjunction of alternatives) {
      const exhaust = builder.add(Opcode.exhaust);
      builder.branch();
      const inner = new Compiler(this.program, builder, new Map(shared.map((name) => [name, named(this.slots, name)])));
      inner.add(conjunction);
      const valueSlot = inner.slotOf(value ?? { kind: "constant", value: 1, at });
      if (alternatives.length > 1) {
        const locals = boundBy(conjunction)
          .map(({ name }) => name)
          .filter((name) => !shared.includes(name))
          .sort();
        const slot = seen.get(locals.join()) ?? builder.slot();
        seen.set(locals.join(), slot);
        builder.add(Opcode.unseen, slot).knownSlots = locals.map((name) => named(inner.slots, name));
      }
      builder.compute(FOLDS[operator].operator, total, total, valueSlot);
      builder.add(Opcode.fail);
      exhaust.target = builder.instructions.length;
      builder.back = back;
    }
    for (const slot of seen.values()) builder.add(Opcode.forget, slot);
    // The least or greatest of nothing is still NaN, which fails this.
    if (Number.isNaN(FOLDS[operator].empty)) builder.add(Opcode.equals, 0, total, total);
    return total;
  }
}
