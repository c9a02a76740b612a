/** The build parses each built-in rule file ahead, since JSON is read several times as fast. An edited file is parsed anew. */
import { existsSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { parseFile, type DocumentedItem } from "../../datalog/parse.js";
import type { Source } from "../../source.js";

interface ParsedAhead {
  readonly text: string;
  readonly items: readonly DocumentedItem[];
}

export function parsedAhead(source: Source): ParsedAhead {
  return { text: source.text, items: parseFile(source) };
}

/** Where the build puts what it makes of a file of the folder `rules`. */
export function pathOfParsed(rules: string, file: string): string {
  return join(rules, "..", "dist", "parsed", `${file.slice(rules.length)}.json`);
}

export function itemsOf(source: Source, rules: string): readonly DocumentedItem[] {
  const path = source.name.startsWith(rules + sep) ? pathOfParsed(rules, source.name) : undefined;
  const ahead = path && existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as ParsedAhead) : undefined;
  return ahead?.text === source.text ? ahead.items : parseFile(source);
}
