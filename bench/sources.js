/** The corpus's kernels of C or Fortran through the launcher, and without it. docs/benchmarks.md has the method. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { basename, extname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { COMMAND } from "../test/llvm/support/c-programs.js";
import { corpusPath, tool } from "../test/llvm/support/tools.js";
import { writeSection } from "./support/docs.js";
import { tableOf } from "./support/table.js";

const FLAGS = ["-O3", "-march=native", "-ffp-contract=off"];
const ROUNDS = 3;
const launcher = [process.execPath, COMMAND, "compile"];
const ours = (title, compiler) => ({ title: `Loopwright, ${title}`, command: [...launcher, compiler], isOurs: true });
const COMPILERS = {
  c: () => [
    { title: "gcc", command: ["gcc"] },
    ours("gcc", "gcc"),
    { title: "clang", command: [tool("clang")] },
    ours("clang", tool("clang")),
    { title: "Polly", command: [tool("clang"), "-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"] },
  ],
  fortran: () => [
    { title: "gfortran", command: ["gfortran"] },
    ours("gfortran", "gfortran"),
    { title: "flang", command: [tool("flang")] },
    ours("flang", tool("flang")),
    { title: "Graphite", command: ["gfortran", "-floop-nest-optimize"] },
  ],
};

const options = { write: { type: "boolean" }, language: { type: "string" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const { language } = values;
const COLUMNS = COMPILERS[language]();
const kernels = corpusPath(language, "kernels");
const files =
  positionals.length > 0
    ? positionals.map((path) => resolve(path))
    : readdirSync(kernels).map((name) => join(kernels, name));
const folder = mkdtempSync(join(tmpdir(), "loopwright-bench-"));

function rowOf(file) {
  const programs = COLUMNS.map(({ command: [program, ...args] }, at) => {
    execFileSync(program, [...args, ...FLAGS, file, "-o", join(folder, String(at)), "-lm"], {
      stdio: "inherit",
      cwd: folder,
    });
    return join(folder, String(at));
  });
  const rounds = Array.from({ length: ROUNDS }, () => programs.map((path) => spawnSync(path, { encoding: "utf8" })));
  const bytes = programs.map((path) => readFileSync(path));
  const runsOf = (at) => rounds.flatMap((runs) => runs.filter((_, other) => bytes[other].equals(bytes[at])));
  const fails = (at) => rounds.some((runs) => runs[at].status !== 0);
  const cells = programs.map((_, at) =>
    fails(at)
      ? undefined
      : {
          seconds: Math.min(...runsOf(at).map(({ stderr }) => Number(/seconds (\S+)/.exec(stderr)?.[1]))),
          unchanged: bytes[at].equals(bytes[0]),
          differs: rounds.some((runs) => runs[at].stdout !== runs[0].stdout),
        },
  );
  // Each of our columns follows that of its compiler alone, whose program may have failed.
  const baseOf = (at) => (fails(at - 1) ? 0 : at - 1);
  if (
    COLUMNS.some(
      ({ isOurs }, at) => isOurs && rounds.some((runs) => fails(at) || runs[at].stdout !== runs[baseOf(at)].stdout),
    )
  )
    throw new Error(`Loopwright changed the results of ${file}`);
  return { name: basename(file, extname(file)), finite: true, cells };
}

try {
  const gcc = execFileSync("gcc", ["-dumpfullversion"], { encoding: "utf8" }).trim();
  const machine = `\`npm run bench:${language}\` on ${cpus()[0].model}, ${availableParallelism()} cores; GCC ${gcc} and LLVM 22, \`${FLAGS.join(" ")}\`.`;
  const report = await tableOf({ ratios: [] }, COLUMNS, files.map(rowOf), [machine]);
  console.log(report);
  if (values.write) writeSection("benchmarks.md", language, report);
} finally {
  rmSync(folder, { recursive: true });
}
