/**
 * Builds random programs with Loopwright and without, under each compiler and its checks, and compares what they print.
 *
 *     npm run bench:random-c -- [--count 10000] [--first SEED] [--together 50] [--csmith]
 *     npm run bench:random-fortran -- [--count 10000] [--first SEED] [--together 50]
 */
import { availableParallelism, tmpdir } from "node:os";
import { parseArgs } from "node:util";
import * as c from "../test/llvm/support/c-programs.js";
import * as fortran from "../test/llvm/support/fortran-programs.js";
import { runProgram } from "../test/llvm/support/tools.js";
import { randomC } from "../test/support/c/programs.js";
import { randomFortran } from "../test/support/fortran/programs.js";

const number = (given) => ({ type: "string", default: given });
const { values } = parseArgs({
  options: {
    count: number("10000"),
    first: number("0"),
    together: number("50"),
    jobs: number(String(availableParallelism())),
    fortran: { type: "boolean" },
    csmith: { type: "boolean" },
  },
});
const [first, together] = [Number(values.first), values.csmith ? 1 : Number(values.together)];
const end = first + Number(values.count);
const totals = { programs: 0, faults: 0, "rewritten files' regions": 0, "runs of those": 0 };

/** Some of Csmith's programs do not end, so each stops itself after a second. */
async function csmith(seed) {
  const flags = ["--seed", String(seed), "--max-funcs", "4", "--no-volatiles", "--no-packed-struct"];
  // It leaves a file where it runs.
  const text = await runProgram("csmith", flags, { cwd: tmpdir() });
  const alarm =
    '#include <signal.h>\n#include <unistd.h>\nstatic void stop(int s) { (void)s; write(1, "endless", 7); _exit(0); }';
  return `${text}\n${alarm}\n__attribute__((constructor)) static void start(void) { signal(SIGALRM, stop); alarm(1); }\n`;
}

async function attempt(seed) {
  const { outputsOf, wayNumber } = values.fortran ? fortran : c;
  const way = values.csmith
    ? {
        compiler: seed % 2 ? "clang" : "gcc",
        flags: ["-O0", "-I/usr/include/csmith", ...c.SANITIZERS],
        way: "launcher",
      }
    : wayNumber(Math.floor(seed / together));
  const text = values.csmith
    ? await csmith(seed)
    : (values.fortran ? randomFortran : randomC)(seed, together, way.isFixed);
  const { expected, actual, regions, fastRuns } = await outputsOf(text, way);
  totals["rewritten files' regions"] += regions;
  totals["runs of those"] += fastRuns;
  const lines = actual.split("\n");
  const wrong = expected.split("\n").filter((line, at) => line !== lines[at] && line !== "endless");
  if (wrong.length > 0) throw new Error(`other results from ${wrong.map((line) => line.split(" ")[0]).join(", ")}`);
}

let next = first;
async function work() {
  for (let seed = next; seed < end; seed = next) {
    next += together;
    await attempt(seed).catch(({ message }) => {
      totals.faults++;
      console.log(`seed ${seed}: ${message.split("\n").slice(0, 12).join("\n").slice(0, 1500)}`);
    });
    totals.programs += together;
    if (totals.programs % 250 === 0) console.error(`${totals.programs} programs, ${totals.faults} faults`);
  }
}

await Promise.all(Array.from({ length: Number(values.jobs) }, work));
for (const [name, value] of Object.entries(totals)) console.log(`${name.padEnd(26)} ${value}`);
if (totals.faults > 0) process.exitCode = 1;
