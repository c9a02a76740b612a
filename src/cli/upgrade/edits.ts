/** What a user has changed in one exported file, as edits that can be carried over one by one. */
import { diffIndices } from "node-diff3";
import { isComment, subjectOf, type Piece } from "./pieces.js";

export interface Edit {
  /** Where it stands in the user's file. */
  readonly file: string;
  readonly offset: number;
  /** Pieces of the origin. */
  readonly removed: readonly Piece[];
  /** Pieces of the user's file. */
  readonly added: readonly Piece[];
  /** The pieces of the origin on either side. */
  readonly previous?: Piece;
  readonly next?: Piece;
  /** The white space that the user has left before `next`. */
  readonly gapAfter?: string;
}

export interface Hunk {
  readonly start: number;
  readonly removed: readonly Piece[];
  readonly newStart: number;
  readonly added: readonly Piece[];
}

export function hunksBetween(older: readonly Piece[], newer: readonly Piece[]): Hunk[] {
  const textsOf = (pieces: readonly Piece[]): string[] => pieces.map(({ text }) => text);
  return diffIndices(textsOf(older), textsOf(newer)).map(
    ({ buffer1: [start, length], buffer2: [newStart, count] }) => ({
      start,
      removed: older.slice(start, start + length),
      newStart,
      added: newer.slice(newStart, newStart + count),
    }),
  );
}

/** Neighbours on different subjects are separate edits, so that a conflict over one weight does not cost the next. */
export function editsOf(file: string, origin: readonly Piece[], theirs: readonly Piece[]): Edit[] {
  return hunksBetween(origin, theirs).flatMap(({ start, removed, newStart, added }) => {
    const replaced = new Set(removed.filter((piece) => !isComment(piece)).map(subjectOf));
    // A new comment goes with the rule below it. New pieces that replace nothing stay in their order.
    const keyOf = (index: number): string | Piece => {
      const owner = added.slice(index).find((piece) => !isComment(piece)) ?? added[added.length - 1];
      return replaced.has(subjectOf(owner)) ? subjectOf(owner) : owner;
    };
    const addedKeys = added.map((_, index) => keyOf(index));
    const removedKeys = removed.map((piece) => (isComment(piece) ? piece : subjectOf(piece)));
    return [...new Set([...addedKeys, ...removedKeys])].map((key) => {
      const own = added.filter((_, index) => addedKeys[index] === key);
      const shown = own.find((piece) => !isComment(piece)) ?? own.at(0) ?? theirs.at(newStart) ?? theirs.at(-1);
      return {
        file,
        offset: shown?.offset ?? 0,
        removed: removed.filter((_, index) => removedKeys[index] === key),
        added: own,
        previous: origin[start - 1],
        next: origin[start + removed.length],
        gapAfter: theirs.at(newStart + added.length)?.gap,
      };
    });
  });
}
