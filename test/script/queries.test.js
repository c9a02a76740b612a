import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { BLUR } from "./support.js";

test("queries see what a script has done", (t) => {
  const [input, script] = ["blur.mlir", "blur.sched"].map((name) => join(temporaryFolder(t), name));
  writeFileSync(input, BLUR);
  writeFileSync(script, "fuse y, v\ncontract T\n");
  const ask = (goal) => loopwright(["query", "--schedule", script, input, goal]).stdout;
  t.regex(ask("contracted(M)"), /\bT\b/);
  t.regex(ask("taken_step(Step, Why)"), /line 1 of the script says 'fuse y, v'/);
});
