/** Skips over stretches of text that need no parsing. Each function takes an offset and returns where the stretch ends. */
import { UserError, type Source } from "../../source.js";

/** A source up to the end of one chunk. Faults are located in the whole, whose lines are counted only once. */
export interface Prefix extends Source {
  readonly whole?: Source;
}

export function fail(source: Prefix, offset: number, message: string): never {
  throw new UserError(message, { source: source.whole ?? source, offset });
}

export function failUnclosed(source: Source, offset: number): never {
  return fail(source, offset, `this '${source.text[offset]}' is never closed`);
}

/** The end of a match of the sticky `pattern`, or -1. */
export function matchEnd(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

const COMMENT = /\/\/[^\r\n]*/y;
const [NUL, TAB, LINE_FEED, RETURN, SPACE, SLASH] = Array.from("\0\t\n\r /", (character) => character.charCodeAt(0));

/** White space and comments. To MLIR a zero byte is white space too. */
export function skipSpace(text: string, at: number): number {
  while (at < text.length) {
    const code = text.charCodeAt(at);
    if (code === SPACE || code === LINE_FEED || code === TAB || code === RETURN || code === NUL) at++;
    else if (code === SLASH && text.charCodeAt(at + 1) === SLASH) at = matchEnd(COMMENT, text, at);
    else break;
  }
  return at;
}

const PLAIN_CHARACTERS = /[^"\\\r\n]*/y;

/** Where the string that opens at `start` is closed, or else where its line ends. */
function closingQuote(text: string, start: number): number {
  let at = matchEnd(PLAIN_CHARACTERS, text, start + 1);
  while (text[at] === "\\" && /./.test(text.charAt(at + 1))) at = matchEnd(PLAIN_CHARACTERS, text, at + 2);
  return at;
}

export function skipString(source: Source, start: number): number {
  const at = closingQuote(source.text, start);
  return source.text[at] === '"' ? at + 1 : fail(source, start, "this string is not closed on its line");
}

export const CLOSERS: Readonly<Record<string, string | undefined>> = { "(": ")", "[": "]", "{": "}", "<": ">" };
const NO_BRACKETS = /[^"()[\]{}<>/]*/y;

/**
 * From an opening bracket to its partner. The `>` of `->` and `>=` and the `<` of `<=` are no brackets. The body of a
 * dialect's attribute or type is `verbatim`: there, `//` starts no comment.
 */
export function skipBrackets(source: Source, start: number, verbatim = false): number {
  const { text } = source;
  const open = [start];
  let at = start + 1;
  while (open.length > 0) {
    at = matchEnd(NO_BRACKETS, text, at);
    const [character, opener] = [text.charAt(at), text[open[open.length - 1]]];
    if (character === '"') {
      at = skipString(source, at);
      continue;
    }
    if (character === "/") {
      at = Math.max(at + 1, verbatim ? at : skipSpace(text, at));
      continue;
    }
    const isOperator = character === ">" ? text[at - 1] === "-" || opener !== "<" : text.startsWith("<=", at);
    if (!isOperator) {
      if (CLOSERS[character]) open.push(at);
      else if (character === CLOSERS[opener]) open.pop();
      else failUnclosed(source, open[open.length - 1]);
    }
    at++;
  }
  return at;
}

/** Replaces each match of `pattern` that is not inside a string. */
export function replaceOutsideStrings(text: string, pattern: RegExp, replace: (match: string) => string): string {
  // Strings are skipped by hand: a regular expression runs out of stack on one of many megabytes.
  const quoteOrMatch = new RegExp(`"|${pattern.source}`, "g");
  let [result, done] = ["", 0];
  for (let match = quoteOrMatch.exec(text); match; match = quoteOrMatch.exec(text)) {
    if (match[0] === '"') {
      quoteOrMatch.lastIndex = closingQuote(text, match.index) + 1;
    } else {
      result += text.slice(done, match.index) + replace(match[0]);
      done = quoteOrMatch.lastIndex;
    }
  }
  return result + text.slice(done);
}

export function withoutComments(text: string): string {
  return text.includes("//") ? replaceOutsideStrings(text, COMMENT, () => "") : text;
}

/** The white space before `at`, if nothing else precedes it on its line. */
export function indentationBefore(text: string, at: number): string | undefined {
  let start = at;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return start === 0 || "\r\n\uFEFF".includes(text[start - 1]) ? text.slice(start, at) : undefined;
}
