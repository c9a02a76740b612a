/** Tries lines of a script in each function that has their names, for `explain --why-not`. Nothing is changed. */
import type { Finding } from "../explain/explanation.js";
import { holdsLine } from "../explain/select.js";
import type { Op } from "../ir/ir.js";
import { sourceLoopOf } from "../passes/history.js";
import type { PassContext } from "../passes/pass.js";
import { RAISE } from "../passes/raise.js";
import { run, type Job } from "../passes/run.js";
import { rootsOf } from "../region/nest.js";
import { lineOf, UserError } from "../source.js";
import { findingOf, Refusal } from "./faults.js";
import { printScope } from "./print.js";
import { functionsIn } from "./program.js";
import { readScript } from "./read.js";
import { scriptOf } from "./record.js";
import { NameError, runScript, scriptPass } from "./run.js";
import type { Command } from "./syntax.js";

export interface Trial {
  /** Where the loops that the lines touch start in the source. */
  readonly offsets: readonly number[];
  /** "made" if the passes' own script has these lines. */
  readonly verdict: "made" | "legal" | "illegal" | "unsupported";
  /** Present unless the lines can be made. */
  readonly finding?: Finding;
}

export interface Trials {
  readonly commands: readonly Command[];
  readonly trials: readonly Trial[];
}

const FLAG = "--why-not";

/** `;` parts the lines of `text`. With `at`, only the function that holds that line is tried. */
export function tryEdits(text: string, job: Job, at?: number): Trials {
  const lines = text
    .split(";")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter(Boolean);
  const [sections, ...later] = readScript({ name: FLAG, text: lines.join("\n") }).rounds;
  const commands = sections.flatMap((section) => section.lines.map(({ content }) => content));
  if (
    later.length > 0 ||
    commands.length < lines.length ||
    commands.some(({ kind }) => kind === "keep" || kind === "raise")
  )
    throw new UserError(`${FLAG} takes an edit, such as 'tile i 32', or several with ';' between them`);

  const rounds = scriptOf(job).text.split(/^then\n/m);
  const raises = job.passes.some(({ enabled, script }) => !script && enabled.includes(RAISE));
  const trials: Trial[] = [];
  const misses: NameError[] = [];

  function tryIn(header: string, earlier: readonly string[], module: Op, context: PassContext): Trial {
    const script = readScript({
      name: FLAG,
      text: [header, ...(raises ? ["raise"] : []), ...earlier, ...lines].join("\n"),
    });
    const offsets: number[] = [];
    const isAsked = ({ reason }: { reason: string }): boolean => lines.some((line) => reason.endsWith(`'${line}'`));
    try {
      runScript(script, module, {
        ...context,
        record: (history) =>
          history.decision.steps?.some(isAsked) && offsets.push(sourceLoopOf(history).span?.start ?? 0),
      });
      return { offsets, verdict: "legal" };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return {
        offsets: rootsOf(error.model.nest).map(({ span }) => span?.start ?? 0),
        verdict: error.fault.kind === "illegal" ? "illegal" : "unsupported",
        finding: findingOf(error, context.source),
      };
    }
  }

  function tryAll(module: Op, context: PassContext): Op {
    const functions = functionsIn(module).filter(({ op }) => functionsIn(op).length === 0);
    for (const { name, op } of functions.length > 0 ? functions : [{ name: undefined, op: module }]) {
      if (at !== undefined && !holdsLine(op.span, at, job.source)) continue;
      const scope = {
        kind: "function",
        name,
        line: lineOf({ source: job.source, offset: op.span?.start ?? 0 }),
      } as const;
      const headers = [printScope(scope), printScope({ ...scope, line: undefined })];
      const made = rounds
        .map((round) => linesUnder(headers, round))
        .filter((some) => some.length > 0)
        .flatMap((some, at) => (at > 0 ? ["then", ...some] : some));
      const position = made.indexOf(lines[0]);
      const isMade = position >= 0 && lines.every((line) => made.includes(line));
      // A line is tried on the source. If it has no meaning there, it may have one after the passes' own edits.
      const bases = isMade ? [made.slice(0, position)] : made.length > 0 ? [[], made] : [[]];
      const outcomes = bases.flatMap((earlier) => {
        try {
          return tryIn(printScope(scope), earlier, module, context);
        } catch (error) {
          if (!(error instanceof NameError)) throw error;
          misses.push(error);
          return [];
        }
      });
      const trial = outcomes.find(({ verdict }) => verdict !== "unsupported") ?? outcomes.at(0);
      if (trial) trials.push(isMade && trial.verdict === "legal" ? { ...trial, verdict: "made" } : trial);
    }
    return module;
  }

  const passes = [{ ...scriptPass({ source: job.source, rounds: [] }, job.passes), run: tryAll }];
  run({ ...job, passes, write: () => "" });
  if (trials.length > 0) return { commands, trials };
  // Of the functions that lack the names, one that comes close says most.
  const miss =
    misses.find(({ message }) => !message.startsWith("there is no")) ??
    misses.find(({ message }) => message.endsWith("?")) ??
    misses.at(0);
  throw new UserError(`${FLAG}: ${miss?.message ?? "the input has no loop to edit"}`);
}

/** The lines of a script that stand under one of these headers. */
function linesUnder(headers: readonly string[], script: string): string[] {
  const sections = script.split(/^(?=function |module)/m).map((section) =>
    section
      .trim()
      .split("\n")
      .map((line) => line.trim()),
  );
  return sections.flatMap(([header, ...lines]) => (headers.includes(header) ? lines : []));
}
