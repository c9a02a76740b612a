/** Keeps an output from replacing a file that the run reads. */
import { fstatSync, statSync } from "node:fs";
import { UserError } from "../source.js";

export interface Inputs {
  /** `-` is standard input. Absent if the output may replace it. */
  readonly source?: string;
  readonly rules: readonly string[];
}

/** The same for all names and links of one file. Nothing for a device or a pipe, which loses nothing when written. */
export function identityOf(path: string): string | undefined {
  try {
    const stats = path === "-" ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  } catch {
    // Whoever reads or writes the file says what is wrong with it.
    return undefined;
  }
}

/** `what` is the output in words, such as "the page". */
export function refuseOverwrite(output: string | undefined, what: string, { source, rules }: Inputs): void {
  const identity = output === undefined || output === "-" ? undefined : identityOf(output);
  if (identity === undefined) return;
  const refusal = (lost: string): UserError =>
    new UserError(`writing ${what} to '${output}' would replace ${lost}; name another file`);
  if (source !== undefined && identityOf(source) === identity) throw refusal("the input");
  const rule = rules.find((path) => identityOf(path) === identity);
  if (rule !== undefined) throw refusal(`the ${rule.endsWith(".dl") ? "rule file" : "file"} '${rule}'`);
}
