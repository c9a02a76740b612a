/** The file that the script will go to, once the search has ended. */
import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf } from "../../passes/rules/files.js";
import { UserError } from "../../source.js";

export function checkWritable(path = "-"): void {
  if (path === "-") return;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error("it is a folder");
    // A plain file is replaced by a new one beside it.
    accessSync(existing && !existing.isFile() ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw new UserError(`cannot write '${path}': ${reasonOf(error)}`);
  }
}

export function holdsText(path = "-"): boolean {
  const existing = path === "-" ? undefined : statSync(path, { throwIfNoEntry: false });
  return existing !== undefined && existing.isFile() && existing.size > 0;
}
