/**
 * Grounding: for each row that a relation could have under some decision, the formula over the choices under which it
 * does. Rules run over all possible rows, and each match contributes the conjunction of its atoms' formulas.
 */
import { Circuit, FALSE, TRUE, type Formula } from "./circuit.js";
import type { Codebook, Codes } from "./codes.js";
import { compile } from "./compile.js";
import type { Database } from "./database.js";
import { execute, type Store } from "./execute.js";
import type { Plan } from "./instructions.js";
import { named, type Conjunction, type Functor, type Program, type Relation, type Rule } from "./program.js";
import { settledBelow } from "./settled.js";
import type { Atom, Term } from "./syntax.js";
import { columnSet, firstColumns, NONE, Table, type Columns } from "./table.js";
import type { Tuple } from "./values.js";
import { withinLimit, WORK_PER_ROW, type Meter } from "./work.js";

export interface GroundRow {
  readonly tuple: Tuple;
  readonly when: Formula;
}

export interface GroundChoice extends GroundRow {
  readonly relation: string;
}

export interface Grounding {
  readonly circuit: Circuit;
  /** By order of declaration, then of derivation. `when` is a choice gate unless the rule itself reads a choice. */
  readonly choices: readonly GroundChoice[];
  rows(name: string): readonly GroundRow[];
}

/**
 * Rows that the database holds for choice relations are ignored. `wanted` names the relations that will be read, if
 * that is known; only the choices among them are then listed.
 */
export function ground(database: Database, wanted?: readonly string[]): Grounding {
  const { relations } = database.program;
  const grounder = new Grounder(database, wanted && sharedStart(database, wanted));
  const choices: GroundChoice[] = [];
  relations.forEach((relation, name) => {
    if (relation.choice && (wanted?.includes(name) ?? true))
      for (const { tuple, when } of grounder.rows(relation)) choices.push({ relation: name, tuple, when });
  });
  return { circuit: grounder.circuit, choices, rows: (name) => grounder.rows(named(relations, name)) };
}

/** By shared layer, and then by the relations that have been grounded. */
const starts = new WeakMap<Database, Map<string, Grounder | undefined>>();

/**
 * What the top layer cannot change, grounded in the shared layer below. It is the same however often it is used.
 * Nothing, if that is past the work limit: the top layer may never read the relation that is to blame.
 */
function sharedStart(database: Database, wanted: readonly string[]): Grounder | undefined {
  const { sharedBase } = database;
  if (!sharedBase) return undefined;
  const settled = settledBelow(database, wanted);
  const key = settled.map(({ id }) => id).join();
  const known = starts.get(sharedBase) ?? new Map<string, Grounder | undefined>();
  if (!known.has(key)) {
    const start = withinLimit(() => {
      const grounder = new Grounder(sharedBase);
      for (const relation of settled) grounder.table(relation);
      return grounder;
    });
    starts.set(sharedBase, known.set(key, start));
  }
  return known.get(key);
}

/** An atom that depends on a choice, and where a plan's frame holds its row's position or, if negated, its values. */
interface Premise {
  readonly relation: Relation;
  readonly negated: boolean;
  readonly columns: Columns;
  readonly places: readonly number[];
}

/** The plan leaves out negated premises. */
interface GroundPlan {
  readonly plan: Plan;
  readonly premises: readonly Premise[];
}

const plansByConjunction = new WeakMap<Conjunction, GroundPlan>();

function planOf(program: Program, rule: Rule, conjunction: Conjunction): GroundPlan {
  const known = plansByConjunction.get(conjunction);
  if (known) return known;
  const atoms = conjunction.filter(
    (each): each is Atom => each.kind === "atom" && program.dependsOnChoices(each.relation),
  );
  const notes: (Term | Atom)[] = [];
  const premises = atoms.map((atom) => {
    const { relation, terms, negated } = atom;
    const columns = columnSet([...terms.keys()].filter((column) => terms[column].kind !== "wildcard"));
    const places = (negated ? columns.map((column) => terms[column]) : [atom]).map((note) => notes.push(note) - 1);
    return { relation: named(program.relations, relation), negated, columns, places };
  });
  const certain = conjunction.filter((each) => !(each.kind === "atom" && each.negated && atoms.includes(each)));
  const plan = compile(program, certain, rule.head.terms, new Map(), notes);
  const inFrame = (premise: Premise): Premise => ({ ...premise, places: premise.places.map((at) => plan.noted[at]) });
  const result = { plan, premises: premises.map(inFrame) };
  plansByConjunction.set(conjunction, result);
  return result;
}

/** Rows, each with the formulas of which any one makes it hold. */
class Possible {
  /** By position in the table. */
  readonly reasons: Formula[][] = [];

  constructor(readonly table: Table) {}

  /** The row is what `codes` has in `places`. */
  add(codes: Codes, places: readonly number[], when: Formula): void {
    if (when === FALSE) return;
    const position = this.table.find(codes, places);
    if (position !== NONE) this.reasons[position].push(when);
    else this.reasons[this.table.append(codes, 0, places)] = [when];
  }

  /** Adds each row of a table, under the formula for its position. */
  addAll(table: Table, when: (position: number) => Formula): void {
    for (let at = 0; at < table.size; at++) this.add(table.codesAt(at), firstColumns(table.width), when(at));
  }

  /** The reasons of all rows that have, in `columns`, what `codes` has in `places`. */
  matching(columns: Columns, codes: Codes, places: readonly number[], meter: Meter): Formula[] {
    const found: Formula[] = [];
    for (let at = NONE; (at = this.table.seek(columns, codes, places, at)) !== NONE;) {
      meter.spend(1);
      for (const reason of this.reasons[at]) found.push(reason);
    }
    return found;
  }
}

class Grounder implements Store {
  readonly circuit: Circuit;
  readonly codebook: Codebook;
  readonly tables: (Table | undefined)[];
  /** By relation. Here each row has one reason. */
  private readonly finished: (Possible | undefined)[];

  constructor(
    private readonly database: Database,
    start?: Grounder,
  ) {
    const { size } = database.program.relations;
    this.circuit = new Circuit(start?.circuit);
    this.codebook = database.codebook;
    this.tables = new Array<Table | undefined>(size).fill(undefined);
    this.finished = start?.finished.slice() ?? new Array<Possible | undefined>(size).fill(undefined);
  }

  rows(relation: Relation): GroundRow[] {
    if (!relation.dependsOnChoices) return this.table(relation).rows.map((tuple) => ({ tuple, when: TRUE }));
    const { table, reasons } = this.possible(relation);
    return table.rows.map((tuple, position) => ({ tuple, when: reasons[position][0] }));
  }

  table(relation: Relation): Table {
    const table = relation.dependsOnChoices ? this.possible(relation).table : this.database.table(relation);
    return (this.tables[relation.id] = table);
  }

  results(functor: Functor, codes: Codes, places: readonly number[], meter?: Meter): Table {
    return this.database.results(functor, codes, places, meter);
  }

  private possible(relation: Relation): Possible {
    const known = this.finished[relation.id];
    if (known) return known;
    const result = this.derive(relation);
    const { reasons } = result;
    for (let position = 0; position < reasons.length; position++) {
      if (reasons[position].length === 1 && !relation.choice) continue;
      const when = this.circuit.or(reasons[position]);
      reasons[position] = [relation.choice ? this.circuit.and([when, this.circuit.choice()]) : when];
    }
    this.finished[relation.id] = result;
    return result;
  }

  private derive(relation: Relation): Possible {
    const { key, columns } = relation.declaration;
    const meter = this.database.meter();
    let rows = this.blank(columns.length);
    if (!relation.choice) rows.addAll(this.database.supplied(relation), () => TRUE);
    const rules = this.database.rulesOf(relation);
    for (const rank of new Set(rules.map((rule) => rule.rank))) {
      const own = key && rank > 0 ? this.blank(columns.length) : rows;
      for (const rule of rules) if (rule.rank === rank) this.addMatches(rule, own, meter);
      if (key && rank > 0) rows = this.replace(rows, own, columnSet(key), meter);
    }
    return rows;
  }

  private blank(width: number): Possible {
    return new Possible(new Table(width, this.codebook));
  }

  /** An earlier file's row holds only where no row of the later file has its key. */
  private replace(earlier: Possible, later: Possible, key: Columns, meter: Meter): Possible {
    const { circuit } = this;
    const result = this.blank(earlier.table.width);
    result.addAll(earlier.table, (position) => {
      const replaced = circuit.or(later.matching(key, earlier.table.codesAt(position), key, meter));
      return circuit.and([circuit.or(earlier.reasons[position]), -replaced]);
    });
    result.addAll(later.table, (position) => circuit.or(later.reasons[position]));
    return result;
  }

  private formulaOf({ relation, negated, columns, places }: Premise, frame: Codes, meter: Meter): Formula {
    const possible = this.possible(relation);
    if (!negated) return possible.reasons[frame[places[0]] | 0][0];
    return -this.circuit.or(possible.matching(columns, frame, places, meter));
  }

  private addMatches(rule: Rule, rows: Possible, meter: Meter): void {
    meter.task = rule;
    for (const conjunction of rule.alternatives) {
      const { plan, premises } = planOf(this.database.program, rule, conjunction);
      execute(plan, this, meter, (frame, outputs) => {
        meter.spend(WORK_PER_ROW);
        const when =
          premises.length === 1
            ? this.formulaOf(premises[0], frame, meter)
            : this.circuit.and(premises.map((premise) => this.formulaOf(premise, frame, meter)));
        rows.add(frame, outputs, when);
        return false;
      });
    }
  }
}
