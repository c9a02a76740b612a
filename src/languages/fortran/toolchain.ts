/** A file as its compiler sees it. The preprocessor is the compiler's own, and no argument passes through a shell. */
import { spawnSync } from "node:child_process";
import type { Dialect } from "./dialect.js";
import { expanded, type Expanded } from "./expand.js";
import { scan, type Scanned } from "./scan.js";

export interface FortranFile extends Expanded {
  readonly dialect: Dialect;
  readonly scanned: readonly Scanned[];
}

export function fileOf(name: string, text: string, dialect: Dialect, encoding: BufferEncoding): FortranFile {
  const whole = expanded(name, text, dialect, encoding);
  return { ...whole, dialect, scanned: scan(whole.text, dialect) };
}

/** What the compiler prints, or its complaint. */
export function outputOf(
  [program, ...flags]: readonly string[],
  args: readonly string[],
  encoding: BufferEncoding,
): { text?: string; problem?: string } {
  const { error, status, stdout, stderr } = spawnSync(program, [...flags, ...args], {
    maxBuffer: 2 ** 28,
    stdio: ["ignore", "pipe", "pipe"],
  });
  if (status === 0) return { text: stdout.toString(encoding) };
  return { problem: stderr?.toString().trim() || `cannot run '${program}': ${error?.message ?? "it was stopped"}` };
}
