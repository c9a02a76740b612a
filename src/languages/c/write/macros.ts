/** The user's macros, types and constants that a region may depend on. The output tests that each is what it was. */
import { locate, type Source } from "../../../source.js";
import type { Span } from "../../../ir/ir.js";
import { lastAt } from "../../markers.js";
import { type Outline } from "../outline.js";
import type { Found } from "../regions.js";
import type { Entity } from "../syntax.js";
import type { Written } from "./written.js";

export const STRINGIFY = `#define lw_text_of(...) #__VA_ARGS__
#define lw_text(...) lw_text_of(__VA_ARGS__)`;

/** These differ from one compiler or processor to the next, and most tests of them have nothing to do with a region. */
const PREDEFINED = /^(__|_OPENMP$|_MSC_|_WIN)/;
const WORD = /[A-Za-z_$][\w$]*/g;

export interface Surroundings {
  readonly source: Source;
  /** Of text that was preprocessed with `-dD`. */
  readonly outline: Outline;
  /** Where each name of the file's scope is first declared. */
  readonly declared: ReadonlyMap<string, number>;
  readonly globals: ReadonlyMap<string, Entity>;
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
      const { text = "", conditionals = [] } = writtenOf(file) ?? {};
      return conditionals.flatMap(({ start, end, names }) =>
        /#\s*include\s*"/.test(text.slice(start, end)) ? names : names.filter((name) => !PREDEFINED.test(name)),
      );
    });
  }

  /**
   * `probes` are texts for the preprocessor to expand, with made-up arguments for a macro that takes some.
   * `declarations` are conditions, which hold if a type or a constant has changed.
   */
  testsFor(region: Found): { probes: string[]; declarations: string[] } {
    const { outline, declared, globals } = this.surroundings;
    const { text, pieces } = outline;
    const spans: Span[] = [region];
    const seen = new Set<unknown>([pieces[lastAt(pieces, region.start, ({ start }) => start)]]);
    const head = { start: region.owner.start, end: region.owner.body.start + 1 };
    const words = new Set(text.slice(region.start, region.end).match(WORD));
    // Declarations give the types and the lengths of arrays. The function's other statements only keep variables alive.
    for (const { name, start } of region.owner.locals)
      if (words.has(name) && start < region.start) spans.push(start < head.end ? head : sentenceAt(text, start));
    const used = new Set<Entity | undefined>();
    for (const { start, end } of spans) {
      for (const [word] of text.slice(start, end).replace(/^#.*/gm, "").matchAll(WORD)) {
        const piece = pieces.at(
          declared.has(word) ? lastAt(pieces, declared.get(word) as number, (each) => each.start) : Infinity,
        );
        if (!piece || piece.isSystem) continue;
        if (!seen.has(piece) && seen.add(piece)) spans.push(piece);
        // The constants of one enumeration stand in one piece, and are not all used.
        if (piece.start < head.start && piece.start !== start) used.add(globals.get(word));
      }
    }
    const names = new Set(spans.flatMap((span) => this.wordsIn(span)).filter((word) => this.own.has(word)));
    const choosers = spans.flatMap((span) => this.switchesAround(span));
    const probes = [...new Set([...names, ...this.switches, ...choosers])].map((name) => {
      const count = names.has(name) ? this.own.get(name) : undefined;
      return count === undefined ? name : `${name}(${Array.from({ length: count }, (_, at) => `lw_${at}`).join(", ")})`;
    });
    const isVisible = ({ name }: Entity): boolean =>
      !this.all.has(name) && !region.owner.locals.some((local) => local.name === name);
    return {
      probes,
      declarations: [...used].flatMap((entity) => (entity && isVisible(entity) ? changed(entity) : [])),
    };
  }

  private switchesAround({ start, end }: Span): readonly string[] {
    const { source, writtenOf } = this.surroundings;
    const [first, last] = [start, end - 1].map((offset) => locate({ source, offset }));
    const written = writtenOf(first.file);
    if (!written) return [];
    const [from, to] = [written.lineStart(first.line), written.lineStart(last.line)];
    return written.conditionals.flatMap((each) => (each.start <= to && from < each.end ? each.names : []));
  }

  private wordsIn({ start, end }: Span): string[] {
    const { source, writtenOf } = this.surroundings;
    const [first, last] = [start, end - 1].map((offset) => locate({ source, offset }));
    return writtenOf(first.file)?.lines(first.line, last.line).match(WORD) ?? [];
  }
}

function changed({ kind, name, type, value }: Entity): string[] {
  if (kind === "constant") return value === undefined ? [] : [`${name} != ${value}`];
  if (kind !== "typedef" || (type.kind !== "float" && type.kind !== "integer")) return [];
  const sort = type.kind === "float" ? `!((${name})0.5 > 0)` : `(int)(4 * (${name})0.5) == 2`;
  const sign = type.kind === "float" ? [] : [type.isSigned ? `(${name})-1 > 0` : `!((${name})-1 > 0)`];
  return [[`sizeof(${name}) != ${type.bits / 8}`, sort, ...sign].join(" || ")];
}

function sentenceAt(text: string, offset: number): Span {
  const end = text.indexOf(";", offset);
  const before = Math.max(...[";", "{", "}"].map((mark) => text.lastIndexOf(mark, offset))) + 1;
  return { start: before + Math.max(0, text.slice(before, offset).search(/^[ \t]*\w/m)), end: end + 1 };
}
