/** Which pieces of a file are worth parsing, as far as their words tell. Most of a file is headers that no loop needs. */
import type { Outline, Piece } from "./outline.js";

const STRUCTURE = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\b(?:for|do|while\b(?!\s*\(\s*0\s*\)))\b|[{}();]/g;
const LOOP = /\b(?:for|while)\s*\((?!\s*0\s*\))/;
const CALL = /(\w+)\s*\(/g;
const ELSE = /(?:\s|#.*)*else\b/y;

/** Whether a loop stands in another. */
function hasNest(body: string): boolean {
  let [braces, parentheses] = [0, 0];
  /** The depth of the loop that is open. */
  let loop: number | undefined;
  for (const { 0: token, index } of body.matchAll(STRUCTURE)) {
    if (token === "for" || token === "while" || token === "do") {
      // An inner `do` is counted at its `while`.
      if (loop !== undefined && token !== "do") return true;
      loop ??= braces;
    }
    braces += Number(token === "{") - Number(token === "}");
    parentheses += Number(token === "(") - Number(token === ")");
    ELSE.lastIndex = index + 1;
    if ((token === ";" || token === "}") && parentheses === 0 && braces === loop && !ELSE.test(body)) loop = undefined;
  }
  return false;
}

const calledIn = (text: string): string[] => [...text.matchAll(CALL)].map(([, name]) => name);

/** The functions that may hold a loop nest: those with one of their own, and those with a loop that name a function with another. */
export function suspects({ text, pieces }: Outline): Piece[] {
  const looping = pieces.filter(
    ({ body, end, isSystem }) => body !== undefined && !isSystem && LOOP.test(text.slice(body, end)),
  );
  const names = new Set(looping.flatMap(({ start, body }) => calledIn(text.slice(start, body))));
  return looping.filter(({ body, end }) => {
    const own = text.slice(body, end);
    return hasNest(own) || calledIn(own).some((name) => names.has(name));
  });
}

/** Of a system header, only types and constants are needed. */
const DECLARES_TYPE = /\b(?:typedef|enum)\b|\{/;
const FUNCTION_HEAD = /^(?![^]*\btypedef\b)[\w\s*]*?\b(?!__attribute)(\w+)\s*\((?!\s*\*)[^={]*$/;
const ONE_NAME = /^[\w\s*]*\b(\w+)\s*;$/;
const TAG = /\b(?:struct|union)\b[^{;]*\{/g;

const wordsIn = (text: string): string[] => text.match(/\w+/g) ?? [];

/** At least the names that a declaration, or the head of a function, declares. Nothing, if that takes the grammar. */
function namesIn(text: string): string[] | undefined {
  const [, name] = FUNCTION_HEAD.exec(text) ?? ONE_NAME.exec(text) ?? [];
  if (name !== undefined) return [name];
  if (!/^(typedef\s+)?(struct|union)[\w\s]*\{/.test(text) || /\benum\b|=/.test(text)) return undefined;
  const words = wordsIn([...(text.match(TAG) ?? []), text.slice(text.lastIndexOf("}"))].join());
  return words.filter((word) => word !== "struct" && word !== "union");
}

/** The wanted functions, those that call them, and all that these name, directly or not. */
export function piecesFor(wanted: readonly Piece[], { text, pieces }: Outline): Piece[] {
  const byName = new Map<string, Piece[]>();
  const kept = new Set(wanted);
  const namesOf = ({ start, body, end }: Piece): string[] | undefined => namesIn(text.slice(start, body ?? end));
  const callees = new Set(wanted.flatMap((piece) => namesOf(piece) ?? []));
  for (const piece of pieces) {
    const [own, isFunction] = [text.slice(piece.start, piece.end), piece.body !== undefined];
    if (piece.isSystem && (isFunction || !DECLARES_TYPE.test(own))) continue;
    const names = namesOf(piece);
    if (!names || (isFunction && wordsIn(own).some((word) => callees.has(word)))) kept.add(piece);
    else for (const name of names) byName.set(name, [...(byName.get(name) ?? []), piece]);
  }
  for (const { start, end } of kept)
    for (const word of wordsIn(text.slice(start, end))) {
      for (const named of byName.get(word) ?? []) kept.add(named);
      byName.delete(word);
    }
  return pieces.filter((piece) => kept.has(piece));
}
