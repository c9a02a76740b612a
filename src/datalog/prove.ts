/**
 * Why a row is there, and why one is missing. Evaluation records no derivations: each step runs a rule again over the
 * finished relations, with its head's variables bound.
 */
import { boundBy, compile } from "./compile.js";
import type { Database } from "./database.js";
import { execute } from "./execute.js";
import { named, type Aggregation, type Condition, type Conjunction, type Relation, type Rule } from "./program.js";
import type { Proof } from "./proof.js";
import { distinctAnswers, findBindings, type Answer, type Goal } from "./query.js";
import { renderLiteral, renderRow, renderValue } from "./render.js";
import { variablesIn, type Atom, type Comparison, type Term } from "./syntax.js";
import type { Table } from "./table.js";
import type { Bindings, Pattern, Tuple, Value } from "./values.js";
import type { Task } from "./work.js";

/** The proof of a row of the relation, or the reasons why it has none that matches. */
export function prove(database: Database, relation: string, pattern: Pattern): Proof {
  return new Prover(database).matching(relation, pattern);
}

/** One proof for each condition of the goal. */
export function proveAnswer(database: Database, goal: Goal, answer: Answer): Proof[] {
  return new Prover(database).conditions(answer, goal);
}

/** For each alternative of the goal that has no answer, the first condition that fails. */
export function whyMissing(database: Database, goal: Goal): Proof[] {
  return new Prover(database).failures(goal.alternatives, new Map(), goal);
}

const NO_CHILDREN = (): readonly Proof[] => [];

/** What it takes for a rule's head to match a pattern. */
interface Fit {
  readonly given: Bindings;
  /** An expression in the head can only be compared once the body has run. */
  readonly checks: readonly Comparison[];
}

function fitHead({ terms }: Atom, pattern: Pattern): Fit | undefined {
  const given = new Map<string, Value>();
  const checks: Comparison[] = [];
  for (const [column, term] of terms.entries()) {
    const value = pattern[column];
    if (value === undefined) continue;
    if (term.kind === "operation") {
      const { at } = term;
      checks.push({ kind: "comparison", operator: "=", left: term, right: { kind: "constant", value, at }, at });
    } else if ((term.kind === "constant" ? term.value : (given.get(term.name) ?? value)) !== value) return undefined;
    else if (term.kind !== "constant") given.set(term.name, value);
  }
  return { given, checks };
}

const roundsByTable = new WeakMap<Table, ReadonlyMap<Tuple, number>>();

/** The round of evaluation that added a row to a recursive relation. */
function roundOf(table: Table, pattern: Pattern): number {
  let rounds = roundsByTable.get(table);
  if (!rounds) {
    const ends = table.roundEnds ?? [];
    const entries = ends.flatMap((end, round) =>
      table.rows.slice(ends[round - 1] ?? 0, end).map((row) => [row, round] as const),
    );
    roundsByTable.set(table, (rounds = new Map(entries)));
  }
  return rounds.get(table.match(pattern)[0]) ?? 0;
}

class Prover {
  constructor(private readonly database: Database) {}

  matching(name: string, pattern: Pattern): Proof {
    const tuple = this.database.match(name, pattern).at(0);
    if (tuple) return this.row(name, tuple);
    const children = (): Proof[] =>
      this.database.rulesOf(this.relation(name)).flatMap((rule) => this.whyNotBy(rule, pattern));
    return { kind: "absent", relation: name, pattern, text: `!${renderRow(name, pattern)}`, children };
  }

  conditions({ conditions, bindings }: Answer, task: Task): Proof[] {
    return conditions.map((condition) => {
      if (condition.kind === "atom") return this.matching(condition.relation, this.pattern(condition.terms, bindings));
      if (condition.kind === "aggregate") return this.aggregate(condition, bindings, task);
      const kind = condition.kind === "call" ? "call" : "arithmetic";
      return { kind, condition, bindings, text: renderLiteral(condition, bindings), children: NO_CHILDREN };
    });
  }

  /** Alternatives that fail at the same written condition are reported once. */
  failures(alternatives: readonly Conjunction[], given: Bindings, task: Task, rule?: Rule): Proof[] {
    const failures = new Map<number, Proof>();
    for (const conditions of alternatives) {
      let bindings = given;
      for (const [index, condition] of conditions.entries()) {
        const further = findBindings(this.database, task, conditions.slice(0, index + 1), given);
        if (!further) {
          if (!failures.has(condition.at)) failures.set(condition.at, this.failure(condition, bindings, task, rule));
          break;
        }
        bindings = further;
      }
    }
    return [...failures.values()];
  }

  private relation(name: string): Relation {
    return named(this.database.program.relations, name);
  }

  private row(name: string, tuple: Tuple): Proof {
    const relation = this.relation(name);
    const text = renderRow(name, tuple);
    const leaf = { relation: name, tuple, text, children: NO_CHILDREN };
    if (relation.choice) return { kind: "choice", ...leaf };
    // Where there is a key, the last file to give the row is the one that counts.
    const counted = this.database.rulesOf(relation);
    const rules = relation.declaration.key ? counted.toSorted((a, b) => b.rank - a.rank) : counted;
    for (const rule of rules) {
      const answer = this.derivation(rule, tuple);
      if (!answer) continue;
      const children = (): Proof[] => this.conditions(answer, rule);
      return { kind: "derived", ...leaf, rule, ...answer, position: rule.position, children };
    }
    return { kind: "input", ...leaf };
  }

  /** Rows of the same cycle must come from earlier rounds, so that no proof rests on itself. */
  private derivation(rule: Rule, tuple: Tuple): Answer | undefined {
    const fit = fitHead(rule.head, tuple);
    if (!fit) return undefined;
    const relation = this.relation(rule.head.relation);
    for (const conditions of rule.alternatives) {
      const recursive = conditions.filter(
        (each): each is Atom => each.kind === "atom" && relation.cycle.includes(this.relation(each.relation)),
      );
      const bindings = findBindings(this.database, rule, [...conditions, ...fit.checks], fit.given, (found) =>
        recursive.every(
          (atom) => this.round(atom.relation, this.pattern(atom.terms, found)) < this.round(rule.head.relation, tuple),
        ),
      );
      if (bindings) return { conditions, bindings };
    }
    return undefined;
  }

  private round(name: string, row: Pattern): number {
    return roundOf(this.database.table(this.relation(name)), row);
  }

  /** Empty if the head does not fit, or if the rule offers a choice that was not taken. */
  private whyNotBy(rule: Rule, pattern: Pattern): Proof[] {
    const fit = fitHead(rule.head, pattern);
    if (!fit) return [];
    const alternatives = rule.alternatives.map((conditions) => [...conditions, ...fit.checks, ...headIsDefined(rule)]);
    for (const conditions of alternatives) {
      const bindings = findBindings(this.database, rule, conditions, fit.given);
      if (bindings) return rule.choice ? [] : [this.replaced(rule, bindings)];
    }
    return this.failures(alternatives, fit.given, rule, rule);
  }

  private replaced(rule: Rule, bindings: Bindings): Proof {
    const { relation, terms } = rule.head;
    const tuple = this.pattern(terms, bindings).filter((value) => value !== undefined);
    const key = tuple.map((value, column) =>
      this.relation(relation).declaration.key?.includes(column) ? value : undefined,
    );
    const children = (): Proof[] => [this.matching(relation, key)];
    return {
      kind: "replaced",
      relation,
      tuple,
      rule,
      text: renderRow(relation, tuple),
      position: rule.position,
      children,
    };
  }

  private failure(condition: Condition, bindings: Bindings, task: Task, rule: Rule | undefined): Proof {
    const position = { source: task.position.source, offset: condition.at };
    const children = (): Proof[] => this.opposite(condition, bindings, task);
    return { kind: "failed", rule, condition, bindings, text: renderLiteral(condition, bindings), position, children };
  }

  /** What holds instead of a condition that fails. */
  private opposite(condition: Condition, bindings: Bindings, task: Task): Proof[] {
    if (condition.kind === "atom") {
      const proof = this.matching(condition.relation, this.pattern(condition.terms, bindings));
      // Rows may fit the pattern of `r(X, X + 1)` and still fail it.
      return (proof.kind === "absent") !== condition.negated ? [proof] : [];
    }
    if (condition.kind !== "aggregate") return [];
    const actual: Aggregation = { ...condition, result: { kind: "wildcard", name: "_", at: condition.at } };
    const found = findBindings(this.database, task, [actual], bindings);
    return found ? [this.aggregate(actual, found, task)] : this.members(condition, bindings, task);
  }

  private aggregate(condition: Aggregation, bindings: Bindings, task: Task): Proof {
    const children = (): Proof[] => this.members(condition, bindings, task);
    return { kind: "aggregate", condition, bindings, text: renderLiteral(condition, bindings), children };
  }

  /** The member that decides a `min` or `max` comes first. */
  private members(aggregation: Aggregation, outer: Bindings, task: Task): Proof[] {
    const { operator, value: term, result, alternatives, shared } = aggregation;
    const given = new Map(shared.map((name) => [name, named(outer, name)]));
    const locals = [...new Set(alternatives.flatMap(boundBy).map(({ name }) => name))].filter(
      (name) => !given.has(name),
    );
    const answers = distinctAnswers(this.database, task, alternatives, given, locals);
    if (answers.length === 0) return this.failures(alternatives, given, task);
    const extreme = operator === "min" || operator === "max" ? this.value(result, outer) : undefined;
    const members = answers.flatMap((answer) => {
      const value = term ? this.value(term, answer.bindings) : 1;
      if (value === undefined) return [];
      const text = `${renderValue(value)} from ${answer.conditions.map((each) => renderLiteral(each, answer.bindings)).join(", ")}`;
      return { kind: "member", value, ...answer, text, children: () => this.conditions(answer, task) } as const;
    });
    return members.sort((a, b) => Number(b.value === extreme) - Number(a.value === extreme));
  }

  private pattern(terms: readonly Term[], bindings: Bindings): Pattern {
    return terms.map((term) => this.value(term, bindings));
  }

  private value(term: Term, bindings: Bindings): Value | undefined {
    if (term.kind !== "operation") return term.kind === "constant" ? term.value : bindings.get(term.name);
    if (!variablesIn([term]).every(({ name }) => bindings.has(name))) return undefined;
    let result: Value | undefined;
    const { database } = this;
    execute(compile(database.program, [], [term], bindings), database, database.meter(), (frame, [slot]) => {
      result = database.codebook.decode(frame[slot]);
      return true;
    });
    return result;
  }
}

/** `E = E` for each expression of the head: it fails where `E` divides by zero. */
function headIsDefined({ head }: Rule): Comparison[] {
  return head.terms
    .filter((term) => term.kind === "operation")
    .map((term) => ({ kind: "comparison", operator: "=", left: term, right: term, at: term.at }));
}
