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

test("a tile of registers is one loop over lanes around its own loop, except for flang", (t) => {
  const text = inSubroutine(`do k = 1, m\n${overRows("a(i, j) = a(i, j) + b(i, k) * c(k, j)")}\nend do`);
  const around = /do lane = 0, 3\n(held\w* = v\w*\(lane\)\n){8,}do k = /;
  t.regex(writtenFor(text, "affine-loop-optimize"), around);
  const { output } = optimize(text, { language: "fortran", passes: "affine-loop-optimize", compiler: ["flang"] });
  t.regex(output, /NOVECTOR\n *do k = /);
});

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

for (const [fileName, margin] of [
  ["k.f90", ""],
  ["k.f", "      "],
])
  test(`a written ${fileName} that has been edited is written again from its own statements`, (t) => {
    const written = (text) => optimize(text, { ...FORTRAN, fileName }).output;
    const body = `${overRows("y = b(i, j)\nif (y > 0) y = y * x\na(i, j) = y + 1")}\nx = y`;
    const source = inSubroutine(`! the user's own\n${body}`).replace(/^(?=\w)/gm, margin);
    const edited = written(source).replace("a(i, j) = y + 1", "a(i, j) = y + 2");
    t.regex(edited, /subroutine lw_f_loops/);
    t.is(written(edited), written(source.replace("y + 1", "y + 2")));
  });

test("a module that is not found gets a warning, and hides no name that is declared", (t) => {
  const run = (scale) =>
    optimize(inSubroutine(overRows(`a(i, j) = b(i, j) * ${scale}`), "use far\ninteger n, m, i, j"), FORTRAN);
  t.regex(run("x").output, /lw_f_loops/);
  t.regex(run("g").diagnostics[0].message, /g may come from the module far.*-I/);
});

test("an array that an assignment allocates takes its bounds from there, or stays out of the region", (t) => {
  const nest = `w = b\n${overRows("a(i, j) = w(i, j) * 2")}`;
  const guardOf = (body, other = "") =>
    /lw_f_test: block[^]*call lw_/.exec(
      optimize(inSubroutine(body, "real(8), allocatable :: w(:, :)") + other, FORTRAN).output,
    )[0];
  t.notRegex(guardOf(nest), /allocated/);
  const other = "subroutine g(n)\nreal(8), allocatable :: w(:, :)\nallocate (w(n, n))\nend\n";
  t.notRegex(guardOf(`${nest}\ncall h(w)`, other), /lbound\(w, 1, 8\) == 1/);
  t.regex(
    optimize(inSubroutine(`${nest}\ncall h(w)`, "real(8), allocatable :: w(:, :)"), FORTRAN).output,
    /w = b\n! Loopwright/,
  );
});

test("squares that are transposed run only where both loops fill one", (t) => {
  const text = inSubroutine("do j = 1, m\ndo i = 2, n\na(i, j) = a(i - 1, j) * b(i, j)\nend do\nend do");
  const { output } = optimize(text, FORTRAN);
  t.regex(output, /if \(\(lw_[nm] - \d+ < 0 \.or\. lw_[nm] - \d+ < 0\)/);
});
