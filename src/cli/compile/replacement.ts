/** What the compiler is to read in the place of a source that may have loop nests. */
import { parsePipeline } from "../../passes/pipeline.js";
import { tuneOptimizer } from "../tune.js";
import { replacementOfC } from "./c.js";
import type { CompilerCommand } from "./command.js";
import type { Input, Replacement } from "./inputs.js";
import type { LauncherOptions } from "./optimizer.js";

export function replacementFor(
  input: Input,
  command: CompilerCommand,
  given: LauncherOptions = { passes: [] },
): Promise<Replacement | undefined> {
  tuneOptimizer();
  const own = given.passes.some(({ script }) => !script) ? [] : parsePipeline("affine-loop-optimize");
  return replacementOfC(input, command, { ...given, passes: [...given.passes, ...own] });
}
