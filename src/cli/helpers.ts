/**
 * A file of many different nests is judged on several cores. Each helper thread runs the same job on a later stretch of
 * the file and reports its judgements. The main thread never waits for one, and a judgement depends only on its key, so
 * the output is the same with or without them.
 */
import { createRequire } from "node:module";
import type { MessagePort } from "node:worker_threads";
import type { Judgement, Team } from "../passes/judge.js";
import { parsePipeline, spellPipeline } from "../passes/pipeline.js";
import { loadRules, type RuleSettings } from "../passes/rules.js";
import { run, type Job } from "../passes/run.js";
import type { Span } from "../ir/ir.js";
import type { Source } from "../source.js";

/** After so many different nests, it is known whether there are enough to pay for a thread, which reads the file again. */
const SAMPLE = 40;
const NESTS_PER_THREAD = 300;
const MOST_THREADS = 4;

export const HELPER_FLAG = "--as-helper-thread";

interface Assignment {
  readonly source: Source;
  readonly splitInputFile?: boolean;
  readonly pipeline: string;
  readonly settings: RuleSettings;
  readonly stretch: Span;
  readonly port: MessagePort;
}

// Most runs need no thread, and do not load these.
const load = createRequire(import.meta.url);
const threads = (): typeof import("node:worker_threads") =>
  load("node:worker_threads") as typeof import("node:worker_threads");
const cores = (): number => (load("node:os") as typeof import("node:os")).availableParallelism();

export function withHelpers({ source, passes, splitInputFile }: Job, settings: () => RuleSettings): Team {
  const ports: MessagePort[] = [];
  const answers = new Map<string, Judgement>();
  let judged = 0;

  function hire(offset: number): void {
    const left = source.text.length - offset;
    const count = Math.min(cores(), MOST_THREADS, Math.floor((SAMPLE * left) / offset / NESTS_PER_THREAD));
    for (let index = 1; index < count; index++) {
      const { port1, port2: port } = new (threads().MessageChannel)();
      const stretch = { start: offset + (left * index) / count, end: offset + (left * (index + 1)) / count };
      const pipeline = spellPipeline(passes);
      const workerData: Assignment = { source, splitInputFile, pipeline, settings: settings(), stretch, port };
      const helper = new (threads().Worker)(process.argv[1], { argv: [HELPER_FLAG], workerData, transferList: [port] });
      // What a failed helper leaves undone, the main thread does.
      helper.on("error", () => undefined).unref();
      ports.push(port1);
    }
  }

  return {
    takes: () => true,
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
  const { source, splitInputFile, pipeline, settings, stretch, port } = threads().workerData as Assignment;
  const team: Team = {
    takes: (offset) => stretch.start <= offset && offset < stretch.end,
    heard: () => undefined,
    tell: (key, judgement) => port.postMessage([key, judgement]),
  };
  run({ source, splitInputFile, passes: parsePipeline(pipeline), rules: () => loadRules(settings), team });
}
