/** What a rule base offers its users, as data: `loopwright rules` and docs/relations.md both show this. */
import type { Database } from "../../datalog/database.js";
import { didYouMean } from "../../datalog/nearest.js";
import { named, spelling, type Declaration, type Program, type Rule } from "../../datalog/program.js";
import { prove } from "../../datalog/prove.js";
import type { Value } from "../../datalog/values.js";
import { UserError, type Position } from "../../source.js";

export interface Catalog {
  readonly types: readonly { readonly name: string; readonly doc: string }[];
  /** The public relations and those of the user's files, in the order of their declarations. */
  readonly relations: readonly Declaration[];
  /** By tier. The values of each are its tier and its weight. */
  readonly weights: readonly Setting[];
  readonly parameters: readonly Setting[];
}

/** A row of `weight` or `parameter`. */
export interface Setting {
  readonly name: string;
  readonly values: readonly Value[];
  readonly doc: string;
  /** Of the rule that gives the values in force. */
  readonly position?: Position;
}

export function catalogOf(database: Database): Catalog {
  const { types, declarations } = database.program;
  const relations = [...declarations.values()].filter((declaration) => declaration.public || declaration.rank > 0);
  const used = new Set(relations.flatMap(({ columns }) => columns.map(({ type }) => type)));
  const overridden = database.program.overridden.has("charge");
  const charged = database.rulesOf(named(database.program.relations, "charge")).map(({ head }) => head.terms[0]);
  const ownFiles = new Set(database.program.rules.flatMap(({ rank, position }) => (rank > 0 ? position.source : [])));
  const weights = settingsOf(database, "weight").filter(
    ({ name, position }) =>
      !overridden ||
      (position && ownFiles.has(position.source)) ||
      charged.some((term) => term.kind === "constant" && term.value === name),
  );
  return {
    types: [...types.values()].filter(({ name }) => used.has(name)),
    relations,
    weights: weights.sort((a, b) => Number(a.values[0]) - Number(b.values[0])),
    parameters: settingsOf(database, "parameter"),
  };
}

/** A replaced row keeps its place in the list, and its doc comment unless it has a new one. */
function settingsOf(database: Database, relation: string): Setting[] {
  const { rules } = named(database.program.relations, relation);
  const settings = database.rows(relation).map((row) => {
    const gives = ({ head: { terms } }: Rule): boolean => terms[0].kind === "constant" && terms[0].value === row[0];
    const doc = rules.findLast((rule) => gives(rule) && rule.doc !== "")?.doc ?? "";
    const { position } = prove(database, relation, row);
    return { name: String(row[0]), values: row.slice(1), doc, position, place: rules.findIndex(gives) };
  });
  return settings.sort((a, b) => a.place - b.place);
}

/** Any relation, public or not, with its rules. */
export function definitionOf(program: Program, name: string): { declaration: Declaration; rules: readonly Rule[] } {
  const { relations } = program.scope;
  const declaration = relations.get(name);
  if (!declaration) throw new UserError(`unknown relation '${name}'${didYouMean(name, relations.keys())}`);
  return named(program.relations, declaration.name);
}

/** As in `stride(access: Access, loop: Loop, bytes: number)`. */
export function signatureOf({ name, columns }: Declaration): string {
  return `${spelling(name)}(${columns.map((column) => `${column.name}: ${column.type}`).join(", ")})`;
}

/** What a user's file may do with a built-in relation beside reading it, and whether the decision changes it. */
export function traitsOf(program: Program, { name, open, replaceable, key, columns }: Declaration): string[] {
  return [
    ...(open ? [key ? `open, replaced by ${key.map((index) => columns[index].name).join(" and ")}` : "open"] : []),
    ...(replaceable ? ["replaceable"] : []),
    ...(program.dependsOnChoices(name) ? ["depends on the decision"] : []),
  ];
}
