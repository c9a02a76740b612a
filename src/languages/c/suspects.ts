/** Which pieces of a file are worth parsing, as far as their words tell. Most of a file is headers that no loop needs. */
import type { Outline, Piece } from "./outline.js";

const STRUCTURE =
  /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\bwhile\s*\(\s*0\s*\)|\b(?:for|while|do|if|break|return|goto|switch)\b|\w+(?=\s*\()|&&|\|\||[{}();?]/g;
const LOOP = /\b(?:for|while)\s*\((?!\s*0\s*\))/;
const ELSE = /(?:\s|#.*)*else\b/y;
const RUNS_ONCE = /^\s*while\s*\(\s*0\s*\)/;
/** Those of the C library have no underscore, and a file may declare them itself. */
const PROTOTYPE = /^(?!typedef)[\w\s*]*?\b([a-z]\w*_\w+)\s*\(/i;
const CALL = /(\w+)\s*\(/g;

interface OpenLoop {
  readonly braces: number;
  /** It may be the `do` of a macro, which runs once. */
  readonly isDo: boolean;
  holdsLoop?: boolean;
  isConditional?: boolean;
  isUnfit?: boolean;
}

/**
 * Whether a loop holds another, or calls one of `looping`. With `foreign`, the functions that the file only declares,
 * a loop does not count if the reader is sure to leave it, for a jump or for a call of one of those.
 */
function hasNest(body: string, looping: ReadonlySet<string>, foreign?: ReadonlySet<string>): boolean {
  let [braces, parentheses] = [0, 0];
  const open: OpenLoop[] = [];
  for (const { 0: token, index } of body.matchAll(STRUCTURE)) {
    for (const loop of open) {
      // An inner `do` is counted at its `while`.
      loop.holdsLoop ||= token === "for" || token === "while" || looping.has(token);
      loop.isConditional ||= /^(if|\?|&&|\|\|)$/.test(token);
      loop.isUnfit ||= foreign && (/^(break|return|goto)$/.test(token) || (foreign.has(token) && !loop.isConditional));
    }
    if (/^(for|while|do)$/.test(token)) open.push({ braces, isDo: token === "do" });
    braces += Number(token === "{") - Number(token === "}");
    parentheses += Number(token === "(") - Number(token === ")");
    ELSE.lastIndex = index + 1;
    const endsStatement = (token === ";" || token === "}") && parentheses === 0 && !ELSE.test(body);
    while (endsStatement && braces <= (open.at(-1)?.braces ?? -1)) {
      const { holdsLoop, isUnfit, isDo } = open.pop() as OpenLoop;
      if (holdsLoop && !isUnfit && !(isDo && RUNS_ONCE.test(body.slice(index + 1, index + 40)))) return true;
    }
  }
  return false;
}

/** The functions that may hold a loop nest. With `mayChange`, only those in which one may be a region. */
export function suspects({ text, pieces }: Outline, mayChange = false): Piece[] {
  const own = pieces.filter(({ isSystem }) => !isSystem);
  const namesOf = (some: readonly Piece[]): Set<string> =>
    new Set(
      some.flatMap(({ start, body, end }) =>
        [...text.slice(start, body ?? end).matchAll(CALL)].map(([, name]) => name),
      ),
    );
  const looping = own.filter(({ body, end }) => body !== undefined && LOOP.test(text.slice(body, end)));
  const names = namesOf(looping);
  const found = looping.filter(({ body, end }) => hasNest(text.slice(body, end), names));
  if (!mayChange || found.length === 0) return found;
  const defined = namesOf(pieces.filter(({ body, isSystem }) => body !== undefined || isSystem));
  const foreign = new Set(
    own
      .flatMap(({ start, body, end }) => (body ? [] : (PROTOTYPE.exec(text.slice(start, end))?.[1] ?? [])))
      .filter((name) => !defined.has(name)),
  );
  return found.filter(({ body, end }) => hasNest(text.slice(body, end), names, foreign));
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

/** The wanted functions, those that call a static one of them, and all that these name, directly or not. */
export function piecesFor(wanted: readonly Piece[], { text, pieces }: Outline): Piece[] {
  const byName = new Map<string, Piece[]>();
  const kept = new Set(wanted);
  const namesOf = ({ start, body, end }: Piece): string[] | undefined => namesIn(text.slice(start, body ?? end));
  const isStatic = ({ start, body }: Piece): boolean => /\bstatic\b/.test(text.slice(start, body));
  const callees = new Set(wanted.filter(isStatic).flatMap((piece) => namesOf(piece) ?? []));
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
