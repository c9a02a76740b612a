/** Times each distinct program once, and remembers its time and a hash of its results. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { digest, isFiniteOutcome } from "../../test/llvm/support/execute.js";

/** A program runs again while its runs fit in this time. */
const BUDGET_SECONDS = 1.5;
const MOST_RUNS = 30;

/** A record holds only for this processor, and for the code that makes the inputs and hashes the results. */
function cacheFolder() {
  const hash = createHash("sha256").update(cpus()[0].model);
  for (const file of ["../../test/support/call.js", "../../test/support/outcome.js", "timer.js"]) {
    hash.update(readFileSync(new URL(file, import.meta.url)));
  }
  return new URL(`../.cache/${hash.digest("hex").slice(0, 16)}/`, import.meta.url);
}

async function measure({ run }) {
  const first = await run();
  const repeat = Math.min(MOST_RUNS, Math.floor(BUDGET_SECONDS / first.seconds[0])) - 1;
  const outcomes = repeat > 0 ? [first, await run({ repeat })] : [first];
  return {
    seconds: Math.min(...outcomes.flatMap(({ seconds }) => seconds)),
    // A race may show in one process only. Both hashes are then kept, and equal no other program's.
    digest: [...new Set(outcomes.map(digest))].join(),
    finite: isFiniteOutcome(first),
  };
}

export class Timer {
  #folder = cacheFolder();
  #timings = new Map();
  #counts = { timed: 0, shared: 0, reused: 0 };
  #reuse;

  constructor({ reuse }) {
    this.#reuse = reuse;
  }

  /** Resolves to `{seconds, digest, finite}`: the very same object for programs with one key. */
  async time(program) {
    if (this.#timings.has(program.key)) this.#counts.shared++;
    else this.#timings.set(program.key, await this.#recallOrMeasure(program));
    return this.#timings.get(program.key);
  }

  async #recallOrMeasure(program) {
    const record = new URL(`${program.key}.json`, this.#folder);
    if (this.#reuse && existsSync(record)) {
      this.#counts.reused++;
      return JSON.parse(readFileSync(record, "utf8"));
    }
    const timing = await measure(program);
    this.#counts.timed++;
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(record, JSON.stringify(timing));
    return timing;
  }

  summary() {
    const { timed, shared, reused } = this.#counts;
    const earlier = this.#reuse ? ` Taken from earlier runs: ${reused}.` : "";
    return `Programs timed: ${timed}. Byte-identical to another, and given its time: ${shared}.${earlier}`;
  }
}
