/** The lines by which a preprocessor says where its output comes from. */
import { lineInText, type Source } from "../source.js";

/** From `offset` on, lines count from `line` of `file`. */
export interface Marker {
  readonly offset: number;
  readonly line: number;
  /** As the preprocessor has quoted it. */
  readonly file: string;
  readonly isSystem: boolean;
}

const MARKER = /^\s*#(?:line)?\s*(\d+) ("(?:[^"\\]|\\.)*")(.*)/;

/** Nothing, if the line is no marker. The next one starts at `offset`. */
export function markerOf(text: string, offset: number): Marker | undefined {
  const [, line, file, flags] = MARKER.exec(text) ?? [];
  return file ? { offset, line: Number(line), file, isSystem: flags.includes("3") } : undefined;
}

/** A file's name, as a marker has it in a text of this encoding. */
export function quotedName(name: string, encoding: BufferEncoding): string {
  const text = Buffer.from(name).toString(encoding);
  return `"${text.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, "?")}"`;
}

/** The last of the items that start at or before the offset. */
export function lastAt<T>(items: readonly T[], offset: number, startOf: (item: T) => number): number {
  let [low, high] = [-1, items.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (startOf(items[middle]) <= offset) low = middle;
    else high = middle;
  }
  return low;
}

/** Lines count as in the files that they come from. The first of those is called `name`. */
export function sourceOf(
  { text, markers }: { readonly text: string; readonly markers: readonly Marker[] },
  name: string,
  written: string,
  main = markers[0]?.file,
): Source {
  const plain = { name, text };
  const lines = markers.map(({ offset }) => lineInText({ source: plain, offset }));
  const originOf = (line: number): { file: string; line: number } => {
    const at = lastAt(lines, line, (each) => each);
    if (at < 0) return { file: name, line };
    const { file } = markers[at];
    return {
      file: file === main ? name : file.slice(1, -1).replace(/\\(.)/g, "$1"),
      line: markers[at].line + line - lines[at],
    };
  };
  return { name, text, expansion: { written, originOf } };
}
