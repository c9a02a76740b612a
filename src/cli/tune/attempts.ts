/** The search for one function: builds each script that is proposed, has it timed, and says how it went. */
import { symbolDefinedBy } from "../../ir/ops.js";
import type { Job } from "../../passes/run.js";
import { scriptPass } from "../../script/run.js";
import { diagnostic, UserError } from "../../source.js";
import { search, type Result } from "../../tune/search.js";
import { parsed } from "../../tune/sections.js";
import { report } from "../files.js";
import type { JobFlags } from "../job.js";
import { progress, Race } from "../measure-runs.js";
import { allowRounding } from "../measure-settings.js";
import type { Workshop } from "../measure-workshop.js";
import { Duel, type Outcome } from "./duel.js";
import type { Candidate, Entry } from "./entries.js";
import { LoweredDuel } from "./lowered.js";
import { answerTo, type FirstAnswer } from "./model.js";

/** What has been found for one entry. */
export interface BestSoFar {
  readonly entry: Entry;
  /** The functions of the IR that no costlier entry runs. */
  readonly names: readonly string[];
  script: string;
  speedup: number;
  note: string;
  isTimed: boolean;
}

interface Tools {
  readonly job: Job;
  readonly flags: JobFlags;
  readonly model: FirstAnswer;
  readonly workshop: Workshop;
}

/** All results are compared with those of the model's schedule. The source may take this share of the time to confirm them. */
const SHARE_OF_SOURCE = 0.15;

const FATES: Partial<Record<Outcome["verdict"], string>> = {
  wins: ", kept",
  unconfirmed: " through mlir-opt, though faster as C",
};

export const now = (): number => process.uptime();

/** It keeps `best` up to date, since a signal may end it at any time. */
export async function tuneEntry(best: BestSoFar, { job, flags, model, workshop }: Tools, end: number): Promise<void> {
  const { entry, names } = best;
  const [start, call] = [now(), entry.call()];
  const programFor = (script: string): Candidate | undefined => call.programFor(scriptPass(parsed(script), job.passes));
  const mayRound = call.hasFastMath || allowRounding(job.passes);
  const race = new Race(workshop, { runs: 1, timeLimit: end - start }, entry.position, call.sizes, mayRound, false);
  const sizes = call.sizes.length > 0 ? `, with --size ${call.sizes.join(",")}` : "";

  progress(`@${entry.name}: timing the model's schedule${sizes}`);
  const program = programFor(best.script);
  if (!program)
    throw new UserError("the model's own script is refused, which is a fault of Loopwright", entry.position);
  const first = await race.enter({ label: `the model's @${entry.name}`, program });
  if (!first) return void (best.note = "one call takes too long; give a smaller --size or a greater --time-limit");
  best.isTimed = true;
  const duel = new Duel(race, program, first.least);
  let [doubt, longest] = ["", 0];
  const seen = new Set([best.script]);
  const lowered = new LoweredDuel(race, program, (reason) => {
    // A tool that the time limit has stopped is not at fault, and what it has not confirmed is not kept.
    if (now() >= end) throw new UserError(reason);
    doubt += "; timed only as C";
    progress("");
    report([diagnostic("note", `schedules are timed only as C, since ${reason}`, entry.position)]);
  });

  /** One that cannot be built, or that crashes, leaves the others to be tried. */
  function passOver(error: unknown): void {
    if (!(error instanceof UserError)) throw error;
    progress("");
    if (now() < end) report([{ ...error.diagnostic, severity: "warning" }]);
  }

  function against(label: string, version: Candidate, limit?: number): Promise<Outcome> {
    const confirm = (): Promise<Outcome | undefined> =>
      lowered.against(label, version).catch((error: unknown) => (passOver(error), { verdict: "loses" }));
    return duel.against({ label, program: version }, { limit, confirm });
  }

  /** The time limit stops compilers and programs, but not our own work. So that starts only while its longest would fit. */
  function unstoppable<T>(work: () => T): T {
    const before = now();
    const result = work();
    longest = Math.max(longest, now() - before);
    return result;
  }

  function show(label: string, script: string, { verdict, speedup, difference }: Outcome): Result {
    if (verdict === "differs") {
      process.exitCode = 1;
      const message = `results differ, which is a fault of Loopwright or of the compiler: ${difference}`;
      report([diagnostic("error", message, entry.position)]);
    }
    if (verdict === "wins") [best.script, best.speedup] = [script, best.speedup * (speedup ?? 1)];
    const outcome =
      best.speedup > 1
        ? `${best.speedup.toFixed(2)} times as fast as the model's schedule`
        : "the model's schedule stays";
    best.note = `${outcome}, best of ${seen.add(script).size}${sizes}${doubt}`;
    const measured = speedup === undefined ? "too slow" : `${speedup.toFixed(2)}×`;
    const left = Math.max(0, end - now()).toFixed(0);
    progress(`@${entry.name}: ${left} s left; ${label}: ${measured}${FATES[verdict] ?? ""}`);
    return { wins: verdict === "wins", speedup: verdict === "same" ? undefined : speedup };
  }

  async function challenge(script: string, label: string): Promise<Result> {
    try {
      const version = unstoppable(() => programFor(script));
      return version ? show(label, script, await against(label, version)) : { wins: false };
    } catch (error) {
      passOver(error);
      return { wins: false };
    }
  }

  best.note = `the model's schedule stays${sizes}`;
  const patience = Math.max(SHARE_OF_SOURCE * (end - start), 1.5 * first.seconds);
  const ofSource = await against("the source", call.source, patience);
  if (ofSource.speedup === undefined) doubt += "; the source was too slow, so results were compared with the model's";
  show("the source as it is", "", ofSource);
  if (ofSource.verdict === "differs") {
    best.script = "";
    best.note = "the source stays, since the model's schedule gives other results";
    return;
  }
  const functions = entry.functions.filter((func) => names.includes(symbolDefinedBy(func) as string));
  await search(best.script, {
    ask: (question) => unstoppable(() => answerTo(question, job, flags, functions)),
    challenge,
    costOf: model.costOf,
    left: () => (end - longest - now()) / (end - start),
  });
}
