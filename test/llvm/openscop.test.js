/** The files that Clan, Clay and Candl wrote, and PolyBench on its way out and back in. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { optimize } from "#dist/index.js";
import { parameterNames } from "#dist/languages/openscop/extensions.js";
import { allows, fromScop, pointsOf, scopsIn, visitor } from "../support/scops.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { corpusFiles, corpusPath } from "./support/tools.js";

const ROOT = corpusPath("openscop");
const filesIn = (folder) =>
  readdirSync(join(ROOT, folder)).map((name) => ({ name, text: readFileSync(join(ROOT, folder, name), "utf8") }));
const meaningOf = (text) =>
  JSON.stringify(scopsIn(text), (key, value) =>
    key === "span" ? undefined : typeof value === "bigint" ? `${value}` : value,
  );

for (const folder of readdirSync(ROOT))
  test(`each file of ${folder} keeps its meaning, and a second trip changes nothing`, (t) => {
    for (const { name, text } of filesIn(folder)) {
      const { output } = fromScop(text);
      t.is(meaningOf(output), meaningOf(text), name);
      t.is(fromScop(output).output, output, name);
    }
  });

for (const folder of ["legal", "illegal"])
  for (const after of filesIn(folder).filter(({ name }) => name.includes(".after.")))
    test(`${after.name} is ${folder}`, (t) => {
      const before = filesIn(folder).find(({ name }) => name === after.name.replace("after", "before"));
      const { output, diagnostics } = fromScop(before.text, { import: after });
      if (folder === "illegal")
        return t.regex(diagnostics[0].message, /reverses a dependence: .* iteration \(i = \d+\) .* later \(i = \d+\)/);
      const [[made], [wanted]] = [output, after.text].map(scopsIn);
      const sizes = parameterNames(made).map(() => 14);
      t.deepEqual(pointsOf(made, sizes), pointsOf(wanted, sizes));
    });

const SIZES = [
  [0, 0, 0],
  [1, 2, 1],
  [5, 3, 4],
  [3, 14, 6],
  [15, 2, 11],
];

for (const folder of ["programs", "scheduled"])
  test(`the loops of ${folder} visit what their relations say, in order`, (t) => {
    let visits = 0;
    for (const { name, text } of filesIn(folder))
      for (const scop of scopsIn(text)) {
        // Its last loop takes up where an unrolled one has stopped, and the relations give it no start.
        if (name === "unroll2.scop") {
          t.throws(() => visitor(scop), { message: /no first iteration/ });
          continue;
        }
        const [visit, count] = [visitor(scop), parameterNames(scop).length];
        const isEndless = name.includes("infinite");
        for (const sizes of SIZES.map((some) => Array.from({ length: count }, (_, at) => some[at % 3]))) {
          if (!allows(scop, sizes)) continue;
          const expected = pointsOf(scop, sizes).slice(0, isEndless ? 20 : undefined);
          t.deepEqual(visit(sizes, isEndless ? 20 : undefined), expected, `${name} at ${sizes}`);
          visits += expected.length;
        }
      }
    t.true(visits > 1000);
  });

test.serial("each PolyBench kernel keeps its bits, exported after interchange and imported", async (t) => {
  const files = corpusFiles("polybench").map((file) => ({ ...file, call: callOf(file.text, { size: 40 }) }));
  let moved = 0;
  const outputs = files.map(({ name, text, call }) => {
    const [scop, plain] = ["affine-loop-interchange{guards non-rectangular}", ""].map(
      (passes) => optimize(text, { passes, emit: "openscop" }).output,
    );
    moved += Number(scop !== plain);
    const { output, diagnostics } = optimize(text, { import: { name: "new.scop", text: scop } });
    t.deepEqual(diagnostics, [], name);
    t.true(scopsIn(scop).length > 0, name);
    return { text: output, call };
  });
  const [before, after] = [await executeAll(files), await executeAll(outputs)];
  for (const [at, { name }] of files.entries()) t.is(difference(before[at], after[at]), undefined, name);
  t.true(moved >= 10);
});
