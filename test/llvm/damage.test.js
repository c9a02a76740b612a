import test from "ava";
import { optimize } from "#dist/index.js";
import { corpusFiles } from "./support/tools.js";

/** A longer search sets these. A failure names the seed that repeats it. */
const FIRST_SEED = Number(process.env.LOOPWRIGHT_SEED ?? 0);
const ROUNDS = Number(process.env.LOOPWRIGHT_ROUNDS ?? 1000);

const TOKEN = /[%#!@^]?[\w$.]+|"[^"\n]*"|\S/g;
const NUMBERS = ["0", "1", "-1", "2", "7", "4294967296", "9223372036854775807", "-9223372036854775807", "?", "1.5"];
const STRAYS = [...'(){}[]<>"\\%#!@^:,=-*\0\r\n\uFFFD', "//", "->", " mod 0", " floordiv -1", " * 0", " loc(", "{-#"];

/** `pick(n)` is a number below n, and `pick(array)` an element. */
function picker(seed) {
  let state = seed;
  return (from) => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    const index = ((bits ^ (bits >>> 16)) >>> 0) % (from.length ?? from);
    return Array.isArray(from) ? from[index] : index;
  };
}

function replaceOne(text, pattern, pick, replacement) {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return text;
  const { 0: old, index } = pick(matches);
  return text.slice(0, index) + replacement(old, pick(matches)[0]) + text.slice(index + old.length);
}

// The later ones tend to leave a file that still reads, and so reach the pass.
const DAMAGES = [
  (text, pick) => text.slice(0, pick(text.length + 1)),
  (text, pick) => text.slice(pick(text.length + 1)),
  (text, pick) => replaceOne(text, TOKEN, pick, () => ""),
  (text, pick) => replaceOne(text, TOKEN, pick, (_, other) => other),
  (text, pick) => replaceOne(text, TOKEN, pick, (old) => old + pick(STRAYS)),
  (text, pick) => replaceOne(text, /.+\n/g, pick, (old, other) => pick(["", old + old, old + other])),
  (text, pick) => replaceOne(text, /\b[a-z]+\.[a-z_]+/g, pick, (_, other) => pick([other, "my.op"])),
  (text, pick) => replaceOne(text, /(?<![\w.])\d+/g, pick, () => pick(NUMBERS)),
  (text, pick) => replaceOne(text, /%\w+/g, pick, (_, other) => other),
  (text, pick) =>
    replaceOne(text, /(?<=\[[^\]\n]{0,80})%\w+/g, pick, (old, other) => {
      const operator = pick(["+", "*", "mod", "floordiv", "ceildiv"]);
      return pick([other, `${old} - ${other}`, `${old} ${operator} ${pick(NUMBERS)}`]);
    }),
  (text, pick) => {
    const sizes = text.match(/(?<=[<x])\d+(?=x)/g) ?? ["1"];
    return text.replace(new RegExp(`(?<!\\d)${pick(sizes)}(?!\\d)`, "g"), pick(NUMBERS));
  },
];

for (const folder of ["course", "polybench", "traps", "pipelines", "upstream", "wild", "foreign"]) {
  test.serial(`damaged files of ${folder} give an output that reads again, or a located error`, (t) => {
    const chunks = corpusFiles(folder).flatMap(({ text }) =>
      text.split("// -----").map((chunk) => chunk.replace(/^\s*\/\/.*\n/gm, "").slice(0, 30_000)),
    );
    const [faults, counts] = [[], { read: 0, refused: 0, changed: 0 }];
    for (let seed = FIRST_SEED; seed < FIRST_SEED + ROUNDS; seed++) {
      const pick = picker(seed);
      let text = pick(chunks);
      for (let left = pick([1, 1, 1, 2, 3]); left > 0; left--) text = pick(DAMAGES)(text, pick);
      try {
        const { output, decisions, diagnostics } = optimize(text, { preserveSource: pick([false, true]) });
        counts[output === undefined ? "refused" : "read"]++;
        if (decisions.some(({ status }) => status === "changed")) counts.changed++;
        const unlocated = diagnostics.find(({ location }) => !location);
        if (unlocated) faults.push(`seed ${seed}: no position for "${unlocated.message}"`);
        const again = output && optimize(output, { passes: "builtin.module()" }).diagnostics.at(0);
        if (again) faults.push(`seed ${seed}: in the output, ${again.message}: ${again.location.sourceLine}`);
      } catch (error) {
        faults.push(`seed ${seed}: ${error.stack ?? error}`);
      }
    }
    t.log(JSON.stringify(counts));
    t.deepEqual(faults, []);
    t.true(counts.read > ROUNDS / 20 && counts.refused > ROUNDS / 20);
  });
}
