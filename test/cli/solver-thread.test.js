// Whatever becomes of the solver's thread, the output is that of the library, which has none.
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import test from "ava";
import { differentNests } from "../../bench/support/tool-inputs.js";
import { COMMAND, temporaryFolder } from "../support/command.js";
import { optimized } from "../support/kernel.js";

const input = differentNests(320);
const expected = optimized(input).output;

const MARK = 'require("node:fs").writeFileSync(`${__dirname}/reached`, "")';
/** The main thread gives up only once the mark is there, so that a busy machine changes nothing. */
const PATIENT = `const { wait } = Atomics;
  Atomics.wait = (...args) => {
    for (;;) {
      const result = wait(...args);
      if (result !== "timed-out" || require("node:fs").existsSync(__dirname + "/reached")) return result;
    }
  };`;
const afterAnswers = (count, act) =>
  `let sent = 0; const { add } = Atomics;
   Atomics.add = (...args) => { if (sent++ === ${count}) { ${MARK}; ${act}; } return add(...args); };`;

for (const [what, inMain, inThread] of [
  ["answers", "", afterAnswers(200, "")],
  ["cannot be started", `threads.Worker = function () { ${MARK}; throw new Error("denied"); };`, ""],
  ["dies at once", "", `${MARK}; process.exit(1);`],
  ["hangs after a while", "", afterAnswers(20, "for (;;)")],
]) {
  test(`a large file gives the same output if the thread ${what}`, (t) => {
    const folder = temporaryFolder(t);
    const preload = join(folder, "preload.cjs");
    const prelude = 'const threads = require("node:worker_threads");';
    writeFileSync(preload, `${prelude} if (threads.isMainThread) { ${PATIENT} ${inMain} } else { ${inThread} }`);
    const args = ["--require", preload, COMMAND, "-affine-loop-interchange"];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { input, encoding: "utf8" });
    t.deepEqual([status, stderr], [0, ""]);
    t.is(stdout, expected);
    t.is(existsSync(join(folder, "reached")), availableParallelism() > 1);
  });
}
