/** A C source, for the launcher. */
import { basename, extname } from "node:path";
import { outlineOf, suspects } from "../../languages/c/outline.js";
import { dialectFor, FROM_INPUT, preprocess } from "../../languages/c/toolchain.js";
import type { CompilerCommand, SourceFile } from "./command.js";
import type { LauncherOptions } from "./optimizer.js";
import { targetFor } from "./target.js";

/** What the compiler reads in a source's place. */
export interface Replacement {
  readonly name: string;
  readonly bytes: Buffer;
  /** The arguments that stand for the source, given the path that the bytes are saved under. */
  readonly args: (path: string) => readonly string[];
  /** These go at the command's end. */
  readonly flags: readonly string[];
}

export async function replacementOfC(
  file: SourceFile,
  command: CompilerCommand,
  options: LauncherOptions,
): Promise<Replacement | undefined> {
  const toolchain = { command: command.preprocessor, encoding: "latin1" } as const;
  // What is wrong with the file is for the compiler to say.
  const { text = "" } = preprocess(toolchain, file.forced === "none" ? [file.path] : ["-x", "c", file.path]);
  const outline = outlineOf(text);
  if (suspects(outline).length === 0) return undefined;
  const dialect = dialectFor(toolchain, true);
  if (/\+\+[\d.-]*$/.test(toolchain.command[0])) return undefined;
  const [{ translateExpanded }, { optimized }] = await Promise.all([
    import("../../languages/c/translate.js"),
    import("./optimizer.js"),
  ]);
  const output = await optimized(
    (rules) => translateExpanded(outline, file.path, dialect, rules),
    targetFor(dialect.macros, toolchain.command),
    options,
  );
  if (output === "") return undefined;

  // Only what has been added may be expanded now, so none of the user's macros is defined.
  const bare = toolchain.command.filter(
    (flag, at, all) => !/^-(D|U|include|imacros|Wp,)/.test(flag) && !/^-(D|U|include|imacros)$/.test(all[at - 1] ?? ""),
  );
  const isOld = Number.parseInt(dialect.macros.get("__STDC_VERSION__") ?? "0") < 199901;
  // Only the strict modes keep gcc from fusing products and sums.
  const standard = dialect.macros.has("__STRICT_ANSI__") ? "-std=c99" : "-std=gnu99";
  const newer = isOld ? [standard, "-fgnu89-inline"] : [];
  // The command's other sources would get those flags too.
  if (isOld && command.sources.length > 1) return undefined;
  const plain = [...dialect.macros.keys()].filter((name) => !name.startsWith("_")).map((name) => `#undef ${name}\n`);
  const again = preprocess(
    { ...toolchain, command: [...bare, ...newer] },
    FROM_INPUT,
    `${plain.join("")}lw_start\n${output}`,
  );
  if (again.text === undefined) throw new Error(again.problem);
  // The first line names the file for debuggers.
  const expanded = `# 1 ${outline.markers[0].file}\n${again.text.slice(again.text.indexOf("lw_start\n") + "lw_start\n".length)}`;
  return {
    name: `${basename(file.path, extname(file.path))}.i`,
    bytes: Buffer.from(expanded, toolchain.encoding),
    args: (path) => ["-x", "cpp-output", path, "-x", file.forced],
    flags: newer,
  };
}
