/** A program with facts. Relations are evaluated when first read, in the lowest layer that can affect them. */
import { UserError } from "../source.js";
import { blankCodes, codebookOf, type Codebook, type Codes } from "./codes.js";
import { Evaluator } from "./evaluate.js";
import type { Store } from "./execute.js";
import { named, type Functor, type Program, type Relation, type Rule } from "./program.js";
import { firstColumns, NONE, Table } from "./table.js";
import { normalize, type Pattern, type Tuple, type Value } from "./values.js";
import { Meter, WORK_PER_CALL, type Task } from "./work.js";

export type { Tuple, Value };

/** Names that the program does not declare are ignored, so a layer suits any rule base. */
export interface Layer {
  /** Rows of input and choice relations, added to those of the layers below. A function is called on first use. */
  readonly facts: Readonly<Record<string, readonly Tuple[] | (() => readonly Tuple[])>>;
  /** Each is called once for the same arguments. One that no layer supplies gives no rows. */
  readonly functors?: Readonly<Record<string, (...values: Value[]) => readonly Tuple[] | boolean>>;
  /** For some relations, those of their rules that count in this layer and above. */
  readonly rules?: ReadonlyMap<Relation, readonly Rule[]>;
  /** Many layers will lie on this one, so what they cannot change is grounded only once for all of them. */
  readonly isShared?: boolean;
}

const DEFAULT_WORK_LIMIT = 10_000_000;
const PASSED: readonly Tuple[] = [[]];
const FAILED: readonly Tuple[] = [];

/** The calls made so far to one functor. */
interface Memo {
  readonly calls: Table;
  /** By position in `calls`. */
  readonly results: Table[];
}

export class Database implements Store {
  readonly codebook: Codebook;
  readonly tables: (Table | undefined)[];
  /** By relation: whether this layer can change its rows. */
  readonly affected: readonly boolean[];
  private readonly nothing: Table;
  private readonly memos = new Map<Functor, Memo>();
  private readonly computedFacts = new Map<string, readonly Tuple[]>();

  /** The work limit applies to each relation, or cycle of relations, on its own. */
  static create(program: Program, { workLimit = DEFAULT_WORK_LIMIT }: { workLimit?: number } = {}): Database {
    return new Database(program, workLimit, { facts: {} }, undefined);
  }

  private constructor(
    readonly program: Program,
    private readonly workLimit: number,
    private readonly layer: Layer,
    private readonly parent: Database | undefined,
  ) {
    this.codebook = codebookOf(program);
    this.nothing = parent?.nothing ?? new Table(0, this.codebook);
    this.tables = new Array<Table | undefined>(program.relations.size).fill(undefined);
    this.affected = affectedBy(program, layer);
  }

  extend(layer: Layer): Database {
    return new Database(this.program, this.workLimit, layer, this);
  }

  /** The layer below, if it is shared. */
  get sharedBase(): Database | undefined {
    return this.parent?.layer.isShared ? this.parent : undefined;
  }

  rulesOf(relation: Relation): readonly Rule[] {
    return this.layer.rules?.get(relation) ?? this.parent?.rulesOf(relation) ?? relation.rules;
  }

  rows(name: string): readonly Tuple[] {
    return this.table(named(this.program.relations, name)).rows;
  }

  match(name: string, pattern: Pattern): readonly Tuple[] {
    const normal = pattern.map((value) => (typeof value === "bigint" ? normalize(value) : value));
    return this.table(named(this.program.relations, name)).match(normal);
  }

  /** Whether something has asked this layer for the relation. */
  hasRead(relation: Relation): boolean {
    return this.tables[relation.id] !== undefined;
  }

  table(relation: Relation): Table {
    return this.tables[relation.id] ?? (this.tables[relation.id] = this.evaluate(relation));
  }

  call(functor: Functor, values: Tuple): readonly Tuple[] {
    const codes = values.map((value) => this.codebook.encode(value));
    return this.results(functor, codes, firstColumns(codes.length)).rows;
  }

  results(functor: Functor, codes: Codes, places: readonly number[], meter?: Meter): Table {
    const { codebook } = this;
    let memo = this.memos.get(functor);
    const { functors } = this.layer;
    if (!functors || (!memo && !Object.hasOwn(functors, functor.name))) {
      return this.parent?.results(functor, codes, places, meter) ?? new Table(functor.results.length, codebook);
    }
    if (!memo) this.memos.set(functor, (memo = { calls: new Table(places.length, codebook), results: [] }));
    const earlier = memo.calls.find(codes, places);
    if (earlier !== NONE) return memo.results[earlier];
    meter?.spend(WORK_PER_CALL);
    const answer = functors[functor.name](...codebook.gather(codes, places));
    const rows = answer === true ? PASSED : answer === false ? FAILED : answer;
    const table =
      rows.length === 0 ? this.nothing : addRows(new Table(functor.results.length, codebook), rows, functor.name);
    memo.results[memo.calls.append(codes, 0, places)] = table;
    return table;
  }

  /** A new table of the rows that the layers give the relation. */
  supplied(relation: Relation): Table {
    const { name, columns } = relation.declaration;
    if (!takesFacts(relation) || !this.parent) return new Table(columns.length, this.codebook);
    const table = this.parent.supplied(relation);
    return Object.hasOwn(this.layer.facts, name) ? addRows(table, this.facts(name), name) : table;
  }

  meter(task?: Task): Meter {
    return new Meter(this.workLimit, task);
  }

  private facts(name: string): readonly Tuple[] {
    const facts = this.layer.facts[name];
    if (typeof facts !== "function") return facts;
    const rows = this.computedFacts.get(name) ?? facts();
    this.computedFacts.set(name, rows);
    return rows;
  }

  private evaluate(relation: Relation): Table {
    if (this.parent && !this.affected[relation.id]) return this.parent.table(relation);
    if (relation.choice || relation.rules.length === 0) return this.supplied(relation);
    const evaluator = new Evaluator(this.program, this, this.meter(), (each) => this.rulesOf(each));
    if (relation.cycle.length === 0) return evaluator.relation(relation, this.supplied(relation));
    try {
      for (const member of relation.cycle) this.tables[member.id] = this.supplied(member);
      evaluator.cycle(relation.cycle);
      return this.table(relation);
    } catch (error) {
      // Unfinished tables must not pass for finished ones.
      for (const member of relation.cycle) this.tables[member.id] = undefined;
      throw error;
    }
  }
}

const affectedByNames = new WeakMap<Program, Map<string, readonly boolean[]>>();

/** The answer depends only on the layer's names, which are much the same from one layer to the next. */
function affectedBy(program: Program, { facts, functors = {}, rules }: Layer): readonly boolean[] {
  const narrowed = [...(rules?.keys() ?? [])];
  const key = `${Object.keys(facts).join()};${Object.keys(functors).join()};${narrowed.map(({ id }) => id).join()}`;
  const byNames = affectedByNames.get(program) ?? new Map<string, readonly boolean[]>();
  const known = byNames.get(key);
  if (known) return known;
  const affected = new Array<boolean>(program.relations.size).fill(false);
  const affect = (relation: Relation): void => {
    if (affected[relation.id]) return;
    affected[relation.id] = true;
    relation.readers.forEach(affect);
  };
  for (const name in facts) {
    const relation = program.relations.get(name);
    if (!relation) continue;
    const { rank, position } = relation.declaration;
    if (takesFacts(relation)) affect(relation);
    else if (rank === 0)
      throw new UserError(`'${name}' is supplied as facts, so it must be declared 'input'`, position);
  }
  for (const name in functors) program.callers.get(name)?.forEach(affect);
  narrowed.forEach(affect);
  affectedByNames.set(program, byNames.set(key, affected));
  return affected;
}

function takesFacts(relation: Relation): boolean {
  return relation.declaration.input || relation.choice;
}

const codes = blankCodes();

function addRows(table: Table, rows: readonly Tuple[], owner: string): Table {
  const { width, codebook } = table;
  const columns = firstColumns(width);
  for (const row of rows) {
    if (row.length !== width) throw new Error(`'${owner}' has ${width} columns, but was given (${row.join(", ")})`);
    for (let i = 0; i < width; i++) codes[i] = codebook.encode(normalValue(row[i], owner));
    table.add(codes, columns);
  }
  return table;
}

function normalValue(value: Value, owner: string): Value {
  if (typeof value === "bigint") return normalize(value);
  if (typeof value === "string" || Number.isSafeInteger(value)) return value;
  throw new Error(`'${owner}' was given ${value}, which is neither a string nor an exact integer`);
}
