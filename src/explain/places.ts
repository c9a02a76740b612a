/** Where a rule stands, as a user would look for it. */
import { sep } from "node:path";
import { BUILT_IN_RULES } from "../passes/rules.js";
import { SETTINGS } from "../passes/rules/mistakes.js";
import { lineOf, type Position } from "../source.js";

/** The rule base that comes with Loopwright is named from its own folder, wherever that is installed. */
export function shortPath(file: string): string {
  return file.startsWith(BUILT_IN_RULES + sep) ? `rules${file.slice(BUILT_IN_RULES.length)}` : file;
}

export function placeOf(position: Position): string {
  const { name } = position.source;
  return name === SETTINGS ? name : `${shortPath(name)}:${lineOf(position)}`;
}
