/** Finds and runs LLVM 22's tools, and finds the corpus. What is missing is an error, never a skipped test. */
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

let bindir = process.env.LLVM_BINDIR;

/** The path of one of LLVM's programs, such as "mlir-opt". */
export function tool(name) {
  try {
    bindir ??= execFileSync("llvm-config-22", ["--bindir"], { encoding: "utf8" }).trim();
  } catch (cause) {
    throw new Error("cannot run llvm-config-22: install LLVM 22, or set LLVM_BINDIR", { cause });
  }
  const path = join(bindir, name);
  if (!existsSync(path)) throw new Error(`${path} is missing: install LLVM 22's ${name}, or set LLVM_BINDIR`);
  return path;
}

/** The path of the mlir-opt of MLIR 19, 20 or 21. */
export function olderMlirOpt(version) {
  const root = process.env.LOOPWRIGHT_OLDER_MLIR;
  if (!root) throw new Error("set LOOPWRIGHT_OLDER_MLIR to the folder that holds MLIR 19, 20 and 21; see .ci/run");
  const path = join(root, String(version), "bin", "mlir-opt");
  if (!existsSync(path)) throw new Error(`${path} is missing: check LOOPWRIGHT_OLDER_MLIR`);
  return path;
}

export function corpusPath(...parts) {
  const root = process.env.LOOPWRIGHT_CORPUS;
  if (!root) throw new Error("set LOOPWRIGHT_CORPUS to the folder that holds the corpus");
  const path = join(root, ...parts);
  if (!existsSync(path)) throw new Error(`${path} is missing: check LOOPWRIGHT_CORPUS`);
  return path;
}

/** The `.mlir` files below a folder of the corpus, in order, as `{name, path, text}`. */
export function corpusFiles(folder) {
  const root = corpusPath(folder);
  const names = readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".mlir"));
  if (names.length === 0) throw new Error(`${root} holds no .mlir file`);
  return names.sort().map((name) => ({ name, path: join(root, name), text: readFileSync(join(root, name), "utf8") }));
}

/** Resolves to a program's standard output, as bytes. Rejects with its standard error if it fails. */
export function runProgram(path, args, { input = "", env, cwd } = {}) {
  return new Promise((resolve, reject) => {
    const child = spawn(path, args, { cwd, env: { ...process.env, ...env } });
    const [stdout, stderr] = [[], []];
    child.stdout.on("data", (chunk) => stdout.push(chunk));
    child.stderr.on("data", (chunk) => stderr.push(chunk));
    child.on("error", reject);
    child.on("close", (code, signal) => {
      if (code === 0) resolve(Buffer.concat(stdout));
      else
        reject(
          new Error(
            `${path} ${args.join(" ")} ended with ${signal ?? code}\n${Buffer.concat(stderr.length > 0 ? stderr : stdout).subarray(-20_000)}`,
          ),
        );
    });
    // A program that fails may stop reading; its exit status is the news.
    child.stdin.on("error", (error) => error.code === "EPIPE" || reject(error));
    child.stdin.end(input);
  });
}

export async function runTool(name, args, input) {
  return (await runProgram(tool(name), args, { input })).toString();
}

/** Resolves to what mlir-opt prints, and rejects with its diagnostics. */
export function mlirOpt(text, flags = []) {
  return runTool("mlir-opt", flags, text);
}

/** Rejects with FileCheck's diagnostics unless `output` matches the CHECK lines in the file at `checkFile`. */
export async function fileCheck(output, checkFile, flags = []) {
  await runTool("FileCheck", [...flags, checkFile], output);
}
