/** Times each distinct program once a round, and remembers its least time and its results. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { hostTarget } from "#dist/cli/host.js";
import { corpusPath, runProgram } from "../../test/llvm/support/tools.js";

const MOST_CALLS = "30";

/** On a processor that is newer than itself, OpenBLAS would leave AVX-512 unused. */
const OPENBLAS = {
  OPENBLAS_NUM_THREADS: "1",
  ...(hostTarget().text.includes('"vector_bytes", 64') && { OPENBLAS_CORETYPE: "SkylakeX" }),
};

/** A record holds only for this processor. The code that makes the inputs and hashes the results is in each program. */
const CACHE = new URL(
  `../.cache/${createHash("sha256").update(cpus()[0].model).digest("hex").slice(0, 16)}/`,
  import.meta.url,
);

export class Timer {
  #timings = new Map();
  #names = new Set();
  #reused = 0;
  #reuse;
  #seconds;

  /** A kernel is called again while its calls fit in `seconds`. */
  constructor({ reuse, seconds }) {
    this.#reuse = reuse;
    this.#seconds = seconds;
  }

  /** Resolves to `{seconds, digests, samples, finite}`: the very same object for programs with one key. */
  async time({ name, key, path, threads }, round) {
    this.#names.add(name);
    const record = new URL(`${key}.json`, CACHE);
    if (!this.#timings.has(key) && this.#reuse && existsSync(record)) {
      this.#reused++;
      this.#timings.set(key, { ...JSON.parse(readFileSync(record, "utf8")), round: Infinity });
    }
    const timing = this.#timings.get(key) ?? { seconds: Infinity, digests: [] };
    if (this.#timings.has(key) && (timing.round >= round || timing.seconds > this.#seconds)) return timing;

    const env = { OMP_NUM_THREADS: String(threads), OMP_STACKSIZE: "256M", ...OPENBLAS };
    const found = JSON.parse(await runProgram(path, [String(this.#seconds), MOST_CALLS], { env }));
    const digests = [...new Set([...timing.digests, ...found.digests])];
    Object.assign(timing, { ...found, round, digests, seconds: Math.min(timing.seconds, found.seconds) });
    this.#timings.set(key, timing);
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(record, JSON.stringify(timing));
    return timing;
  }

  /** Resolves to the seconds of each of these kernels that the corpus has as array code, by name. */
  async timeXla(python, names) {
    const script = fileURLToPath(new URL("xla.py", import.meta.url));
    const args = ["-B", script, corpusPath("beyond"), String(this.#seconds), MOST_CALLS, ...names];
    return JSON.parse(await runProgram(python, args));
  }

  summary() {
    const [timed, shared] = [this.#timings.size - this.#reused, this.#names.size - this.#timings.size];
    const earlier = this.#reuse ? ` Taken from earlier runs: ${this.#reused}.` : "";
    return `Programs timed: ${timed}. Byte-identical to another, and given its time: ${shared}.${earlier}`;
  }
}
