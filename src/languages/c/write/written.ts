/** The file as its user has written it, and the places in it that tokens of the preprocessed text come from. */
import type { Span } from "../../../ir/ir.js";
import { locate, type Source } from "../../../source.js";

const HIDDEN = /\/\*[^]*?\*\/|\/\/(?:\\\r?\n|[^\n])*|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'/g;

/** The same text, with comments and literals blanked. `~` stands for a line break in one. */
export function masked(text: string): string {
  return text.replace(HIDDEN, (hidden) => hidden.replace(/[^\n]/g, " ").replaceAll("\n", "~"));
}

/** From an `#if` to its `#endif`. */
export interface Conditional extends Span {
  /** What its branches test. An include guard tests nothing. */
  readonly names: readonly string[];
}

export class Written {
  readonly code: string;
  readonly lineBreak: string;
  /** In the order of their starts. */
  readonly conditionals: readonly Conditional[];
  private readonly starts: readonly number[];

  constructor(readonly text: string) {
    this.code = masked(text);
    this.lineBreak = /\r?\n/.exec(text)?.[0] ?? "\n";
    this.starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1), text.length];
    this.conditionals = conditionalsIn(this.code);
  }

  /** The offset, or a place above all conditionals that hold it. */
  outsideConditionals(offset: number): number {
    const outermost = this.conditionals.find(({ start, end }) => start < offset && offset < end);
    return (outermost && this.above(this.lineAt(outermost.start))) ?? offset;
  }

  /** The code of these lines, counted from 1. */
  lines(first: number, last: number): string {
    return this.code.slice(this.starts[first - 1], this.starts[Math.min(last, this.starts.length - 1)]);
  }

  lineAt(offset: number): number {
    return this.starts.slice(0, -1).findLastIndex((start) => start <= offset) + 1;
  }

  lineStart(line: number): number {
    return this.starts[line - 1];
  }

  /** Where the word or the mark at this offset of the preprocessed text stands, if its line has as many like it. */
  find(source: Source, offset: number): number | undefined {
    const { file, line, column, sourceLine } = locate({ source, offset });
    const [token] = /^(\w+|.)/.exec(source.text.slice(offset, offset + 16)) ?? [""];
    const pattern = new RegExp(/^\w/.test(token) ? `\\b${token}\\b` : `[${token}]`, "g");
    // A macro of the system's breaks its line into several.
    const around = (step: number, end: number): number => {
      let count = 0;
      for (let at = end; at >= 0 && at < source.text.length;) {
        const other = locate({ source, offset: at });
        const isDirective = other.sourceLine.trimStart().startsWith("#");
        if (!isDirective && (other.line !== line || other.file !== file)) break;
        if (!isDirective) count += [...masked(other.sourceLine).matchAll(pattern)].length;
        at = step < 0 ? at - other.column : source.text.indexOf("\n", at) + 1 || Infinity;
      }
      return count;
    };
    const own = [...masked(sourceLine).matchAll(pattern)].map(({ index }) => index);
    const [before, after] = [around(-1, offset - column), around(1, source.text.indexOf("\n", offset) + 1 || Infinity)];
    const found = [...this.lines(line, line).matchAll(pattern)];
    if (file !== source.name || found.length !== before + own.length + after) return undefined;
    return this.starts[line - 1] + found[before + own.indexOf(column - 1)].index;
  }

  /** The start of the line after the last code before a line. So a comment stays with what it is about. */
  above(line: number): number | undefined {
    const before = this.code.slice(0, this.starts[line - 1]);
    const end = before.replace(/^(\uFEFF|\xEF\xBB\xBF)/, (mark) => " ".repeat(mark.length)).search(/[^\s~][\s~]*$/);
    const next = before.indexOf("\n", Math.max(0, end));
    if (end < 0) return /^(\uFEFF|\xEF\xBB\xBF)?/.exec(before || this.text)?.[0].length;
    return next < 0 ? undefined : next + 1;
  }
}

function conditionalsIn(code: string): Conditional[] {
  const [all, open]: { start: number; end: number; names: string[] }[][] = [[], []];
  const directives = code.matchAll(/(?<=^(?:\uFEFF|\xEF\xBB\xBF)?[ \t]*)#[ \t]*(if|elif|endif)\w*((?:.*\\\r?\n)*.*)/gm);
  for (const { 0: whole, 1: kind, 2: test, index } of directives) {
    if (kind === "if") all.push(open[open.push({ start: index, end: code.length, names: [] }) - 1]);
    const current = kind === "endif" ? open.pop() : open.at(-1);
    const guarded = /^#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b/.test(code.slice(index, index + whole.length + 400));
    if (current && kind === "endif") current.end = index;
    else if (!guarded)
      current?.names.push(
        ...(test.replace(/\bdefined\b|\b__(has|is)_\w+|<[\w/.]+>/g, "").match(/\b[A-Za-z_]\w*/g) ?? []),
      );
  }
  return all;
}
