/** A temporary folder in which programs are compiled and run. No command goes through a shell. */
import { execFile, type ChildProcess } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { DRIVER } from "../measure/driver.js";
import type { Program } from "../measure/harness.js";
import { reasonOf } from "../passes/rules.js";
import { UserError } from "../source.js";
import { llvmCommands } from "./measure-llvm.js";

export interface Ending {
  /** Absent on success. A signal's name, an exit code, or why it did not start, such as "ENOENT". */
  readonly failure?: string;
  readonly stdout: string;
  readonly stderr: string;
}

const USUAL_COMPILERS = ["cc", "clang", "gcc"];
export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const COMPILE_SECONDS = 300;
const QUOTED_LINES = 12;

const words = (text = ""): string[] => text.split(/\s+/).filter(Boolean);

export function quoted({ stderr }: Ending): string {
  const lines = stderr.split("\n").filter(Boolean).slice(0, QUOTED_LINES);
  return lines.map((line) => `\n  ${line.replace(/\p{Cc}/gu, " ")}`).join("");
}

export class Workshop {
  private readonly folder: string;
  private compiler: readonly string[] = [];
  private child?: ChildProcess;
  private programs = 0;

  private readonly interrupt = (signal: (typeof SIGNALS)[number]): void => {
    this.close();
    process.exit(128 + constants.signals[signal]);
  };

  /** `threads` overrules the environment. Programs are stopped once this process is `deadline` seconds old. */
  constructor(
    private readonly threads?: number,
    private readonly deadline = Infinity,
  ) {
    try {
      this.folder = mkdtempSync(join(tmpdir(), "loopwright-"));
    } catch (error) {
      throw new UserError(`cannot make a folder in '${tmpdir()}': ${reasonOf(error)}`);
    }
    for (const signal of SIGNALS) process.on(signal, this.interrupt);
    process.on("exit", this.close);
  }

  readonly close = (): void => {
    this.child?.kill();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  };

  get command(): string {
    return this.compiler.join(" ");
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  run([file, ...args]: readonly string[], seconds: number): Promise<Ending> {
    const env = {
      OMP_STACKSIZE: "256M",
      ...process.env,
      // A compiler that is stopped leaves its own temporary files.
      TMPDIR: this.folder,
      ...(this.threads && { OMP_NUM_THREADS: String(this.threads) }),
    };
    const timeout = Math.max(1, Math.ceil(1000 * Math.min(seconds, this.deadline - process.uptime())));
    const options = { env, timeout, killSignal: "SIGKILL", maxBuffer: 2 ** 28 } as const;
    return new Promise((resolve) => {
      this.child = execFile(file, args, options, (error, stdout, stderr) =>
        resolve({ failure: error ? String(error.signal ?? error.code) : undefined, stdout, stderr }),
      );
      this.child.stdin?.end();
    });
  }

  /** Gives the path of the executable. */
  async compile({ text, isThreaded, flags = [], fortran, mlir }: Program): Promise<string> {
    if (this.compiler.length === 0) await this.findCompiler();
    const path = this.path(`version${++this.programs}`);
    const files = fortran
      ? { [path + fortran.extension]: text, [`${path}-harness.f90`]: fortran.harness }
      : { [`${path}.c`]: mlir?.harness ?? text };
    for (const [name, own] of Object.entries(files)) writeFileSync(name, own, "latin1");
    if (fortran) {
      const { FC = "gfortran", FFLAGS = "-O3 -march=native" } = process.env;
      this.compiler = [...(existsSync(FC) ? [FC] : words(FC)), ...words(FFLAGS), "-ffp-contract=off"];
    }
    const inputs = [...Object.keys(files), this.path("driver.o"), ...words(process.env.LDFLAGS), "-lm", "-pthread"];
    const own = [...flags, ...(fortran ? ["-J", this.folder] : []), ...(isThreaded ? ["-fopenmp"] : [])];
    if (mlir) return this.lower(text, path, [...own, ...inputs]);
    const ending = await this.run([...this.compiler, ...own, ...inputs, "-o", path], COMPILE_SECONDS);
    if (!ending.failure) return path;
    if (ending.failure === "ENOENT")
      throw new UserError(`measure needs a Fortran compiler, and '${this.compiler[0]}' cannot be run; name one in FC`);
    throw new UserError(`'${this.command}${isThreaded ? " -fopenmp" : ""}' cannot build the function${quoted(ending)}`);
  }

  private async lower(text: string, path: string, others: readonly string[]): Promise<string> {
    writeFileSync(`${path}.mlir`, text);
    for (const command of llvmCommands(path, others)) {
      const ending = await this.run(command, COMPILE_SECONDS);
      if (ending.failure === "ENOENT") throw new UserError(`'${command[0]}' is not on the PATH`);
      if (ending.failure) throw new UserError(`'${command[0]}' cannot build the function${quoted(ending)}`);
    }
    return path;
  }

  /** The first that compiles the driver. Not every compiler knows `-march=native`. */
  private async findCompiler(): Promise<void> {
    const { CC = "", CFLAGS } = process.env;
    const given = existsSync(CC) ? [CC] : words(CC);
    const flagSets = CFLAGS === undefined ? [["-O3", "-march=native"], ["-O3"]] : [words(CFLAGS)];
    writeFileSync(this.path("driver.c"), DRIVER);
    let problem: string | undefined;
    for (const compiler of given.length > 0 ? [given] : USUAL_COMPILERS.map((name) => [name])) {
      for (const flags of flagSets) {
        const command = [...compiler, ...flags, "-ffp-contract=off"];
        const files = ["-c", this.path("driver.c"), "-o", this.path("driver.o")];
        const ending = await this.run([...command, ...files], COMPILE_SECONDS);
        if (ending.failure === "ENOENT" || ending.failure === "EACCES") break;
        if (!ending.failure) return void (this.compiler = command);
        problem = `'${command.join(" ")}' cannot compile C${quoted(ending)}`;
      }
    }
    const missing =
      given.length > 0
        ? `CC names '${given[0]}', which cannot be run`
        : `none of ${USUAL_COMPILERS.join(", ")} is on the PATH; install one, or name one in CC`;
    throw new UserError(problem ?? `measure needs a C compiler, and ${missing}`);
  }
}
