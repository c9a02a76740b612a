/** Where each piece of the exported rules stands today. */
import { hunksBetween } from "./edits.js";
import { isComment, subjectOf, type Piece } from "./pieces.js";

export type Pieces = ReadonlyMap<string, readonly Piece[]>;

export interface Successors {
  /** Today's piece with the same text, in the same file or in another. */
  readonly same: ReadonlyMap<Piece, Piece>;
  /** Today's only new piece on the subject, for the only one that its file has lost. */
  readonly revised: ReadonlyMap<Piece, Piece>;
}

export function successorsOf(origin: Pieces, today: Pieces): Successors {
  const same = new Map<Piece, Piece>();
  const [lost, gained]: Piece[][] = [[], []];
  for (const file of new Set([...origin.keys(), ...today.keys()])) {
    const [older, newer] = [origin.get(file) ?? [], today.get(file) ?? []];
    const hunks = hunksBetween(older, newer);
    const [removed, added] = [hunks.flatMap((hunk) => hunk.removed), hunks.flatMap((hunk) => hunk.added)];
    const kept = newer.filter((piece) => !added.includes(piece));
    older.filter((piece) => !removed.includes(piece)).forEach((piece, index) => same.set(piece, kept[index]));
    if (!file.endsWith(".dl")) continue;
    lost.push(...removed);
    gained.push(...added);
  }
  const moved = onlyPairs(lost, gained, ({ text }) => text);
  const arrived = new Set(moved.values());
  const revised = onlyPairs(
    lost.filter((piece) => !moved.has(piece) && !isComment(piece)),
    gained.filter((piece) => !arrived.has(piece)),
    (piece) => `${piece.file} ${subjectOf(piece)}`,
  );
  return { same: new Map([...same, ...moved]), revised };
}

/** Pairs the pieces whose key occurs once on each side. */
function onlyPairs(from: readonly Piece[], to: readonly Piece[], keyOf: (piece: Piece) => string): Map<Piece, Piece> {
  const onlyOnes = (pieces: readonly Piece[]): Map<string, Piece | undefined> => {
    const found = new Map<string, Piece | undefined>();
    for (const piece of pieces) found.set(keyOf(piece), found.has(keyOf(piece)) ? undefined : piece);
    return found;
  };
  const targets = onlyOnes(to);
  return new Map(
    [...onlyOnes(from)].flatMap(([key, piece]) => {
      const target = targets.get(key);
      return piece && target ? [[piece, target] as const] : [];
    }),
  );
}
