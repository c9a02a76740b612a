import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const COMMAND = resolve("dist/cli/loopwright.cjs");

/** Runs the command, and gives its `status`, `stdout` and `stderr`. */
export function loopwright(args, options = {}) {
  return spawnSync(process.execPath, [COMMAND, ...args], {
    encoding: "utf8",
    input: "",
    maxBuffer: 2 ** 28,
    ...options,
  });
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "loopwright-"));
  t.teardown(() => rmSync(folder, { recursive: true }));
  return folder;
}
