/** A nest's text, before and after, with its loops marked. */
import type { Op } from "../../ir/ir.js";
import { printOps } from "../../ir/print.js";
import { sourceLoopOf, type NestHistory } from "../../passes/history.js";
import { lineOf, locate, type Source } from "../../source.js";
import { plural } from "../phrases.js";
import { clipped, markup, type Markup } from "./markup.js";

const MOST_LINES = 200;
const MOST_COLUMNS = 300;
const LOOP = /^[^/"]*\b(affine|scf)\.(for|parallel)\b|^[\s\d]*(for|while|do)\b/i;

/** The file does not hold the text of a nest that an earlier pass has `generated`. */
export function drawCode(history: NestHistory, source: Source, generated: boolean): Markup {
  const [loop, { rewritten, fusedInto }] = [sourceLoopOf(history), history];
  const before = markup`<figure class="source"><figcaption>${history.decision.status === "changed" ? "Before" : "Left as it is"}</figcaption>${generated ? listing(printOps([loop])) : asWritten(loop, source)}</figure>`;
  const emitted = fusedInto ?? rewritten;
  const caption = fusedInto ? "After, with the nests that it is fused with" : "After";
  const after =
    emitted && markup`<figure class="chosen"><figcaption>${caption}</figcaption>${listing(printOps(emitted))}</figure>`;
  return markup`<div class="panels wide">${before}${after}</div>`;
}

function asWritten(op: Op, source: Source): Markup {
  if (!op.span) return listing(printOps([op]));
  const { line, sourceLine } = locate({ source, offset: op.span.start });
  const written = source.expansion?.written.split(/\r?\n/).slice(line - 1, lineOf({ source, offset: op.span.end - 1 }));
  const indentation = new RegExp(`^[ \\t]{0,${(written?.[0] ?? sourceLine).search(/\S|$/)}}`, "gm");
  return listing((written?.join("\n") ?? source.text.slice(op.span.start, op.span.end)).replace(indentation, ""), line);
}

function listing(text: string, firstLine?: number): Markup {
  const lines = text.split(/\r\n?|\n/);
  const shown = lines.slice(0, MOST_LINES).map((line, index) => {
    const number =
      firstLine !== undefined &&
      markup` data-line="${String(firstLine + index).padStart(String(firstLine + lines.length).length)}"`;
    const start = clipped(line, MOST_COLUMNS);
    return markup`<span${number}${LOOP.test(start) && markup` class="loop"`}>${start}</span>\n`;
  });
  const rest = lines.length - shown.length;
  return markup`<pre class="scroll" tabindex="0">${shown}</pre>${rest > 0 && markup`<p class="note">And ${plural(rest, "more line")}.</p>`}`;
}
