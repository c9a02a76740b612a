/** A script as the parts that belong to each function. The edits of two functions never meet, so parts combine freely. */
import { printScope } from "../script/print.js";
import { readScript } from "../script/read.js";
import type { Script } from "../script/syntax.js";

export const parsed = (text: string): Script => readScript({ name: "<tuned>", text });

/** The sections for some functions, in their rounds. */
export function partFor(text: string, isWanted: (name: string | undefined) => boolean): string {
  const rounds = parsed(text).rounds.map((sections) =>
    sections
      .filter(({ scope }) => isWanted(scope.content.name))
      .flatMap(({ scope, lines }) => [`${printScope(scope.content)}\n`, ...lines.map((line) => `  ${line.text}\n`)])
      .join(""),
  );
  return inTurn(rounds);
}

export function inTurn(parts: readonly string[]): string {
  return parts.filter(Boolean).join("then\n");
}

/** The winner's part, and `keep` for each function in which it differs from the model. A pass would undo what it leaves out. */
export function sealed(winner: string, model: string, functions: readonly string[]): string {
  const changed = functions.filter(
    (name) => partFor(winner, (each) => each === name) !== partFor(model, (each) => each === name),
  );
  return inTurn([winner, changed.map((name) => `${printScope({ kind: "function", name })}\n  keep\n`).join("")]);
}
