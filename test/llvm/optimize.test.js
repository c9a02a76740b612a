import test from "ava";
import { randomProgram, render } from "../support/generator.js";
import { optimized } from "../support/kernel.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { corpusFiles, mlirOpt } from "./support/tools.js";

const SMALL = "tile-size=4 time-tile-size=2 jam-factor=2 vector-width=2 fuse=force";
const STEPS = ["non-rectangular", "reductions", "expand-scalars", "split-statements", "reverse", "skew"];
const under = (options, more) => ({ passes: `affine-loop-optimize{${options}}`, ...more });

const RUNS = [
  ["polybench", "", 45],
  ["polybench", `${SMALL} threads=2`, 9],
  ["pipelines", "", 45],
  ["traps", "", 45],
  ["traps", SMALL, 9],
  ["traps", `${SMALL} threads=2`, 9],
  ["traps", STEPS.map((step) => `${step}=force`).join(" "), 9],
];

for (const [folder, options, size] of RUNS) {
  test.serial(`every file of ${folder} gives the same bits under -affine-loop-optimize='${options}'`, async (t) => {
    const files = corpusFiles(folder).map((file) => ({ ...file, call: callOf(file.text, { size }) }));
    const changed = files.map(({ text, call }) => ({ text: optimized(text, under(options)).output, call }));
    const before = await executeAll(files, { flags: ["-O1"] });
    const after = await executeAll(changed, { flags: ["-O1"], threads: options.includes("threads") ? 2 : 1 });
    files.forEach(({ name }, index) => t.is(difference(before[index], after[index]), undefined, name));
  });
}

test("the traps that are marked as changed are changed, the triangular one too", (t) => {
  for (const { name, text } of corpusFiles("traps").filter((file) => /EXPECT:.*changed/.test(file.text))) {
    t.true(
      optimized(text, under("")).decisions.some(({ status }) => status === "changed"),
      name,
    );
  }
});

test.serial("random programs stay valid, and keep their results on two real threads", async (t) => {
  const programs = Array.from({ length: 120 }, (_, seed) => render(randomProgram(70000 + seed)));
  const changed = programs.map(({ text, call }) => ({
    text: optimized(text, under(`${SMALL} threads=2`)).output,
    call,
  }));
  const before = await executeAll(programs, { flags: ["-O0"] });
  const after = await executeAll(changed, { flags: ["-O0"], threads: 2 });
  programs.forEach(({ text }, index) => t.is(difference(before[index], after[index]), undefined, text));
});

for (const folder of ["course", "upstream", "wild"]) {
  test.serial(`every file of ${folder} stays valid under -affine-loop-optimize`, async (t) => {
    for (const { name, text } of corpusFiles(folder)) {
      const { output } = optimized(
        text,
        under("threads=2", { splitInputFile: true, preserveSource: folder !== "upstream" }),
      );
      await t.notThrowsAsync(mlirOpt(output, ["-split-input-file", "-allow-unregistered-dialect"]), name);
    }
  });
}
