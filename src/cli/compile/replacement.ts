/** What the compiler is to read in the place of a source that may have loop nests. */
import { parsePipeline } from "../../passes/pipeline.js";
import { tuneOptimizer } from "../v8.js";
import type { CompilerCommand } from "./command.js";
import type { Input, Replacement } from "./inputs.js";
import type { LauncherOptions } from "./optimizer.js";

export async function replacementFor(
  input: Input,
  command: CompilerCommand,
  given: LauncherOptions = { passes: [] },
): Promise<Replacement | undefined> {
  tuneOptimizer(true);
  const own = given.passes.some(({ script }) => !script) ? [] : parsePipeline("affine-loop-optimize");
  const options = { ...given, passes: [...given.passes, ...own] };
  if (input.language === "c") return (await import("./c.js")).replacementOfC(input, command, options);
  return (await import("./fortran.js")).replacementOfFortran(input, command, options);
}
