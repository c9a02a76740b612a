/** Puts rewrites into preprocessed text, for the compiler alone to read. What is added counts as the region's first line. */
import { locate, type Source } from "../../../source.js";
import { lastAt } from "../../markers.js";
import { type Outline } from "../outline.js";
import { withInsertions, type Rewrites } from "./rewrite.js";

/** The result has directives of its own, so it must be preprocessed once more. */
export function expandedWith({ prelude, rewrites }: Rewrites, source: Source, { text, markers }: Outline): string {
  const markerFor = (offset: number): string => {
    const { file } = markers[lastAt(markers, offset, (marker) => marker.offset)];
    return `# ${locate({ source, offset }).line} ${file}\n`;
  };
  const inserted = (offset: number, lines: readonly string[], like: number): { offset: number; text: string } => {
    const own = markerFor(like);
    const padding = " ".repeat(locate({ source, offset }).column - 1);
    return { offset, text: `\n${lines.map((line) => `${own}${line}\n`).join("")}${markerFor(offset)}${padding}` };
  };
  return withInsertions(
    text,
    rewrites.flatMap(({ region: { owner, start, end }, helper, opening, closing }, at) => [
      inserted(owner.start, (at === 0 ? prelude + helper : helper).replace(/\/\*[^]*?\*\//g, "").split("\n"), start),
      inserted(start, opening, start),
      inserted(end, closing, start),
    ]),
  );
}
