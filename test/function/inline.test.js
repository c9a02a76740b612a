/** Producers that run in their consumers, and the copies, views and stores that are then not needed. */
import test from "ava";
import { optimize } from "#dist/index.js";
import { SHRUNKEN } from "../support/pipelines.js";
import { edited, over, withTemporaries } from "./support.js";

const S = "12x10xf64";
const SQUARE = "10x10xf64";
const all = (name, statement) => over(name, 12, 10, statement);
const program = (body, more = {}) => withTemporaries({ A: S, B: S, R: S, T: S, ...more }, body);
const free = (name) => `\`memref.dealloc %${name} : memref<${S}>\``;
const DEFAULT = { parameters: {} };

const GONE = {
  "a chain": program(
    all("x", "T[@, #] = A[@, #] B[@, #];") +
      all("y", "U[@, #] = T[@, #] A[@, #];") +
      all("z", "R[@, #] = U[@, #] B[@, #];"),
    { U: S },
  ),
  "a chain with a release in it": program(
    all("x", "T[@, #] = A[@, #] B[@, #];") +
      all("y", "U[@, #] = T[@, #] A[@, #];") +
      free("T") +
      all("z", "R[@, #] = U[@, #] B[@, #];"),
    { U: S },
  ),
  "a diamond": program(
    all("x", "T[@, #] = A[@, #] B[@, #] A[@, #] B[@, #];") +
      all("y", "U[@, #] = T[@, #] A[@, #];") +
      all("z", "R[@, #] = U[@, #] T[@, #];"),
    { U: S },
  ),
  "a transposed consumer": withTemporaries(
    { A: SQUARE, R: SQUARE, T: SQUARE },
    over("x", 10, 10, "T[@, #] = A[@, #] A[@, 0];") + over("y", 10, 10, "R[@, #] = T[#, @];"),
  ),
  "an update in place": program(all("x", "T[@, #] = A[@, #] B[@, #];") + all("y", "A[@, #] = T[@, #] A[@, #];")),
  "a temporary that is updated": program(
    all("x", "T[@, #] = A[@, #];") + all("y", "T[@, #] = T[@, #] B[@, #];") + all("z", "R[@, #] = T[@, #];"),
  ),
  "a producer of the interior": program(
    "for i 1 11 { for j 0 10 { T[i, j] = A[i - 1, j] A[i + 1, j]; } } for k 2 10 { for l 0 10 { R[k, l] = T[k + 1, l]; } }",
  ),
  "a chain in a time loop": program(
    `for t 0 3 { ${all("x", "T[@, #] = A[@, #] B[@, #];")} ${all("y", "A[@, #] = T[@, #];")} }`,
  ),
  "a copy of an argument": program(
    `\`memref.copy %A, %T : memref<${S}> to memref<${S}>\` ${all("y", "R[@, #] = T[@, #] B[@, #];")}`,
  ),
  "a reshaped temporary": withTemporaries(
    { A: S, R: "12x2x5xf64", T: S, V: "12x2x5xf64" },
    `${all("x", "T[@, #] = A[@, #] A[0, #];")}
    \`%V = memref.expand_shape %T [[0], [1, 2]] output_shape [12, 2, 5] : memref<${S}> into memref<12x2x5xf64>\`
    for i 0 12 { for h 0 2 { for j 0 5 { R[i, h, j] = V[i, h, j]; } } }`,
  ),
  "stores that nothing reads": program(all("x", "T[@, #] = A[@, #]; R[@, #] = B[@, #];")),
};

for (const [name, text] of Object.entries(GONE)) {
  test(`${name} needs no memory, whatever its size`, (t) => {
    const { allocations, output } = edited(t, text, DEFAULT);
    t.deepEqual(allocations, [], output);
    t.notRegex(output, /memref\.copy/);
  });
}

test("sizes may be open, and be the memref.dim of a temporary", (t) => {
  const open = "?x?xf64";
  const text = withTemporaries(
    { n: "index", A: open, R: open, T: open },
    `\`%zero = arith.constant 0 : index\` \`%m = memref.dim %T, %zero : memref<${open}>\`
    \`affine.for %i = 0 to %m {\` for j 0 n { T[i, j] = A[i, j] A[j, i]; } } ${over("y", "n", "n", "R[@, #] = T[@, #];")}`,
  );
  for (const n of [0, 1, 7])
    t.deepEqual(edited(t, text, { call: { args: [n], dims: Array(4).fill(n) }, ...DEFAULT }).allocations, []);
});

test("a copy of a constant whose elements are alike is a fill", (t) => {
  const body = `\`%G = memref.get_global @ones : memref<${S}>\` \`memref.copy %G, %T : memref<${S}> to memref<${S}>\` ${all("y", "R[@, #] = T[@, #] B[@, #];")}`;
  const { output } = edited(
    t,
    `memref.global "private" constant @ones : memref<${S}> = dense<1.5>\n${program(body)}`,
    DEFAULT,
  );
  t.regex(output, /arith.constant 1.5/);
  t.notRegex(output, /load %G|memref\.alloc/);
});

test("a temporary stays in a function with branches, where another block may read it", (t) => {
  const text = program(
    `${all("x", "T[@, #] = A[@, #] B[@, #];")} \`cf.br ^next\n^next:\` ${all("y", "R[@, #] = T[@, #];")}`,
  );
  const { output } = optimize(text, { passes: "affine-loop-optimize", parameters: SHRUNKEN, preserveSource: true });
  t.regex(output, /%T = memref\.alloc[^]*store .*%T\[[^]*\^next[^]*load %T\[/);
});

test("a loop that runs from the last element to the first, and so not at all, fills nothing", (t) => {
  const text = withTemporaries(
    { A: "8xf64", R: "8xf64", T: "8xf64" },
    "for i 0 8 { T[i] = A[i]; } for j 7 1 { T[j] = 0.5; } for k 0 8 { R[k] = T[k]; }",
  );
  t.is(edited(t, text, DEFAULT).allocations.length, 1);
});

const KEPT = {
  "an input is overwritten first": [
    program(all("x", "T[@, #] = A[@, #] B[@, #];") + all("w", "A[@, #] = B[@, #];") + all("y", "R[@, #] = T[@, #];")),
    /inline: A, which it reads, may be written at line/,
  ],
  "the consumer overwrites other elements of an input": [
    program(all("x", "T[@, #] = A[11 - @, #] B[@, #];") + all("y", "A[@, #] = T[@, #];")),
    /inline: A, which it reads, may be written/,
  ],
  "a part is overwritten": [
    program(all("x", "T[@, #] = A[@, #];") + over("w", 5, 10, "T[@, #] = B[@, #];") + all("y", "R[@, #] = T[@, #];")),
    /inline: what it stores may still be read[^]*inline: the nest at line \d+ also reads elements of T/,
  ],
  "the next step of a time loop reads it": [
    program(
      `${all("s", "T[@, #] = B[@, #];")} for t 0 3 { ${all("y", "R[@, #] = T[@, #] R[@, #];")} ${all("x", "T[@, #] = A[@, #] R[@, #];")} }`,
    ),
    /inline: what it stores may still be read/,
  ],
  "its elements would be computed again and again": [
    withTemporaries(
      { A: SQUARE, R: SQUARE, T: SQUARE },
      `${over("x", 10, 10, "T[@, #] = A[@, #] A[@, 0];")} ${over("y", 10, 10, "for k 0 10 { R[@, #] = T[@, k] A[k, #] R[@, #]; }")}`,
    ),
    /inline: its 100 elements would be computed 1000 times/,
  ],
  "it holds a transposed input, which is read several times": [
    withTemporaries(
      { A: SQUARE, R: SQUARE, T: SQUARE },
      `${over("x", 10, 10, "T[@, #] = A[#, @];")} ${over("y", 10, 10, "for k 0 10 { R[@, #] = T[@, k] A[k, #] R[@, #]; }")}`,
    ),
    /inline: it gathers its input/,
  ],
};

for (const [name, [text, reason]] of Object.entries(KEPT)) {
  test(`a temporary stays where ${name}`, (t) => {
    const { allocations, declined } = edited(t, text, DEFAULT);
    t.is(allocations.length, 1);
    t.regex(declined, reason);
  });
}

test("a nest that is gone still has its entry", (t) => {
  const { decisions } = edited(t, GONE["a chain"], DEFAULT);
  t.deepEqual(
    decisions.map(({ status }) => status),
    ["changed", "changed", "changed"],
  );
  t.is(decisions[0].reason, `its work is now done by the nest at line ${decisions[2].line}`);
});

test("an option, or a user's rule, keeps a temporary", (t) => {
  t.is(edited(t, GONE["a chain"], { options: "inline=0", ...DEFAULT }).allocations.length, 2);
  const rules = 'violation("keep U", M) :- inlined(M), buffer_name(M, "U").';
  const { allocations, declined } = edited(t, GONE["a chain"], { rules, ...DEFAULT });
  t.is(allocations.length, 1);
  t.regex(declined, /inline: it has the violation "keep U"/);
});

test("a window is written out, and its pool then needs no temporary", (t) => {
  const text = withTemporaries(
    { A: "41x41xf64", R: "20x20xf64", T: "20x20xf64" },
    over("x", 20, 20, "T[@, #] = 0.5;") +
      over("y", 20, 20, "for k 0 3 { for l 0 3 { T[@, #] = A[2 * @ + k, 2 * # + l] T[@, #]; } }") +
      over("z", 20, 20, "R[@, #] = T[@, #];"),
  );
  const { allocations, taken } = edited(t, text);
  t.deepEqual(allocations, []);
  t.true(taken.has("unroll"));
});
