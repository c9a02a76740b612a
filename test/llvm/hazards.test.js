import test from "ava";
import { EAGER } from "../support/eager.js";
import { HAZARDS, SAFE } from "../support/hazards.js";
import { optimized } from "../support/kernel.js";
import { mlirOpt } from "./support/tools.js";

test("mlir-opt accepts each program on the edge of legality, before and after every change that is allowed", async (t) => {
  const programs = Object.values({ ...HAZARDS, ...SAFE }).join("\n// -----\n");
  const outputs = EAGER.map((options) => optimized(programs, { ...options, splitInputFile: true }).output);
  for (const text of [programs, ...outputs]) await t.notThrowsAsync(mlirOpt(text, ["-split-input-file"]));
});
