/** A first look at preprocessed C, without the grammar: where its lines come from, and its top-level pieces. */
import type { Span } from "../../ir/ir.js";
import { markerOf, type Marker } from "../markers.js";

export interface Pragma extends Span {
  readonly text: string;
}

/** A declaration, or a function. */
export interface Piece extends Span {
  readonly isSystem: boolean;
  /** Where a function's body starts. */
  readonly body?: number;
}

export interface Outline {
  readonly text: string;
  readonly markers: readonly Marker[];
  readonly pragmas: readonly Pragma[];
  readonly pieces: readonly Piece[];
}

const TOKEN = /^[ \t]*#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{};]/gm;
const SPACE = /(?:\s+|#.*)*/y;
const ENDS_AS_FUNCTION = /\)(?:\s|^#.*)*$(?![^])/m;
const IS_DATA = /=|\b(?:struct|union|enum)\s*(?:__attribute__\s*\(\([^;{]*\)\)\s*)+$/;
/** `f(a, b) int a;` goes on, in the old style. */
const OLD_HEAD = /\w\s*\(\s*\w+(?:\s*,\s*\w+)*\s*\)\s*(?!__)[A-Za-z_]/;

export function afterSpace(text: string, offset: number): number {
  SPACE.lastIndex = offset;
  SPACE.test(text);
  return SPACE.lastIndex;
}

export function outlineOf(text: string): Outline {
  const [markers, pragmas, pieces]: [Marker[], Pragma[], Piece[]] = [[], [], []];
  let [depth, start] = [0, afterSpace(text, 0)];
  let body: number | undefined;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const end = index + token.length;
    if (token === "{" && depth++ === 0) {
      const head = text.slice(start, index);
      const old =
        head === ""
          ? pieces.findLastIndex(
              (piece) => piece.body !== undefined || OLD_HEAD.test(text.slice(piece.start, piece.end)),
            )
          : -1;
      if (old >= 0 && pieces[old].body === undefined) [start, body] = [pieces.splice(old)[0].start, index];
      else if (
        ENDS_AS_FUNCTION.test(head.slice(-4096)) &&
        !IS_DATA.test(head.replace(/^#.*/gm, "").replace(/\[[^\]]*\]/g, ""))
      )
        body = index;
    } else if (
      token === "}" ? (depth = Math.max(0, depth - 1)) === 0 && body !== undefined : token === ";" && depth === 0
    ) {
      // The system's macros stand in the user's functions too, so the last token decides.
      pieces.push({ start, end, body, isSystem: markers.at(-1)?.isSystem ?? false });
      [start, body] = [afterSpace(text, end), undefined];
    } else if (token.trimStart().startsWith("#")) {
      const marker = markerOf(token, end + 1);
      if (marker) markers.push(marker);
      else if (/^\s*#\s*pragma\b/.test(token))
        pragmas.push({ start: index, end, text: token.replace(/^\s*#\s*pragma/, "").trim() });
    }
  }
  return { text, markers, pragmas, pieces };
}
