/** The launcher's first look at a source. It loads little, since most files of a build have nothing to optimize. */
import { outlineOf, type Outline } from "../../languages/c/outline.js";
import { suspects } from "../../languages/c/suspects.js";
import { preprocess, type Toolchain } from "../../languages/c/toolchain.js";
import { dialectOf } from "../../languages/fortran/dialect.js";
import { firstFile } from "../../languages/fortran/expand.js";
import { saveSummary, summariesIn, type Summary } from "../../languages/fortran/summaries.js";
import { isSuspect } from "../../languages/fortran/suspects.js";
import { fileOf, outputOf, type FortranFile } from "../../languages/fortran/toolchain.js";
import type { CompilerCommand, SourceFile } from "./command.js";

export interface CInput {
  readonly language: "c";
  readonly file: SourceFile;
  readonly toolchain: Toolchain;
  readonly outline: Outline;
}

export interface FortranInput {
  readonly language: "fortran";
  readonly file: SourceFile;
  readonly read: FortranFile;
  /** Those that the command's sources have defined so far. */
  readonly modules: ReadonlyMap<string, Summary | undefined>;
}

export type Input = CInput | FortranInput;

/** What the compiler reads in a source's place. */
export interface Replacement {
  readonly name: string;
  readonly bytes: Buffer;
  /** The arguments that stand for the source, given the path that the bytes are saved under. */
  readonly args: (path: string) => readonly string[];
  /** Flags with their values, given a folder that is removed afterwards. Each goes once at the command's end. */
  readonly flags: (folder: string) => readonly (readonly string[])[];
  /** These go before the user's own. */
  readonly firstFlags?: readonly string[];
}

/** Looks at the sources of one command, in their order. What is wrong with one is for the compiler to say. */
export class Inputs {
  private readonly modules = new Map<string, Summary | undefined>();
  private moduleFolder = ".";

  /** With `explains`, a nest counts even if it is sure to be left. */
  constructor(
    private readonly command: CompilerCommand,
    private readonly explains: boolean,
  ) {}

  /** Nothing, if the source has no loop nest. */
  of(file: SourceFile): Input | undefined {
    return file.language === "c" ? this.ofC(file) : this.ofFortran(file);
  }

  /** Once the compiler has written the modules. */
  saveSummaries(): void {
    for (const [name, summary] of this.modules) if (summary) saveSummary(this.moduleFolder, name, summary);
  }

  private ofC(file: SourceFile): Input | undefined {
    const toolchain = { command: this.command.preprocessor, encoding: "latin1" } as const;
    if (/\+\+[\d.-]*$/.test(toolchain.command[0]) || toolchain.command.includes("-fpreprocessed")) return undefined;
    const { text = "" } = preprocess(toolchain, file.forced === "none" ? [file.path] : ["-x", "c", file.path]);
    const outline = outlineOf(text);
    return suspects(outline, !this.explains).length > 0 ? { language: "c", file, toolchain, outline } : undefined;
  }

  private ofFortran(file: SourceFile): Input | undefined {
    const { path, forced } = file;
    const flags = this.command.preprocessor;
    const dialect = dialectOf(path, flags, true, forced);
    const { text = "" } =
      (dialect.isPreprocessed ? outputOf(flags, ["-E", "-cpp", path], "latin1") : firstFile([path], "latin1")) ?? {};
    const read = fileOf(path, text, dialect, "latin1");
    this.moduleFolder = dialect.moduleFolder;
    // Under flags that change types, a module's text says nothing to files that are compiled without them.
    for (const [name, summary] of summariesIn(read.scanned))
      this.modules.set(name, dialect.obstacle ? undefined : summary);
    return isSuspect(read.scanned) ? { language: "fortran", file, read, modules: this.modules } : undefined;
  }
}
