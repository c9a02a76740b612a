/** A file of Fortran that is read outside a build, with the modules that it uses. */
import { readdirSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { Database } from "../../datalog/database.js";
import { once } from "../../once.js";
import type { PassCall } from "../../passes/pipeline.js";
import { UserError, type Source } from "../../source.js";
import { dialectOf, FORTRAN_EXTENSION } from "./dialect.js";
import { firstFile } from "./expand.js";
import { savedSummary, summariesIn, type Summary } from "./summaries.js";
import { fileOf, outputOf, type FortranFile } from "./toolchain.js";
import { translateFile, type FortranTranslation } from "./translate.js";
import { FLANG, GFORTRAN } from "./write/habits.js";

export interface Toolchain {
  /** The compiler and its flags. It runs only for a file that is preprocessed. */
  readonly command: readonly string[];
  readonly encoding: "latin1" | "utf8";
}

function load({ name, text }: Source, { command, encoding }: Toolchain): FortranFile {
  if (text.includes("\0")) throw new UserError(`'${name}' is not text, or is saved as UTF-16; save it as UTF-8`);
  const dialect = dialectOf(name, command, false);
  if (!dialect.isPreprocessed) return fileOf(name, text, dialect, encoding);
  if (firstFile([name], encoding)?.text !== text)
    throw new UserError(`'${name}' is to be preprocessed, so it must be a file that holds this text`);
  const { text: output, problem } = outputOf(command, ["-E", "-cpp", name.replace(/^-/, "./-")], encoding);
  if (output === undefined)
    throw new UserError(`the Fortran preprocessor has failed. FC names it, and -I and -D are passed on.\n${problem}`);
  return fileOf(name, output, dialect, encoding);
}

function sourcesIn(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (FORTRAN_EXTENSION.test(extname(name)) ? join(folder, name) : []));
  } catch {
    // Compilers, too, pass over a folder that is not there.
    return [];
  }
}

/** A module is taken from the sources beside the file or in a folder of `-I`, if they agree on it, and else from its summary. */
export function translateSource(
  source: Source,
  toolchain: Toolchain,
  passes: readonly PassCall[],
  rules: () => Database,
): FortranTranslation {
  const file = load(source, toolchain);
  const folders = [...new Set([dirname(source.name), ...file.dialect.folders])];
  const siblings = once(() =>
    folders.flatMap(sourcesIn).flatMap((path) => firstFile([path], toolchain.encoding) ?? []),
  );

  function summaryOf(module: string): Summary | undefined {
    const pattern = new RegExp(`^\\s*module\\s+${module.replaceAll("$", "\\$")}\\b`, "im");
    try {
      const found = siblings().flatMap(
        ({ path, text }) =>
          (pattern.test(text) && summariesIn(load({ name: path, text }, toolchain).scanned).get(module)) || [],
      );
      return new Set(found.map((each) => JSON.stringify(each.specification))).size === 1
        ? found[0]
        : savedSummary([".", ...folders], module);
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  const advice = "name the folder of its source with -I";
  return translateFile(source, file, {
    habits: toolchain.command[0].includes("flang") ? FLANG : GFORTRAN,
    passes,
    rules,
    summaryOf,
    advice,
    hasSteadyFunctions: false,
    sumsInOrder: true,
  });
}
