/** Reads a schedule script. */
import { parse, SyntaxError } from "#grammar/schedule";
import { didYouMean } from "../datalog/nearest.js";
import { UserError, type Position, type Source } from "../source.js";
import type { Command, Line, Scope, Script, Section } from "./syntax.js";

/** How each line is written, by its first word. */
const FORMS: Readonly<Record<string, string>> = {
  function: "function NAME [from LINE, ...]",
  module: "module",
  keep: "keep [LOOP, ...]",
  raise: "raise",
  then: "then",
  order: "order LOOP, LOOP, ...",
  distribute: "distribute LOOP [after N, ...]",
  tile: "tile LOOP SIZE, ... [outside LOOP]",
  wavefront: "wavefront LOOP SIZE, LOOP SIZE [outside LOOP]",
  jam: "jam LOOP COPIES [outside LOOP]",
  vectorize: "vectorize LOOP LANES [outside LOOP]",
  pack: "pack BUFFER along LOOP",
  version: "version LOOP LENGTH, ...",
  parallel: "parallel [tiles of | groups of | vectors of] LOOP",
  fuse: "fuse LOOP, LOOP, ... [and LOOP, LOOP, ...] [shift N, ...] [pace N, N, ...] [strip SIZE] [in tiles]",
  "time-tile": "time-tile LOOP STEPS window SIZE [skew N] [shift N, ...] [pin N, ...] [threads N] [lead N]",
  reverse: "reverse LOOP",
  skew: "skew LOOP by [N *] LOOP",
  shift: "shift LOOP N",
  coalesce: "coalesce LOOP, LOOP",
  peel: "peel LOOP [at EXPRESSION]",
  merge: "merge LOOP",
  sort: "sort LOOP N, N, ...",
  select: "select in LOOP",
  spill: "spill iter_args in LOOP, or: spill values in LOOP",
  recompute: "recompute in LOOP",
  split: "split in LOOP",
  expand: "expand BUFFER in LOOP, ... [rank 2]",
  lower: "lower copy@LINE, ...",
  flatten: "flatten BUFFER, ...",
  unroll: "unroll LOOP, ..., or by a factor as: jam LOOP COPIES",
  rows: "rows LOOP, ...",
  unswitch: "unswitch LOOP, ...",
  inline: "inline BUFFER, ...",
  drop: "drop BUFFER, ...",
  move: "move LOOP to LOOP, ...",
  chunk: "chunk LOOP SIZE, ...",
  contract: "contract BUFFER, ...",
  "fast-math": "fast-math LOOP, ...",
  relax: "relax LOOP, ...",
  "partial-sums": "partial-sums LOOP SIZE, ...",
  transpose: "transpose BUFFER DIMENSION, ...",
  collapse: "collapse LOOP, ...",
  pad: "pad BUFFER ELEMENTS, ...",
  carry: "carry LOOP, ...",
  cycle: "cycle LOOP STEPS, ...",
  widen: "widen LOOP LINES, ...",
  reuse: "reuse BUFFER for BUFFER, ...",
};

/** What other tools call some edits. */
const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ["interchange", "order"],
  ["reorder", "order"],
  ["fission", "distribute"],
]);

/** Copies and lanes are written out. Below the last limit, no bound that an edit derives passes 64 bits. */
export const MOST_COPIES = 32n;
export const MOST_LANES = 128n;
const MOST_NUMBER = 1n << 20n;

/** Whether the text is meant as a line of a script, and not as a list of loops. So is a misspelt one with a size. */
export function startsEdit(text: string): boolean {
  return (
    Object.hasOwn(FORMS, /^\s*([a-z-]+)\s+[^\s,]/.exec(text)?.[1] ?? "") || /^\s*[a-z-]{4,} [a-z]\S* \d+\s*$/.test(text)
  );
}

export function readScript(source: Source): Script {
  const rounds: Section[][] = [[]];
  let scope: Line<Scope> = { content: { kind: "function" }, start: 0, offset: 0, text: "" };
  let lines: Line[] | undefined;
  for (const { 0: text, index: start } of source.text.matchAll(/[^\r\n\ufeff]+/g)) {
    const place = { start, offset: start + text.length - text.trimStart().length, text: text.split("//")[0].trim() };
    const content = readLine(text, { source, offset: start });
    if (!content) continue;
    if (content.kind === "then") {
      rounds.push([]);
      lines = undefined;
      continue;
    }
    if (content.kind === "function") [scope, lines] = [{ ...place, content }, undefined];
    else checkNumbers(content, { source, offset: place.offset });
    if (!lines) rounds[rounds.length - 1].push({ scope, lines: (lines = []) });
    if (content.kind !== "function") lines.push({ ...place, content });
  }
  return { source, rounds };
}

function readLine(text: string, { source, offset }: Position): Command | Scope | { kind: "then" } | null {
  try {
    return parse(text, { startRule: "StartLine" }) as Command | Scope | null;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const [word] = text.trim().split(/\s/);
    if (!Object.hasOwn(FORMS, word)) {
      const near = word.startsWith("#")
        ? "; a comment starts with //"
        : didYouMean(SYNONYMS.get(word) ?? word, Object.keys(FORMS));
      throw new UserError(`no edit is named '${word}'${near}`, { source, offset: offset + text.indexOf(word) });
    }
    const position = { source, offset: offset + error.location.start.offset };
    throw new UserError(`cannot read this line; write it as: ${FORMS[word]}`, position);
  }
}

function checkNumbers(command: Command, position: Position): void {
  if (command.kind === "jam" || command.kind === "vectorize") {
    const most = command.kind === "jam" ? MOST_COPIES : MOST_LANES;
    const [size] = command.sizes;
    if (size < 2n || size > most)
      throw new UserError(`${command.kind} takes a number from 2 to ${most}, not ${size}`, position);
  }
  JSON.stringify(command, (_, value: unknown) => {
    if (typeof value !== "bigint") return value;
    if (value > MOST_NUMBER || value < -MOST_NUMBER)
      throw new UserError(`${value} is past the limit of ${MOST_NUMBER}`, position);
    return 0;
  });
}
