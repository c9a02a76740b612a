/** What the passes may do around an exchange. */
import { keepsStatements } from "../passes/options.js";
import type { PassCall } from "../passes/pipeline.js";
import { type Position, UserError } from "../source.js";

/** The lines of a script that change only when iterations run. */
const LINES_OF_SCHEDULES = new Set(
  "keep raise order distribute tile wavefront version parallel fuse time-tile reverse skew shift coalesce peel merge sort".split(
    " ",
  ),
);

/** Those that would give an imported schedule other loops. */
const REORDERING = new Set(["reverse", "skew", "tile", "fuse", "time-tile", "inline", "contract", "unroll"]);

const refusal = (what: string): string =>
  `'${what}' changes more than when statements run, which is all that OpenScop can hold`;

/** For the first word of a line of a script. */
export function refuseUnlessSchedule(kind: string, position?: Position): void {
  if (!LINES_OF_SCHEDULES.has(kind)) throw new UserError(refusal(kind), position);
}

function only(pass: PassCall, isKept: (option: string) => boolean): PassCall {
  return { ...pass, enabled: pass.enabled.filter(isKept), forced: pass.forced.filter(isKept) };
}

/** OpenScop says when each statement runs, and nothing of registers or of new storage. */
export function forSchedules(pass: PassCall): PassCall {
  const asked = pass.given.find(
    ({ name }) => !keepsStatements(name) && (pass.enabled.includes(name) || name in pass.numbers),
  );
  if (asked) throw new UserError(refusal(asked.name));
  const { script } = pass;
  if (script)
    for (const { kind, offset } of script.lines) refuseUnlessSchedule(kind, { source: script.source, offset });
  return {
    ...only(pass, keepsStatements),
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
