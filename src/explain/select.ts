/** The nests that a command is asked about. */
import type { Span } from "../ir/ir.js";
import type { NestHistory } from "../passes/history.js";
import { lineOf, UserError, type Source } from "../source.js";
import { demandsOf } from "./demands.js";
import { loopNames } from "../passes/report.js";

export function holdsLine(span: Span | undefined, line: number, source: Source): boolean {
  if (!span) return false;
  return lineOf({ source, offset: span.start }) <= line && line <= lineOf({ source, offset: span.end - 1 });
}

/** The histories of the innermost nest that holds the line. Each pass gives one, or several. */
export function historiesAt(histories: readonly NestHistory[], line: number, source: Source): NestHistory[] {
  const around = histories.filter(({ root }) => holdsLine(root.span, line, source));
  const start = Math.max(...around.map(({ decision }) => decision.line));
  if (around.length > 0) return histories.filter(({ decision }) => decision.line === start);
  const starts = [...new Set(histories.map(({ decision }) => decision.line))];
  const nearest = starts.sort((a, b) => Math.abs(a - line) - Math.abs(b - line)).at(0);
  const hint = nearest === undefined ? "" : `; the nearest starts at line ${nearest}`;
  throw new UserError(`no loop nest of '${source.name}' holds line ${line}${hint}`);
}

/** The histories of the nests in which some statement has all these loops around it. */
export function historiesWith(
  histories: readonly NestHistory[],
  loops: readonly string[],
  source: Source,
): NestHistory[] {
  const found = histories.filter((history) => demandsOf(history.model().nest, loops, source));
  if (found.length > 0) return found;
  const chains = histories.flatMap((history) => {
    const { nest } = history.model();
    const names = loopNames(nest, source);
    return nest.statements
      .filter((each) => each.loops.length > 1)
      .map((each) => each.loops.map((loop) => names.get(loop)).join());
  });
  const hint = chains.length > 0 ? `; there are ${[...new Set(chains)].slice(0, 6).join(" and ")}` : "";
  throw new UserError(`no statement stands in the loops ${loops.join()}${hint}`);
}
