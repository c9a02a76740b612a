/** Reading the input and writing the output. */
import { existsSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { reasonOf } from "../passes/rules/files.js";
import { formatDiagnostic, UserError, type Diagnostic, type Source } from "../source.js";

export async function readInput(path = "-", encoding: BufferEncoding = "utf8"): Promise<Source> {
  try {
    const bytes = path === "-" ? Buffer.concat(await process.stdin.toArray()) : readFileSync(path);
    return { name: path === "-" ? "<stdin>" : path, text: bytes.toString(encoding) };
  } catch (error) {
    throw new UserError(`cannot read '${path}': ${reasonOf(error)}`);
  }
}

/** A file is replaced whole or not at all, so it may be the input too. */
export function writeOutput(text: string | Buffer, path = "-"): void {
  if (path === "-") {
    process.stdout.write(text);
    return;
  }
  try {
    const existing = existsSync(path) ? statSync(path) : undefined;
    if (existing && !existing.isFile()) writeFileSync(path, text);
    else replaceFile(existing ? realpathSync(path) : path, text, existing?.mode);
  } catch (error) {
    throw new UserError(`cannot write '${path}': ${reasonOf(error)}`);
  }
}

function replaceFile(path: string, text: string | Buffer, mode: number | undefined): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { mode });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export function report(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.length > 0) process.stderr.write(diagnostics.map(formatDiagnostic).join(""));
}
