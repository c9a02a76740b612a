/** Loads the rule base, with the user's files and settings on top. */
import { readdirSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { Database } from "../datalog/database.js";
import { loadProgram } from "../datalog/load.js";
import { didYouMean } from "../datalog/nearest.js";
import type { Program } from "../datalog/program.js";
import { VECTOR_FUNCTORS } from "../facts/directions.js";
import { diagnostic, UserError, type Diagnostic, type Source } from "../source.js";

export interface RuleSettings {
  /** Read in this order, after the rule base. */
  readonly files: readonly Source[];
  /** A folder to use in place of the built-in rule base. */
  readonly directory?: string;
  readonly parameters: Readonly<Record<string, number | bigint>>;
}

export interface Rules {
  readonly database: Database;
  readonly warnings: readonly Diagnostic[];
}

/** Both dist/passes/rules.js and the bundle, dist/cli/loopwright.cjs, are two folders below the package. */
export const BUILT_IN_RULES = fileURLToPath(new URL("../../rules", import.meta.url));

/** The parts of the rule base that results depend on. */
const LEGALITY = /^(main\.dl|schema|memory|order)|legality/;

export function readSource(path: string): Source {
  try {
    return { name: path, text: new TextDecoder().decode(readFileSync(path)) };
  } catch (error) {
    throw new UserError(`cannot read '${path}': ${reasonOf(error)}`);
  }
}

/** The words of a system error, without its code and its path. */
export function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/^\w+: ([^,]*),.*/s, "$1");
}

function include(path: string, from: Source): Source {
  return readSource(isAbsolute(path) ? normalize(path) : join(dirname(from.name), path));
}

export function loadRules({ files, directory, parameters }: RuleSettings): Rules {
  const settings = Object.entries(parameters).map(
    ([name, value]) => `parameter(${JSON.stringify(name)}, ${BigInt(value)}).`,
  );
  const load = (extra: readonly Source[]): Program =>
    loadProgram(
      [
        { source: readSource(join(directory ?? BUILT_IN_RULES, "main.dl")), user: false },
        ...[...files, ...extra].map((source) => ({ source, user: true })),
      ],
      include,
    );
  const program = load(settings.length > 0 ? [{ name: "--set", text: settings.join("\n") }] : []);
  const database = Database.create(program).extend({ facts: {}, functors: VECTOR_FUNCTORS });
  checkFixed(program);
  checkParameters(database, Object.keys(parameters));
  return { database, warnings: directory === undefined ? [] : legalityWarnings(directory) };
}

function checkFixed(program: Program): void {
  for (const name of ["weight", "parameter", "refusal"]) {
    if (!program.declarations.has(name)) throw new UserError(`the rule base does not declare '${name}'`);
    if (!program.dependsOnChoices(name)) continue;
    const rule = program.rules.findLast(({ head, body }) => head.relation === name && body.length > 0);
    throw new UserError(
      `'${name}' is read before anything is decided, so it cannot depend on a choice`,
      rule?.position,
    );
  }
}

function checkParameters(database: Database, set: readonly string[]): void {
  const known = database.program.rules.flatMap(({ head: { relation, terms }, position }) =>
    relation === "parameter" && position.source.name !== "--set" && terms[0].kind === "constant"
      ? [String(terms[0].value)]
      : [],
  );
  const unknown = set.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UserError(`unknown parameter '${unknown}'${didYouMean(unknown, known)}`);
  for (const [name, value, least] of database.rows("out_of_range")) {
    throw new UserError(`the parameter '${name}' is ${value}, but must be at least ${least}`);
  }
}

export function ruleFiles(directory: string): string[] {
  return readdirSync(directory, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".dl"))
    .sort();
}

function legalityWarnings(directory: string): Diagnostic[] {
  const theirs = new Set(ruleFiles(directory));
  const textOf = (root: string, name: string): string => readSource(join(root, name)).text.replace(/\s+/g, " ").trim();
  return ruleFiles(BUILT_IN_RULES)
    .filter(
      (name) => LEGALITY.test(name) && (!theirs.has(name) || textOf(directory, name) !== textOf(BUILT_IN_RULES, name)),
    )
    .map((name) =>
      diagnostic("warning", `${join(directory, name)} differs from the built-in file, and results depend on it`),
    );
}
