/** The folder in which an upgrade is built. It stands beside the base, so that includes from outside still resolve. */
import { cpSync, existsSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function copyFolder(from: string, to: string): void {
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}

/** Writes a file of the draft, or removes it. Nothing is written through a link, whose target the backup shares. */
export function put(draft: string, name: string, text: string | undefined): void {
  let folder = draft;
  for (const part of name.split("/").slice(0, -1)) {
    folder = join(folder, part);
    if (!lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    const target = realpathSync(folder);
    rmSync(folder);
    cpSync(target, folder, { recursive: true });
  }
  const path = join(draft, name);
  rmSync(path, { force: true });
  if (text === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Puts the draft in the base's place, and gives the base's new path, which replaces no earlier backup. */
export function swap(base: string, draft: string): string {
  let backup = `${base}.backup`;
  for (let count = 2; existsSync(backup); count++) backup = `${base}.backup-${count}`;
  renameSync(base, backup);
  try {
    renameSync(draft, base);
  } catch (error) {
    renameSync(backup, base);
    throw error;
  }
  return backup;
}
