/** The commands that the page suggests. They repeat the user's flags, so that they speak of the same decisions. */
import { markup, type Markup } from "./markup.js";

export interface CommandLine {
  /** The passes and the flags that bear on a decision, one word each, as the program gets them. */
  readonly flags: readonly string[];
  /** Absent for standard input. */
  readonly file?: string;
}

/** One word of a POSIX shell. */
export function quoted(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function commandOf(
  { flags, file = "FILE" }: CommandLine,
  name: string,
  options: readonly string[],
  after: readonly string[] = [],
): Markup {
  const words = ["loopwright", name, ...flags, ...options, file.startsWith("-") ? `./${file}` : file, ...after];
  return markup`<code class="command">${words.map(quoted).join(" ")}</code>`;
}
