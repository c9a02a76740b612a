import test from "ava";
import { emitC } from "#dist/emit/emit.js";
import { optimize } from "#dist/index.js";
import { read } from "#dist/ir/read.js";
import { loadRules } from "#dist/passes/rules.js";
import { kernel } from "../support/kernel.js";

const { database } = loadRules({ files: [], parameters: {}, stages: true });

function cOf(text) {
  const source = { name: "test.mlir", text };
  return emitC(read(source, { start: 0, end: text.length }).module, source, database).text;
}

test("a caller may pass a private global that is only declared", (t) => {
  const M = "memref<600x600xf32>";
  const shift = (initial) => `
    memref.global "private" @grid : ${M} ${initial}
    func.func @shift(%out: ${M}) {
      %grid = memref.get_global @grid : ${M}
      affine.for %x = 1 to 600 {
        affine.for %y = 0 to 599 {
          %v = affine.load %grid[%y + 1, %x - 1] : ${M}
          affine.store %v, %out[%y, %x] : ${M}
        }
      }
      return
    }`;
  const outermost = (text) => /affine.for \S+ = (\d)/.exec(optimize(text).output)[1];
  t.is(outermost(shift("")), "1");
  t.regex(cOf(shift("")), /extern float grid[^]*shift\(float \*out\)/);
  t.is(outermost(shift("= uninitialized")), "0");
  t.regex(cOf(shift("= uninitialized")), /static float grid[^]*shift\(float \*restrict out\)/);
});

test("what is defined under a name of the library is renamed, and what is declared is not", (t) => {
  const defined = ["div", "div_", "select", "rand_r", "sinf128", "stride"];
  const c = cOf(`${defined.map((name) => `func.func @${name}() { return }`).join("\n")}
    memref.global @stdout : memref<i32> = dense<0>
    func.func private @rand() -> i32`);
  t.deepEqual(c.match(/\w+(?=\(void\) \{)/g), ["div__2", "div_", "select_", "rand_r_", "sinf128_", "stride"]);
  t.regex(c, /int32_t stdout_\[[^]*extern int32_t rand\(void\)/);
});

test("a product gets a barrier only where something may be subtracted from it", (t) => {
  const hasBarrier = (lines) =>
    cOf(`func.func @f(%a: f64, %b: f64) -> f64 {
      %p = arith.mulf %a, %b : f64
      ${lines} : f64
      return %r : f64
    }`).includes("lw_unfused(a * b)");
  t.true(hasBarrier("%r = arith.subf %p, %a"));
  t.true(hasBarrier("%n = arith.negf %a : f64\n%r = arith.addf %p, %n"));
  t.false(hasBarrier("%r = arith.addf %p, %a"));
  t.false(hasBarrier("%r = arith.subf %a, %p"));
});

const counting = (flags, upper, step) =>
  cOf(`func.func @f(%A: memref<?xi32>, %n: i32) {
    %zero = arith.constant 0 : i32
    %most = arith.constant 100 : i32
    %step = arith.constant ${step} : i32
    scf.for %i = %zero to ${upper} step %step : i32 {
      %row = arith.muli %i, %n ${flags} : i32
      %at = arith.index_cast %row : i32 to index
      memref.store %i, %A[%at] : memref<?xi32>
    }
    return
  }`);

test("subscripts and counters wrap only where they can", (t) => {
  t.notRegex(counting("overflow<nsw>", "%n", 1), /uint/);
  t.notRegex(counting("overflow<nsw>", "%most", 3), /uint/);
  t.regex(counting("overflow<nsw>", "%n", 3), /for .*uint32_t/);
  t.regex(counting("", "%n", 1), /row = .*uint32_t/);
});

test("the loop around a short contiguous row is kept from clang's vectorizer, unless the row is a sum of floats", (t) => {
  const hinted = (length, statement, element = "f32") => {
    const buffers = { A: `30x${length}x${element}`, s: `30x${element}`, r: `${length}x${element}` };
    const c = cOf(kernel(buffers, `for i 0 30 { for j 0 ${length} { ${statement}; }}`));
    return [...c.matchAll(/(lw_no_\w+)\s+for \(int64_t (\w)/g)].map(([, macro, loop]) => `${macro} ${loop}`);
  };
  t.deepEqual(hinted(40, "A[i, j] = A[i, j] r[j]"), ["lw_no_vectors i"]);
  t.deepEqual(hinted(16, "r[j] = A[i, j] r[j]"), ["lw_no_vectors i", "lw_no_unrolling j"]);
  t.deepEqual(hinted(40, "s[i] = A[i, j] s[i]", "i32"), ["lw_no_vectors i"]);
  t.deepEqual(hinted(40, "s[i] = A[i, j] s[i]"), []);
  t.deepEqual(hinted(500, "A[i, j] = A[i, j] r[j]"), []);
  t.deepEqual(hinted(3, "A[i, j] = A[i, j] r[j]"), []);
});
