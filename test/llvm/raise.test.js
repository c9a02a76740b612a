import test from "ava";
import { changeInResults } from "../support/compare.js";
import { randomProgram, render } from "../support/generator.js";
import { CASES } from "../support/raise-cases.js";
import { narrowProgram, raised } from "../support/raising.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { corpusFiles, mlirOpt } from "./support/tools.js";

const SPLIT = "// -----\n";
const throughMlirOpt = async (texts, flags = []) =>
  (await mlirOpt(texts.join(`\n${SPLIT}`), ["-split-input-file", ...flags])).split(SPLIT);

/** Each order as positions in the source, since lowering renames loops. */
const ordersIn = (decisions) =>
  decisions.map(({ status, parts, ...deepest }) => ({
    status,
    orders: (parts ?? [deepest]).map(({ loops, order }) => order.map((loop) => loops.indexOf(loop))),
  }));

test("lowered PolyBench kernels are raised whole, reach their originals' orders, and give the same bits", async (t) => {
  const names = ["2mm", "mvt", "jacobi-2d", "syrk", "covariance", "trmm"];
  const files = corpusFiles("polybench").filter(({ name }) => names.includes(name.replace(".mlir", "")));
  t.is(files.length, names.length);
  const lowered = await throughMlirOpt(
    files.map(({ text }) => text),
    ["-lower-affine"],
  );
  const programs = files.flatMap(({ name, text }, at) => {
    t.notRegex(lowered[at], /affine\./, name);
    t.notRegex(raised(lowered[at]).output, /scf\.|memref\.(load|store)/, name);
    const [original, again] = [text, lowered[at]].map((each) => raised(each, { pipeline: "affine-loop-optimize" }));
    t.deepEqual(ordersIn(again.decisions), ordersIn(original.decisions), name);
    const call = callOf(text, { size: 20 });
    return [text, again.output].map((each) => ({ text: each, call }));
  });
  const outcomes = await executeAll(programs, { flags: ["-O1"] });
  files.forEach(({ name }, at) => t.is(difference(outcomes[2 * at], outcomes[2 * at + 1]), undefined, name));
});

for (const [first, flags] of [
  [0, ["-lower-affine"]],
  [1000, ["-lower-affine", "-canonicalize", "-cse"]],
]) {
  test(`random programs keep their results when raised after ${flags.join(" ")}`, async (t) => {
    const programs = Array.from({ length: 120 }, (_, seed) => render(randomProgram(first + seed)));
    const lowered = await throughMlirOpt(
      programs.map(({ text }) => text),
      flags,
    );
    const outputs = lowered.map((text, at) => raised(text, { preserveSource: at % 2 === 0 }).output);
    const verified = await throughMlirOpt(outputs);
    programs.forEach(({ text, call }, at) => t.is(changeInResults(text, verified[at], call), undefined, lowered[at]));
    const whole = outputs.filter((output) => !/scf\.(for|parallel)/.test(output)).length;
    t.log(`${whole} of ${outputs.length} have no scf loop left`);
    t.true(whole >= 0.9 * outputs.length);
  });
}

test("mlir-opt accepts the dimensions and symbols of what is raised", async (t) => {
  const texts = [...CASES.map(({ text }) => text), ...Array.from({ length: 60 }, (_, seed) => narrowProgram(seed))];
  const outputs = texts.flatMap((text) =>
    [false, true].map((preserveSource) => raised(text, { preserveSource }).output),
  );
  t.is((await throughMlirOpt(outputs)).length, outputs.length);
});
