/** The rules that a base was exported from. They tell a user's edits from what Loopwright has changed since. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { UserError } from "../../source.js";
import { readFolder, readSource, reasonOf, type Texts } from "./files.js";

/** An export holds its format and its origin in this file. Those of format 1 have none. */
export const RECORD = "origin.json";

const FORMAT = 2;

/** The origin of all exports of format 1, from the folder of the built-in rules. */
const FORMAT_1 = "../releases/affa1bb.json.gz";

export interface Lineage {
  readonly origin: Texts;
  readonly today: Texts;
}

/** Few runs need it, and start-up would pay for an import. */
const zlib = (): typeof import("node:zlib") =>
  createRequire(import.meta.url)("node:zlib") as typeof import("node:zlib");

export function lineageOf(directory: string, builtIn: string): Lineage {
  const today = readFolder(builtIn);
  if (existsSync(join(directory, RECORD))) return { origin: recordedIn(directory), today };
  const released = unpack(readFileSync(join(builtIn, FORMAT_1)));
  // A plain copy of the built-in folder has no record either.
  const isCopy = linesPeculiarTo(today, released, directory) > linesPeculiarTo(released, today, directory);
  return { origin: isCopy ? today : released, today };
}

export function isOutdated({ origin, today }: Lineage): boolean {
  return [...origin.keys(), ...today.keys()].some(
    (name) => name.endsWith(".dl") && origin.get(name) !== today.get(name),
  );
}

/** The rules are packed so that searching and replacing in the folder passes them by, as a change of line ends does. */
export function recordOf(origin: Texts): string {
  const rules = zlib()
    .gzipSync(JSON.stringify(Object.fromEntries(origin)))
    .toString("base64");
  const note = "The rules as they were exported, for 'loopwright rules --upgrade'. Keep this file, and do not edit it.";
  return `${JSON.stringify({ format: FORMAT, note, rules }, undefined, 2)}\n`;
}

export function recordedIn(directory: string): Texts {
  const { name, text } = readSource(join(directory, RECORD));
  try {
    const { format, rules } = JSON.parse(text) as { format?: unknown; rules?: unknown };
    if (typeof format === "number" && format > FORMAT) {
      throw new UserError(
        `the rules in '${directory}' have format ${format}, and this Loopwright reads formats up to ${FORMAT}; install a newer Loopwright`,
      );
    }
    if (format !== FORMAT || typeof rules !== "string") throw new Error("it lacks its format or its rules");
    return unpack(Buffer.from(rules, "base64"));
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`'${name}' is damaged (${reasonOf(error)}); restore it as it was exported`);
  }
}

function unpack(bytes: Buffer): Texts {
  const files = Object.entries(JSON.parse(zlib().gunzipSync(bytes).toString()) as Record<string, unknown>);
  return new Map(
    files.map(([name, text]) => {
      // An upgrade removes files by these names.
      const isInside = name.split(/[/\\]/).every((part) => !["", ".", ".."].includes(part));
      if (!isInside || typeof text !== "string") throw new Error(`'${name}' is no file of a rule base`);
      return [name, text];
    }),
  );
}

/** How many lines of the folder's files are in `one`, and not in `other`. Only files that both have can tell. */
function linesPeculiarTo(one: Texts, other: Texts, directory: string): number {
  return [...one].flatMap(([name, text]) => {
    const [path, rival] = [join(directory, name), other.get(name)];
    if (!name.endsWith(".dl") || rival === undefined || rival === text || !existsSync(path)) return [];
    const [found, shared] = [new Set(readFileSync(path, "utf8").split(/\r\n?|\n/)), new Set(rival.split("\n"))];
    return text.split("\n").filter((line) => found.has(line) && !shared.has(line));
  }).length;
}
