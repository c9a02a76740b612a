import test from "ava";
import { withConstantSizes, withSymbolicRows } from "../../bench/support/programs.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { corpusFiles } from "./support/tools.js";

test("the forms of PolyBench that Polly gets compute what the kernels do", async (t) => {
  const files = corpusFiles("polybench");
  const given = files.map(({ text }) => ({ text, call: callOf(text, { size: 8 }) }));
  const informed = given.map(withConstantSizes).map(withSymbolicRows);
  const expected = await executeAll(given, { flags: ["-O0"] });
  const actual = await executeAll(informed, { flags: ["-O0"] });
  for (const [index, { name }] of files.entries()) {
    t.not(informed[index].text, given[index].text, name);
    t.is(difference(expected[index], actual[index]), undefined, name);
  }
});
