/** Finds the options that would have helped a nest, by judging it again with all of them on. */
import type { Op } from "../ir/ir.js";
import { Analysis } from "./analysis.js";
import { COMPARED } from "./decision.js";
import { Judge } from "./judge.js";
import { ABILITIES, EXACT } from "./options.js";
import type { PassContext } from "./pass.js";
import type { StepReport } from "./report.js";
import { searchVariants } from "./variants.js";

export type Hints = (loop: Op, functionName: string) => StepReport[];

export function hintsIn(module: Op, { rules, source, enabled, pass }: PassContext): Hints {
  const off = EXACT.filter((option) => option in ABILITIES && !enabled.includes(option));
  let analysis: Analysis | undefined;
  return (loop, functionName) => {
    if (off.length === 0 || !rules.program.declarations.has("allows")) return [];
    analysis ??= new Analysis(rules.extend({ facts: { enabled: off.map((option) => [option]) } }), module, source);
    const {
      source: plain,
      best,
      steps,
    } = searchVariants(loop, functionName, analysis, new Judge(rules.program, COMPARED));
    const { database } = plain.study;
    // Where two options allow a step, the last allows more, unless an earlier step has asked for the other already.
    const forSteps = best.applied.reduce<string[]>((named, { step }) => {
      const options = database.match("allows", [undefined, step.name]).map(([option]) => String(option));
      return [...named, options.find((option) => named.includes(option)) ?? options[options.length - 1]];
    }, []);
    const missing = forSteps.filter((option) => off.includes(option));
    const forShape = database.rows("relies_on").map(([option]) => String(option));
    const options = [...new Set([...enabled, ...forShape, ...missing])].join(" ");
    return steps
      .filter(({ taken }, index) => taken && off.includes(forSteps[index]))
      .map((step) => ({ ...step, taken: false, reason: `${step.reason}; run with -${pass}='${options}'` }));
  };
}
