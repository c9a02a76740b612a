/**
 * A file of many different nests is judged on several cores. The file is cut into blocks. Each helper thread runs the
 * same job, but judges only the blocks that it claims, a little ahead of the main thread, and reports its judgements.
 * The main thread never waits for one, and a judgement depends only on its key, so the output is the same with or
 * without them.
 */
import { createRequire } from "node:module";
import type { MessagePort } from "node:worker_threads";
import type { Judgement, Team } from "../passes/judge.js";
import { parsePipeline, spellPipeline } from "../passes/pipeline.js";
import { loadRules, type RuleSettings } from "../passes/rules.js";
import { run, type Job } from "../passes/run.js";
import type { Source } from "../source.js";
import { tuneForLongRun } from "./tune.js";

/** After so many different nests, it is known whether there are enough to pay for a thread, which reads the file again. */
const SAMPLE = 24;
const NESTS_PER_THREAD = 300;
/** For its first thousands of nests, a run keeps one core busy with V8's optimizer. */
const NESTS_FOR_LAST_CORE = 5000;
const MOST_THREADS = 4;
const NESTS_PER_BLOCK = 4;
/** A helper leaves so many blocks to the main thread, which would otherwise get to a nest before its judgement did. */
const LEAD = 5;

export const HELPER_FLAG = "--as-helper-thread";

interface Assignment {
  readonly source: Source;
  readonly splitInputFile?: boolean;
  readonly pipeline: string;
  readonly settings: RuleSettings;
  /** From 1. */
  readonly helper: number;
  readonly blockLength: number;
  /** Shared by all threads: the block that the main thread is in, and for each block the helper that has claimed it. */
  readonly progress: Int32Array;
  readonly owners: Int32Array;
  readonly port: MessagePort;
}

// Most runs need no thread, and do not load these.
const load = createRequire(import.meta.url);
const threads = (): typeof import("node:worker_threads") =>
  load("node:worker_threads") as typeof import("node:worker_threads");
const cores = (): number => (load("node:os") as typeof import("node:os")).availableParallelism();

const shared = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length));

export function withHelpers({ source, passes, splitInputFile }: Job, settings: () => RuleSettings): Team {
  const ports: MessagePort[] = [];
  const answers = new Map<string, Judgement>();
  let judged = 0;
  let report: ((offset: number) => void) | undefined;

  function hire(offset: number): void {
    const nests = (SAMPLE * (source.text.length - offset)) / offset;
    if (nests >= NESTS_PER_THREAD) tuneForLongRun();
    const free = nests < NESTS_FOR_LAST_CORE ? cores() - 1 : cores();
    const count = Math.min(free, MOST_THREADS, Math.floor(nests / NESTS_PER_THREAD));
    if (count < 2) return;
    const blockLength = Math.ceil((offset * NESTS_PER_BLOCK) / SAMPLE);
    const [progress, owners] = [shared(1), shared(Math.ceil(source.text.length / blockLength))];
    report = (reached) => Atomics.store(progress, 0, Math.floor(reached / blockLength));
    const common = { source, splitInputFile, pipeline: spellPipeline(passes), settings: settings(), blockLength };
    for (let helper = 1; helper < count; helper++) {
      const { port1, port2: port } = new (threads().MessageChannel)();
      const workerData: Assignment = { ...common, helper, progress, owners, port };
      const thread = new (threads().Worker)(process.argv[1], { argv: [HELPER_FLAG], workerData, transferList: [port] });
      // What a failed helper leaves undone, the main thread does.
      thread.on("error", () => undefined).unref();
      ports.push(port1);
    }
  }

  return {
    takes(offset) {
      report?.(offset);
      return true;
    },
    heard(key) {
      for (const port of ports) {
        for (let letter; (letter = threads().receiveMessageOnPort(port));) {
          answers.set(...(letter.message as [string, Judgement]));
        }
      }
      const answer = answers.get(key);
      answers.delete(key);
      return answer;
    },
    tell(_key, _judgement, offset) {
      if (++judged === SAMPLE) hire(offset + 1);
    },
  };
}

export function help(): void {
  const assignment = threads().workerData as Assignment;
  const { source, splitInputFile, pipeline, settings, helper, blockLength, progress, owners, port } = assignment;
  const team: Team = {
    takes(offset) {
      const block = Math.floor(offset / blockLength);
      if (block > Atomics.load(progress, 0) + LEAD) Atomics.compareExchange(owners, block, 0, helper);
      return Atomics.load(owners, block) === helper;
    },
    heard: () => undefined,
    tell: (key, judgement) => port.postMessage([key, judgement]),
  };
  const passes = parsePipeline(pipeline);
  run({ source, splitInputFile, passes, rules: () => loadRules(settings), team, write: () => "" });
}
