/** The cost model, as `tune` consults it. */
import { cyclesOf } from "../../explain/time.js";
import { View } from "../../explain/view.js";
import { lineOfOp } from "../../facts/nest.js";
import type { Op } from "../../ir/ir.js";
import { symbolDefinedBy } from "../../ir/ops.js";
import type { NestHistory } from "../../passes/history.js";
import { PASSES, type PassCall } from "../../passes/pipeline.js";
import { settingsOf as optionsOf } from "../../passes/options.js";
import { loadRules } from "../../passes/rules.js";
import { failed, type Job } from "../../passes/run.js";
import { scriptOf } from "../../script/record.js";
import { UserError, type Diagnostic } from "../../source.js";
import type { CostOf } from "../../tune/neighbours.js";
import type { Question } from "../../tune/search.js";
import { partFor } from "../../tune/sections.js";
import { hostTarget } from "../host.js";
import { settingsOf, type JobFlags } from "../job.js";

/** As `--target` takes it. Where the system does not describe the machine, the default one stands in. */
export function thisMachine(): "host" | undefined {
  try {
    hostTarget();
    return "host";
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export interface FirstAnswer {
  readonly text: string;
  readonly diagnostics: readonly Diagnostic[];
  readonly costOf: CostOf;
  /** The estimated time of a function of the IR. */
  readonly costOfFunction: (name: string | undefined) => number;
}

/** What the passes make of the whole file. */
export function firstAnswer(job: Job): FirstAnswer {
  const nests: { readonly history: NestHistory; readonly cycles: number }[] = [];
  const { text, diagnostics } = scriptOf({
    ...job,
    record: (history) => nests.push({ history, cycles: cyclesOf(View.of(history, job.source)) ?? 0 }),
  });
  const inFunction = (name: string | undefined): typeof nests =>
    nests.filter(({ history }) => history.decision.function === name);
  return {
    text,
    diagnostics,
    costOfFunction: (name) => inFunction(name).reduce((sum, { cycles }) => sum + cycles, 0),
    costOf: (name, loop) =>
      Math.max(
        0,
        ...inFunction(name).flatMap(({ history, cycles }) => {
          const loops = history.model().nest.statements.flatMap((statement) => statement.loops);
          const isMeant = loops.some(
            ({ value, op }) =>
              value.name === loop.name && (loop.line ?? lineOfOp(job.source, op)) === lineOfOp(job.source, op),
          );
          return isMeant ? cycles : [];
        }),
      ),
  };
}

/** The script for some functions. The user's own options overrule those of the question. */
export function answerTo(
  { machine, options, rules }: Question,
  job: Job,
  flags: JobFlags,
  functions: readonly Op[],
): string | undefined {
  const settings = settingsOf(machine ? { ...flags, target: machine === "host" ? thisMachine() : undefined } : flags);
  const loaded = loadRules({ ...settings, files: [...settings.files, { name: "<tune>", text: rules.join("\n") }] });
  const isOthers = ({ name, span }: Op): boolean =>
    name !== "builtin.module" &&
    !functions.some((func) => span && func.span && func.span.start <= span.start && span.start < func.span.end);
  const passes = job.passes.map((pass): PassCall => {
    const { options: table = {}, defaults = [] } = PASSES.get(pass.name) ?? {};
    return {
      ...pass,
      ...optionsOf(pass.name, table, defaults, [...options.filter(({ name }) => name in table), ...pass.given]),
      run: (module, context) => pass.run(module, { ...context, isClaimed: isOthers }),
    };
  });
  const { text, diagnostics } = scriptOf({ ...job, passes, rules: () => loaded });
  const names = functions.map(symbolDefinedBy);
  return failed(diagnostics) ? undefined : partFor(text, (name) => names.includes(name));
}
