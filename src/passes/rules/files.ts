/** Rule files on disk. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { UserError, type Source } from "../../source.js";

/** The text of each file of a rule base, by its path from the base's folder, with `/` between the parts. */
export type Texts = ReadonlyMap<string, string>;

export function readFolder(folder: string): Texts {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => name.replaceAll(sep, "/"));
  return new Map(names.sort().map((name) => [name, readSource(join(folder, name)).text]));
}

export function readSource(path: string): Source {
  try {
    const text = readFileSync(path, "utf8");
    if (text.includes("\0")) throw new Error("it is not UTF-8 text; save it as UTF-8");
    return withPlainLines({ name: path, text });
  } catch (error) {
    throw new UserError(`cannot read '${path}': ${reasonOf(error)}`);
  }
}

export function withPlainLines({ name, text }: Source): Source {
  return { name, text: text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n") };
}

/** The words of a system error, without its code and its path. */
export function reasonOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/^\w+: ([^,]*),.*/s, "$1");
}
