/** Runs the rules of one relation, or of one cycle of relations, to the end. */
import { compile } from "./compile.js";
import { execute, type Emit, type Store } from "./execute.js";
import type { Plan } from "./instructions.js";
import { startingAt } from "./order.js";
import { named, type Program, type Relation, type Rule } from "./program.js";
import type { Atom } from "./syntax.js";
import { columnSet, firstColumns, NONE, Table } from "./table.js";
import { WORK_PER_ROW, type Meter } from "./work.js";

const plansByRules = new WeakMap<readonly Rule[], readonly (readonly Plan[])[]>();

/** By rule, and then by alternative. */
function plansOf(program: Program, rules: readonly Rule[]): readonly (readonly Plan[])[] {
  let plans = plansByRules.get(rules);
  if (!plans) {
    plans = rules.map(({ alternatives, head }) => alternatives.map((each) => compile(program, each, head.terms)));
    plansByRules.set(rules, plans);
  }
  return plans;
}

/** A rule's alternative, for the rows that one of its atoms has gained. `member` is that atom's place in the cycle. */
interface Sequel {
  readonly rule: Rule;
  readonly plan: Plan;
  readonly atom: Atom;
  readonly member: number;
}

const sequelsByRules = new WeakMap<readonly Rule[], readonly Sequel[]>();

function sequelsOf(program: Program, relation: Relation, rules: readonly Rule[]): readonly Sequel[] {
  let sequels = sequelsByRules.get(rules);
  if (!sequels) {
    sequels = rules.flatMap((rule) =>
      rule.alternatives.flatMap((conjunction) =>
        conjunction.flatMap((atom) => {
          if (atom.kind !== "atom") return [];
          const member = relation.cycle.indexOf(named(program.relations, atom.relation));
          if (member < 0) return [];
          return { rule, atom, member, plan: compile(program, startingAt(conjunction, atom), rule.head.terms) };
        }),
      ),
    );
    sequelsByRules.set(rules, sequels);
  }
  return sequels;
}

export class Evaluator {
  constructor(
    private readonly program: Program,
    private readonly store: Store,
    private readonly meter: Meter,
    private readonly rulesOf: (relation: Relation) => readonly Rule[],
  ) {}

  /** `table` starts with the rows that layers supply. */
  relation(relation: Relation, table: Table): Table {
    const { key } = relation.declaration;
    if (key) return this.keyed(relation, key, table);
    this.derive(relation, this.keeper(table));
    return table;
  }

  /** Semi-naive evaluation. The store must already hold the tables of the cycle, which grow in place. */
  cycle(relations: readonly Relation[]): void {
    let recent: readonly Table[] | undefined;
    do {
      const added = relations.map((relation) => this.round(relation, recent));
      relations.forEach((relation, index) => {
        const table = this.store.table(relation);
        table.roundEnds ??= [table.size];
        table.appendAll(added[index]);
        table.roundEnds.push(table.size);
      });
      recent = added;
    } while (recent.some((table) => table.size > 0));
  }

  /** The new rows that follow from a recent one of the cycle or, in the first round, from any. */
  private round(relation: Relation, recent: readonly Table[] | undefined): Table {
    const known = this.store.table(relation);
    const added = new Table(known.width, this.store.codebook);
    const keep = this.keeper(added);
    const emit: Emit = (frame, outputs) => known.find(frame, outputs) === NONE && keep(frame, outputs);
    if (!recent) this.derive(relation, emit);
    else {
      for (const { rule, plan, atom, member } of sequelsOf(this.program, relation, this.rulesOf(relation))) {
        this.meter.task = rule;
        if (recent[member].size > 0) execute(plan, this.store, this.meter, emit, { atom, table: recent[member] });
      }
    }
    return added;
  }

  /** The rows of each file replace those of earlier files that have the same key. */
  private keyed(relation: Relation, key: readonly number[], supplied: Table): Table {
    const { width } = supplied;
    let rows = supplied;
    this.derive(relation, this.keeper(rows), 0);
    for (const rank of new Set(relation.rules.map((rule) => rule.rank))) {
      if (rank === 0) continue;
      const [own, kept] = [new Table(width, this.store.codebook), new Table(width, this.store.codebook)];
      const columns = columnSet(key);
      this.derive(relation, this.keeper(own), rank);
      for (let at = 0; at < rows.size; at++) {
        const row = rows.codesAt(at);
        if (own.seek(columns, row, columns, NONE) === NONE) kept.append(row, 0, firstColumns(width));
      }
      kept.appendAll(own);
      rows = kept;
    }
    return rows;
  }

  /** Runs the relation's rules, or those of one rank. */
  private derive(relation: Relation, emit: Emit, rank?: number): void {
    const { store, meter } = this;
    const rules = this.rulesOf(relation);
    const plans = plansOf(this.program, rules);
    for (let index = 0; index < rules.length; index++) {
      if (rank !== undefined && rules[index].rank !== rank) continue;
      meter.task = rules[index];
      for (let i = 0; i < plans[index].length; i++) execute(plans[index][i], store, meter, emit);
    }
  }

  private keeper(table: Table): Emit {
    return (frame, outputs) => {
      if (table.add(frame, outputs)) this.meter.spend(WORK_PER_ROW);
      return false;
    };
  }
}
