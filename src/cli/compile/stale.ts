/** In a build, a line of a script that no longer fits is a warning, and costs only its own function. */
import type { Script, Section } from "../../script/syntax.js";
import { diagnostic, lineOf, type Diagnostic, type Source } from "../../source.js";
import { report } from "../files.js";

/** It reports the errors. Nothing is left if they stand at no line of a function. */
export function withoutStale(script: Script, diagnostics: readonly Diagnostic[], input: Source): Script | undefined {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const [{ location }] = errors;
  const isAtFault = ({ lines }: Section): boolean =>
    location?.file === script.source.name &&
    lines.some(({ offset }) => lineOf({ source: script.source, offset }) === location.line);
  const name = script.rounds.flat().find(isAtFault)?.scope.content.name;
  const advice = `the script is not used for ${name === undefined ? "" : `${name} in `}${input.name}; edit it, or write or tune it again`;
  report([...errors.map((each): Diagnostic => ({ ...each, severity: "warning" })), diagnostic("warning", advice)]);
  if (name === undefined) return undefined;
  return {
    ...script,
    rounds: script.rounds.map((sections) => sections.filter(({ scope }) => scope.content.name !== name)),
  };
}
