/** A script's lines, for a function whose loops have moved up or down in their file since they were written. */
import { withLoops } from "../edits/edit.js";
import { lineOfOp } from "../facts/nest.js";
import { isLoopOrScfLoop } from "../facts/raise.js";
import type { Op } from "../ir/ir.js";
import { walk } from "../ir/ops.js";
import { UserError, type Source } from "../source.js";
import type { Command, Line, Name, Section } from "./syntax.js";

/** The lines on which a function and its loops start, each once and in rising order. */
export function landmarksOf(func: Op, source: Source): number[] {
  const lines = new Set([lineOfOp(source, func)]);
  walk(func, (op) => op.span && isLoopOrScfLoop(op) && lines.add(lineOfOp(source, op)));
  return [...lines].sort((a, b) => a - b);
}

/** A name moves as far as the last landmark at or above it. If loops have come or gone, only the first is trusted. */
export function eachLine(
  { scope, lines }: Section,
  landmarks: () => readonly number[],
  run: (line: Line) => void,
): void {
  if (!scope.content.from) return lines.forEach(run);
  const [before, now] = [scope.content.from, landmarks()];
  const [[from], [start]] = [before, now];
  function moved(name: Name): Name {
    const { line } = name;
    if (line === undefined) return name;
    const above = before.findLastIndex((each) => each <= line);
    const at = before.length === now.length && above > 0 ? above : 0;
    return { ...name, line: line + now[at] - before[at] };
  }
  try {
    for (const line of lines) run({ ...line, content: withNames(line.content, moved) });
  } catch (error) {
    if (!(error instanceof UserError) || from === start) throw error;
    const { diagnostic } = error;
    const message = `with the function moved from line ${from} to ${start}, ${diagnostic.message}`;
    throw Object.assign(error, { message, diagnostic: { ...diagnostic, message } });
  }
}

function withNames(command: Command, convert: (name: Name) => Name): Command {
  if (command.kind === "raise") return command;
  if (command.kind === "keep") return { ...command, loops: command.loops.map(convert) };
  if (!("subjects" in command)) return withLoops(command, convert);
  const subjects = command.subjects.map((each) => ({
    ...each,
    name: convert(each.name),
    other: each.other && convert(each.other),
  }));
  return { ...command, subjects };
}
