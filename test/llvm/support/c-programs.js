/** Builds a program of C with Loopwright and without, and compares what the two print. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loopwright, temporaryFolder } from "../../support/command.js";
import { runProgram, tool } from "./tools.js";

export const COMMAND = fileURLToPath(new URL("../../../dist/cli/loopwright.cjs", import.meta.url));
export const SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"];
export const EAGER = ["--set", "least_tested_work=0", "--set", "least_executions=16"];

export const compilerNamed = (name) => (name === "clang" ? tool("clang") : name);

/** A folder with these files, in which to run programs and the command. */
export function inFolder(t, files) {
  const cwd = temporaryFolder(t);
  mkdirSync(join(cwd, "tmp"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text, "latin1");
  const options = { cwd, encoding: "utf8", env: { ...process.env, TMPDIR: join(cwd, "tmp") } };
  return {
    cwd,
    read: (name) => readFileSync(join(cwd, name), "latin1"),
    run: (program, ...args) => spawnSync(program, args, options),
    ours: (...args) => loopwright(args, options),
  };
}

/** `way` is "launcher", or "file" for a rewritten source. It must then compile with no warning of ours. */
export async function outputsOf(text, { compiler, flags, way, own = [] }) {
  const folder = mkdtempSync(join(tmpdir(), "loopwright-c-"));
  const [source, fast, before, after] = ["source.c", "fast.c", "before", "after"].map((name) => join(folder, name));
  const cc = [compilerNamed(compiler), "-ffp-contract=off", ...flags];
  const run = async ([program, ...args], env) => String(await runProgram(program, args, { env }));
  try {
    writeFileSync(source, text);
    await run([...cc, "-w", "-O0", "-fno-sanitize=all", source, "-o", before, "-lm"]);
    let counted = "";
    if (way === "launcher") {
      const launcher = [process.execPath, COMMAND, "compile", ...EAGER, ...own];
      counted = await said([...launcher, ...cc, "-w", source, "-o", after, "-lm"]);
      if (counted !== "") throw new Error(counted);
    } else {
      await run([process.execPath, COMMAND, "-affine-loop-optimize", ...EAGER, ...own, source, "-o", fast], {
        CC: cc[0],
        CFLAGS: flags.join(" "),
      });
      const written = readFileSync(fast, "utf8");
      counted = written.replaceAll("lw_done = 1;", 'lw_done = 1; __builtin_printf("*");');
      writeFileSync(fast, counted);
      const warnings = await warningsOf([...cc, fast, "-o", after, "-lm"]);
      const old = warnings.length > 0 ? await warningsOf([...cc, "-c", source, "-o", join(folder, "source.o")]) : [];
      const added = warnings.filter((warning) => !old.includes(warning));
      if (added.length > 0) throw new Error(added.join("\n"));
    }
    const [expected, actual] = [await run([before]), await run([after])];
    return {
      expected,
      actual: actual.replaceAll("*", ""),
      regions: counted.split("lw_done = 1;").length - 1,
      fastRuns: actual.split("*").length - 1,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Its standard output and its standard error. */
const said = async (command) => String(await runProgram("sh", ["-c", 'exec "$@" 2>&1', "sh", ...command]));

/** The generator's own code has many of these. */
const QUIET = [
  "-Wno-misleading-indentation",
  "-Wno-tautological-compare",
  "-Wno-unknown-warning-option",
  "-Wno-absolute-value",
  "-Wno-self-assign",
  "-Wno-char-subscripts",
];

async function warningsOf(command) {
  const lines = (await said([...command, "-Wall", ...QUIET])).match(/warning: .*/g);
  return lines ?? [];
}

const WAYS = [
  { compiler: "gcc", flags: ["-O0", ...SANITIZERS], way: "file" },
  { compiler: "clang", flags: ["-O2", "-march=native"], way: "launcher" },
  { compiler: "clang", flags: ["-O0", ...SANITIZERS], way: "file" },
  { compiler: "gcc", flags: ["-O2", "-march=native"], way: "launcher" },
  { compiler: "gcc", flags: ["-O1", "-fopenmp"], way: "launcher", own: ["-affine-loop-optimize=threads=2"] },
];

export const wayNumber = (number) => WAYS[number % WAYS.length];
