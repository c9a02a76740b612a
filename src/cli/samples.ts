/** The work that fills a code cache. It needs no compiler. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dialectOf } from "../languages/c/dialect.js";
import { outlineOf } from "../languages/c/outline.js";
import { translateExpanded } from "../languages/c/translate.js";
import { parsePipeline } from "../passes/pipeline.js";
import type { Purpose } from "./code-cache.js";
import { optimized } from "./compile/optimizer.js";
import { targetFor } from "./compile/target.js";
import { main } from "./main.js";

const MACROS = [
  "__GNUC__ 12",
  "__AVX__ 1",
  "__SIZEOF_INT__ 4",
  "__SIZEOF_DOUBLE__ 8",
  "__SIZEOF_LONG__ 8",
  "__SIZEOF_POINTER__ 8",
];

export async function runSamples(purpose: Purpose, folder: string): Promise<void> {
  await main([`-affine-loop-${purpose}`, join(folder, "warm-up.mlir")]);
  if (purpose === "interchange") return;
  const dialect = dialectOf(MACROS.map((macro) => `#define ${macro}\n`).join(""), [], true);
  const outline = outlineOf(`# 1 "warm-up.c"\n${readFileSync(join(folder, "warm-up.c"), "utf8")}`);
  const options = { passes: parsePipeline("affine-loop-optimize") };
  await optimized((rules) => translateExpanded(outline, "", dialect, rules), targetFor(dialect.macros, []), options);
}
