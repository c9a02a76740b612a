/** Regions of MLIR and Fortran, on their way out as OpenScop and back in. */
import test from "ava";
import { optimize } from "#dist/index.js";
import { printScops } from "#dist/languages/openscop/print.js";
import { changeInResults, checkTransform } from "../support/compare.js";
import { kernel } from "../support/kernel.js";
import { fromScop, pointsOf, scopsIn } from "../support/scops.js";
import { long, scaled } from "../support/suites.js";

const exported = (text, passes = "", options = {}) => optimize(text, { ...options, passes, emit: "openscop" }).output;
const imported = (text, scop, options = {}) => optimize(text, { ...options, import: { name: "new.scop", text: scop } });

for (const passes of [
  "affine-loop-interchange{guards non-rectangular reverse=force skew=force}",
  "affine-loop-optimize{tile-size=3 time-tile-size=2 fuse=force}",
])
  long(`random programs keep their results, exported after ${passes} and imported`, (t) => {
    let moved = 0;
    const { changed, failure } = checkTransform(
      (text) => {
        const scop = exported(text, passes);
        const { output, diagnostics } = imported(text, scop);
        if (!output) throw new Error(diagnostics[0].message);
        moved += Number(scop !== exported(text));
        return output;
      },
      { count: scaled(120) },
    );
    t.is(failure, undefined);
    t.true(moved > changed / 8);
  });

const GRID = "?x?xf64";
const PRODUCT = kernel(
  { n: "index", A: GRID, B: GRID, C: GRID },
  "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }",
);
const CALL = { args: ["19"], dims: Array(6).fill(19) };

test("an export has the source's statements, and the order that the pass leaves", (t) => {
  const [before, after] = ["", "affine-loop-interchange"].map((passes) => exported(PRODUCT, passes));
  t.deepEqual(pointsOf(scopsIn(before)[0], [2]).slice(0, 3), ["0 0 0 0", "0 0 0 1", "0 0 1 0"]);
  t.deepEqual(pointsOf(scopsIn(after)[0], [2]).slice(0, 3), ["0 0 0 0", "0 0 1 0", "0 0 0 1"]);
  t.regex(fromScop(after, { emit: "c" }).output, /C\[i\]\[j\] = .*B\[k\]\[j\] \* A\[i\]\[k\]/);
});

test("later stages add registers and vectors to imported tiles, and keep their order", (t) => {
  const scop = optimize(PRODUCT, {
    emit: "openscop",
    schedule: { name: "s", text: "function kernel\ntile j 64, i 64, k 64" },
  }).output;
  const { output, decisions } = imported(PRODUCT, scop, { passes: "affine-loop-optimize" });
  const taken = decisions[0].steps.flatMap(({ step, taken }) => (taken ? step : []));
  t.true(taken.includes("jam") && taken.includes("vectorize") && !taken.includes("tile"), `${taken}`);
  t.is(changeInResults(PRODUCT, output, CALL), undefined);
});

test("an imported order stays, though the model prefers another", (t) => {
  const text = kernel({ n: "index", A: GRID, B: GRID }, "for i 0 n { for j 0 n { A[i, j] = B[i, j]; } }");
  const scop = optimize(text, {
    emit: "openscop",
    schedule: { name: "s", text: "function kernel\norder j, i" },
  }).output;
  const { decisions } = imported(text, scop, { passes: "affine-loop-optimize{jam=0 vectorize=0}" });
  t.deepEqual(
    decisions.map(({ status }) => status),
    ["kept"],
  );
});

/** The first scop, with its times in the opposite direction. */
function backward(text) {
  const [scop] = scopsIn(text);
  const turned = (part) => ({
    ...part,
    rows: part.rows.map((row) => row.map((factor, at) => (at > 0 && at <= part.outputs ? -factor : factor))),
  });
  const statements = scop.statements.map((statement) => ({
    ...statement,
    relations: statement.relations.map((each) =>
      each.type === "SCATTERING" ? { ...each, parts: each.parts.map(turned) } : each,
    ),
  }));
  return printScops([{ ...scop, statements }]);
}

const FORTRAN = { language: "fortran", fileName: "k.f90" };
const copying = (declaration) =>
  `subroutine f(n, a, b)\n${declaration}\ndo j = 1, n\ndo i = 1, n\na(i, j) = b(i, j)\nend do\nend do\nend\n`;

test("a schedule that breaks a dependence is refused in the source's names, with a witness", (t) => {
  const [{ message, location }] = imported(PRODUCT, backward(exported(PRODUCT))).diagnostics;
  t.regex(
    message,
    /reverses a dependence: C\[i, j\].* with n = 2, iteration \(i = 0, j = 0, k = 0\) .* later \(i = 0, j = 0, k = 1\)/,
  );
  t.is(location.sourceLine, "SCATTERING");
});

test("Fortran gets an imported schedule behind its tests", (t) => {
  const text = copying("real(8) a(n, n), b(n, n)");
  t.regex(
    imported(text, backward(exported(text, "", FORTRAN)), FORTRAN).output,
    /do c2 = -n, -1[^]*a\(-c4,-c2\) = b\(-c4,-c2\)/,
  );
});

test("what may overlap in the source still may in the export", (t) => {
  const isFree = (scop) => fromScop(scop, { import: { name: "new.scop", text: backward(scop) } }).output !== undefined;
  t.true(isFree(exported(copying("real(8) a(n, n), b(n, n)"), "", FORTRAN)));
  t.true(isFree(exported(copying("real(8) a(n + 1, n), b(m, n)").replace("(n, a", "(m, n, a"), "", FORTRAN)));
  t.false(isFree(exported(copying("real(8), pointer :: a(:, :), b(:, :)"), "", FORTRAN)));
  const text = kernel({ A: "8x8xf64", B: "8x8xf64" }, "for i 0 8 { for j 0 8 { A[i, j] = B[i, j]; } }");
  t.true(isFree(exported(text)));
  t.false(isFree(exported(text, "", { parameters: { arguments_may_alias: 1 } })));
});

test("a file with fewer scops schedules only the regions that they match", (t) => {
  const first = kernel({ A: "8x8xf64" }, "for i 0 8 { for j 0 8 { A[i, j] = A[j, i]; } }", { name: "first" });
  const { output } = imported(first + PRODUCT, exported(PRODUCT, "affine-loop-interchange"));
  t.is(
    output.split("func.func")[1].trim().split("return")[0],
    optimize(first, { passes: "" }).output.split("func.func")[1].trim().split("return")[0],
  );
  t.regex(imported(first, exported(PRODUCT)).diagnostics[0].message, /does not match @first/);
});

test("results of one loop that are used later keep their one name", (t) => {
  const text = `func.func @kernel(%A: memref<8xf64>, %x: f64) -> (f64, f64) {
    %r:2 = affine.for %i = 0 to 8 iter_args(%a = %x, %b = %x) -> (f64, f64) {
      %v = affine.load %A[%i] : memref<8xf64>
      %s = arith.subf %v, %b : f64
      affine.yield %s, %a : f64, f64
    }
    return %r#0, %r#1 : f64, f64
  }`;
  const { output } = imported(text, exported(text), { preserveSource: true });
  t.notRegex(output, /iter_args|affine\.apply/);
  t.is(changeInResults(text, output, { args: ["1.5"], dims: [] }), undefined);
});

test("a body has the parameters' names, and computes in the widths of its ops", (t) => {
  const text = `func.func @kernel(%A: memref<?xi64>, %n: i32) {
    %size = arith.index_cast %n : i32 to index
    %big = arith.constant 100000 : i64
    affine.for %i = 0 to %size {
      %exp = arith.muli %big, %big : i64
      affine.store %exp, %A[%i] : memref<?xi64>
    }
    return
  }`;
  t.regex(exported(text), /A\[i\] = 100000LL \* 100000LL;/);
  t.regex(exported(copying("real(8) a(n, n), b(n, n)").replace("= b(i, j)", "= n"), "", FORTRAN), /= \(double\)n;/);
});
