/** Decoding turns bytes that are not UTF-8 into U+FFFD and forgets them, so no text that holds one may be printed. */
import type { Source } from "../../source.js";
import type { Span } from "../ir.js";
import { fail, skipBrackets, skipSpace, skipString } from "./lexical.js";

const LOST = "\uFFFD";
const SPELL_IT = String.raw`save the file as UTF-8, or write a string's bytes as in "\E9"`;
/** Bytecode starts with the bytes `ML\xEFR`, of which the third is no UTF-8. */
const BYTECODE = /^ML[\xEF\uFFFD]R/;
const UTF16 = /^(?:\uFFFD\uFFFD|[^\0]\0[^\0]\0|\0[^\0]\0[^\0])/;

/** Refuses what is not text, and lost bytes anywhere but in comments. */
export function requireText(source: Source, { start, end }: Span): void {
  const { text } = source;
  if (BYTECODE.test(text)) {
    fail(source, 0, "this is MLIR bytecode: turn it into text with 'mlir-opt FILE -o FILE.mlir'");
  }
  if (UTF16.test(text)) fail(source, 0, "this looks like UTF-16: save the file as UTF-8");
  if (!text.slice(start, end).includes(LOST)) return;
  for (let at = skipSpace(text, start); at < end;) {
    const next = text[at] === '"' ? skipString(source, at) : at + 1;
    refuseLost(source, { start: at, end: next });
    at = skipSpace(text, next);
  }
}

/** Refuses lost bytes in comments too. */
export function requireEveryByte(source: Source, span: Span): void {
  refuseLost(source, span, "--preserve-source could not write it back; save the file as UTF-8");
}

/** The `<...>` after the name of a dialect's attribute or type. It is all printed, even what looks like a comment. */
export function skipDialectBody(source: Source, start: number): number {
  const end = skipBrackets(source, start, true);
  refuseLost(source, { start, end });
  return end;
}

function refuseLost(source: Source, { start, end }: Span, advice = SPELL_IT): void {
  const found = source.text.slice(start, end).indexOf(LOST);
  if (found >= 0) fail(source, start + found, `this is not UTF-8, or is the replacement character: ${advice}`);
}
