/** A script as the parts that belong to each function. The edits of two functions never meet, so parts combine freely. */
import { printScope } from "../script/print.js";
import { readScript } from "../script/read.js";
import type { Scope, Script, Section } from "../script/syntax.js";

export const parsed = (text: string): Script => readScript({ name: "<tuned>", text });

/** The sections for some functions, in their rounds. */
export function partFor(text: string, isWanted: (name: string | undefined) => boolean): string {
  return withScopes(text, ({ scope }) => (isWanted(scope.content.name) ? scope.content : undefined));
}

/** Each section that names a line also says where its function and loops start, and so outlasts edits that move them. */
export function anchored(text: string, starts: ReadonlyMap<string | undefined, readonly number[]>): string {
  return withScopes(text, ({ scope: { content }, lines }) =>
    content.line === undefined && lines.some((line) => /@\d/.test(line.text))
      ? { ...content, from: starts.get(content.name) }
      : content,
  );
}

/** A section that gets no scope is left out. */
function withScopes(text: string, scopeOf: (section: Section) => Scope | undefined): string {
  const printed = (section: Section): string[] => {
    const scope = scopeOf(section);
    return scope ? [`${printScope(scope)}\n`, ...section.lines.map((line) => `  ${line.text}\n`)] : [];
  };
  return inTurn(parsed(text).rounds.map((sections) => sections.flatMap(printed).join("")));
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
