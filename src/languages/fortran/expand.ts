/** A file with what it includes, and markers that say where each line comes from. */
import { readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { markerOf, quotedName, type Marker } from "../markers.js";
import type { Dialect } from "./dialect.js";

export interface Expanded {
  readonly text: string;
  readonly markers: readonly Marker[];
}

const INCLUDE = /^\s*include\s*(?:'([^']*)'|"([^"]*)")\s*(?:!.*)?$/i;
const DEEPEST = 16;
const MOST_LINES = 2_000_000;

export const BYTE_ORDER_MARK = /^(\uFEFF|\xEF\xBB\xBF)/;

/** The first of these files that can be read. */
export function firstFile(
  paths: readonly string[],
  encoding: BufferEncoding,
): { path: string; text: string } | undefined {
  for (const path of paths) {
    try {
      return { path, text: readFileSync(path, encoding) };
    } catch {
      // It may be in the next folder.
    }
  }
  return undefined;
}

/** `given` is the file's text, or the preprocessor's. An `include` whose file is not found stays. */
export function expanded(name: string, given: string, dialect: Dialect, encoding: BufferEncoding): Expanded {
  const [lines, markers]: [string[], Marker[]] = [[], []];
  let length = 0;

  function put(text: string): Marker | undefined {
    lines.push(text);
    const marker = markerOf(text, (length += text.length + 1));
    if (marker) markers.push(marker);
    return marker;
  }

  function add(path: string, text: string, around: readonly string[]): void {
    let [file, line] = [quotedName(path, encoding), 1];
    put(`# 1 ${file}`);
    for (const each of text
      .replace(BYTE_ORDER_MARK, "")
      .replace(/\r?\n$/, "")
      .split(/\r?\n/)) {
      const [, single, wanted = single] = INCLUDE.exec(each.slice(0, dialect.fixedWidth)) ?? [];
      const own = Buffer.from(wanted ?? "", encoding).toString();
      const paths = isAbsolute(own) ? [own] : [dirname(name), ...dialect.folders].map((folder) => join(folder, own));
      const found = own && around.length < DEEPEST && lines.length < MOST_LINES && firstFile(paths, encoding);
      line++;
      if (found && !around.includes(found.path)) {
        add(found.path, found.text, [...around, found.path]);
        put(`# ${line} ${file}`);
      } else
        ({ file, line } = put(
          each.replace(/^#line ("[^"]*") (\d+)$/, "# $2 $1").replace(/^#line (\d+)$/, `# $1 ${file}`),
        ) ?? { file, line });
    }
  }

  add(name, given, []);
  return { text: `${lines.join("\n")}\n`, markers };
}
