/** `loopwright tune [PASS FLAGS] FILE -o SCRIPT` */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { symbolDefinedBy } from "../../ir/ops.js";
import { parseSizes } from "../../measure/call.js";
import { once } from "../../once.js";
import { parsePipeline, type PassCall } from "../../passes/pipeline.js";
import { failed, type Job } from "../../passes/run.js";
import { scriptPass } from "../../script/run.js";
import { diagnostic, UserError } from "../../source.js";
import { search } from "../../tune/search.js";
import { inTurn, parsed, partFor, sealed } from "../../tune/sections.js";
import { report, writeOutput } from "../files.js";
import { rulesOf, jobOf, ruleFilesOf, type JobFlags } from "../job.js";
import { progress, Race } from "../measure-runs.js";
import { SIGNALS, Workshop } from "../measure-workshop.js";
import { NOT_RUNNABLE, secondsIn } from "../measure.js";
import { refuseOverwrite } from "../overwrites.js";
import { Duel, type Outcome } from "./duel.js";
import { entriesFor, type Entry } from "./entries.js";
import { thisMachine, answerTo, firstAnswer, type FirstAnswer } from "./model.js";

interface Flags extends JobFlags {
  readonly output?: string;
  readonly function?: string;
  readonly size?: readonly string[];
  readonly timeLimit: string;
}

/** What has been found for one entry. */
interface Standing {
  readonly entry: Entry;
  /** The functions of the IR that no costlier entry runs. */
  readonly names: readonly string[];
  script: string;
  speedup: number;
  note: string;
}

interface Session {
  readonly job: Job;
  readonly flags: Flags;
  readonly model: FirstAnswer;
  readonly workshop: Workshop;
}

/** All results are compared with those of the model's schedule. The source may take this share of the time to confirm them. */
const SHARE_OF_SOURCE = 0.15;

const now = (): number => process.uptime();

export async function tuneFile(file: string | undefined, given: readonly PassCall[], flags: Flags): Promise<void> {
  const [end, asked] = [secondsIn(flags.timeLimit), parseSizes(flags.size ?? [])];
  const other = (["schedule", "import", "splitInputFile"] as const).find((name) => flags[name] !== undefined);
  if (other)
    throw new UserError(
      "tune starts from the model's schedules for one module, and takes no --schedule, --import or --split-input-file",
    );
  const job = await jobOf(file, given.length > 0 ? given : parsePipeline("affine-loop-optimize"), flags);
  if (job.translation?.language === "openscop") throw new UserError(NOT_RUNNABLE);
  refuseOverwrite(flags.output, "the script", { source: file ?? "-", rules: ruleFilesOf(flags, job.rules()) });
  if (flags.output !== undefined && !existsSync(dirname(flags.output)))
    throw new UserError(`cannot write '${flags.output}': there is no such folder`);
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
  const standings = entries
    .map((entry) => ({ entry, all: entry.functions.flatMap((func) => symbolDefinedBy(func) ?? []) }))
    .sort((a, b) => costOf(b.all) - costOf(a.all))
    .map(({ entry, all }): Standing => {
      const names = all.filter((name) => !taken.has(name) && taken.add(name));
      return {
        entry,
        names,
        script: partFor(model.text, (name) => names.includes(name as string)),
        speedup: 1,
        note: "not timed",
      };
    });

  function write(): void {
    progress("");
    const lines = standings.map(({ entry, note }) => `@${entry.name}: ${note}`);
    const parts = standings.map(({ script, names }) => sealed(script, model.text, names));
    const text = inTurn([...parts, partFor(model.text, (name) => !taken.has(name))]);
    writeOutput(lines.map((line) => `// ${line.replace(/\p{Cc}/gu, " ")}\n`).join("") + text, flags.output);
    for (const line of lines) progress(line, true, true);
  }
  // The workshop's own listener comes next, and ends the process.
  for (const signal of SIGNALS) process.on(signal, write);
  const threads = job.passes.findLast(({ numbers }) => numbers.threads)?.numbers.threads;
  const session = { job, flags, model, workshop: new Workshop(threads, end) };

  let failures = 0;
  for (const [at, standing] of standings.entries()) {
    const rest = standings.slice(at).map(({ names }) => costOf(names));
    const share = Math.max(rest[0] / rest.reduce((a, b) => a + b), 1 / rest.length);
    try {
      if (now() < end && standing.names.length > 0) await tuneEntry(standing, session, now() + share * (end - now()));
    } catch (error) {
      // What is wrong with one function leaves the others to be tuned.
      if (!(error instanceof UserError) || (now() < end && !error.diagnostic.location)) throw error;
      progress("");
      if (now() >= end) continue;
      report([{ ...error.diagnostic, severity: "warning" }]);
      failures++;
    }
  }
  if (failures === standings.length) throw new UserError("no function could be timed, so no script is written");
  write();
}

async function tuneEntry(standing: Standing, { job, flags, model, workshop }: Session, end: number): Promise<void> {
  const { entry, names } = standing;
  const [start, call] = [now(), entry.call()];
  const programFor = (script: string): ReturnType<typeof call.programFor> =>
    call.programFor(scriptPass(parsed(script), job.passes));
  const mayRound = call.hasFastMath || job.passes.some(({ enabled }) => enabled.includes("reassociate"));
  const race = new Race(workshop, { runs: 1, timeLimit: end - start }, entry.position, call.sizes, mayRound, false);
  const sizes = call.sizes.length > 0 ? `, with --size ${call.sizes.join(",")}` : "";

  progress(`@${entry.name}: timing the model's schedule${sizes}`);
  const program = programFor(standing.script);
  const first = program && (await race.enter({ label: `the model's @${entry.name}`, program }));
  if (!program || !first)
    return void (standing.note = "one call takes too long; give a smaller --size or a greater --time-limit");
  const duel = new Duel(race, program, first.seconds);
  let count = 0;

  function show(label: string, script: string, { verdict, speedup, difference }: Outcome): boolean {
    if (verdict === "differs") {
      process.exitCode = 1;
      const message = `results differ, which is a fault of Loopwright or of the compiler: ${difference}`;
      report([diagnostic("error", message, entry.position)]);
    }
    if (verdict === "wins") [standing.script, standing.speedup] = [script, standing.speedup * (speedup ?? 1)];
    const outcome =
      standing.speedup > 1
        ? `${standing.speedup.toFixed(2)} times as fast as the model's schedule`
        : "the model's schedule stays";
    standing.note = `${outcome}, best of ${++count + 1}${sizes}${doubt}`;
    const measured = speedup === undefined ? "too slow" : `${speedup.toFixed(2)}×`;
    progress(
      `@${entry.name}: ${Math.max(0, end - now()).toFixed(0)} s left; ${label}: ${measured}${verdict === "wins" ? ", kept" : ""}`,
    );
    return verdict === "wins";
  }

  async function challenge(script: string, label: string): Promise<boolean> {
    try {
      const version = programFor(script);
      return version !== undefined && show(label, script, await duel.against({ label, program: version }));
    } catch (error) {
      // One that cannot be built, or that crashes, leaves the others to be tried.
      if (!(error instanceof UserError)) throw error;
      progress("");
      if (now() < end) report([{ ...error.diagnostic, severity: "warning" }]);
      return false;
    }
  }

  standing.note = `the model's schedule stays${sizes}`;
  const patience = Math.max(SHARE_OF_SOURCE * (end - start), 1.5 * first.seconds);
  const ofSource = await duel.against({ label: "the source", program: call.source }, patience);
  const doubt =
    ofSource.speedup === undefined ? "; the source was too slow, so results were compared with the model's" : "";
  show("the source as it is", "", ofSource);
  if (ofSource.verdict === "differs")
    return void ([standing.script, standing.note] = [
      "",
      "the source stays, since the model's schedule gives other results",
    ]);
  const functions = entry.functions.filter((func) => names.includes(symbolDefinedBy(func) as string));
  await search(standing.script, {
    ask: (question) => answerTo(question, job, flags, functions),
    challenge,
    costOf: model.costOf,
    left: () => (end - now()) / (end - start),
  });
}
