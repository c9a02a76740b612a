/** `loopwright [PASS FLAGS] [FILE] [-o OUT]` */
import { checkRoute, LANGUAGE_NAMES, type Language } from "../jobs.js";
import type { PassCall } from "../passes/pipeline.js";
import { type Rules } from "../passes/rules.js";
import { failed, run } from "../passes/run.js";
import { diagnostic, UserError } from "../source.js";
import { report, writeOutput } from "./files.js";
import { jobOf, ruleFilesOf, type JobFlags } from "./job.js";
import { encodingOf, languageOf } from "./languages.js";
import { extensionWarnings } from "./mistakes.js";
import { refuseOverwrite } from "./overwrites.js";

interface Flags extends JobFlags {
  readonly output?: string;
  readonly emit?: Language;
  readonly preserveSource?: boolean;
  readonly rank?: boolean;
}

export async function transform(file: string | undefined, passes: readonly PassCall[], flags: Flags): Promise<void> {
  const given = languageOf(file, flags);
  const emitted = flags.emit ?? given;
  if (given === "mlir" && emitted !== given && flags.preserveSource)
    throw new UserError(`--preserve-source writes MLIR, and not ${LANGUAGE_NAMES[emitted]}`);
  checkRoute({ given, emitted });
  if (flags.rank && !flags.remarks) throw new UserError("--rank goes with --remarks, or with explain");
  const job = await jobOf(file, passes, flags, emitted);
  if (flags.remarks && passes.length === 0) {
    report([diagnostic("warning", "--remarks has nothing to say with no pass; add one, as -affine-loop-interchange")]);
  }
  const remarks = flags.remarks ? await import("../explain/remark.js") : undefined;
  const ranked = remarks && flags.rank && passes.length > 0 ? new remarks.RankedRemarks(job.source) : undefined;
  let loaded: Rules | undefined;
  const rules = (): Rules => (loaded ??= job.rules());
  const { output, diagnostics } = run({
    ...job,
    rules,
    preserveSource: flags.preserveSource,
    see: ranked?.see,
    record: ranked?.record ?? (remarks && ((history) => report([remarks.remarkOf(history, job.source)]))),
    recordRaising: remarks && ((raising, { start }) => report([remarks.raisingRemarkOf(raising, start, job.source)])),
  });
  if (ranked) report(ranked.remarks(rules().database));
  report(diagnostics);
  if (failed(diagnostics)) process.exitCode = 1;
  // As mlir-opt does, print the chunks that were fine; but a failed run leaves no file.
  if (failed(diagnostics) && (flags.output ?? "-") !== "-") return;
  const language = LANGUAGE_NAMES[emitted];
  // Rules that no pass has needed are loaded now, to learn which files they include.
  const hasOwnRules = flags.output !== undefined && (flags.rulesDir !== undefined || ruleFilesOf(flags).length > 0);
  // Only its own language may take the place of the input.
  const inputs = {
    source: emitted === given ? undefined : (file ?? "-"),
    rules: ruleFilesOf(flags, hasOwnRules ? rules() : loaded),
  };
  refuseOverwrite(flags.output, language, inputs);
  writeOutput(Buffer.from(output, encodingOf(given)), flags.output);
  report(extensionWarnings(flags.output, language));
}
