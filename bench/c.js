/** The corpus's kernels of C through the launcher, against gcc alone and against Polly. docs/benchmarks.md has the method. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { COMMAND } from "../test/llvm/support/c-programs.js";
import { corpusPath, tool } from "../test/llvm/support/tools.js";
import { writeSection } from "./support/docs.js";
import { tableOf } from "./support/table.js";

const FLAGS = ["-O3", "-march=native", "-ffp-contract=off"];
const ROUNDS = 3;
const launcher = [process.execPath, COMMAND, "compile"];
const COLUMNS = [
  { title: "gcc", command: ["gcc"] },
  { title: "Loopwright, gcc", command: [...launcher, "gcc"], isOurs: true },
  { title: "clang", command: [tool("clang")] },
  { title: "Loopwright, clang", command: [...launcher, tool("clang")], isOurs: true },
  { title: "Polly", command: [tool("clang"), "-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"] },
];

const { values, positionals } = parseArgs({ options: { write: { type: "boolean" } }, allowPositionals: true });
const kernels = corpusPath("c", "kernels");
const files = positionals.length > 0 ? positionals : readdirSync(kernels).map((name) => join(kernels, name));
const folder = mkdtempSync(join(tmpdir(), "loopwright-bench-"));

function rowOf(file) {
  const programs = COLUMNS.map(({ command: [program, ...args] }, at) => {
    execFileSync(program, [...args, ...FLAGS, file, "-o", join(folder, String(at)), "-lm"], { stdio: "inherit" });
    return join(folder, String(at));
  });
  const rounds = Array.from({ length: ROUNDS }, () => programs.map((path) => spawnSync(path, { encoding: "utf8" })));
  const bytes = programs.map((path) => readFileSync(path));
  const runsOf = (at) => rounds.flatMap((runs) => runs.filter((_, other) => bytes[other].equals(bytes[at])));
  const cells = programs.map((_, at) => ({
    seconds: Math.min(...runsOf(at).map(({ stderr }) => Number(/seconds (\S+)/.exec(stderr)?.[1]))),
    unchanged: bytes[at].equals(bytes[0]),
    differs: rounds.some((runs) => runs[at].stdout !== runs[0].stdout),
  }));
  if (cells.some(({ differs }, at) => differs && COLUMNS[at].isOurs))
    throw new Error(`Loopwright changed the results of ${file}`);
  return { name: basename(file, ".c"), finite: true, cells };
}

try {
  const gcc = execFileSync("gcc", ["-dumpfullversion"], { encoding: "utf8" }).trim();
  const machine = `\`npm run bench:c\` on ${cpus()[0].model}, ${availableParallelism()} cores; gcc ${gcc} and clang 22, \`${FLAGS.join(" ")}\`.`;
  const report = await tableOf({ ratios: [] }, COLUMNS, files.map(rowOf), [machine]);
  console.log(report);
  if (values.write) writeSection("benchmarks.md", "c", report);
} finally {
  rmSync(folder, { recursive: true });
}
