/**
 * `loopwright compile [FLAGS] COMPILER ARGUMENTS...`
 *
 * The command first runs as it is given, so its messages, its exit code and its files of dependencies are the compiler's
 * own. If loops have changed, it then runs again in silence, with the new text.
 */
import { spawn, type ChildProcess } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { diagnostic } from "../../source.js";
import { report } from "../files.js";
import { CompilerCommand, type SourceFile } from "./command.js";
import { Inputs, type Input, type Replacement } from "./inputs.js";

/** Gives nothing if it changes nothing. */
export type Optimizer = (input: Input, command: CompilerCommand) => Promise<Replacement | undefined>;

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

let [child, folder]: [ChildProcess?, string?] = [];

function cleanUp(): void {
  if (folder) rmSync(folder, { recursive: true, force: true });
}

function execute([program, ...args]: readonly string[], isSilent: boolean): Promise<{ code: number; said: string }> {
  return new Promise((resolve) => {
    let said = "";
    child = spawn(program, args, { stdio: isSilent ? ["ignore", "ignore", "pipe"] : "inherit" });
    child.stderr?.on("data", (bytes: Buffer) => (said += bytes.toString()));
    child.on("error", ({ message }) => {
      report([diagnostic("error", `cannot run the compiler '${program}': ${message}`)]);
      resolve({ code: 127, said });
    });
    child.on("close", (code, signal) => resolve({ code: code ?? 128 + constants.signals[signal ?? "SIGKILL"], said }));
  });
}

function warn(path: string, problem: string): void {
  const [first] = problem.match(/.*error.*/) ?? problem.split("\n");
  report([diagnostic("warning", `${path} is compiled as it is written: ${first}`)]);
}

async function replacementsFor(
  command: CompilerCommand,
  inputs: Inputs,
  optimize: Optimizer,
): Promise<Map<SourceFile, Replacement>> {
  const replacements = new Map<SourceFile, Replacement>();
  for (const file of command.sources) {
    try {
      const input = inputs.of(file);
      const replacement = input && (await optimize(input, command));
      if (replacement) replacements.set(file, replacement);
    } catch (error) {
      // The optimizer may come from another bundle, with a `UserError` of its own.
      const isUsers = error instanceof Error && "diagnostic" in error;
      warn(file.path, isUsers ? error.message : `Loopwright has failed: ${String(error)}`);
    }
  }
  return replacements;
}

export async function compile(given: readonly string[], optimize: Optimizer, explains = false): Promise<void> {
  const command = new CompilerCommand(given);
  const first = execute(command.all, false);
  const inputs = new Inputs(command, explains);
  const replacements = await replacementsFor(command, inputs, optimize);
  for (const signal of SIGNALS)
    process.on(signal, () => {
      child?.kill(signal);
      cleanUp();
      process.exit(128 + constants.signals[signal]);
    });
  process.exitCode = (await first).code;
  if (process.exitCode !== 0) return;

  const paths = (replacements.size > 0 ? [...replacements.keys()] : command.sources).map(({ path }) => path).join(", ");
  try {
    inputs.saveSummaries();
    if (replacements.size === 0) return;
    const root = (folder = mkdtempSync(join(tmpdir(), "loopwright-")));
    const args = [...replacements].map(([file, { name, bytes, args }], at) => {
      // An object is named after its source, so the name stays.
      mkdirSync(join(root, String(at)));
      writeFileSync(join(root, String(at), name), bytes);
      return [file, args(join(root, String(at), name))] as const;
    });
    const all = [...replacements.values()].flatMap((each) => each.flags(root));
    const flags = [...new Map(all.map((flag) => [flag.join("\0"), flag])).values()].flat();
    const firstFlags = [...replacements.values()].flatMap((each) => each.firstFlags ?? []);
    const { code, said } = await execute([...command.replacing(new Map(args), firstFlags), ...flags, "-w"], true);
    if (code === 0) return;
    warn(paths, `the compiler has refused Loopwright's output: ${said.match(/.*error.*/)?.[0] ?? said}`);
    process.exitCode = (await execute(command.all, true)).code;
  } catch (error) {
    warn(paths, String(error));
  } finally {
    cleanUp();
  }
}
