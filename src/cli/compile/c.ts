/** A C source, for the launcher. */
import { basename, extname } from "node:path";
import { dialectFor, FROM_INPUT, preprocess } from "../../languages/c/toolchain.js";
import { translateExpanded } from "../../languages/c/translate.js";
import { UserError } from "../../source.js";
import type { CompilerCommand } from "./command.js";
import type { CInput, Replacement } from "./inputs.js";
import { optimized, type LauncherOptions } from "./optimizer.js";
import { targetFor } from "./target.js";

/** clang expands macros in this when it compiles, and not when it only preprocesses. */
const NAMED_PACKING = /^[ \t]*#[ \t]*pragma[ \t]+pack\b.*\b(?!(?:push|pop|show)\b)[a-z_].*/im;

export async function replacementOfC(
  { file, toolchain, outline }: CInput,
  command: CompilerCommand,
  options: LauncherOptions,
): Promise<Replacement | undefined> {
  const dialect = dialectFor(toolchain, true);
  const output = await optimized(
    (rules) => translateExpanded(outline, file.path, dialect, rules),
    targetFor(dialect.macros, toolchain.command),
    options,
  );
  if (output === "") return undefined;
  const named = NAMED_PACKING.exec(output);
  if (named) throw new UserError(`'${named[0].trim()}' may name a macro; write its value there`);

  // Only what has been added may be expanded now, so none of the user's macros is defined.
  const bare = toolchain.command.filter(
    (flag, at, all) => !/^-(D|U|include|imacros|Wp,)/.test(flag) && !/^-(D|U|include|imacros)$/.test(all[at - 1] ?? ""),
  );
  const isOld = Number.parseInt(dialect.macros.get("__STDC_VERSION__") ?? "0") < 199901;
  // Only the strict modes keep gcc from fusing products and sums.
  const standard = dialect.macros.has("__STRICT_ANSI__") ? "-std=c99" : "-std=gnu99";
  const newer = isOld ? [standard, "-fgnu89-inline"] : [];
  // The command's other sources would get those flags too. Where `long` is short, C99 gives 2147483648 another type.
  if (isOld && (command.sources.length > 1 || dialect.macros.get("__SIZEOF_LONG__") !== "8")) return undefined;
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
    flags: () => [newer],
  };
}
