/** `loopwright rules [NAME] [--export DIR] [--upgrade DIR]` */
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Database } from "../datalog/database.js";
import { didYouMean } from "../datalog/nearest.js";
import type { Program } from "../datalog/program.js";
import { renderDeclaration, renderRule, renderValue } from "../datalog/render.js";
import { placeOf, shortPath } from "../explain/places.js";
import { BUILT_IN_RULES, reasonOf } from "../passes/rules.js";
import { catalogOf, definitionOf, signatureOf, traitsOf, type Setting } from "../passes/rules/catalog.js";
import { readFolder } from "../passes/rules/files.js";
import { RECORD, recordedIn, recordOf } from "../passes/rules/origin.js";
import { UserError } from "../source.js";
import { report, writeOutput } from "./files.js";
import { rulesOf, type RuleFlags } from "./job.js";
import { identityOf } from "./overwrites.js";

interface Flags extends RuleFlags {
  readonly export?: string;
  readonly upgrade?: string;
  readonly force?: boolean;
}

export async function rules(relation: string | undefined, flags: Flags): Promise<void> {
  if (flags.upgrade !== undefined) {
    if (relation !== undefined || Object.keys(flags).length > 1) {
      throw new UserError("--upgrade takes a folder, and no relation or other flag");
    }
    (await import("./upgrade.js")).upgradeRules(flags.upgrade);
    return;
  }
  if (flags.export !== undefined) {
    if (relation ?? flags.rules ?? flags.rulesDir ?? flags.target ?? flags.set) {
      throw new UserError(
        "--export copies the built-in rules, so it takes no relation, --rules, --rules-dir, --target or --set",
      );
    }
    writeOutput(exportRules(flags.export, flags.force ?? false));
    return;
  }
  if (flags.force) throw new UserError("--force goes with --export");
  const { database, warnings } = rulesOf(flags);
  report(warnings);
  writeOutput(`${(relation === undefined ? listing(database) : lookUp(database, relation)).join("\n")}\n`);
}

function listing(database: Database): string[] {
  const { relations, weights, parameters } = catalogOf(database);
  const declared = relations.flatMap((declaration, index) => {
    const file = shortPath(declaration.position.source.name);
    const traits = traitsOf(database.program, declaration).join("; ");
    return [
      ...(index > 0 && shortPath(relations[index - 1].position.source.name) === file ? [] : ["", `  ${file}`]),
      `    ${signatureOf(declaration)}${traits && `  [${traits}]`}`,
      ...prefixed("        ", declaration.doc),
    ];
  });
  return [
    "Relations. Your rules may read all of these, and add to the open ones; 'loopwright rules NAME' defines one.",
    ...declared,
    "",
    'Weights. A lower tier always wins. To change one, put weight("TERM", TIER, WEIGHT). in a --rules file.',
    "",
    ...table(["term", "tier", "weight"], weights),
    "",
    "Parameters. To change one, pass --set NAME=VALUE.",
    "",
    ...table(["name", "value"], parameters),
  ];
}

function table(headings: readonly string[], settings: readonly Setting[]): string[] {
  const rows = [
    [...headings, "from", ""],
    ...settings.map(({ name, values, position, doc }) => [
      name,
      ...values.map(String),
      position ? placeOf(position) : "",
      doc.replaceAll("\n", " "),
    ]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, column: number): string =>
    column > 0 && column < headings.length ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => `  ${row.map(pad).join("  ")}`.trimEnd());
}

/** One name may be that of a relation and of a term, as "recurrence" is. */
function lookUp(database: Database, name: string): string[] {
  const { program } = database;
  const { weights, parameters } = catalogOf(database);
  const rowOf = (headings: readonly string[], settings: readonly Setting[]): string[][] =>
    settings.filter((setting) => setting.name === name).map((setting) => table(headings, [setting]));
  const found = [
    ...(program.scope.relations.has(name) ? [definition(program, name)] : []),
    ...rowOf(["term", "tier", "weight"], weights).map((rows) => [
      ...rows,
      `To see what is charged, and by which rules: loopwright query FILE 'charge(${renderValue(name)}, X, N)' --proof`,
    ]),
    ...rowOf(["parameter", "value"], parameters),
  ];
  if (found.length > 0) return found.flatMap((lines) => ["", ...lines]).slice(1);
  const known = [...program.scope.relations.keys(), ...[...weights, ...parameters].map((setting) => setting.name)];
  throw new UserError(`no relation, term or parameter is named '${name}'${didYouMean(name, known)}`);
}

function definition(program: Program, name: string): string[] {
  const { declaration, rules: given } = definitionOf(program, name);
  return [
    ...prefixed("/// ", declaration.doc),
    `${renderDeclaration(declaration)}  // ${placeOf(declaration.position)}`,
    ...given.flatMap((rule) => [...prefixed("/// ", rule.doc), `${renderRule(rule)}  // ${placeOf(rule.position)}`]),
  ];
}

function prefixed(prefix: string, text: string): string[] {
  return text === "" ? [] : text.split("\n").map((line) => prefix + line);
}

/** Nothing is written if any file would lose an edit. */
function exportRules(directory: string, force: boolean): string {
  if (directory === "") throw new UserError("--export takes the name of a folder");
  const texts = readFolder(BUILT_IN_RULES);
  const files = [...texts.keys()].map((name) => ({
    name,
    path: join(directory, name),
    bytes: readFileSync(join(BUILT_IN_RULES, name)),
  }));
  refuseLinks([...texts.keys(), RECORD], directory);
  // A record is replaced without asking only if it is one that this release could have written.
  if (!force && existsSync(join(directory, RECORD))) recordedIn(directory);
  const edited = attempt(directory, () =>
    files.filter(({ path, bytes }) => existsSync(path) && !readFileSync(path).equals(bytes)).map(({ path }) => path),
  );
  if (edited.length > 0 && !force) {
    const names = edited.map((path) => `'${path}'`).join(", ");
    throw new UserError(
      `exporting would replace your version of ${names}; choose another folder, keep your edits with --upgrade, or add --force`,
    );
  }
  for (const { path, bytes } of files.filter(({ path }) => !existsSync(path) || edited.includes(path))) {
    attempt(directory, () => mkdirSync(dirname(path), { recursive: true }));
    writeOutput(bytes.toString(), path);
  }
  writeOutput(recordOf(texts), join(directory, RECORD));
  const replaced = edited.map((path) => `Replaced ${path}.\n`).join("");
  return `${replaced}Exported the rules to ${directory}. Edit them, and run with --rules-dir ${directory}\n`;
}

/** Through a link, one file of the export could land on another, or on a built-in file of another name. */
function refuseLinks(names: readonly string[], directory: string): void {
  const owners = new Map<string, { readonly name: string; readonly path: string }>();
  for (const folder of [BUILT_IN_RULES, directory]) {
    for (const name of names) {
      const path = join(folder, name);
      const identity = identityOf(path);
      if (identity === undefined) continue;
      const owner = owners.get(identity) ?? { name, path };
      if (owner.name !== name)
        throw new UserError(`exporting to '${path}' would replace '${owner.path}', the same file`);
      owners.set(identity, owner);
    }
  }
}

function attempt<T>(directory: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new UserError(`cannot export to '${directory}': ${reasonOf(error)}`);
  }
}
