/** Source files, positions in them, and the one error class for failures that a user can cause. */

export interface Source {
  readonly name: string;
  readonly text: string;
  /** Present if `text` is what a preprocessor has made of the file. */
  readonly expansion?: Expansion;
}

export interface Expansion {
  /** The file as its user has written it. */
  readonly written: string;
  /** Where a line of the text, counted from 1, comes from. */
  readonly originOf: (line: number) => { readonly file: string; readonly line: number };
}

/** A place in a source, as an index into its text. */
export interface Position {
  readonly source: Source;
  readonly offset: number;
}

export interface Diagnostic {
  readonly severity: "error" | "warning" | "note" | "remark";
  readonly message: string;
  /** Absent where no file is at fault, as for a mistyped flag. */
  readonly location?: Location;
}

export interface Location {
  readonly file: string;
  /** Lines and columns count from 1. */
  readonly line: number;
  readonly column: number;
  /** The text of that line. */
  readonly sourceLine: string;
}

export class UserError extends Error {
  readonly diagnostic: Diagnostic;

  constructor(message: string, position?: Position) {
    super(message);
    this.diagnostic = diagnostic("error", message, position);
  }
}

export function diagnostic(severity: Diagnostic["severity"], message: string, position?: Position): Diagnostic {
  return position ? { severity, message, location: locate(position) } : { severity, message };
}

const lineStartsBySource = new WeakMap<Source, readonly number[]>();

function lineStarts(source: Source): readonly number[] {
  const known = lineStartsBySource.get(source);
  if (known) return known;
  const starts = [0];
  for (const lineBreak = /\r\n?|\n/g; lineBreak.test(source.text);) starts.push(lineBreak.lastIndex);
  lineStartsBySource.set(source, starts);
  return starts;
}

export function lineOf(position: Position): number {
  const line = lineInText(position);
  return position.source.expansion?.originOf(line).line ?? line;
}

export function lineInText({ source, offset }: Position): number {
  const starts = lineStarts(source);
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle;
  }
  return low + 1;
}

export function locate(position: Position): Location {
  const { source, offset } = position;
  const starts = lineStarts(source);
  const line = lineInText(position);
  const sourceLine = source.text.slice(starts[line - 1], starts[line]).replace(/[\r\n]+$/, "");
  const origin = source.expansion?.originOf(line) ?? { file: source.name, line };
  return { ...origin, column: offset - starts[line - 1] + 1, sourceLine };
}

/** A file may be all on one line, so only this many characters either side of the caret are quoted. */
const QUOTED_COLUMNS = 120;

/** `file:line:col: error: text`, then, for errors and warnings, the source line and a caret. */
export function formatDiagnostic({ severity, message, location }: Diagnostic): string {
  if (!location) return `loopwright: ${severity}: ${message}\n`;
  const { file, line, column, sourceLine } = location;
  const heading = `${file}:${line}:${column}: ${severity}: ${message}\n`;
  if (severity === "remark" || severity === "note") return heading;
  const start = Math.max(0, column - 1 - QUOTED_COLUMNS);
  const quoted = sourceLine.slice(start, column + QUOTED_COLUMNS).replace(/[^\P{Cc}\t]/gu, "\uFFFD");
  const padding = quoted.slice(0, column - 1 - start).replace(/[^\t]/gu, " ");
  return `${heading}${quoted}\n${padding}^\n`;
}
