import test from "ava";
import { optimize } from "#dist/index.js";
import { randomProgram, render } from "../support/generator.js";
import { executeAsC } from "./support/emitted.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { OPERATIONS } from "./support/operations.js";
import { corpusFiles } from "./support/tools.js";

/** No flag turns contraction off: the C must see to that itself. */
const NATIVE = ["-O2", "-march=native"];
const BUILDS = [
  { compiler: "gcc", flags: [...NATIVE, "-ffp-contract=fast", "-fopenmp"] },
  { compiler: "clang", flags: NATIVE },
];
const CHECKED = { compiler: "gcc", flags: ["-O0", "-fsanitize=undefined", "-fno-sanitize-recover=all"] };

async function agree(t, programs, builds, transform = (text) => text) {
  const expected = await executeAll(programs, { flags: ["-O1"] });
  const written = programs.map(({ text, call }) => ({ text: transform(text), call }));
  for (const build of builds) {
    const actual = await executeAsC(written, build);
    const differences = programs.flatMap(({ name }, at) => {
      const found = difference(expected[at], actual[at]);
      return found ? `${name}: ${found}` : [];
    });
    t.deepEqual(differences, [], build.compiler);
  }
}

const corpus = (folder) =>
  corpusFiles(folder).map(({ name, text }) => ({ name, text, call: callOf(text, { size: 20 }) }));

for (const folder of ["polybench", "traps"]) {
  test.serial(`the C for each file of ${folder} gives LLVM's bits, under gcc and clang`, (t) =>
    agree(t, corpus(folder), BUILDS),
  );
}

test.serial("so does the C for PolyBench after interchange", (t) =>
  agree(t, corpus("polybench"), BUILDS.slice(0, 1), (text) => optimize(text).output),
);

test.serial("the C for each kind of op gives LLVM's bits, with no undefined behaviour", (t) =>
  agree(t, OPERATIONS, [...BUILDS, CHECKED]),
);

test.serial("the C for random programs gives LLVM's bits, on two threads", (t) => {
  const programs = Array.from({ length: 60 }, (_, seed) => ({ name: `seed ${seed}`, ...render(randomProgram(seed)) }));
  return agree(t, programs, [{ compiler: "gcc", flags: ["-O1", "-fopenmp"] }]);
});
