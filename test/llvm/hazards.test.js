import test from "ava";
import { EAGER } from "../support/eager.js";
import { HAZARDS, inArena, SAFE } from "../support/hazards.js";
import { optimized } from "../support/kernel.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { mlirOpt } from "./support/tools.js";

test("mlir-opt accepts each program on the edge of legality, before and after every change that is allowed", async (t) => {
  const programs = Object.values({ ...HAZARDS, ...SAFE }).join("\n// -----\n");
  const outputs = EAGER.map((options) => optimized(programs, { ...options, splitInputFile: true }).output);
  for (const text of [programs, ...outputs]) await t.notThrowsAsync(mlirOpt(text, ["-split-input-file"]));
});

test("views of one arena keep their result, whether they overlap or not", async (t) => {
  const texts = [512, 520, 1000, 1024, 1528, 1536].map((offset) => inArena(1024, offset));
  const after = texts.map((text) => optimized(text, EAGER[0]).output);
  const outcomes = await executeAll([...texts, ...after].map((text) => ({ text, call: callOf(text) })));
  texts.forEach((_, at) => t.is(difference(outcomes[at], outcomes[texts.length + at]), undefined));
});
