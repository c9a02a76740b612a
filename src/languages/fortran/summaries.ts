/** What other files need to know of a module. The launcher keeps that beside the compiler's `.mod` file. */
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { firstFile } from "./expand.js";
import type { Scanned } from "./scan.js";

/** It holds no procedure's body: a build does not compile a module's users again when only a body has changed. */
export interface Summary {
  /** The statements before `contains`, as the scanner gives them. */
  readonly specification: readonly string[];
  /** At least the names of its procedures. */
  readonly procedures: readonly string[];
}

const FORMAT = 1;

/** By the names of the modules, in lower case. One that has a statement of unsure meaning has none. */
export function summariesIn(scanned: readonly Scanned[]): Map<string, Summary | undefined> {
  const statements = scanned.filter(({ kind }) => kind !== "directive");
  const texts = statements.map(({ text }) => text.toLowerCase());
  const endAfter = (at: number): string => {
    while (at < texts.length && !/^end\w*$/.test(texts[at])) at++;
    return texts[at] ?? "";
  };
  const starts = texts.flatMap((text, at) =>
    /^module\w+$/.test(text) && !text.startsWith("moduleprocedure") ? at : [],
  );
  return new Map(
    starts.map((start, number) => {
      const own = texts.slice(start, starts.at(number + 1));
      const last = own.findIndex(
        (text, at) =>
          text.startsWith("endmodule") || (text === "contains" && !endAfter(start + at).startsWith("endtype")),
      );
      const specification = statements.slice(start + 1, start + (last < 0 ? own.length - 1 : last));
      const procedures = own
        .slice(specification.length + 1)
        .flatMap((text) =>
          /^end|=.*[^)]$/.test(text) ? [] : [...text.matchAll(/(?=(?:subroutine|function|^entry)(\w+))/g)],
        )
        .map(([, name]) => name);
      const isSure = specification.every(({ kind }) => kind === "code");
      return [
        own[0].slice("module".length),
        isSure ? { specification: specification.map(({ text }) => text), procedures } : undefined,
      ];
    }),
  );
}

/** Few compilations need a hash, and its module is slow to load. */
function hashOf(path: string): string {
  const { createHash } = createRequire(process.execPath)("node:crypto") as typeof import("node:crypto");
  return createHash("sha256").update(readFileSync(path)).digest("hex");
}

/** Does nothing where the compiler has written no module. Other compilations may be reading the file. */
export function saveSummary(folder: string, name: string, summary: Summary): void {
  const path = join(folder, `${name}.mod`);
  if (!existsSync(path)) return;
  const draft = `${path}.${process.pid}`;
  try {
    writeFileSync(draft, JSON.stringify({ format: FORMAT, hash: hashOf(path), ...summary }));
    renameSync(draft, `${path}.loopwright`);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Nothing, unless all of the module's files in these folders are alike, and one has a summary that was made for it. */
export function savedSummary(folders: readonly string[], name: string): Summary | undefined {
  const paths = folders.map((folder) => join(folder, `${name}.mod`)).filter((path) => existsSync(path));
  try {
    const hashes = new Set(paths.map(hashOf));
    const saved = firstFile(
      paths.map((path) => `${path}.loopwright`),
      "utf8",
    );
    const { format, hash, specification, procedures } = JSON.parse(saved?.text ?? "") as Summary & {
      format: number;
      hash: string;
    };
    const isCurrent = format === FORMAT && hashes.size === 1 && hashes.has(hash);
    return isCurrent ? { specification: specification.map(String), procedures: procedures.map(String) } : undefined;
  } catch {
    // A summary that is missing or damaged says nothing.
    return undefined;
  }
}
