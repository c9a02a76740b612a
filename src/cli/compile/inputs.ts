/** The launcher's first look at a source. It loads little, since most files of a build have nothing to optimize. */
import { outlineOf, type Outline } from "../../languages/c/outline.js";
import { suspects } from "../../languages/c/suspects.js";
import { preprocess, type Toolchain } from "../../languages/c/toolchain.js";
import type { CompilerCommand, SourceFile } from "./command.js";

export interface CInput {
  readonly language: "c";
  readonly file: SourceFile;
  readonly toolchain: Toolchain;
  readonly outline: Outline;
}

export type Input = CInput;

/** What the compiler reads in a source's place. */
export interface Replacement {
  readonly name: string;
  readonly bytes: Buffer;
  /** The arguments that stand for the source, given the path that the bytes are saved under. */
  readonly args: (path: string) => readonly string[];
  /** These go at the command's end. */
  readonly flags: readonly string[];
}

/** Nothing, if the source has no loop nest. What is wrong with it is for the compiler to say. */
export function inputOf(file: SourceFile, command: CompilerCommand): Input | undefined {
  const toolchain = { command: command.preprocessor, encoding: "latin1" } as const;
  if (file.language !== "c" || /\+\+[\d.-]*$/.test(toolchain.command[0])) return undefined;
  const { text = "" } = preprocess(toolchain, file.forced === "none" ? [file.path] : ["-x", "c", file.path]);
  const outline = outlineOf(text);
  return suspects(outline).length > 0 ? { language: "c", file, toolchain, outline } : undefined;
}
