/**
 * Mistakes that are valid Datalog, and would only make a rule do nothing. Terms and parameters are named by strings,
 * so the rule checker cannot see that one is misspelt.
 */
import type { Database } from "../../datalog/database.js";
import { didYouMean } from "../../datalog/nearest.js";
import { named, spelling, type Conjunction, type Program, type Rule } from "../../datalog/program.js";
import { prove } from "../../datalog/prove.js";
import { renderValue } from "../../datalog/render.js";
import type { Atom } from "../../datalog/syntax.js";
import type { Tuple } from "../../datalog/values.js";
import { diagnostic, UserError, type Diagnostic, type Position } from "../../source.js";
import { idWarnings } from "./ids.js";

/** The name of the rule file that holds the settings. */
export const SETTINGS = "--set";

/** An atom whose first column is a name. */
interface Mention {
  /** Absent where the rule computes the name. */
  readonly name?: string;
  readonly rank: number;
  /** Absent for a setting, which has no file. */
  readonly position?: Position;
}

interface Stray {
  readonly message: string;
  readonly position?: Position;
}

export function checkNumbers(database: Database): void {
  const { program } = database;
  for (const name of ["weight", "parameter", "refusal"]) checkFixed(program, name);
  for (const { message, position } of [
    ...unweighted(program),
    ...unread(program).filter(({ position }) => !position),
  ]) {
    throw new UserError(message, position);
  }
  checkUnique(database, "weight");
  checkUnique(database, "parameter");
  for (const [name, value, least] of database.rows("out_of_range")) {
    const position = positionOfRow(database, "parameter", [name, value]);
    throw new UserError(`the parameter '${name}' is ${value}, but must be at least ${least}`, position);
  }
}

function checkFixed(program: Program, name: string): void {
  if (!program.dependsOnChoices(name)) return;
  const reads = named(program.relations, name).rules.flatMap((rule) =>
    atomsIn(rule.alternatives).map((atom) => ({ rule, atom })),
  );
  const blamed = reads.findLast(({ atom }) => program.dependsOnChoices(atom.relation));
  throw new UserError(
    `'${name}' is read before anything is decided, so it cannot depend on a choice`,
    blamed && { source: blamed.rule.position.source, offset: blamed.atom.at },
  );
}

/** These are no errors, so that a file outlives a built-in term or parameter that it names. */
export function nameWarnings(program: Program): Diagnostic[] {
  const misspelt = [...uncharged(program), ...unread(program), ...unset(program)];
  return [
    ...misspelt.map(({ message, position }) => diagnostic("warning", message, position)),
    ...program.rules.flatMap(({ rank, head, alternatives, position }) =>
      rank > 0 ? idWarnings(program, [...new Set([head, ...atomsIn(alternatives)])], position.source) : [],
    ),
  ];
}

function unweighted(program: Program): Stray[] {
  return strays(heads(program, "charge"), heads(program, "weight"), (name, near) => {
    const advice = near || `; add weight(${renderValue(name)}, TIER, WEIGHT).`;
    return `the term ${renderValue(name)} has no weight${advice}`;
  });
}

function uncharged(program: Program): Stray[] {
  const [weights, charges] = [heads(program, "weight"), heads(program, "charge")];
  // The rule base computes some of its terms, as "L1 miss", so its weights are what lists them.
  const terms = [...charges.filter(isListed), ...(program.overridden.has("charge") ? [] : weights.filter(isBase))];
  const mentions = [...weights, ...reads(program, "weight"), ...reads(program, "charge")].filter(
    (each) => !isBase(each),
  );
  return strays(mentions, terms, (name, near) => `no rule charges the term ${renderValue(name)}${near}`);
}

function unread(program: Program): Stray[] {
  const given = heads(program, "parameter");
  const meant = [...given.filter(isBase), ...reads(program, "parameter").filter(isListed)];
  return strays(given, meant, (name, near) => `no rule reads the parameter '${name}'${near}`);
}

function unset(program: Program): Stray[] {
  return strays(reads(program, "parameter"), heads(program, "parameter"), (name, near) => {
    const advice = near || `; add parameter(${renderValue(name)}, VALUE).`;
    return `the parameter '${name}' has no value${advice}`;
  });
}

/** The mentions whose names are not among the known ones. */
function strays(
  mentions: readonly Mention[],
  known: readonly Mention[],
  complaint: (name: string, near: string) => string,
): Stray[] {
  // A computed name may be any.
  if (known.some(({ name }) => name === undefined)) return [];
  const names = namesOf(known);
  return mentions.flatMap(({ name, position }) =>
    name === undefined || names.has(name) ? [] : { message: complaint(name, didYouMean(name, names)), position },
  );
}

function namesOf(mentions: readonly Mention[]): Set<string> {
  return new Set(mentions.flatMap(({ name }) => name ?? []));
}

/** Rows of one file do not replace each other. */
function checkUnique(database: Database, relation: string): void {
  const seen = new Set<unknown>();
  for (const row of database.rows(relation)) {
    if (seen.has(row[0])) {
      const message = `this file gives ${relation}(${renderValue(row[0])}, ...) twice; keep one`;
      throw new UserError(message, positionOfRow(database, relation, row));
    }
    seen.add(row[0]);
  }
}

function positionOfRow(database: Database, relation: string, row: Tuple): Position | undefined {
  return inFile(prove(database, relation, row).position);
}

function inFile(position: Position | undefined): Position | undefined {
  return position?.source.name === SETTINGS ? undefined : position;
}

function isBase({ rank }: Mention): boolean {
  return rank === 0;
}

/** The names that the base computes are among those that it gives a number. */
function isListed(mention: Mention): boolean {
  return mention.name !== undefined || !isBase(mention);
}

function heads(program: Program, relation: string): Mention[] {
  return named(program.relations, relation).rules.map((rule) => mentionOf(rule.head, rule));
}

function reads({ rules }: Program, relation: string): Mention[] {
  return rules.flatMap((rule) =>
    atomsIn(rule.alternatives).flatMap((atom) => (atom.relation === relation ? mentionOf(atom, rule) : [])),
  );
}

function mentionOf({ terms: [first] }: Atom, { rank, position: { source } }: Rule): Mention {
  const name = first.kind === "constant" ? String(first.value) : undefined;
  return { name, rank, position: inFile({ source, offset: first.at }) };
}

export function atomsIn(alternatives: readonly Conjunction[]): Atom[] {
  return alternatives.flat().flatMap((condition) => {
    if (condition.kind === "aggregate") return atomsIn(condition.alternatives);
    return condition.kind === "atom" ? [condition] : [];
  });
}

/** A user's file may declare choices and functors, but nothing decides or supplies them. */
export function emptyRelationWarnings({ relations, functors }: Program): Diagnostic[] {
  const choices = [...relations.values()].filter(({ choice, declaration }) => choice && declaration.rank > 0);
  const unsupplied = [...functors.values()].filter(({ rank }) => rank > 0);
  const warning = (message: string, position: Position): Diagnostic => diagnostic("warning", message, position);
  return [
    ...choices.map(({ declaration: { name }, rules }) =>
      warning(`the solver decides only the built-in choices, so '${spelling(name)}' has no rows`, rules[0].position),
    ),
    ...unsupplied.map(({ name, position }) =>
      warning(`Loopwright does not supply this functor, so '@${spelling(name)}' gives no rows`, position),
    ),
  ];
}
