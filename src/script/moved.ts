/** A script's lines, for a function that has moved up or down in its file since they were written. */
import { withLoops } from "../edits/edit.js";
import type { Command, Line, Name, Section } from "./syntax.js";

/** `start` is the line on which the function stands now. */
export function linesFor({ scope, lines }: Section, start: number): readonly Line[] {
  const by = start - (scope.content.from ?? start);
  const moved = (name: Name): Name => (name.line === undefined ? name : { ...name, line: name.line + by });
  return lines.map((line) => ({ ...line, content: withNames(line.content, moved) }));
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
