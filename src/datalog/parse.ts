/** Text to syntax, with doc comments attached and syntax errors located. */
import { parse, SyntaxError, type Expectation } from "#grammar/rules";
import { UserError, type Source } from "../source.js";
import type { Item, Literal } from "./syntax.js";

export interface DocumentedItem {
  readonly item: Item;
  readonly doc: string;
}

interface ParsedFile {
  /** `gap` is the space and comments before the item. */
  readonly items: readonly { readonly gap: string; readonly item: Item }[];
  readonly end: string;
}

export function parseFile(source: Source): DocumentedItem[] {
  const { items, end } = parseFrom("StartFile", source) as ParsedFile;
  return items.map(({ gap, item }, index) => {
    const beside = /^[ \t]*\/\/\/ ?(.*)/.exec(items[index + 1]?.gap ?? end);
    return { item, doc: beside?.[1] ?? docAbove(gap, index === 0) };
  });
}

export function parseBody(source: Source): readonly Literal[] {
  return parseFrom("StartGoal", source) as Literal[];
}

/** The `///` lines that end the gap. Its first line belongs to the item before, if there is one. */
function docAbove(gap: string, startsFile: boolean): string {
  if (!gap.includes("///")) return "";
  const lines = gap
    .split("\n")
    .slice(startsFile ? 0 : 1, -1)
    .map((line) => line.trim());
  const start = lines.findLastIndex((line) => !line.startsWith("///")) + 1;
  return lines
    .slice(start)
    .map((line) => line.replace(/^\/\/\/ ?/, ""))
    .join("\n");
}

function parseFrom(startRule: string, source: Source): unknown {
  try {
    return parse(source.text, { startRule });
  } catch (error) {
    if (error instanceof RangeError) throw new UserError("brackets are nested too deeply", { source, offset: 0 });
    if (!(error instanceof SyntaxError)) throw error;
    const message = error.expected ? `expected ${alternatives(error.expected)}` : error.message;
    const { offset } = error.location.start;
    throw new UserError(message, {
      source,
      offset: message.includes("'.'") ? missingEnd(source.text, offset) : offset,
    });
  }
}

/** A rule with no final dot fails at whatever comes next. If that is on a later line, the rule's end is to blame. */
function missingEnd(text: string, offset: number): number {
  const blanked = text
    .slice(0, offset)
    .replace(/"(?:\\.|[^"\\])*"|\/\/.*|\/\*[^]*?\*\//g, (token) =>
      token[0] === '"' ? token : " ".repeat(token.length),
    );
  const end = blanked.trimEnd().length;
  return offset === text.length || text.slice(end, offset).includes("\n") ? end : offset;
}

function alternatives(expected: readonly Expectation[]): string {
  const names = expected.flatMap((expectation) => {
    if (expectation.type === "literal") return `'${expectation.text}'`;
    return expectation.type === "other" ? expectation.description : [];
  });
  return names.length > 0 ? new Intl.ListFormat("en", { type: "disjunction" }).format(new Set(names)) : "a space";
}
