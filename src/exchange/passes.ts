/** What the passes may do around an exchange. */
import type { PassCall } from "../passes/pipeline.js";
import { UserError } from "../source.js";

/** The options that change only when iterations run. */
const OF_SCHEDULES = new Set([
  "raise",
  "guards",
  "non-rectangular",
  "reverse",
  "skew",
  "tile",
  "fuse",
  "time-tile",
  "tile-size",
  "time-tile-size",
  "threads",
]);
const LINES_OF_SCHEDULES = new Set(
  "keep raise order distribute tile wavefront version parallel fuse time-tile reverse skew shift coalesce peel merge sort".split(
    " ",
  ),
);

/** Those that would give an imported schedule other loops. */
const REORDERING = new Set(["reverse", "skew", "tile", "fuse", "time-tile", "inline", "contract", "unroll"]);

function only(pass: PassCall, isKept: (option: string) => boolean): PassCall {
  return { ...pass, enabled: pass.enabled.filter(isKept), forced: pass.forced.filter(isKept) };
}

/** OpenScop says when each statement runs, and nothing of registers or of new storage. */
export function forSchedules(pass: PassCall): PassCall {
  const refusal = (what: string): string =>
    `'${what}' changes more than when statements run, which is all that OpenScop can hold`;
  const asked = pass.given.find(
    ({ name }) => !OF_SCHEDULES.has(name) && (pass.enabled.includes(name) || name in pass.numbers),
  );
  if (asked) throw new UserError(refusal(asked.name));
  const line = pass.script?.lines.find(({ kind }) => !LINES_OF_SCHEDULES.has(kind));
  if (line && pass.script) throw new UserError(refusal(line.kind), { source: pass.script.source, offset: line.offset });
  return {
    ...only(pass, (option) => OF_SCHEDULES.has(option)),
    run: (module, context) => pass.run(module, { ...context, keepsStatements: true }),
  };
}

/** `-affine-loop-optimize` keeps the order that it is given, but within its tiles of registers. Options that are named stay on. */
export function afterImport(pass: PassCall): PassCall {
  if (pass.name !== "affine-loop-optimize") return pass;
  return {
    ...only(pass, (option) => !REORDERING.has(option) || pass.given.some(({ name }) => name === option)),
    run: (module, context) =>
      pass.run(module, { ...context, rules: context.rules.extend({ facts: { imported_order: [[]] } }) }),
  };
}
