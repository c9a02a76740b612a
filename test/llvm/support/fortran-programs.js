/** Builds a program of Fortran with Loopwright and without, and compares what the two print. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMMAND, EAGER } from "./c-programs.js";
import { runProgram, tool } from "./tools.js";

export const fortranCompiler = (name) => (name === "flang" ? tool("flang") : name);

/** `way` is "launcher", or "file" for a rewritten source, which must be standard Fortran. Whatever Loopwright says is a fault. */
export async function outputsOf(text, { compiler, flags, way, own = [], isFixed = false }) {
  const cwd = mkdtempSync(join(tmpdir(), "loopwright-fortran-"));
  const [source, fast] = ["source", "fast"].map((name) => `${name}.${isFixed ? "f" : "f90"}`);
  const fc = [fortranCompiler(compiler), "-ffp-contract=off", "-w", ...flags];
  const run = async (...command) => String(await runProgram("sh", ["-c", 'exec "$@" 2>&1', "sh", ...command], { cwd }));
  try {
    writeFileSync(join(cwd, source), text);
    await run(...fc, source, "-o", "before");
    const args =
      way === "launcher"
        ? ["compile", ...EAGER, ...own, ...fc, source, "-o", "after"]
        : ["-affine-loop-optimize", ...EAGER, ...own, source, "-o", fast];
    const said = await run(process.execPath, COMMAND, ...args);
    if (said !== "") throw new Error(said);
    const written = way === "launcher" ? "" : readFileSync(join(cwd, fast), "utf8");
    const marks = /^.*\(\.not\. lw_done\) exit.*\n(?: {5}&.*\n)*/gm;
    if (written) {
      writeFileSync(join(cwd, fast), written.replace(marks, "$&      write (*, '(a)', advance='no') '*'\n"));
      await run(...fc, fast, "-o", "after");
    }
    const [expected, actual] = [await run("./before"), await run("./after")];
    return {
      expected,
      actual: actual.replaceAll("*", ""),
      regions: written.match(marks)?.length ?? 0,
      fastRuns: actual.split("*").length - 1,
    };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const WAYS = [
  { compiler: "gfortran", flags: ["-O0", "-fcheck=all,no-array-temps", "-std=f2018"], way: "file" },
  { compiler: "gfortran", flags: ["-O2", "-march=native"], way: "launcher" },
  { compiler: "gfortran", flags: ["-O0", "-fcheck=bounds"], way: "file", isFixed: true },
  { compiler: "flang", flags: ["-O1", "-march=native"], way: "launcher" },
  { compiler: "gfortran", flags: ["-O0", "-fopenmp"], way: "launcher", own: ["-affine-loop-optimize=threads=2"] },
];

export const wayNumber = (number) => WAYS[number % WAYS.length];
