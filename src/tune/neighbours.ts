/** The scripts that differ from one in a size or two, or in one copy of an operand. */
import type { Edit } from "../edits/edit.js";
import { printEdit, printName } from "../script/print.js";
import { MOST_COPIES, MOST_LANES } from "../script/read.js";
import type { Line, Name, Section } from "../script/syntax.js";
import { parsed } from "./sections.js";

export interface Neighbour {
  readonly text: string;
  /** The lines that are new, or the one that is gone. */
  readonly label: string;
}

/** The estimated time of the nest that has this loop. */
export type CostOf = (functionName: string | undefined, loop: Name) => number;

type Changes = ReadonlyMap<Line, Edit<Name> | undefined>;

const editOf = ({ content }: Line): Edit<Name> | undefined =>
  "loops" in content && content.kind !== "keep" ? content : undefined;
const isSameLoop = (a: Name, b: Name): boolean => a.name === b.name && (a.line ?? b.line) === (b.line ?? a.line);
const scaled = (size: bigint, by: number): bigint => BigInt(Math.max(1, Math.round(Number(size) * by)));

/** By how much the rows and the lanes of a tile of registers change together. The first two keep its area. */
const SHAPES = [
  [2 / 3, 1.5],
  [2, 0.5],
  [0.5, 2],
  [2 / 3, 1],
  [4 / 3, 1],
  [1, 2],
  [1, 0.5],
] as const;

/** Those of the costliest nests come first. Some may be illegal. */
export function neighboursOf(text: string, costOf: CostOf): Neighbour[] {
  const all = parsed(text)
    .rounds.flat()
    .flatMap((section) =>
      section.lines.flatMap((line) => {
        const cost = Math.max(
          0,
          ...(editOf(line)?.loops ?? []).map((loop) => costOf(section.scope.content.name, loop)),
        );
        return changesAt(line, section).map((changes, rank) => ({ changes, cost, rank }));
      }),
    );
  // The lines of one nest take turns.
  return all.sort((a, b) => b.cost - a.cost || a.rank - b.rank).map(({ changes }) => withChanges(text, changes));
}

function withChanges(text: string, changes: Changes): Neighbour {
  const entries = [...changes].sort(([a], [b]) => a.start - b.start);
  return {
    text: entries.reduceRight((all, [{ start, offset, text: old }, edit]) => {
      const end = offset + old.length;
      return edit ? all.slice(0, offset) + printEdit(edit) + all.slice(end) : all.slice(0, start) + all.slice(end + 1);
    }, text),
    label: entries.map(([line, edit]) => (edit ? printEdit(edit) : `no ${line.text}`)).join("; "),
  };
}

function changesAt(line: Line, section: Section): Changes[] {
  const edit = editOf(line);
  const instead = (edits: readonly (Edit<Name> | undefined)[]): Changes[] =>
    edits.map((each) => new Map([[line, each]]));
  const bothWays = (make: (by: number) => Edit<Name>[]): Changes[] => instead([2, 0.5].flatMap(make));
  switch (edit?.kind) {
    case "tile":
    case "wavefront":
      return bothWays((by) =>
        edit.sizes.map((size, at) => ({
          ...edit,
          sizes: edit.sizes.with(at, inWholeTiles(scaled(size, by), sideOf(edit.loops[at], line, section))),
        })),
      );
    case "jam":
    case "vectorize":
      return shapesAt(line, section);
    case "pack":
      return instead([undefined]);
    case "time-tile":
      return bothWays((by) => [
        { ...edit, steps: scaled(edit.steps, by) },
        { ...edit, window: scaled(edit.window, by) },
      ]);
    case "fuse":
      return bothWays((by) => (edit.strip ? [{ ...edit, strip: scaled(edit.strip, by) }] : []));
    default:
      return [];
  }
}

/** A loop's side of the tile of registers that follows the line. */
function sideOf(loop: Name, line: Line, { lines }: Section): bigint {
  for (const edit of lines.slice(lines.indexOf(line) + 1).map(editOf))
    if ((edit?.kind === "jam" || edit?.kind === "vectorize") && isSameLoop(edit.loops[0], loop)) return edit.sizes[0];
  return 1n;
}

/** A block of the caches that ended within a tile of registers would leave work to plain loops. */
const inWholeTiles = (size: bigint, side: bigint): bigint => (size < side ? side : size - (size % side));

/** `jam` and `vectorize` on neighbouring lines are one tile, and the first of them speaks for both. */
function shapesAt(line: Line, { lines }: Section): Changes[] {
  const at = lines.indexOf(line);
  const isPartner = (other: Line | undefined): boolean =>
    other !== undefined && other.content.kind !== line.content.kind && /^(jam|vectorize)$/.test(other.content.kind);
  const earlier = lines
    .slice(0, at)
    .reverse()
    .findIndex(({ content }) => !/^(jam|vectorize)$/.test(content.kind));
  if (isPartner(lines[at - 1]) && (earlier < 0 ? at : earlier) % 2 === 1) return [];
  const sides = isPartner(lines[at + 1]) ? [line, lines[at + 1]] : [line];
  return SHAPES.map(([rows, lanes]) => {
    const changes = new Map<Line, Edit<Name>>();
    for (const side of sides) {
      const edit = editOf(side);
      if (edit?.kind !== "jam" && edit?.kind !== "vectorize") continue;
      const [wanted, most] =
        edit.kind === "jam" ? [scaled(edit.sizes[0], rows), MOST_COPIES] : [scaled(edit.sizes[0], lanes), MOST_LANES];
      const size = wanted < 2n ? 2n : wanted > most ? most : wanted;
      changes.set(side, { ...edit, sizes: [size] });
      const block = at > 0 ? lines[at - 1] : undefined;
      const tile = block && (changes.get(block) ?? editOf(block));
      if (block && tile?.kind === "tile")
        changes.set(block, {
          ...tile,
          sizes: tile.sizes.map((own, place) =>
            isSameLoop(tile.loops[place], edit.loops[0]) ? inWholeTiles(own, size) : own,
          ),
        });
    }
    return changes;
  });
}

/** Rules that forbid a loop the role which the script gives it, so that the model offers its next best. */
export function rivalsOf(text: string, costOf: CostOf): { readonly label: string; readonly rule: string }[] {
  const roles = parsed(text)
    .rounds.flat()
    .flatMap(({ scope: { content: scope }, lines }) =>
      lines.flatMap((line) => {
        const edit = editOf(line);
        const role = { order: "innermost(L)", jam: "jammed(L, _)", vectorize: "vectorized(L, _)" }[
          edit?.kind as string
        ];
        const loop = edit?.loops.at(-1);
        return role && loop ? { role, loop, scope, cost: costOf(scope.name, loop) } : [];
      }),
    );
  return roles
    .sort((a, b) => b.cost - a.cost)
    .map(({ role, loop, scope }) => {
      const place = [
        `loop_name(L, ${JSON.stringify(loop.name)})`,
        ...(loop.line ? [`loop_line(L, ${loop.line})`] : []),
        ...(scope.name ? [`loop_function(L, ${JSON.stringify(scope.name)})`] : []),
      ];
      return {
        label: `the best in which ${printName(loop)} is not ${role.split("(")[0]}`,
        rule: `violation("has been timed", L) :- ${place.join(", ")}, ${role}.`,
      };
    });
}
