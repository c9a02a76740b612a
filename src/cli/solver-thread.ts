/**
 * On a file of many nests, the solver gets a thread of its own, and works on one nest while the rules run on
 * the next. An outcome depends only on its problem, so the output is the same with or without the thread.
 */
import { createRequire } from "node:module";
import type { MessagePort, Worker } from "node:worker_threads";
import type { Assistant } from "../passes/pass.js";
import { solveHere } from "../select/decide.js";
import { minimize, type Outcome, type Problem } from "../select/minimize.js";
import { pack, unpack, type Packed } from "../select/pack.js";
import { prepareForLongRun } from "../select/sat.js";

/** A thread that is silent for so many milliseconds may have died. It is stopped, and the main thread does its work. */
const PATIENCE = 2000;

const THREAD_FLAG = "--as-solver-thread";

interface Line {
  readonly port: MessagePort;
  /** One shared number: how many outcomes have been sent. */
  readonly sent: Int32Array;
}

// Most runs need no thread, and do not load these.
const load = createRequire(import.meta.url);
const threads = (): typeof import("node:worker_threads") =>
  load("node:worker_threads") as typeof import("node:worker_threads");
const cores = (): number => (load("node:os") as typeof import("node:os")).availableParallelism();

/** None, if there is only one core or Node may start no thread. */
export function solverThread(): Assistant | undefined {
  if (cores() < 2) return undefined;
  const { MessageChannel, Worker } = threads();
  const { port1, port2 } = new MessageChannel();
  const sent = new Int32Array(new SharedArrayBuffer(4));
  const workerData: Line = { port: port2, sent };
  // By default V8 reserves far more addresses for code, and aborts if `ulimit -v` denies them.
  const options = { argv: [THREAD_FLAG], workerData, transferList: [port2], resourceLimits: { codeRangeSizeMb: 16 } };
  try {
    const thread = new Worker(process.argv[1], options);
    thread.on("error", () => undefined).unref();
    return new Caller({ port: port1, sent }, thread);
  } catch {
    return undefined;
  }
}

class Caller implements Assistant {
  /** Counts of the problems that were sent, of the outcomes that were received, and of those that were used. */
  private asked = 0;
  private received = 0;
  private used = 0;
  private readonly outcomes = new Map<number, Outcome>();

  constructor(
    private line: Line | undefined,
    private readonly thread: Worker,
  ) {}

  isBehind(): boolean {
    return this.line !== undefined && Atomics.load(this.line.sent, 0) <= this.used && this.used < this.asked;
  }

  readonly solver = (problem: Problem): (() => Outcome) => {
    if (!this.line) return solveHere(problem);
    const ticket = this.asked++;
    this.line.port.postMessage(pack(problem));
    return () => this.outcomeOf(ticket) ?? minimize(problem);
  };

  private outcomeOf(ticket: number): Outcome | undefined {
    while (this.line && this.received <= ticket) {
      const { port, sent } = this.line;
      if (Atomics.wait(sent, 0, this.received, PATIENCE) === "timed-out") {
        this.line = undefined;
        void this.thread.terminate();
      }
      const letter = threads().receiveMessageOnPort(port);
      if (letter) this.outcomes.set(this.received++, letter.message as Outcome);
    }
    const outcome = this.outcomes.get(ticket);
    this.outcomes.delete(ticket);
    this.used = Math.max(this.used, ticket + 1);
    return outcome;
  }
}

export function isSolverThread(): boolean {
  return process.argv[2] === THREAD_FLAG && !threads().isMainThread;
}

export function serve(): void {
  const { port, sent } = threads().workerData as Line;
  prepareForLongRun();
  port.on("message", (packed: Packed) => {
    port.postMessage(minimize(unpack(packed)));
    Atomics.add(sent, 0, 1);
    Atomics.notify(sent, 0);
  });
}
