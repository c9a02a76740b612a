/** A file as the pieces that a merge keeps whole: comments, directives and rules, or else lines. */

export interface Piece {
  readonly file: string;
  readonly offset: number;
  /** The white space before it, which is no part of any comparison. */
  readonly gap: string;
  readonly text: string;
}

const STRING = /"(?:\\.|[^"\\\n])*"/.source;
const COMMENT = /\/\/.*|\/\*[^]*?\*\//.source;
const DIRECTIVE = String.raw`\.(?:decl|type|functor|include|override)\b(?:${STRING}|\([^)]*\)|.)*`;
const RULE = String.raw`\.?(?:${STRING}|${COMMENT}|\.\.|[^.])*(?:\.(?:[ \t]*//.*)?)?`;

/** Unlike the parser, this takes any text, and so rules of any release. */
const RULE_PIECE = new RegExp(String.raw`(\s*)(?=\S)(${COMMENT}|${DIRECTIVE}|${RULE})`, "gy");
const LINE = /(\s*)(\S.*)/gy;

export function piecesOf(file: string, text: string): Piece[] {
  return [...text.matchAll(file.endsWith(".dl") ? RULE_PIECE : LINE)].map(({ index, 1: gap, 2: piece }) => ({
    file,
    offset: index + gap.length,
    gap,
    text: piece.trimEnd(),
  }));
}

export function isComment({ text }: Piece): boolean {
  return /^\/[/*]/.test(text);
}

export function isDeclaration({ text }: Piece): boolean {
  return /^\.(decl|type|functor)\b/.test(text);
}

/** What two versions of one piece have in common: `.decl stride`, `innermost` or `weight("reload"`. */
export function subjectOf({ file, text }: Piece): string {
  if (!file.endsWith(".dl")) return "";
  return /^(?:\.\w+\s+)?(?:\w+(?:\("[^"]*")?|"[^"]*")/.exec(text)?.[0] ?? text;
}

/** The text of a file, and where each piece starts in it. */
export function joinPieces(pieces: readonly Piece[]): { text: string; starts: Map<Piece, number> } {
  let text = "";
  const starts = new Map<Piece, number>();
  pieces.forEach((piece, index) => {
    if (index > 0) {
      // Only a finished rule may have another piece beside it: a comment would swallow that.
      const before = pieces[index - 1].text;
      const mayShareLine = piece.gap !== "" && before.endsWith(".") && !before.includes("//");
      text += piece.gap.includes("\n") || mayShareLine ? piece.gap : "\n";
    }
    starts.set(piece, text.length);
    text += piece.text;
  });
  return { text: text && `${text}\n`, starts };
}
