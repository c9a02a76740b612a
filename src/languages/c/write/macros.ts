/** The user's macros that a region may depend on. The output tests that each still has the text that it had. */
import { locate, type Source } from "../../../source.js";
import type { Span } from "../../../ir/ir.js";
import { lastAt, type Outline } from "../outline.js";
import type { Found } from "../regions.js";
import type { Written } from "./written.js";

export const STRINGIFY = `#define lw_text_of(...) #__VA_ARGS__
#define lw_text(...) lw_text_of(__VA_ARGS__)`;

const WORD = /[A-Za-z_$][\w$]*/g;

export interface Surroundings {
  readonly source: Source;
  /** Of text that was preprocessed with `-dD`. */
  readonly outline: Outline;
  /** Where each name of the file's scope is first declared. */
  readonly declared: ReadonlyMap<string, number>;
  /** Nothing, if the file cannot be read. */
  readonly writtenOf: (file: string) => Written | undefined;
}

export class Macros {
  /** The parameters of each that has some, and else nothing. */
  private readonly own = new Map<string, number | undefined>();
  readonly all = new Set<string>();
  /** Those that choose which text is compiled. */
  private readonly switches: readonly string[];

  constructor(private readonly surroundings: Surroundings) {
    const { source, outline, writtenOf } = surroundings;
    const { text, markers } = outline;
    const files = new Set([source.name]);
    for (const { 1: name, 2: list, 3: body, index } of text.matchAll(/^#define ([\w$]+)(\([^)]*\))?(.*)/gm)) {
      const { isSystem = true, file = "" } = markers[lastAt(markers, index, (marker) => marker.offset)] ?? {};
      this.all.add(name);
      if (!isSystem && !file.includes("<built-in>") && !/__(LINE|FILE|COUNTER|DATE|TIME)__|_Pragma/.test(body))
        this.own.set(name, list === undefined ? undefined : (list.match(/[^(),\s]+/g)?.length ?? 0));
    }
    for (const { isSystem, offset } of markers) if (!isSystem) files.add(locate({ source, offset }).file);
    this.switches = [...files].flatMap((file) => {
      const code = (writtenOf(file)?.code ?? "").replace(/#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b/g, "");
      const tests = code.match(/^[ \t]*#[ \t]*(el)?if(.*\\\r?\n)*.*/gm) ?? [];
      return tests.flatMap((test) => test.replace(/#\s*\w+|\bdefined\b|<[\w/.]+>/g, "").match(/\b[A-Za-z]\w*/g) ?? []);
    });
  }

  /** Each as text for the preprocessor to expand, with made-up arguments if it takes some. */
  probesFor(region: Found): string[] {
    const { outline, declared } = this.surroundings;
    const { text, pieces } = outline;
    const spans: Span[] = [region];
    const seen = new Set<unknown>([pieces[lastAt(pieces, region.start, ({ start }) => start)]]);
    const head = { start: region.owner.start, end: region.owner.body.start + 1 };
    const words = new Set(text.slice(region.start, region.end).match(WORD));
    // Declarations give the types and the lengths of arrays. The function's other statements only keep variables alive.
    for (const { name, start } of region.owner.locals)
      if (words.has(name) && start < region.start) spans.push(start < head.end ? head : sentenceAt(text, start));
    for (const { start, end } of spans) {
      for (const [word] of text.slice(start, end).replace(/^#.*/gm, "").matchAll(WORD)) {
        const piece = pieces.at(
          declared.has(word) ? lastAt(pieces, declared.get(word) as number, (each) => each.start) : Infinity,
        );
        if (piece && !piece.isSystem && !seen.has(piece) && seen.add(piece)) spans.push(piece);
      }
    }
    const names = new Set(spans.flatMap((span) => this.wordsIn(span)).filter((word) => this.own.has(word)));
    return [...new Set([...names, ...this.switches])].map((name) => {
      const count = names.has(name) ? this.own.get(name) : undefined;
      return count === undefined ? name : `${name}(${Array.from({ length: count }, (_, at) => `lw_${at}`).join(", ")})`;
    });
  }

  private wordsIn({ start, end }: Span): string[] {
    const { source, writtenOf } = this.surroundings;
    const [first, last] = [start, end - 1].map((offset) => locate({ source, offset }));
    return writtenOf(first.file)?.lines(first.line, last.line).match(WORD) ?? [];
  }
}

function sentenceAt(text: string, offset: number): Span {
  const end = text.indexOf(";", offset);
  const before = Math.max(...[";", "{", "}"].map((mark) => text.lastIndexOf(mark, offset))) + 1;
  return { start: before + Math.max(0, text.slice(before, offset).search(/^[ \t]*\w/m)), end: end + 1 };
}
