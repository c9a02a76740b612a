/** Which language an input is in, and its reader. */
import { dirname, extname } from "node:path";
import type { Database } from "../datalog/database.js";
import type { ScopTranslation } from "../exchange/translate.js";
import type { Language } from "../jobs.js";
import type { FileTranslation } from "../languages/c/translate.js";
import { FORTRAN_EXTENSION } from "../languages/fortran/dialect.js";
import type { FortranTranslation } from "../languages/fortran/translate.js";
import type { PassCall } from "../passes/pipeline.js";
import { UserError, type Source } from "../source.js";

export interface LanguageFlags {
  readonly language?: Language;
  readonly includeDirectory?: readonly string[];
  readonly define?: readonly string[];
  readonly splitInputFile?: boolean;
}

export type SourceTranslation =
  ({ readonly language: "c" } & FileTranslation) | ({ readonly language: "fortran" } & FortranTranslation);

export type AnyTranslation = SourceTranslation | ({ readonly language: "openscop" } & ScopTranslation);

const EXTENSIONS: readonly (readonly [RegExp, Language])[] = [
  [/^\.[ch]$/, "c"],
  [FORTRAN_EXTENSION, "fortran"],
  [/^\.(open)?scop$/, "openscop"],
];

export function languageOf(file: string | undefined, { language }: LanguageFlags): Language {
  if (!language && /^\.(cc|cpp|cxx|hpp)$/.test(extname(file ?? "")))
    throw new UserError(`'${file}' is C++, which is not read; if it holds only C, say so with -x c`);
  return language ?? EXTENSIONS.find(([pattern]) => pattern.test(extname(file ?? "")))?.[1] ?? "mlir";
}

export function isSourceName(file: string): boolean {
  return file.endsWith(".mlir") || EXTENSIONS.some(([pattern]) => pattern.test(extname(file)));
}

/** Source code keeps each byte, whatever its encoding. */
export function encodingOf(language: Language): "latin1" | "utf8" {
  return language === "mlir" ? "utf8" : "latin1";
}

export function preprocessorFlags({ includeDirectory = [], define = [] }: LanguageFlags): string[] {
  return [...includeDirectory.flatMap((folder) => ["-I", folder]), ...define.map((macro) => `-D${macro}`)];
}

/** Nothing for MLIR. */
export async function translationOf(
  source: Source,
  language: Language,
  flags: LanguageFlags,
  passes: readonly PassCall[],
  rules: () => Database,
): Promise<AnyTranslation | undefined> {
  if (language === "mlir") {
    if (preprocessorFlags(flags).length > 0)
      throw new UserError(`-I and -D are for C and Fortran, and '${source.name}' is read as MLIR; -x c says otherwise`);
    return undefined;
  }
  if (flags.splitInputFile) throw new UserError("--split-input-file is for MLIR");
  if (language === "openscop")
    return { language, ...(await import("../exchange/translate.js")).translateScops(source) };
  const { commandFrom } = await import("../languages/c/toolchain.js");
  if (language === "fortran") {
    const { FC = "gfortran", FFLAGS, CPPFLAGS } = process.env;
    const command = commandFrom({ CC: FC, CFLAGS: FFLAGS, CPPFLAGS }, preprocessorFlags(flags));
    const { translateSource } = await import("../languages/fortran/files.js");
    return { language, ...translateSource(source, { command, encoding: "latin1" }, passes, rules) };
  }
  const command = commandFrom(process.env, preprocessorFlags(flags));
  const { translateFile } = await import("../languages/c/translate.js");
  return { language, ...translateFile(source, { command, folder: dirname(source.name), encoding: "latin1" }, rules) };
}
