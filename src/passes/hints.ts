/** Finds the options that would have helped a nest, by judging it again with all of them on. */
import type { Op } from "../ir/ir.js";
import type { NestHistory } from "./history.js";
import { adviceFor } from "./advice.js";
import { Analysis } from "./analysis.js";
import { COMPARED } from "./decision.js";
import { Scheduler } from "./scheduler.js";
import { keepsStatements, ABILITIES, EXACT } from "./options.js";
import type { PassContext } from "./pass.js";
import type { Hint } from "./report.js";
import { disabledReports } from "./step-reports.js";
import { searchVariants, type Search } from "./variants.js";

export function hintsIn(module: Op, context: PassContext): (loop: Op, functionName: string) => Hint | undefined {
  const { rules, source, enabled } = context;
  const off = EXACT.filter((option) => option in ABILITIES && option !== "raise" && !enabled.includes(option)).filter(
    (option) => !context.keepsStatements || keepsStatements(option),
  );
  const analyses = new Map<string, Analysis>();
  const analysisWith = (options: readonly string[]): Analysis => {
    const facts = { enabled: options.map((option) => [option]) };
    const analysis = analyses.get(options.join()) ?? new Analysis(rules.extend({ facts }), module, source);
    analyses.set(options.join(), analysis);
    return analysis;
  };
  const stepsIn = ({ best }: Search): string[] => best.applied.map(({ step }) => step.name);

  return (loop, functionName) => {
    if (off.length === 0 || !rules.program.declarations.has("allows")) return undefined;
    const scheduler = new Scheduler(rules.program, COMPARED);
    const searchWith = (options: readonly string[]): Search =>
      searchVariants(loop, functionName, analysisWith(options), scheduler);
    const ideal = searchWith(off);
    const steps = stepsIn(ideal);
    if (steps.length === 0) return undefined;
    const forShape = scheduler.ask(ideal.source.model, {}, "relies_on").flat();
    const named = scheduler.ask(ideal.best.model, {}, "option_for").map(([, option]) => option);
    const suffices = (options: readonly string[]): boolean => stepsIn(searchWith(options)).join() === steps.join();
    // The steps may also rest on an option that has none of its own, such as `delinearize`.
    const fewest = (): string[] =>
      off.reduce((kept, option) => {
        const rest = kept.filter((each) => each !== option);
        return !forShape.includes(option) && suffices(rest) ? rest : kept;
      }, off);
    const likely = [forShape, [...forShape, ...named]].map((some) => off.filter((option) => some.includes(option)));
    const options = likely.find(suffices) ?? fewest();
    if (options.length === 0) return undefined;
    return { ...disabledReports(searchWith(options), adviceFor(options, context), scheduler), options };
  };
}

/** The history, with the steps of its hint in place of what it says of the same ones. */
export function withHints(history: NestHistory): NestHistory {
  const hint = history.hint?.();
  if (!hint) return history;
  const reported = history.decision.steps ?? [];
  const own = reported.filter(({ step, taken }) => taken || !hint.steps.some((each) => each.step === step));
  // The last carries the advice.
  const hinted = hint.steps.filter(
    ({ step }, at) => at === hint.steps.length - 1 || !own.some((each) => each.step === step),
  );
  const isReplaced = (name: string): boolean => reported.some((each) => each.step === name && !own.includes(each));
  const stages = [
    ...(history.stages ?? []).filter(({ name }) => !isReplaced(name)),
    ...hint.stages.filter(({ name }) => hinted.some(({ step }) => step === name)),
  ];
  return { ...history, stages, suggested: hint.options, decision: { ...history.decision, steps: [...own, ...hinted] } };
}
