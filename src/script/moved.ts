/** A script's lines, for a function that has moved up or down in its file since they were written. */
import { withLoops } from "../edits/edit.js";
import { UserError } from "../source.js";
import type { Command, Line, Name, Section } from "./syntax.js";

/** `start` is the line on which the function stands now. */
export function eachLine({ scope, lines }: Section, start: number, run: (line: Line) => void): void {
  const { from = start } = scope.content;
  const moved = (name: Name): Name => (name.line === undefined ? name : { ...name, line: name.line + start - from });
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
