/** What the passes and the writer make of array statements. */
import { readFileSync } from "node:fs";
import test from "ava";
import { explain, optimize, schedule } from "#dist/index.js";
import { overRows, inSubroutine, readFortran, writtenFor } from "./support.js";

const [RANK_ONE, FORTRAN] = [readFileSync("examples/rank-one.f90", "utf8"), { language: "fortran" }];

test("rank-one updates are read with a temporary, and come out as three loops with none", (t) => {
  t.regex(readFortran(RANK_ONE).mlir, /memref\.alloc/);
  const written = writtenFor(RANK_ONE);
  t.regex(written, /(do [ijk] = 1, n\n){3}A\(i,j\) = A\(i,j\) \+ B\(i,k\) \* C\(k,j\)\n/);
  t.notRegex(written, /allocat/);
});

test("by default they are tiled, and the script of that gives the same bytes", (t) => {
  const { output, decisions } = optimize(RANK_ONE, FORTRAN);
  const taken = decisions.flatMap(({ steps = [] }) => steps.flatMap(({ step, taken }) => (taken ? step : [])));
  for (const step of ["inline", "tile", "jam", "vectorize"]) t.true(taken.includes(step), step);
  const { script } = schedule(RANK_ONE, FORTRAN);
  t.is(optimize(RANK_ONE, { ...FORTRAN, schedule: { name: "script", text: script } }).output, output);
});

const NEED_NONE = {
  "read ahead of their stores": "a(1:n-1, :) = a(2:n, :)",
  "read behind them": "a(2:n, :) = a(1:n-1, :)",
  "are apart from them":
    "do k = 1, m\na(k+1:n, k+1:m) = a(k+1:n, k+1:m) - spread(a(k+1:n, k), 2, m-k) * a(k, k)\nend do",
};

for (const [name, body] of Object.entries(NEED_NONE)) {
  test(`sections that ${name} need no temporary`, (t) => {
    const written = writtenFor(inSubroutine(body));
    t.regex(written, /^a\(.*= a\(/m);
    t.notRegex(written, /allocat/);
  });
}

test("a temporary that is needed stays, and explain says why", (t) => {
  const text = inSubroutine("a(1:n, 1:n) = transpose(a(1:n, 1:n))");
  t.regex(writtenFor(text, "affine-loop-optimize"), /allocate \(new_a/);
  const steps = explain(text, FORTRAN).nests.flatMap((nest) => nest.steps);
  t.regex(steps.find(({ step }) => step === "inline").reason, /a, which it reads, may be written/);
});

test("a division stays under the condition that guards it", (t) => {
  const where = (value) =>
    writtenFor(
      inSubroutine(`where (b /= 0)\na = ${value}\nelsewhere\na = 0\nend where\nc = c + a`),
      "affine-loop-optimize",
    );
  t.regex(where("1 / b"), /^if \(.*\) then\n.*\/ b/m);
  t.regex(where("2 * b"), /lw_pick8\(2\.0d0 \* b/);
});

test("sums keep their parentheses", (t) => {
  t.regex(
    writtenFor(inSubroutine(overRows("a(i, j) = x + (b(i, j) + x); c(i, j) = (a(i, j) + x) + x"))),
    /\+ \(.* \+ .*\)[^]*\(.* \+ .*\) \+ /,
  );
});

test("lines are only added, in the file's own form and with its line ends", (t) => {
  const lines = RANK_ONE.replace(/^! /, "C ")
    .replace("* spread", "\n     &* spread")
    .split("\n")
    .map((line) => (/^(C| {5}&)/.test(line) ? line : `      ${line.trim()}`));
  const { output } = optimize(lines.join("\r\n"), { ...FORTRAN, fileName: "k.f" });
  const written = output.split("\r\n");
  t.true(written.length > 3 * lines.length);
  let at = 0;
  t.true(lines.every((line) => (at = written.indexOf(line, at) + 1) > 0));
  t.deepEqual(
    written.filter((line) => line.length > 72 || !/^([C!]| {5}[ &])/.test(line)),
    [],
  );
  t.is(optimize(output, { ...FORTRAN, fileName: "k.f" }).output, output);
});
