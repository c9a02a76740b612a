/** Fortran for the passes: a file that is to be rewritten, or one on its way to the compiler. */
import type { Database } from "../../datalog/database.js";
import type { Op } from "../../ir/ir.js";
import { walk } from "../../ir/ops.js";
import { once } from "../../once.js";
import type { PassCall } from "../../passes/pipeline.js";
import type { Translation } from "../../passes/run.js";
import { lineInText, locate, UserError, type Source } from "../../source.js";
import { translationOf, warningOf, withAssumptions } from "../kernel/translation.js";
import { unfit } from "../kernel/unfit.js";
import { lastAt, sourceOf } from "../markers.js";
import { BYTE_ORDER_MARK } from "./expand.js";
import { readFortran, type Reading, type Surroundings } from "./read.js";
import type { Found } from "./regions.js";
import type { Scanned } from "./scan.js";
import type { Unit } from "./syntax.js";
import type { FortranFile } from "./toolchain.js";
import { addedLines } from "./write/earlier.js";
import type { Habits } from "./write/habits.js";
import { type Setting, additionsFor, withAdditions } from "./write/rewrite.js";

export interface Circumstances extends Pick<
  Surroundings,
  "hasSteadyFunctions" | "sumsInOrder" | "summaryOf" | "advice"
> {
  readonly habits: Habits;
  readonly passes: readonly PassCall[];
  readonly rules: () => Database;
}

export interface FortranTranslation extends Translation {
  readonly reading: Reading;
}

const TRAITS = ["shows_exceptions"];
const LAUNCHER = "'loopwright compile' can optimize it";

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);

function read(
  { dialect, scanned }: FortranFile,
  circumstances: Circumstances,
  isWanted: Surroundings["isWanted"],
): { reading: Reading; regions: (Found & { isBetter: (func: Op) => boolean })[]; rules: () => Database } {
  const { passes } = circumstances;
  const rules = once(() => withAssumptions(circumstances.rules()));
  const isInexact = passes.some(({ enabled }) => enabled.includes("fast-math"));
  const reading = readFortran(scanned, {
    ...circumstances,
    isFinal: dialect.isFinal,
    obstacle: dialect.obstacle,
    isInexact,
    rules,
    isWanted,
  });
  const isKept = (func: Op): boolean => {
    let isClaimed = false;
    walk(func, (op) => (isClaimed ||= passes[0].script?.claims(op) ?? false));
    return isClaimed;
  };
  // Compilers copy the operands of these, and the plain loops do not.
  const regions = reading.regions.map((region) => ({
    ...region,
    isBetter: (func: Op) =>
      passes.length > 0 &&
      ["spread", "cshift", "eoshift"].some((name) => region.surface.costly.has(name)) &&
      !isKept(func),
  }));
  return { reading, regions, rules };
}

/** Only the file's own procedures are read. With a pass, what an earlier run has added is replaced. */
export function translateFile(written: Source, whole: FortranFile, circumstances: Circumstances): FortranTranslation {
  const source = sourceOf(whole, written.name, written.text);
  const earlier = circumstances.passes.length > 0 ? addedLines(source, whole.scanned) : new Set<number>();
  const isEarlier = ({ start }: Scanned): boolean => {
    const { file, line } = locate({ source, offset: start });
    return file === written.name && earlier.has(line - 1);
  };
  const file = earlier.size > 0 ? { ...whole, scanned: whole.scanned.filter((each) => !isEarlier(each)) } : whole;
  const origin = (offset: number): { file: string; line: number } => locate({ source, offset });
  const { reading, regions, rules } = read(file, circumstances, ({ start }) => origin(start).file === written.name);
  if (reading.failure) throw new UserError(reading.failure.message, { source, offset: reading.failure.offset ?? 0 });

  const translation = translationOf(
    source,
    regions,
    reading.left,
    rules,
    (changes, database, diagnostics) => {
      const [own, expanded] = [linesOf(written.text), file.text.split("\n")];
      const indexOf = (line: number): number => (source.expansion?.originOf(line).line ?? 0) - 1;
      const isAsWritten = (line: number): boolean =>
        source.expansion?.originOf(line).file === written.name &&
        own.at(indexOf(line))?.replace(BYTE_ORDER_MARK, "").trim() === expanded[line - 1].trim();

      function check({ start, end, site }: Found, host: Unit): void {
        const [first, last, closing, top, bottom] = [
          start,
          end - 1,
          host.last.start,
          host.start,
          site.owner.unit?.end ?? 0,
        ].map((offset) => lineInText({ source, offset }));
        const lines = [closing, ...Array.from({ length: last - first + 1 }, (_, at) => first + at)];
        if (!lines.every(isAsWritten) || indexOf(first) === 0)
          unfit("a macro or another file writes a part of it", LAUNCHER);
        if (own.slice(indexOf(top), indexOf(bottom)).some((line) => /^\s*#/.test(line)))
          unfit("its procedure holds a directive of the preprocessor", LAUNCHER);
      }

      const giveUp: Setting["giveUp"] = ({ start }, why) => void diagnostics.push(warningOf(source, start, why));
      const additions = additionsFor(changes, {
        source,
        dialect: file.dialect,
        habits: circumstances.habits,
        database,
        check,
        giveUp,
      });
      const unread = reading.left.find(({ why }) => why.advice === circumstances.advice);
      if (unread) diagnostics.push(warningOf(source, unread.span.start, unread.why));
      const lineBreak = written.text.includes("\r\n") ? "\r\n" : "\n";
      const placeOf = (line: number): number => (isAsWritten(line) ? indexOf(line) : indexOf(line - 1) + 1);
      return withAdditions(
        own.map((line, index) => (earlier.has(index) ? "" : line)),
        additions.map(({ line, statements }) => [placeOf(line), statements.flat().join(lineBreak) + lineBreak]),
      );
    },
    TRAITS,
  );
  return { ...translation, reading };
}

/** Its `write` gives "" if nothing has changed. What is added counts as the region's first line. */
export function translateExpanded(name: string, file: FortranFile, circumstances: Circumstances): FortranTranslation {
  const source = sourceOf(file, name, "");
  const { reading, regions, rules } = read(file, circumstances, () => true);
  const lines = linesOf(file.text);
  const starts = once(() => lines.reduce((all, line) => (all.push(all[all.length - 1] + line.length), all), [0]));
  const markerFor = (offset: number): string =>
    `# ${locate({ source, offset }).line} ${file.markers[lastAt(file.markers, offset, (marker) => marker.offset)].file}\n`;
  const translation = translationOf(
    source,
    regions,
    reading.left,
    rules,
    (changes, database) => {
      const additions = additionsFor(changes, {
        source,
        dialect: file.dialect,
        habits: circumstances.habits,
        database,
        giveUp: () => undefined,
      });
      const texts = additions.map(({ line, statements, region }) => {
        const marker = markerFor(region.start);
        return [
          line - 1,
          statements.map((statement) => `${marker}${statement.join("\n")}\n`).join("") + markerFor(starts()[line - 1]),
        ] as const;
      });
      return texts.length > 0 ? withAdditions(lines, texts) : "";
    },
    TRAITS,
  );
  return { ...translation, reading };
}
