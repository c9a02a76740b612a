/** The search, against a clock that is a formula. */
import test from "ava";
import { optimize, schedule } from "#dist/index.js";
import { neighboursOf, rivalsOf } from "#dist/tune/neighbours.js";
import { winnerOf } from "#dist/tune/rounds.js";
import { search } from "#dist/tune/search.js";
import { anchored, parsed, sealed } from "#dist/tune/sections.js";
import { changeInResults } from "../support/compare.js";
import { kernel } from "../support/kernel.js";
import { some } from "../support/suites.js";

const [GRID, PASSES] = ["?x?xf64", { passes: "affine-loop-optimize" }];
const PRODUCT = kernel(
  { n: "index", A: GRID, B: GRID, C: GRID },
  "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }",
);
const MODEL = schedule(PRODUCT, PASSES).script;
const applied = (text, more) => optimize(PRODUCT, { schedule: { name: "s", text }, ...more }).output;

test("the neighbours of a product's script vary blocks, registers and packing, and keep the bits", (t) => {
  const neighbours = neighboursOf(MODEL, () => 1);
  for (const pattern of [/^tile [^;]*$/, /jam i 4; vectorize j 12/, /^no pack B/])
    t.regex(neighbours.map(({ label }) => label).join("\n"), new RegExp(pattern, "m"));
  for (const { text, label } of neighbours) {
    const [block, lanes] = [/tile.* j (\d+)/, /vectorize j (\d+)/].map((pattern) => Number(pattern.exec(text)[1]));
    t.is(block % lanes, 0, label);
  }
  for (const { text, label } of some(neighbours))
    t.is(changeInResults(PRODUCT, applied(text), { args: ["25"], dims: Array(6).fill(25) }), undefined, label);
});

test("the costliest nest is varied first", (t) => {
  const [first] = neighboursOf("function f\n  tile a 32\n  tile b 32\n", (_, { name }) => Number(name === "b"));
  t.is(first.label, "tile b 64");
});

test("a rival's rule makes the model choose otherwise", (t) => {
  const { rule } = rivalsOf(MODEL, () => 1).find(({ label }) => label.includes("j is not vectorized"));
  t.notRegex(schedule(PRODUCT, { ...PASSES, rules: [{ name: "r.dl", text: rule }] }).script, /vectorize j/);
});

test("the search takes the better answer of the model, and then climbs to the best size", async (t) => {
  const timeOf = (script) => Math.abs(Math.log(/tile i (\d+)/.exec(script)[1] / 256)) + Number(script.includes("fuse"));
  const start = "function f\n  fuse i, j\n  tile i 16\n";
  let best = start;
  await search(start, {
    ask: ({ options }) =>
      options.some(({ name, value }) => name + value === "fuse0") ? "function f\n  tile i 16\n" : start,
    challenge: async (script) => ({ wins: timeOf(script) < timeOf(best) && Boolean((best = script)) }),
    costOf: () => 1,
    left: () => 1,
  });
  t.is(best, "function f\n  tile i 256\n");
});

test("a pass adds nothing to a winner that leaves a nest as it is", (t) => {
  t.is(applied(sealed("", MODEL, ["kernel"]), PASSES), optimize(PRODUCT, { passes: "" }).output);
  t.is(sealed(MODEL, MODEL, ["kernel"]), MODEL);
});

test("an anchored script gives the same loops after lines are added above its function, or anywhere in it", (t) => {
  const nest = (body) => `for i 0 n { for j 0 n { ${body} } }`;
  const text = kernel({ n: "index", A: GRID, B: GRID }, nest("A[j, i] = B[j, i];") + nest("B[j, i] = A[i, j];"));
  const { script } = schedule(text, PASSES);
  const lines = text.split("\n");
  const starts = lines.flatMap((line, at) => (/func\.func|affine\.for/.test(line) ? at + 1 : []));
  const under = (source, own) => optimize(source, { schedule: { name: "s", text: own } }).output;
  t.is(under(`// a\n// b\n${text}`, script), undefined);
  for (const start of starts) {
    const moved = lines.toSpliced(start - 1, 0, "// a", "// b").join("\n");
    t.is(under(moved, anchored(script, new Map([["kernel", starts]]))), optimize(text, PASSES).output, `line ${start}`);
  }
});

test("every neighbour of the least and of the greatest tile can be read", (t) => {
  for (const { text } of neighboursOf("function f\n  jam a 2\n  vectorize b 128\n", () => 1))
    t.notThrows(() => parsed(text));
});

test("this machine's schedule gets a second chance after a busy moment, and only one", async (t) => {
  const host = "function f\n  order i, j\n";
  for (const winsAgain of [true, false]) {
    const races = [];
    await search("", {
      ask: ({ machine }) => (machine === "host" ? host : ""),
      challenge: async (script) => ({ wins: races.push(script) > 1 && winsAgain, speedup: 0.4 }),
      costOf: () => 1,
      left: () => 1,
    });
    t.is(races.filter((script) => script === host).length, 2);
  }
});

test("a challenger wins by most rounds and by its least time", (t) => {
  const after = (...pairs) =>
    winnerOf(pairs.map(([holder, challenger]) => ({ holder: holder / 100, challenger: challenger / 100 })));
  const [won, slowed, tied] = [
    [2, 1],
    [2, 3],
    [2, 2],
  ];
  t.is(after(won, won, won, won), undefined);
  t.is(after(won, won, won, won, won), "challenger");
  t.is(after(slowed, won, won, won, won, won), undefined);
  t.is(after(slowed, won, won, won, won, won, won, won), "challenger");
  t.is(after(won, tied, won, tied), "holder");
  // A spell has slowed all the holder's runs but one.
  t.is(after([0.9, 1], won, won, won, won, won, won, won), "holder");
});
