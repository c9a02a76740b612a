import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { temporaryFolder } from "../support/command.js";
import { optimized, models } from "../support/kernel.js";
import { callOf, difference, executeAll, isFiniteOutcome } from "./support/execute.js";
import { corpusFiles, fileCheck, mlirOpt } from "./support/tools.js";

for (const { name, path, text } of corpusFiles("course")) {
  test(`course/${name} passes FileCheck, and mlir-opt accepts the output`, async (t) => {
    const { output } = optimized(text);
    await t.notThrowsAsync(fileCheck(output, path));
    await t.notThrowsAsync(mlirOpt(output));
  });
}

test("the course files pass FileCheck as one file", async (t) => {
  const folder = temporaryFolder(t);
  const text = corpusFiles("course")
    .map((file) => file.text)
    .join("\n");
  writeFileSync(join(folder, "all.mlir"), text);
  const { output } = optimized(text);
  await t.notThrowsAsync(fileCheck(output, join(folder, "all.mlir")));
  await t.notThrowsAsync(mlirOpt(output));
});

for (const folder of ["polybench", "traps", "pipelines"]) {
  test.serial(`every file of ${folder} gives the same bits through LLVM`, async (t) => {
    const files = corpusFiles(folder).map((file) => ({ ...file, call: callOf(file.text, { size: 40 }) }));
    const before = await executeAll(files);
    const after = await executeAll(files.map(({ text, call }) => ({ text: optimized(text).output, call })));
    for (const [index, { name }] of files.entries()) {
      t.true(isFiniteOutcome(before[index]), name);
      t.is(difference(before[index], after[index]), undefined, name);
    }
  });
}

test("the rectangular traps that are marked as changed are changed", (t) => {
  const marked = corpusFiles("traps").filter(({ text }) => /EXPECT:.*changed/.test(text));
  const unchanged = marked.flatMap(({ text }) => {
    const { decisions } = optimized(text);
    return decisions.some(({ status }) => status === "changed") ? [] : decisions.map(({ reason }) => reason);
  });
  t.true(marked.length > 5);
  t.deepEqual(unchanged, ["it is not rectangular"]);
});

/** For each statement of the output that is as deep as any, how its innermost loop moves each access. */
function innermostMoves(text, { deepestOnly }) {
  const all = models(optimized(text).output).flatMap(({ nest, accesses }) =>
    accesses.map(({ op, statement, subscripts }) => {
      const { loops } = nest.statements[statement];
      const changes = subscripts.map(({ form }) => form.terms.get(loops.at(-1).variable) ?? 0n);
      const move =
        changes.slice(0, -1).some(Boolean) || changes.at(-1) > 1n ? "strided" : changes.at(-1) ? "unit" : "still";
      return { depth: loops.length, op: op.name, move };
    }),
  );
  const depth = Math.max(...all.map((each) => each.depth));
  return deepestOnly ? all.filter((each) => each.depth === depth) : all;
}

for (const { name, text } of corpusFiles("polybench").filter((file) =>
  /^(2mm|3mm|doitgen|gemver|mvt)\./.test(file.name),
)) {
  test(`the hot loops of ${name} have unit stride`, (t) => {
    t.deepEqual([...new Set(innermostMoves(text, { deepestOnly: true }).map(({ move }) => move))].sort(), [
      "still",
      "unit",
    ]);
  });
}

for (const { name, text } of corpusFiles("pipelines")) {
  test(`${name} ends with the result's contiguous loop innermost`, (t) => {
    const stores = innermostMoves(text, { deepestOnly: false }).filter(({ op }) => op === "affine.store");
    t.deepEqual([...new Set(stores.map(({ move }) => move))], ["unit"]);
    if (!name.startsWith("matmul")) return;
    const [{ loops, order }] = optimized(text).decisions;
    t.deepEqual(order, [loops[0], loops[2], loops[1]]);
  });
}

for (const folder of ["upstream", "wild"]) {
  test.serial(`every file of ${folder} stays valid under the pass`, async (t) => {
    for (const { name, text } of corpusFiles(folder)) {
      for (const preserveSource of [false, true]) {
        const { output } = optimized(text, { splitInputFile: true, preserveSource });
        await t.notThrowsAsync(mlirOpt(output, ["-split-input-file", "-allow-unregistered-dialect"]), name);
      }
    }
  });
}
