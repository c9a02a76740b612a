/** Runs the rules of one relation, or of one cycle of relations, to the end. */
import { compile, execute, type Plan } from "./compile.js";
import { named, type Program, type Relation, type Rule } from "./program.js";
import type { Recent, Store } from "./steps.js";
import { columnSet, NONE, Table } from "./table.js";
import type { Tuple } from "./values.js";
import { WORK_PER_ROW, type Meter } from "./work.js";

const plansByRule = new WeakMap<Rule, readonly Plan[]>();

function plansOf(program: Program, rule: Rule): readonly Plan[] {
  let plans = plansByRule.get(rule);
  if (!plans) {
    plans = rule.alternatives.map((conjunction) => compile(program, conjunction, rule.head.terms));
    plansByRule.set(rule, plans);
  }
  return plans;
}

export class Evaluator {
  constructor(
    private readonly program: Program,
    private readonly store: Store,
    private readonly meter: Meter,
  ) {}

  /** `table` starts with the rows that layers supply. */
  relation({ rules, declaration }: Relation, table: Table): Table {
    if (declaration.key) return this.keyed(rules, declaration.key, table);
    this.derive(rules, table);
    return table;
  }

  /** Semi-naive evaluation. The store must already hold the tables of the cycle, which grow in place. */
  cycle(relations: readonly Relation[]): void {
    let recent: Map<string, Table> | undefined;
    do {
      const added = new Map(relations.map((relation) => [relation.declaration.name, this.round(relation, recent)]));
      for (const relation of relations) {
        const table = this.store.table(relation);
        table.roundEnds ??= [table.rows.length];
        for (const row of named(added, relation.declaration.name).rows) table.append(row);
        table.roundEnds.push(table.rows.length);
      }
      recent = added;
    } while ([...recent.values()].some((table) => table.rows.length > 0));
  }

  /** The new rows that follow from a recent one or, in the first round, from any. */
  private round(relation: Relation, recent: ReadonlyMap<string, Table> | undefined): Table {
    const known = this.store.table(relation);
    const added = new Table();
    const emit = (row: Tuple): boolean => !known.find(row) && this.keep(row, added);
    for (const rule of relation.rules) {
      this.meter.task = rule;
      plansOf(this.program, rule).forEach((plan, index) => {
        if (!recent) return this.run(plan, emit);
        for (const atom of rule.alternatives[index]) {
          if (atom.kind !== "atom") continue;
          const table = recent.get(atom.relation);
          if (table && table.rows.length > 0) this.run(plan, emit, { atom, table });
        }
      });
    }
    return added;
  }

  /** The rows of each file replace those of earlier files that have the same key. */
  private keyed(rules: readonly Rule[], key: readonly number[], supplied: Table): Table {
    const columns = columnSet(key);
    let rows: readonly Tuple[] = [];
    const result = new Table();
    for (const rank of new Set([0, ...rules.map((rule) => rule.rank)])) {
      const own = rank === 0 ? supplied : new Table();
      this.derive(
        rules.filter((rule) => rule.rank === rank),
        own,
      );
      rows = [...rows.filter((row) => own.seek(columns, row, columns) === NONE), ...own.rows];
    }
    for (const row of rows) result.append(row);
    return result;
  }

  private derive(rules: readonly Rule[], table: Table): void {
    const emit = (row: Tuple): boolean => this.keep(row, table);
    for (const rule of rules) {
      this.meter.task = rule;
      for (const plan of plansOf(this.program, rule)) this.run(plan, emit);
    }
  }

  private run(plan: Plan, emit: (row: Tuple) => boolean, recent?: Recent): void {
    execute(plan, this.store, this.meter, emit, recent);
  }

  /** Always false, so that the run goes on. */
  private keep(row: Tuple, table: Table): false {
    if (table.add(row)) this.meter.spend(WORK_PER_ROW);
    return false;
  }
}
