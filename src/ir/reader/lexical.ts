/** Skips over stretches of text that need no parsing. Each function takes an offset and returns where the stretch ends. */
import { UserError, type Source } from "../../source.js";

export function fail(source: Source, offset: number, message: string): never {
  throw new UserError(message, { source, offset });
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

export function skipString(source: Source, start: number): number {
  const { text } = source;
  let at = matchEnd(PLAIN_CHARACTERS, text, start + 1);
  while (text[at] === "\\" && /./.test(text.charAt(at + 1))) at = matchEnd(PLAIN_CHARACTERS, text, at + 2);
  return text[at] === '"' ? at + 1 : fail(source, start, "this string is not closed on its line");
}

export const CLOSERS: Readonly<Record<string, string | undefined>> = { "(": ")", "[": "]", "{": "}", "<": ">" };
const NO_BRACKETS = /[^"()[\]{}<>]*/y;

/** From an opening bracket to its partner. The `>` of `->` and `>=` and the `<` of `<=` are no brackets. */
export function skipBrackets(source: Source, start: number): number {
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

/** The white space before `at`, if nothing else precedes it on its line. */
export function indentationBefore(text: string, at: number): string | undefined {
  let start = at;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return start === 0 || "\r\n\uFEFF".includes(text[start - 1]) ? text.slice(start, at) : undefined;
}
