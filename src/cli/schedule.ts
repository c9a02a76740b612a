/** `loopwright schedule [PASS FLAGS] FILE [-o SCRIPT]` */
import type { PassCall } from "../passes/pipeline.js";
import { failed } from "../passes/run.js";
import { scriptOf } from "../script/record.js";
import { orDefault } from "./histories.js";
import { report, writeOutput } from "./files.js";
import { jobOf, ruleFilesOf, type JobFlags } from "./job.js";
import { languageOf } from "./languages.js";
import { refuseOverwrite } from "./overwrites.js";

interface Flags extends JobFlags {
  readonly output?: string;
}

export async function scheduleFile(file: string | undefined, passes: readonly PassCall[], flags: Flags): Promise<void> {
  const job = await jobOf(file, orDefault(passes, languageOf(file, flags)), flags);
  const { text, diagnostics } = scriptOf(job);
  report(diagnostics);
  if (failed(diagnostics)) process.exitCode = 1;
  // As with output, the parts of a split file that were fine are printed; but a failed run leaves no file.
  if (failed(diagnostics) && (flags.output ?? "-") !== "-") return;
  refuseOverwrite(flags.output, "the script", { source: file ?? "-", rules: ruleFilesOf(flags, job.rules()) });
  writeOutput(text, flags.output);
}
