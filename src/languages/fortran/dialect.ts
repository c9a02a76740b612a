/** What a compiler's flags, and a file's name, make of Fortran. */
import { extname } from "node:path";

export interface Dialect {
  /** The last column that counts. Absent in free form. */
  readonly fixedWidth?: number;
  /** Lines that are written must end by this column. */
  readonly width: number;
  readonly isPreprocessed: boolean;
  /** The output will be compiled under these very flags. */
  readonly isFinal: boolean;
  /** OpenMP and OpenACC directives have a meaning, or may have when the output is compiled. */
  readonly obeysDirectives: boolean;
  /** Lines that start with `!$` are sure to be compiled. */
  readonly hasOpenMp: boolean;
  /** Where included files and modules are looked for. */
  readonly folders: readonly string[];
  /** Where the compiler writes modules. */
  readonly moduleFolder: string;
  /** Why no loop can be changed, if so. */
  readonly obstacle?: string;
}

/** These change types or the meaning of the text, let the order of operations be seen, or forbid what is written. */
const UNSUPPORTED =
  /^-(f(default-.*|(integer|real)-\d+-.*|wrapv|trapv|rounding-math|signaling-nans|fpe-trap=(?!none).*|fp-exception-behavior=(?!ignore).*|d-lines-as-code|dec.*|backslash|no-sign-zero|no-realloc-lhs|no-automatic|init-.*|max-identifier-length=.*|unsigned|ree-line-length-[1-9]\d?)|std=f(95|2003)|mx?32|mfpmath=.*387.*)$/;

export const FORTRAN_EXTENSION = /^\.(f|for|ftn|fpp|f77|f90|f95|f03|f08|f18)$/i;

/** The values of a flag, as in `-IDIR`, `-I DIR` and `-module-dir=DIR`. */
export function valuesOf(flags: readonly string[], name: string): string[] {
  return flags.flatMap((flag, at) =>
    flag === name ? (flags.at(at + 1) ?? []) : flag.startsWith(name) ? flag.slice(name.length).replace(/^=/, "") : [],
  );
}

/** `forced` is what `-x` has said of the file. */
export function dialectOf(path: string, flags: readonly string[], isFinal: boolean, forced = "none"): Dialect {
  const last = (pattern: RegExp): string | undefined => flags.findLast((flag) => pattern.test(flag));
  const extension = extname(path);
  const form = last(/^-f(fixed|free)-form$/);
  const isFixed = form
    ? form === "-ffixed-form"
    : forced.startsWith("f77") || /^\.(f|for|ftn|fpp|f77)$/i.test(extension);
  const length = last(/^-ffixed-line-length[-=]/)?.replace(/.*[-=]/, "") ?? "72";
  const fixedWidth = isFixed ? Number(length) || Infinity : undefined;
  const cpp = last(/^-(no)?cpp$/);
  const byName = forced === "none" ? /^\.(F.*|fpp)$/.test(extension) : forced.endsWith("cpp-input");
  const moduleFolders = [...valuesOf(flags, "-J"), ...valuesOf(flags, "-module-dir")];
  const unsupported = last(UNSUPPORTED);
  return {
    fixedWidth,
    width: Math.min(fixedWidth ?? 100, isFixed ? 72 : 100),
    isPreprocessed: !flags.includes("-fpreprocessed") && (cpp ? cpp === "-cpp" : byName),
    isFinal,
    obeysDirectives: !isFinal || last(/^-f(openmp|openacc)/) !== undefined,
    hasOpenMp: isFinal && last(/^-f(no-)?openmp(=.*)?$/)?.startsWith("-fopenmp") === true,
    folders: [...valuesOf(flags, "-I"), ...moduleFolders],
    moduleFolder: moduleFolders.at(-1) ?? ".",
    obstacle: unsupported && `the file is compiled with ${unsupported}`,
  };
}
