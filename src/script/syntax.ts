/** A schedule script as data. docs/scripts.md describes its text. */
import type { Edit } from "../edits/edit.js";
import type { FunctionEditKind } from "../passes/function/edits.js";
import type { Source } from "../source.js";

/** A loop or a buffer, as in `j`, `j@12`, `j@12:5` or `j@12#2`. */
export interface Name {
  readonly name: string;
  readonly line?: number;
  readonly column?: number;
  /** Which of the loops that the rest fits, counted from 1 in the order in which they stand. */
  readonly copy?: number;
  /** Where it starts in its line of the script. */
  readonly start?: number;
}

/** With no name, the whole module. */
export interface Scope {
  readonly kind: "function";
  readonly name?: string;
  readonly line?: number;
  /** The lines on which the function, and then its loops, started when the names of its section were written. */
  readonly from?: readonly number[];
}

/** An edit of a whole function. It is made for all its subjects at once. */
export interface FunctionCommand {
  readonly kind: FunctionEditKind;
  readonly subjects: readonly { readonly name: Name; readonly other?: Name; readonly size?: bigint }[];
}

export type Command =
  | Edit<Name>
  | FunctionCommand
  | { readonly kind: "keep"; readonly loops: readonly Name[] }
  | { readonly kind: "raise" };

export interface Line<T = Command> {
  readonly content: T;
  /** Those of the line's start, and of its first word, in the script. */
  readonly start: number;
  readonly offset: number;
  /** Without its comment. */
  readonly text: string;
}

export interface Section {
  readonly scope: Line<Scope>;
  readonly lines: readonly Line[];
}

export interface Script {
  readonly source: Source;
  /** `then` starts a new round, which reads the program as the last one has left it. */
  readonly rounds: readonly (readonly Section[])[];
}
