/** A Fortran source, for the launcher. */
import { readdirSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { preprocess } from "../../languages/c/toolchain.js";
import { dialectOf } from "../../languages/c/dialect.js";
import { savedSummary } from "../../languages/fortran/summaries.js";
import { outputOf } from "../../languages/fortran/toolchain.js";
import { translateExpanded } from "../../languages/fortran/translate.js";
import { FLANG, GFORTRAN, WIDEST_VECTOR } from "../../languages/fortran/write/habits.js";
import type { CompilerCommand } from "./command.js";
import type { FortranInput, Replacement } from "./inputs.js";
import { optimized, type LauncherOptions } from "./optimizer.js";
import { targetFor } from "./target.js";

const ADVICE = "compile that module through 'loopwright compile' too";

/** gfortran's driver also preprocesses C, and so says what its target has. For flang, its clang does. */
function macrosOf([compiler, ...flags]: readonly string[], version: string): ReadonlyMap<string, string> {
  const [, folder] = /^InstalledDir: (.*)/m.exec(version) ?? [];
  const command = [
    folder ? join(folder, "clang") : compiler,
    ...flags.filter((flag) => /^-m(?!odule|llvm|mlir)/.test(flag)),
  ];
  return dialectOf(preprocess({ command, encoding: "utf8" }, ["-dM", "-x", "c", "-"]).text ?? "", [], true).macros;
}

export async function replacementOfFortran(
  { file, read, modules }: FortranInput,
  command: CompilerCommand,
  options: LauncherOptions,
): Promise<Replacement | undefined> {
  const flags = command.preprocessor;
  const { text: version = "" } = outputOf(flags.slice(0, 1), ["--version"], "utf8");
  const isGnu = version.startsWith("GNU Fortran");
  // The command's other sources would lose their preprocessor.
  if ((!isGnu && !/\bflang(-new)? version/.test(version)) || (flags.includes("-cpp") && command.sources.length > 1))
    return undefined;
  // gfortran looks for modules beside a source first. One list of folders cannot say that for sources in several.
  const home = resolve(dirname(file.path));
  const hasNeighbours = isGnu && home !== resolve(".") && readdirSync(home).some((name) => /\.s?mod$/.test(name));
  if (hasNeighbours && command.sources.some(({ path }) => resolve(dirname(path)) !== home)) return undefined;
  const { dialect } = read;
  const folders = [".", dirname(file.path), ...dialect.folders];
  const circumstances = {
    habits: isGnu ? GFORTRAN : FLANG,
    passes: options.passes,
    summaryOf: (name: string) => (modules.has(name) ? modules.get(name) : savedSummary(folders, name)),
    advice: ADVICE,
    hasSteadyFunctions: !isGnu && !flags.some((flag) => flag.startsWith("-fveclib")),
    // Unless it optimizes, flang calls a library that compensates for rounding.
    sumsInOrder: isGnu || !/^(-O0)?$/.test(flags.findLast((flag) => flag.startsWith("-O")) ?? ""),
  };
  const target = targetFor(macrosOf(flags, version), flags, WIDEST_VECTOR);
  const output = await optimized(
    (rules) => translateExpanded(file.path, read, { ...circumstances, rules }),
    target,
    options,
  );
  if (output === "") return undefined;
  return {
    name: `${basename(file.path, extname(file.path))}.${dialect.fixedWidth === undefined ? "f90" : "f"}`,
    bytes: Buffer.from(output, "latin1"),
    args: (path) => [
      // Debugging information then names no temporary folder. flang has no such flags.
      ...(isGnu ? [`-fdebug-prefix-map=${dirname(path)}=${dirname(file.path)}`, "-gno-record-gcc-switches"] : []),
      ...(file.forced === "none" ? [path] : ["-x", "none", path, "-x", file.forced]),
    ],
    firstFlags: hasNeighbours ? ["-I", dirname(file.path)] : [],
    // The modules of the first compilation stay as they are.
    flags: (folder) => [
      flags.includes("-cpp") ? ["-nocpp"] : [],
      ["-I", dirname(file.path)],
      ["-I", dialect.moduleFolder],
      ["-J", folder],
    ],
  };
}
