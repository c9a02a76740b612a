/** Loads the rule base, with the user's files and settings on top. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, normalize, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { Database } from "../datalog/database.js";
import { loadProgram } from "../datalog/load.js";
import type { Program } from "../datalog/program.js";
import { renderValue } from "../datalog/render.js";
import { VECTOR_FUNCTORS } from "../facts/directions.js";
import { diagnostic, UserError, type Diagnostic, type Source } from "../source.js";
import { checkInterface, legalityWarnings } from "./rules/base.js";
import { readSource, withPlainLines, type Texts } from "./rules/files.js";
import { checkNumbers, emptyRelationWarnings, nameWarnings, SETTINGS } from "./rules/mistakes.js";
import { isOutdated, lineageOf, RECORD, type Lineage } from "./rules/origin.js";
import { itemsOf } from "./rules/parsed.js";
import { checkPromisesAhead } from "./rules/promises.js";
import { innerWarnings, relationsReadByUsers, shadowWarnings } from "./rules/stability.js";
import { ownStage } from "./stages.js";

export { readSource, reasonOf } from "./rules/files.js";

export interface RuleSettings {
  /** Read in this order, after the rule base. */
  readonly files: readonly Source[];
  /** Facts about the machine that Loopwright has written itself. They come first, and need no check. */
  readonly machine?: Source;
  /** A folder to use in place of the built-in rule base. */
  readonly directory?: string;
  readonly parameters: Readonly<Record<string, number | bigint>>;
  /** Whether to read the rules of the stages after ordering too. The default is true. */
  readonly stages?: boolean;
}

export interface Rules {
  readonly database: Database;
  readonly warnings: readonly Diagnostic[];
  /** The files that were read for them: the base, and all that is included. */
  readonly paths: readonly string[];
}

/** Both dist/passes/rules.js and the bundle, dist/cli/loopwright.cjs, are two folders below the package. */
export const BUILT_IN_RULES = fileURLToPath(new URL("../../rules", import.meta.url));

export function loadRules({ files, machine, directory, parameters, stages = true }: RuleSettings): Rules {
  const root = directory ?? BUILT_IN_RULES;
  // First, since a base of a newer format may not even parse.
  const lineage = directory === undefined ? undefined : lineageOf(directory, BUILT_IN_RULES);
  const entry = stages && existsSync(join(root, "optimize.dl")) ? "optimize.dl" : "main.dl";
  const own = [...files, ...settingsFile(parameters)];
  const paths: string[] = [];
  const read = (path: string): Source => {
    paths.push(path);
    return readSource(path);
  };
  const program = load(join(root, entry), machine ? [machine, ...own] : own, read);
  const parameter = program.scope.relations.get("parameter");
  if (own.length > files.length && parameter && parameter.rank > 0) {
    throw new UserError(`this hides 'parameter' from ${SETTINGS}; drop the declaration`, parameter.position);
  }
  const warnings = [...shadowWarnings(program), ...emptyRelationWarnings(program)];
  if (lineage) {
    paths.push(...[join(root, RECORD)].filter((path) => existsSync(path)));
    const builtIn = load(join(BUILT_IN_RULES, entry), [], read);
    warnings.push(...checkBase(program, builtIn, lineage, root, entry));
  } else {
    warnings.push(...innerWarnings(program));
  }
  const database = databaseOf(program);
  if (directory !== undefined || own.length > 0) {
    checkNumbers(database);
    checkPromisesAhead(database);
    warnings.push(...nameWarnings(program));
  }
  return { database, warnings, paths };
}

/** The program, with the facts and functors that no input changes. */
export function databaseOf(program: Program): Database {
  const stage = ownStage(program);
  const facts = { ...stage.facts, user_reads: relationsReadByUsers(program).map((name) => [name]) };
  return Database.create(program).extend({ ...stage, facts, functors: VECTOR_FUNCTORS });
}

/** An older base is held against the rules that it was exported from, so that only its user's edits count. */
function checkBase(theirs: Program, ours: Program, lineage: Lineage, directory: string, entry: string): Diagnostic[] {
  const outdated = isOutdated(lineage);
  const origin = outdated ? loadTexts(lineage.origin, entry) : ours;
  const advice = `the rules in '${directory}' are from an earlier release, and lack later corrections; 'loopwright rules --upgrade ${directory}' brings them up to date, with your edits`;
  try {
    checkInterface(theirs, ours, origin, directory);
  } catch (error) {
    if (!outdated || !(error instanceof UserError)) throw error;
    throw Object.assign(error, { diagnostic: { ...error.diagnostic, message: `${error.message}; ${advice}` } });
  }
  const edits = legalityWarnings(theirs, ours, origin, BUILT_IN_RULES);
  return outdated ? [diagnostic("warning", advice), ...edits] : edits;
}

/** As if they stood in the folder of the built-in rules. */
function loadTexts(texts: Texts, entry: string): Program {
  return load(join(BUILT_IN_RULES, entry), [], (name) => ({
    name,
    text: texts.get(relative(BUILT_IN_RULES, name).replaceAll(sep, "/")) ?? "",
  }));
}

function load(entry: string, files: readonly Source[], read: (path: string) => Source): Program {
  return loadProgram(
    [{ source: read(entry), user: false }, ...files.map((source) => ({ source: withPlainLines(source), user: true }))],
    (path, from) => read(isAbsolute(path) ? normalize(path) : join(dirname(from.name), path)),
    (source) => itemsOf(source, BUILT_IN_RULES),
  );
}

/** Settings are one more rule file, the last, so that proofs show where a value came from. */
function settingsFile(parameters: RuleSettings["parameters"]): Source[] {
  const facts = Object.entries(parameters).map(([name, value]) => {
    if (typeof value === "bigint" || Number.isSafeInteger(value)) return `parameter(${renderValue(name)}, ${value}).`;
    throw new UserError(`the parameter '${name}' takes an exact whole number, not ${value}`);
  });
  return facts.length > 0 ? [{ name: SETTINGS, text: facts.join("\n") }] : [];
}
