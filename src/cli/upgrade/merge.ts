/** The three-way merge: finds the place in today's rules of each edit that a user made to the exported ones. */
import { merge } from "node-diff3";
import type { Texts } from "../../passes/rules/files.js";
import type { Lineage } from "../../passes/rules/origin.js";
import { editsOf, type Edit } from "./edits.js";
import { isComment, joinPieces, piecesOf, type Piece } from "./pieces.js";
import { successorsOf, type Pieces, type Successors } from "./successors.js";

/** An edit, in terms of today's pieces. */
export interface Carried {
  readonly edit: Edit;
  readonly file: string;
  readonly removed: readonly Piece[];
  readonly added: readonly Piece[];
  /** What the added pieces go before; absent for the end of the file. */
  readonly before?: Piece;
  /** The white space after them, if the user chose it. A blank line would part a doc comment from its rule. */
  readonly gapAfter?: string;
}

export interface Left {
  readonly edit: Edit;
  readonly reason: string;
}

export interface Merge {
  readonly today: Pieces;
  readonly carried: readonly Carried[];
  readonly left: readonly Left[];
}

export interface MergedFile {
  readonly text: string;
  readonly starts: ReadonlyMap<Piece, number>;
}

export function mergeEdits(lineage: Lineage, theirs: Texts): Merge {
  const split = (texts: Texts): Pieces => new Map([...texts].map(([file, text]) => [file, piecesOf(file, text)]));
  const [origin, today] = [split(lineage.origin), split(lineage.today)];
  const successors = successorsOf(origin, today);
  // A file that the user has deleted takes no pieces.
  const kept = new Map([...today].filter(([file]) => theirs.has(file) || !origin.has(file)));
  const outcomes = [...split(theirs)]
    .flatMap(([file, pieces]) => editsOf(file, origin.get(file) ?? [], pieces))
    .map((edit) => place(edit, successors, today))
    .map((each) =>
      "reason" in each || kept.has(each.file) || each.added.length === 0
        ? each
        : { edit: each.edit, reason: `the rule has moved to ${each.file}, which you have deleted` },
    );
  return {
    today: kept,
    carried: outcomes.filter((each) => "added" in each),
    left: outcomes.filter((each) => "reason" in each),
  };
}

/** Only the files that differ from today's. */
export function mergedFiles({ today, carried }: Merge): Map<string, MergedFile> {
  const removed = new Set(carried.flatMap((each) => each.removed));
  const files = [...today].flatMap(([file, pieces]) => {
    const addedBefore = (piece?: Piece): Piece[] =>
      carried.filter((each) => each.file === file && each.before === piece).flatMap(({ added }) => added);
    const spaced = (piece: Piece): Piece => {
      const gap = carried.findLast(({ before }) => before === piece)?.gapAfter;
      return gap === undefined ? piece : { ...piece, gap };
    };
    const merged = [
      ...pieces.flatMap((piece) => [...addedBefore(piece), ...(removed.has(piece) ? [] : [spaced(piece)])]),
      ...addedBefore(),
    ];
    const isSame = merged.length === pieces.length && merged.every((piece, index) => piece === pieces[index]);
    return isSame ? [] : [[file, joinPieces(merged)] as const];
  });
  return new Map(files);
}

function place(edit: Edit, { same, revised }: Successors, today: Pieces): Carried | Left {
  const { file, removed, added } = edit;
  if (removed.length === 0) return insertion(edit, same, today);
  const targets = removed.flatMap((piece) => same.get(piece) ?? []);
  if (targets.length === removed.length)
    return { edit, file: targets[0].file, removed: targets, added, before: targets[0] };
  const isSettled = removed.every(isComment) || (targets.length === 0 && isBuiltIn(added, today.get(file)));
  if (isSettled) return { edit, file, removed: [], added: [] };

  const [target, mine] = [revised.get(removed[0]), added.filter((piece) => !isComment(piece))];
  if (target && removed.length === 1 && mine.length === 1) {
    const { conflict, result } = merge(mine[0].text.split("\n"), removed[0].text.split("\n"), target.text.split("\n"));
    const both = added.map((piece) => (piece === mine[0] ? { ...piece, text: result.join("\n") } : piece));
    if (!conflict) return { edit, file: target.file, removed: [target], added: both, before: target };
  }
  const quoted = (removed.find((piece) => !same.has(piece)) ?? removed[0]).text.replace(/\s+/g, " ");
  const fate = target ? `is now '${target.text.replace(/\s+/g, " ")}'` : "has since been changed or removed";
  return { edit, reason: `you ${added.length > 0 ? "changed" : "removed"} '${quoted}', which ${fate}` };
}

/** New pieces stay in their file, beside a neighbour if one is left. If the file is gone, they follow a neighbour. */
function insertion(edit: Edit, same: Successors["same"], today: Pieces): Carried | Left {
  const [previous, next] = [edit.previous, edit.next].map((piece) => piece && same.get(piece));
  const file = today.has(edit.file) ? edit.file : (next ?? previous)?.file;
  if (file === undefined) return { edit, reason: `${edit.file} is no longer part of the rules` };
  const pieces = today.get(file) ?? [];
  const afterPrevious = edit.next && previous?.file === file ? pieces.at(pieces.indexOf(previous) + 1) : undefined;
  // A piece that the user has only moved is removed by another edit, so it must not pass for one that is there.
  const inherited = new Set(same.values());
  const gained = pieces.filter((piece) => !inherited.has(piece));
  const added = isBuiltIn(edit.added, gained) ? [] : edit.added;
  if (next?.file !== file || added.length === 0) return { edit, file, removed: [], added, before: afterPrevious };
  return { edit, file, removed: [], added, before: next, gapAfter: edit.gapAfter };
}

/** Whether Loopwright has since made the same change. */
function isBuiltIn(added: readonly Piece[], pieces: readonly Piece[] = []): boolean {
  const rules = added.filter((piece) => !isComment(piece));
  return rules.length > 0 && rules.every((rule) => pieces.some(({ text }) => text === rule.text));
}
