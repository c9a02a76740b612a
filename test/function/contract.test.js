/** Fusion for temporaries, and what is left of them afterwards. */
import test from "ava";
import { loopwright } from "../support/command.js";
import { SHRUNKEN } from "../support/pipelines.js";
import { slow } from "../support/suites.js";
import { edited, over, withTemporaries } from "./support.js";

const HEAVY = (at) => [0, 1, 2, 3].map((shift) => `A[${at}, # + ${shift}]`).join(" ");
const BLUR = withTemporaries(
  { A: "26x11xf64", R: "24x8xf64", T: "26x8xf64" },
  over("x", 26, 8, `T[@, #] = ${HEAVY("@")};`) + over("y", 24, 8, "R[@, #] = T[@, #] T[@ + 1, #] T[@ + 2, #];"),
);
const TABLE = withTemporaries(
  { A: "20x8xf64", R: "8xf64", T: "21x8xf64" },
  `for a 0 8 { T[0, a] = 0.5; } for b 0 21 { T[b, 0] = 0.25; }
  for i 1 21 { for j 1 8 { T[i, j] = T[i - 1, j] T[i, j - 1] A[i - 1, j]; } } for k 0 8 { R[k] = T[20, k]; }`,
);
const SCRATCH = withTemporaries(
  { A: "24x8xf64", R: "24x8xf64", T: "8xf64" },
  "for i 0 24 { for j 0 8 { T[j] = A[i, j] A[i, 0] A[i, 1] A[i, 2]; } for k 0 8 { R[i, k] = T[k] T[7 - k]; } }",
);

test("a filter keeps a ring of rows", (t) => {
  const { allocations, taken } = edited(t, BLUR);
  t.deepEqual(allocations, ["3x8xf64"]);
  t.true(taken.has("fuse") && taken.has("contract"));
});

test("so it does on the default machine, where sizes are open", (t) => {
  const text = withTemporaries(
    { n: "index", A: "?x?xf64", R: "?x?xf64", T: "?x?xf64" },
    over("x", "n", "n", `T[@, #] = ${HEAVY("@")};`) +
      over("y", "(n - 2)", "n", "R[@, #] = T[@, #] T[@ + 1, #] T[@ + 2, #];"),
  );
  for (const n of [0, 2, 9])
    t.deepEqual(edited(t, text, { parameters: {}, call: { args: [n], dims: Array(4).fill(n + 3) } }).allocations, [
      "3x?xf64",
    ]);
});

test("a consumer that takes every other row has two produced for each of its own", (t) => {
  const text = withTemporaries(
    { A: "27x11xf64", R: "12x8xf64", T: "27x8xf64" },
    over("x", 27, 8, `T[@, #] = ${HEAVY("@")};`) +
      over("y", 12, 8, "R[@, #] = T[2 * @, #] T[2 * @ + 1, #] T[2 * @ + 2, #] T[2 * @ + 3, #] T[2 * @ + 4, #];"),
  );
  t.deepEqual(edited(t, text).allocations, ["6x8xf64"]);
});

test("nests that are no neighbours are fused, past a batch loop of one iteration", (t) => {
  const text = withTemporaries(
    { A: "26x11xf64", B: "8xf64", R: "24x8xf64", T: "26x8xf64" },
    `for b 0 1 { ${over("x", 26, 8, `T[@, #] = ${HEAVY("@")};`)} } B[0] = 0.5; for k 1 8 { B[k] = B[k - 1]; }
    for c 0 1 { ${over("y", 24, 8, "R[@, #] = T[@, #] T[@ + 1, #] T[@ + 2, #] B[#];")} }`,
  );
  t.deepEqual(edited(t, text).allocations, ["3x8xf64"]);
});

test("two results of one nest become values", (t) => {
  const size = "12x8xf64";
  const text = withTemporaries(
    { A: size, R: size, T: size, U: size },
    over("x", 12, 8, "T[@, #] = A[@, #] A[0, #]; U[@, #] = A[@, #] A[1, #];") +
      over("y", 12, 8, "R[@, #] = T[@, #] U[@, #];"),
  );
  t.deepEqual(edited(t, text).allocations, []);
});

test("a product and its epilogue keep a tile, of as many rows as register tiles want", (t) => {
  const text = withTemporaries(
    { A: "24x6xf64", B: "6x8xf64", R: "24x8xf64", T: "24x8xf64" },
    over("x", 24, 8, "T[@, #] = 0.5;") +
      over("y", 24, 8, "for k 0 6 { T[@, #] = A[@, k] B[k, #] T[@, #]; }") +
      over("z", 24, 8, "R[@, #] = T[@, #] B[0, #];"),
  );
  t.deepEqual(edited(t, text, { parameters: { ...SHRUNKEN, least_tile_rows: 4 } }).allocations, ["4x8xf64"]);
});

test("a table whose edges are set up apart keeps two rows, and its recurrence a register", (t) => {
  const { allocations, output } = edited(t, TABLE, { options: "reductions=0" });
  t.deepEqual(allocations, ["2x8xf64"]);
  t.regex(output, /iter_args/);
});

test("a table stays whole if an early row is read afterwards", (t) => {
  t.deepEqual(edited(t, TABLE.replace("%T[20, %k]", "%T[1, %k]")).allocations, ["21x8xf64"]);
});

test("a temporary that each step of a time loop renews is contracted, and one that it passes on is not", (t) => {
  const sweeps = (first) =>
    withTemporaries(
      { A: "26x11xf64", T: "26x8xf64" },
      `for s 0 8 { T[0, s] = 0.5; } for t 0 3 { for x ${first} 26 { for j 0 8 { T[x, j] = A[x, j] A[x, j + 1] A[x, j + 2] A[x, j + 3]; } }
      ${over("y", 24, 8, "A[@, #] = T[@, #] T[@ + 1, #] T[@ + 2, #];")} }`,
    );
  t.deepEqual(edited(t, sweeps(0).replace(/affine.for %s[^}]*\}/, "")).allocations, ["3x8xf64"]);
  t.deepEqual(edited(t, sweeps(1)).allocations, ["26x8xf64"]);
});

test("each thread has a ring, and computes the rows before its chunk again", (t) => {
  const { output, decisions } = edited(t, BLUR, { options: "threads=2" });
  t.regex(output, /affine.parallel[^}]*memref.alloc\(\) : memref<3x8xf64>/);
  t.regex(JSON.stringify(decisions), /runs the 2 iterations before it again/);
});

test("each thread has a scratch row, unless a row needs the one before", (t) => {
  t.regex(edited(t, SCRATCH, { options: "threads=2" }).output, /affine.parallel[^}]*memref.alloc/);
  const keeping = SCRATCH.replace(
    "affine.for %i",
    "affine.for %s = 0 to 8 { %z = arith.constant 0.5 : f64\naffine.store %z, %T[%s] : memref<8xf64> }\naffine.for %i",
  ).replace("%A[%i, 0] : memref<24x8xf64>", "%T[%j] : memref<8xf64>");
  t.false(edited(t, keeping, { options: "threads=2" }).taken.has("chunk"));
});

test("parallel loops stay parallel, and each iteration allocates its own row", (t) => {
  const text = withTemporaries(
    { A: "24x11xf64", R: "24x8xf64", T: "24x8xf64" },
    (over("x", 24, 8, `T[@, #] = ${HEAVY("@")};`) + over("y", 24, 8, "R[@, #] = T[@, #] T[@, 7 - #] T[@, 0];")).replace(
      /for ([xy]) /g,
      "pfor $1 ",
    ),
  );
  t.regex(edited(t, text).output, /affine.parallel[^}]*memref.alloc\(\) : memref<1x8xf64>/);
});

test("rows that a loop walks down are padded, if they would fall into few sets of the cache", (t) => {
  const text = withTemporaries(
    { A: "32x35xf64", R: "32x32xf64", T: "32x32xf64" },
    over("x", 32, 32, `T[@, #] = ${HEAVY("@")};`) + over("y", 32, 32, "R[@, #] = T[#, @] T[@, #] T[31 - @, #];"),
  );
  t.deepEqual(edited(t, text).allocations, ["32x34xf64"]);
});

test("a buffer takes over the memory of one that is done with, and of no other", (t) => {
  const size = "8x8xf64";
  const product = (name, to, from) =>
    over(`${name}0`, 8, 8, `${to}[@, #] = 0.5;`) +
    over(name, 8, 8, `for k 0 8 { ${to}[@, #] = ${from}[k, @] ${from}[#, k] ${to}[@, #]; }`);
  const buffers = { A: size, R: size, T: size, U: size, T2: size };
  const body = product("a", "T", "A") + product("b", "U", "T") + product("c", "T2", "U") + product("d", "R", "T2");
  t.is(edited(t, withTemporaries(buffers, body), { parameters: {} }).allocations.length, 2);
  t.is(edited(t, withTemporaries(buffers, body + product("e", "A", "T")), { parameters: {} }).allocations.length, 3);
});

test("a user's violation or charge against fusion or contraction is obeyed", (t) => {
  const apart = edited(t, BLUR, { rules: 'violation("apart", A) :- fused(A, _).' });
  t.deepEqual([apart.allocations, apart.taken.has("fuse")], [["26x8xf64"], false]);
  t.regex(apart.declined, /it has the violation "apart"/);
  const priced = (price) =>
    edited(t, BLUR, { rules: `charge("whole", M, ${price}) :- contracted(M). weight("whole", 1, 1).` }).allocations;
  t.deepEqual([priced(1), priced(1e9)], [["3x8xf64"], ["26x8xf64"]]);
});

slow("queries see the fusion and the contraction, and prove each step", (t) => {
  const settings = Object.entries(SHRUNKEN).map(([name, value]) => `--set=${name}=${value}`);
  const ask = (...args) =>
    loopwright(["query", "-affine-loop-optimize", ...settings, "-", ...args], { input: BLUR }).stdout;
  t.regex(ask("contracted(M)"), /\(T\)/);
  t.regex(ask("fused(A, B), loop_name(A, X), loop_name(B, Y)"), /X = "x", .*Y = "y"/);
  t.regex(ask('taken_step("contract", Why)', "--proof"), /function\/contraction\.dl[^]*function\/lifetimes\.dl/);
});
