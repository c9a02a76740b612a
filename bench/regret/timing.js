/** Times every legal order of a nest under one toolchain, and remembers the times. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runProgram, runTool } from "../../test/llvm/support/tools.js";
import { shapesOf, textOf } from "./orders.js";

const CACHE = fileURLToPath(new URL(".cache", import.meta.url));
const TIMER = join(CACHE, "timer");

/** An order is stopped once it has taken this many times as long as the best. Its time is then Infinity. */
export const HOPELESS = 8;
/** Orders within this factor of the best are timed again in each later round. */
const CLOSE = 3;
/** In seconds: the limit before any order has finished, and the least that the system's timers can be held to. */
const [FIRST_LIMIT, LEAST_LIMIT] = [2, 0.01];

let timerBuilt;

/** Runs one round, and lowers `seconds` wherever it was faster. Each process has fresh buffers, on other pages. */
async function runRound({ nest, library, symbols, threads, toolchain }, seconds, round) {
  const cells = Object.values(shapesOf(nest)).map((sizes) => sizes.reduce((a, b) => a * b));
  const waiting = [...seconds.keys()].filter((index) => round === 0 || seconds[index] <= CLOSE * Math.min(...seconds));
  while (waiting.length > 0) {
    const limit = Math.min(FIRST_LIMIT, Math.max(LEAST_LIMIT, HOPELESS * Math.min(...seconds)));
    // The first round goes a few at a time, so that the limit falls as better orders turn up.
    const batch = waiting.slice(0, round === 0 ? 3 : undefined);
    const settings = [library, toolchain.takes, threads, nest.element, limit, cells];
    const args = [...settings, ...batch.map((index) => symbols[index])].map(String);
    const output = await runProgram(TIMER, args, { env: { OMP_NUM_THREADS: String(threads) } });
    const times = (output.toString().match(/.+/g) ?? []).map(Number);
    times.forEach((time, at) => (seconds[batch[at]] = Math.min(seconds[batch[at]], time)));
    waiting.splice(0, Math.min(times.length + 1, batch.length));
  }
}

/** The least seconds of each of `orders` in `rounds` rounds. Rounds that the cache holds are not run again. */
export async function timesOf(nest, orders, { toolchain, threads, rounds }) {
  const texts = orders.map(({ order, threaded }) => textOf(nest, order, threads > 1 ? threaded : undefined));
  const key = createHash("sha256").update(
    JSON.stringify([toolchain.sourceOf(texts), threads, toolchain.command, cpus()[0].model]),
  );
  const stem = join(CACHE, key.digest("hex").slice(0, 16));
  const [record, library] = [`${stem}.json`, `${stem}.so`];
  const known = existsSync(record) ? JSON.parse(readFileSync(record, "utf8")) : { rounds: 0 };
  // JSON writes Infinity as null.
  const seconds = texts.map((_, index) => known.seconds?.[index] ?? Infinity);
  if (known.rounds >= rounds) return seconds;

  mkdirSync(CACHE, { recursive: true });
  await (timerBuilt ??= runTool("clang", ["-O2", fileURLToPath(new URL("timer.c", import.meta.url)), "-o", TIMER]));
  const symbols = known.symbols ?? (await toolchain.compile(texts, threads, library));
  for (let round = known.rounds; round < rounds; round++)
    await runRound({ nest, library, symbols, threads, toolchain }, seconds, round);
  writeFileSync(record, JSON.stringify({ rounds, symbols, seconds }));
  return seconds;
}

export function forgetTimes() {
  rmSync(CACHE, { recursive: true, force: true });
}
