import test from "ava";
import { roundTrip } from "../support/round-trip.js";
import { EDITS, scheduled } from "../script/support.js";
import { corpusFiles, mlirOpt } from "./support/tools.js";

for (const [pipeline, preserveSource] of [
  ["affine-loop-interchange", false],
  ["affine-loop-optimize", false],
  ["affine-loop-optimize{threads=2}", true],
]) {
  test.serial(`for each file of the corpus, the script of ${pipeline} yields the same bytes`, (t) => {
    const trip = roundTrip(pipeline);
    let scripts = 0;
    for (const { name, text } of corpusFiles(".")) {
      const result = trip(text, { splitInputFile: true, preserveSource });
      if (!result) continue;
      t.is(result.alone, result.expected, name);
      if (result.script === "") continue;
      t.is(result.beside(), result.expected, `${name}, with the pass`);
      scripts++;
    }
    t.true(scripts > 20);
  });
}

test("mlir-opt accepts what each edit writes", async (t) => {
  const outputs = EDITS.map(({ text, script }) => scheduled(text, script).output);
  t.true(outputs.every((output, at) => output !== EDITS[at].text));
  await t.notThrowsAsync(mlirOpt(outputs.join("\n// -----\n"), ["-split-input-file"]));
});
