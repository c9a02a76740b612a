/**
 * Puts rewrites into the file as its user has written it. Text is only added. The places are found by lines, and then
 * checked by the preprocessor, which also says what the region's macros stand for.
 */
import { lineOf, locate, type Source } from "../../../source.js";
import { Unfit } from "../../kernel/unfit.js";
import type { Found } from "../regions.js";
import { STRINGIFY, type Macros } from "./macros.js";
import { withInsertions, type Change, type Insertion, type Rewrites } from "./rewrite.js";
import type { Written } from "./written.js";

interface Place {
  /** Offsets in the written file: before the function, before the region, and after it. */
  readonly top: number;
  readonly start: number;
  readonly end: number;
}

export interface Placed extends Change {
  readonly place: Place;
}

export interface RewrittenFile {
  readonly source: Source;
  readonly written: Written;
  readonly macros: Macros;
  /** Nothing, if the preprocessor fails. */
  readonly preprocess: (text: string) => string | undefined;
  /** Gives an empty list, for `flatMap`. */
  readonly giveUp: (region: Found, why: Unfit) => [];
}

const LAUNCHER = "'loopwright compile' can optimize it";

export function placed(changes: readonly Change[], file: RewrittenFile): Placed[] {
  const { source, written, macros, giveUp } = file;
  const found = changes.flatMap((change) => {
    const { region } = change;
    const [start, last] = [region.start, region.end - 1].map((offset) => written.find(source, offset));
    const top = written.above(lineOf({ source, offset: region.owner.start }));
    if (start === undefined || last === undefined || top === undefined)
      return giveUp(region, new Unfit("a macro or another file writes its first or last token", LAUNCHER));
    if (/^[ \t]*#[ \t]*(?!pragma)/m.test(written.code.slice(start, last)))
      return giveUp(region, new Unfit("it holds a directive of the preprocessor", LAUNCHER));
    return { ...change, place: { top, start, end: last + 1 }, ...macros.testsFor(region) };
  });
  if (found.length === 0) return [];

  const marks = found.flatMap(({ place, probes }, at) => [
    { offset: place.top, text: `lw_top${at} ` },
    {
      offset: place.start,
      text: ` lw_probe${at} ${probes.map((probe) => `lw_text(${probe}) lw_next`).join(" ")} lw_start${at} `,
    },
    { offset: place.end, text: ` lw_end${at} ` },
  ]);
  const lines = marks.map((mark) =>
    mark.text.startsWith("lw_top") ? { ...mark, text: `${mark.text}\n#line ${written.lineAt(mark.offset)}\n` } : mark,
  );
  const expanded = bare(
    file.preprocess(
      `${STRINGIFY}\n#line 1\n${withInsertions(written.text, lines).replace(/^(\uFEFF|\xEF\xBB\xBF)/, "")}`,
    ) ?? "",
  );
  const between = (first: string, second: string): string | undefined =>
    expanded.split(new RegExp(`\\b(?:${first}|${second})\\b`)).find((_, at, all) => at === 1 && all.length === 3);
  const tokens = (text?: string): string | undefined =>
    text?.replace(/\blw_probe\d+\b[^]*?\blw_start\d+\b|\blw_(top|end)\d+\b|\s+/g, "");
  return found.flatMap(({ probes, declarations, ...change }, at) => {
    const { start, end, owner } = change.region;
    const isRight =
      tokens(between(`lw_start${at}`, `lw_end${at}`)) === tokens(bare(source.text.slice(start, end))) &&
      tokens(between(`lw_top${at}`, `lw_probe${at}`))?.replace(/"[^"]*"/g, "") ===
        tokens(bare(source.text.slice(owner.start, start)))?.replace(/"[^"]*"/g, "");
    if (!isRight)
      return giveUp(
        change.region,
        new Unfit("its text in the file is not all that the preprocessor makes of it", LAUNCHER),
      );
    const texts = between(`lw_probe${at}`, `lw_start${at}`)?.split(/\blw_next\b/) ?? [];
    const conditions = probes.flatMap((probe, index) =>
      texts[index].includes('\\"') ? [] : `__builtin_strcmp(lw_text(${probe}), ${texts[index].trim()})`,
    );
    return { ...change, conditions: [...conditions, ...declarations] };
  });
}

function bare(text: string): string {
  return text.replace(/^[ \t]*#.*/gm, "");
}

export function writtenWith(
  { prelude, rewrites }: Rewrites,
  places: readonly Placed[],
  { source, written }: RewrittenFile,
): string {
  const { text, lineBreak } = written;
  const lines = (...all: readonly string[]): string =>
    all
      .flatMap((each) => each.split("\n"))
      .map((line) => line + lineBreak)
      .join("");
  const insertions = rewrites.flatMap(({ region, helper, opening, closing }): Insertion[] => {
    const { top, start, end } = (places.find((each) => each.region === region) as Placed).place;
    const { line } = locate({ source, offset: region.start });
    const lead = text.slice(written.lineStart(line), start);
    const [indentation] = /^[ \t]*/.exec(lead) ?? [""];
    const indented = (all: readonly string[]): string[] => all.map((each) => indentation + each);
    const rest = /^[ \t]*\r?\n/.exec(text.slice(end, end + 200))?.[0];
    const last = written.lineAt(end - 1);
    const before = lines(...indented(opening), `#line ${line}`);
    return [
      { offset: top, text: lines("", helper.trimEnd(), `#line ${written.lineAt(top)}`) },
      lead === indentation
        ? { offset: start - lead.length, text: before }
        : { offset: start, text: lineBreak + before + indentation },
      rest
        ? { offset: end + rest.length, text: lines(...indented(closing), `#line ${last + 1}`) }
        : { offset: end, text: ` ${closing.join(" ")}` },
    ];
  });
  if (insertions.length === 0) return text;
  // Other options may leave out the first function, and keep the rest.
  const offset = written.outsideConditionals(insertions[0].offset);
  const resumption = offset === insertions[0].offset ? [] : [`#line ${written.lineAt(offset)}`];
  return withInsertions(text, [{ offset, text: lines("", prelude.trimEnd(), ...resumption) }, ...insertions]);
}
