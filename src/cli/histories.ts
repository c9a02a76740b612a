/** Runs the passes for what they decide, and not for their output. */
import { historiesAt, holdsLine } from "../explain/select.js";
import type { Span } from "../ir/ir.js";
import type { Language } from "../jobs.js";
import type { NestHistory } from "../passes/history.js";
import { parsePipeline, type PassCall } from "../passes/pipeline.js";
import type { Raising } from "../passes/raising.js";
import { failed, run, type Job } from "../passes/run.js";
import { UserError } from "../source.js";
import { report } from "./files.js";

/** With no pass named, MLIR gets interchange, and other languages all that the launcher does. */
export function orDefault(passes: readonly PassCall[], language: Language = "mlir"): readonly PassCall[] {
  return passes.length > 0
    ? passes
    : parsePipeline(language === "mlir" ? "affine-loop-interchange" : "affine-loop-optimize");
}

/**
 * In the order of the file. Nothing, if an error left no nest to speak of; it has been reported. `raisings` gains what
 * is said of the ops outside the affine dialect.
 */
export function historiesOf(job: Job, at: string | undefined, raisings?: Raising[]): NestHistory[] | undefined {
  checkAt(at);
  const histories: NestHistory[] = [];
  const isAsked = (span: Span | undefined): boolean => at === undefined || holdsLine(span, Number(at), job.source);
  const { diagnostics } = run({
    ...job,
    record: (history) => {
      histories.push(history);
      job.record?.(history);
    },
    recordRaising: raisings && ((raising, span) => isAsked(span) && raisings.push(raising)),
  });
  report(diagnostics);
  if (failed(diagnostics)) {
    process.exitCode = 1;
    if (!job.splitInputFile || histories.length === 0) return undefined;
  }
  histories.sort((a, b) => a.decision.line - b.decision.line);
  if (raisings?.length && !histories.some(({ root }) => isAsked(root.span))) return [];
  return at === undefined ? histories : historiesAt(histories, Number(at), job.source);
}

/** An integer that a reader of JSON would round is given as a string. */
export function asJson(value: unknown): string {
  return `${JSON.stringify(value, (_, each: unknown) => (typeof each === "bigint" ? String(each) : each), 2)}\n`;
}

export function checkAt(at: string | undefined): void {
  if (at !== undefined && !/^[1-9]\d*$/.test(at)) throw new UserError(`--at takes a line number, not '${at}'`);
}
