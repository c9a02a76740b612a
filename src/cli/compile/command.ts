/** A compiler's command line: which arguments are sources, and which flags each step of the launcher keeps. */
import { basename, extname } from "node:path";
import { FORTRAN_EXTENSION } from "../../languages/fortran/dialect.js";

export type Language = "c" | "fortran";

export interface SourceFile {
  /** Its place among the arguments. */
  readonly position: number;
  readonly path: string;
  readonly language: Language;
  /** What the last `-x` before it has said. */
  readonly forced: string;
}

interface Word {
  readonly position: number;
  /** A flag with its value, or one input. */
  readonly parts: readonly string[];
}

const TAKES_VALUE =
  /^(-[oIDULlxTuzeBJA]|-M[FTQJ]|-X\w+|-i(nclude(-pch)?|macros|system|quote|dirafter|sysroot|prefix|withprefix(before)?|multilib)|-(arch|target|mllvm|aux-info|dumpbase(-ext)?|dumpdir|wrapper|specs|framework|module-dir|fintrinsic-modules-path)|--(param|sysroot|target|output|serialize-diagnostics))$/;
/** With these, no object is made, or its counters and side files would be those of other loops. */
const PASSED_ON =
  /^(-E|-MM?|-###|-fsyntax-only|--analyze|-|@.*|--?save-temps.*|--coverage|-f(test-coverage|profile-.*|coverage-mapping|directives-only)|-traditional.*)$/;
const DEPENDENCIES = /^(-M(M?D|[PGFTQJ].*)|-Wp,-M.*|--serialize-diagnostics|-aux-info)$/;
const NOT_FOR_PREPROCESSING = /^(-[cSPCH]|-CC|-o.*|--output.*|-x.*|-g.*|-[lL].*|-Wl,.*|-Xlinker|-shared|-static.*|-v)$/;
const MODULE_FOLDER = /^-(J|module-dir)/;
const WRAPPERS = /^(s?ccache|distcc|icecc)$/;

const LANGUAGES: readonly (readonly [RegExp, RegExp, Language])[] = [
  [/^\.c$/, /^c$/, "c"],
  [FORTRAN_EXTENSION, /^f(77|95)(-cpp-input)?$/, "fortran"],
];

export class CompilerCommand {
  readonly sources: SourceFile[] = [];
  private readonly program: readonly string[];
  private readonly words: Word[] = [];

  constructor(readonly all: readonly string[]) {
    this.program = all.slice(0, WRAPPERS.test(basename(all[0])) ? 2 : 1);
    let forced = "none";
    for (
      let position = this.program.length;
      position < all.length;
      position += this.words[this.words.length - 1].parts.length
    ) {
      const parts = all.slice(position, position + (TAKES_VALUE.test(all[position]) ? 2 : 1));
      const [first, second] = parts;
      this.words.push({ position, parts });
      if (first.startsWith("-x")) forced = second ?? first.slice(2);
      const [, , language] =
        LANGUAGES.find(([extension, name]) =>
          forced === "none" ? extension.test(extname(first)) : name.test(forced),
        ) ?? [];
      if (language && !first.startsWith("-")) this.sources.push({ position, path: first, language, forced });
    }
    const toStandardOutput = this.words.some(({ parts }) => /^-o ?(-|\/dev\/stdout)$/.test(parts.join(" ")));
    if (toStandardOutput || this.words.some(({ parts }) => PASSED_ON.test(parts[0]))) this.sources = [];
  }

  /** The compiler with the flags that say what a source means. */
  get preprocessor(): string[] {
    const kept = this.words.filter(
      ({ parts: [first] }) => first.startsWith("-") && !DEPENDENCIES.test(first) && !NOT_FOR_PREPROCESSING.test(first),
    );
    return [this.program[this.program.length - 1], ...kept.flatMap(({ parts }) => parts)];
  }

  /** The same command with other arguments in the place of some sources. It writes no file of dependencies, and is told anew where modules go. */
  replacing(replacements: ReadonlyMap<SourceFile, readonly string[]>, firstFlags: readonly string[] = []): string[] {
    const movesModules = [...replacements.keys()].some(({ language }) => language === "fortran");
    const kept = this.words.filter(
      ({ parts: [first] }) => !DEPENDENCIES.test(first) && !(movesModules && MODULE_FOLDER.test(first)),
    );
    const at = new Map([...replacements].map(([{ position }, args]) => [position, args]));
    return [...this.program, ...firstFlags, ...kept.flatMap(({ position, parts }) => at.get(position) ?? parts)];
  }
}
