/** `loopwright tune [PASS FLAGS] FILE -o SCRIPT` */
import { symbolDefinedBy } from "../../ir/ops.js";
import { read } from "../../ir/read.js";
import { parseSizes } from "../../measure/call.js";
import { once } from "../../once.js";
import { parsePipeline, type PassCall } from "../../passes/pipeline.js";
import { failed } from "../../passes/run.js";
import { landmarksOf } from "../../script/moved.js";
import { functionsIn } from "../../script/program.js";
import { UserError } from "../../source.js";
import { anchored, inTurn, partFor, sealed } from "../../tune/sections.js";
import { report, writeOutput } from "../files.js";
import { rulesOf, jobOf, ruleFilesOf, type JobFlags } from "../job.js";
import { progress } from "../measure-runs.js";
import { NOT_RUNNABLE, secondsIn, threadsOf } from "../measure-settings.js";
import { SIGNALS, Workshop } from "../measure-workshop.js";
import { refuseOverwrite } from "../overwrites.js";
import { now, tuneEntry, type BestSoFar } from "./attempts.js";
import { entriesFor } from "./entries.js";
import { thisMachine, firstAnswer } from "./model.js";
import { checkWritable, holdsText } from "./output.js";

interface Flags extends JobFlags {
  readonly output?: string;
  readonly function?: string;
  readonly size?: readonly string[];
  readonly timeLimit: string;
}

export async function tuneFile(file: string | undefined, given: readonly PassCall[], own: Flags): Promise<void> {
  // The schedule to beat is the one for this machine, which a build under -march=native gets.
  const flags = { ...own, target: own.target ?? thisMachine() };
  const [end, asked] = [secondsIn(flags.timeLimit), parseSizes(flags.size ?? [])];
  const other = (["schedule", "import", "splitInputFile"] as const).find((name) => flags[name] !== undefined);
  if (other)
    throw new UserError(
      "tune starts from the model's schedules for one module, and takes no --schedule, --import or --split-input-file",
    );
  const job = await jobOf(file, given.length > 0 ? given : parsePipeline("affine-loop-optimize"), flags);
  if (job.translation?.language === "openscop") throw new UserError(NOT_RUNNABLE);
  refuseOverwrite(flags.output, "the script", { source: file ?? "-", rules: ruleFilesOf(flags, job.rules()) });
  checkWritable(flags.output);
  // The target only steers the model. Vectors are written for the machine that runs them.
  const entries = entriesFor(
    { ...job, rules: once(() => rulesOf({ ...flags, target: thisMachine() })) },
    job.translation,
    asked,
    flags,
  );
  const model = firstAnswer(job);
  report(model.diagnostics);
  if (failed(model.diagnostics)) return void (process.exitCode = 1);

  const costOf = (names: readonly (string | undefined)[]): number =>
    names.reduce((sum, name) => sum + model.costOfFunction(name), 1);
  const taken = new Set<string | undefined>();
  const found = entries
    .map((entry) => ({ entry, all: entry.functions.flatMap((func) => symbolDefinedBy(func) ?? []) }))
    .sort((a, b) => costOf(b.all) - costOf(a.all))
    .map(({ entry, all }): BestSoFar => {
      const names = all.filter((name) => !taken.has(name) && taken.add(name));
      return {
        entry,
        names,
        script: partFor(model.text, (name) => names.includes(name as string)),
        speedup: 1,
        note: "not timed",
        isTimed: false,
      };
    });

  const module = job.translation?.unit.module ?? read(job.source).module;
  const starts = new Map(functionsIn(module).map(({ name, op }) => [name, landmarksOf(op, job.source)]));
  /** The model's untimed schedule does not take the place of a script that may have been tuned. */
  const wouldLose = (): boolean => !found.some(({ isTimed }) => isTimed) && holdsText(flags.output);
  function write(): void {
    progress("");
    if (wouldLose()) return;
    const lines = found.map(({ entry, note }) => `@${entry.name}: ${note}`);
    const parts = found.map(({ script, names }) => sealed(script, model.text, names));
    const text = anchored(inTurn([...parts, partFor(model.text, (name) => !taken.has(name))]), starts);
    writeOutput(lines.map((line) => `// ${line.replace(/\p{Cc}/gu, " ")}\n`).join("") + text, flags.output);
    for (const line of lines) progress(line, true, true);
  }
  // The workshop's own listener comes next, and ends the process.
  for (const signal of SIGNALS) process.on(signal, write);
  const tools = { job, flags, model, workshop: new Workshop(threadsOf(job.passes), end) };

  let failures = 0;
  for (const [at, best] of found.entries()) {
    const rest = found.slice(at).map(({ names }) => costOf(names));
    const share = Math.max(rest[0] / rest.reduce((a, b) => a + b), 1 / rest.length);
    try {
      if (now() < end && best.names.length > 0) await tuneEntry(best, tools, now() + share * (end - now()));
    } catch (error) {
      progress("");
      if (!(error instanceof UserError)) {
        write();
        throw error;
      }
      // What is wrong with one function leaves the others to be tuned.
      if (now() >= end) continue;
      report([{ ...error.diagnostic, severity: "warning" }]);
      failures++;
    }
  }
  if (failures === found.length || wouldLose()) {
    const notes =
      failures > 0 ? "" : `; ${found[0].note === "not timed" ? "give a greater --time-limit" : found[0].note}`;
    throw new UserError(`no function could be timed, so no script is written${notes}`);
  }
  write();
}
