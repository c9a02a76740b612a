/** The user's C compiler, as a preprocessor. No argument passes through a shell. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../../source.js";
import { dialectOf, type Dialect } from "./dialect.js";

export interface Toolchain {
  /** The program, and the flags that bear on preprocessing and on the language. */
  readonly command: readonly string[];
  /** Where it runs. */
  readonly folder?: string;
  /** Latin-1 keeps every byte of a file, whatever its encoding. */
  readonly encoding: "latin1" | "utf8";
}

export type Outcome =
  { readonly text: string; readonly problem?: undefined } | { readonly text?: undefined; readonly problem: string };

export function preprocess(
  { command: [program, ...flags], folder, encoding }: Toolchain,
  args: readonly string[],
  text = "",
): Outcome {
  const options = { cwd: folder, input: Buffer.from(text, encoding), maxBuffer: 2 ** 28 };
  const { error, status, stdout, stderr } = spawnSync(program, [...flags, "-E", "-w", ...args], options);
  if (status === 0) return { text: stdout.toString(encoding) };
  return { problem: stderr?.toString().trim() || `cannot run '${program}': ${error?.message ?? "it was stopped"}` };
}

export const FROM_INPUT = ["-x", "c", "-"];

export function dialectFor(toolchain: Toolchain, isFinal: boolean): Dialect {
  const { text, problem } = preprocess(toolchain, ["-dM", ...FROM_INPUT]);
  if (text === undefined) throw new UserError(problem);
  return dialectOf(text, toolchain.command, isFinal);
}

export const wordsOf = (text = ""): string[] => text.split(/\s+/).filter(Boolean);

/** As make would find it: `CC`, with `CPPFLAGS` and `CFLAGS`. Paths are made absolute, so that it can run anywhere. */
export function commandFrom({ CC = "", CPPFLAGS, CFLAGS }: NodeJS.ProcessEnv, more: readonly string[]): string[] {
  const [program = "cc", ...rest] = existsSync(CC) ? [CC] : wordsOf(CC);
  const flags = [...rest, ...wordsOf(CPPFLAGS), ...wordsOf(CFLAGS), ...more].filter((flag) => !/^-g/.test(flag));
  const absolute = flags.map((flag, at) =>
    /^-(I|isystem|iquote|idirafter|include)$/.test(flags[at - 1] ?? "")
      ? resolve(flag)
      : /^-I./.test(flag)
        ? `-I${resolve(flag.slice(2))}`
        : flag,
  );
  return [program.includes("/") ? resolve(program) : program, ...absolute];
}
