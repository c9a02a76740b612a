/** Runs the versions of a function in turns, so that a slow spell of the machine falls on all of them. */
import { printable } from "../explain/layout.js";
import type { Difference, Reply } from "../measure/driver.js";
import { middleOf, type Timing } from "../measure/findings.js";
import type { Program } from "../measure/harness.js";
import { UserError, type Position } from "../source.js";
import { quoted, type Ending, type Workshop } from "./measure-workshop.js";

export interface Limits {
  readonly runs: number;
  /** In seconds, for all the runs of one version. */
  readonly timeLimit: number;
}

export interface Version {
  readonly label: string;
  readonly program: Program;
}

interface Runner extends Version {
  readonly path: string;
  readonly replies: Reply[];
}

/** A run calls the function again and again for so many seconds. */
const SPAN = 0.1;
/** Filling and comparing buffers is no part of the time limit, but it must end too. */
const SECONDS_TO_FILL = 600;

/** On a terminal, one line that is written over. Elsewhere, only steps that are `notable`, a line each. With `stays`, it is not written over. */
export function progress(text: string, notable = true, stays = false): void {
  const { stderr } = process;
  if (stderr.isTTY && !stays) stderr.write(`\r\x1b[K${printable(text).slice(0, (stderr.columns || 80) - 1)}`);
  else if (notable && text) stderr.write(`${printable(text)}\n`);
}

export class Race {
  /** By the text of the program, so that versions that come to the same C are timed once. */
  private readonly runners = new Map<string, Runner>();
  private reference?: Runner;

  constructor(
    private readonly workshop: Workshop,
    private readonly limits: Limits,
    private readonly position: Position,
    /** As `--size` takes them. */
    private readonly sizes: readonly string[],
    /** Whether `fast-math`, or the flags of the ops, allow other bits. */
    private readonly mayRound: boolean,
    private readonly showsProgress = true,
  ) {}

  /** Compiles a version, runs it once and checks its results. Nothing, if it did not finish. */
  async enter(version: Version, limit = this.limits.timeLimit): Promise<Reply | undefined> {
    const known = this.runners.get(version.program.text);
    if (known) return known.replies.at(0);
    if (this.showsProgress) progress(`compiling ${version.label}`, false);
    const runner: Runner = { ...version, path: await this.workshop.compile(version.program), replies: [] };
    this.runners.set(version.program.text, runner);
    if (this.showsProgress) progress(`running ${version.label}, for at most ${limit} s`);
    await this.run(runner, this.reference ? "compare" : "record", limit);
    if (runner.replies.length > 0) this.reference ??= runner;
    return runner.replies.at(0);
  }

  /** The least seconds of a call in one more run of a version that has entered. Nothing, if it did not finish. */
  async again({ text }: Program, limit: number): Promise<number | undefined> {
    const runner = this.runners.get(text) as Runner;
    const before = runner.replies.length;
    await this.run(runner, "time", limit);
    return runner.replies.at(before)?.least;
  }

  async finish(): Promise<void> {
    const { runs, timeLimit } = this.limits;
    for (let run = 2; run <= runs; run++) {
      for (const runner of this.runners.values()) {
        const { replies, label } = runner;
        if (replies.length < run - 1 || Math.max(...replies.map(({ seconds }) => seconds)) * run > timeLimit) continue;
        progress(`run ${run} of ${runs}: ${label}`, replies[0].seconds >= 1);
        await this.run(runner, "time", timeLimit);
      }
    }
  }

  timingOf({ text, outputs }: Program): Timing {
    const runner = this.runners.get(text);
    const first = runner?.replies.at(0);
    if (!runner || !first) return { seconds: [], threads: 1, results: "unknown" };
    // The clock counts nanoseconds, and a time of zero has no ratio to another.
    const seconds = runner.replies.map((reply) => Math.max(reply.seconds, 1e-9)).sort((a, b) => a - b);
    const delays = runner.replies.map(({ delay }) => delay).sort((a, b) => a - b);
    const timing = { seconds, threads: first.threads, delay: Math.max(1, middleOf(delays)) };
    if (!first.difference) return { ...timing, results: runner === this.reference ? "reference" : "same" };
    const spell = ({ output, element, expected, actual }: Difference): string =>
      `element ${element} of ${outputs[output]} is ${expected} after ${this.reference?.label}, and ${actual} after ${runner.label}`;
    const { greatest, difference } = first;
    if (!this.mayRound || !greatest) return { ...timing, results: "different", difference: spell(difference) };
    // No rounding is meant to make an infinity or a NaN of a number.
    if (greatest.error === null) return { ...timing, results: "different", difference: spell(greatest) };
    return { ...timing, results: "inexact", difference: spell(greatest), error: greatest.error };
  }

  private async run(
    { path, label, replies }: Runner,
    mode: "record" | "compare" | "time",
    timeLimit: number,
  ): Promise<void> {
    const command = [path, mode, this.workshop.path("results"), String(timeLimit), String(SPAN)];
    const ending = await this.workshop.run(command, timeLimit + SECONDS_TO_FILL);
    if (ending.failure === "SIGALRM") return;
    const last = ending.stdout.trimEnd().split("\n").at(-1) ?? "";
    if (ending.failure || !last.startsWith('{"seconds"'))
      throw new UserError(`${label} ${fate(ending, this.sizes)}`, this.position);
    replies.push(JSON.parse(last) as Reply);
  }
}

const CAUSES: Readonly<Record<string, string>> = {
  SIGSEGV: "an access is probably out of bounds",
  SIGBUS: "an access is probably out of bounds",
  SIGFPE: "it divides an integer by zero",
  SIGKILL: "memory may have run out",
  EACCES: "programs may not run from the temporary folder; set TMPDIR to another",
};

function fate(ending: Ending, sizes: readonly string[]): string {
  const { failure = "0" } = ending;
  const how = /^\d+$/.test(failure) ? `exit code ${failure}` : failure;
  const given = sizes.length > 0 ? ` (it ran with --size ${sizes.join(",")})` : "";
  return `stopped with ${how}${failure in CAUSES ? `: ${CAUSES[failure]}` : ""}${given}${quoted(ending)}`;
}
