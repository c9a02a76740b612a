import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { slow } from "../support/suites.js";

const emit = (input, ...flags) => loopwright(["--emit=c", ...flags], { input });

const M = "memref<800x800xf64>";
const copy = (from) => `
  func.func @copy(%A: ${M}, %B: ${M}) {
    affine.for %i = 1 to 800 {
      affine.for %j = 1 to 800 {
        %a = affine.load ${from} : ${M}
        affine.store %a, %B[%i, %j] : ${M}
      }
    }
    return
  }`;

const threadedIn = ({ stdout }) =>
  [...stdout.matchAll(/omp parallel for.*\s+for \(int64_t (\w+)/g)].map(([, name]) => name);

test("the pragma stands on the outermost loop that carries no dependence", (t) => {
  t.deepEqual(threadedIn(emit(copy("%A[%i, %j]"))), ["i"]);
  t.deepEqual(threadedIn(emit(copy("%B[%i - 1, %j]"), "--set", "least_forked_ops=1000")), ["j"]);
  t.deepEqual(threadedIn(emit(copy("%B[%j, %i - 1]"), "--set", "arguments_may_alias=1")), []);
});

slow("a loop with little work gets no pragma, unless it is declared parallel", (t) => {
  const inner = copy("%B[%i - 1, %j]");
  t.deepEqual(threadedIn(emit(inner)), []);
  t.deepEqual(threadedIn(emit(copy("%A[%i, %j]").replaceAll("to 800", "to 8"))), []);
  const declared = (text) => text.replace("for %j = 1 to 800", "parallel (%j) = (1) to (800)");
  t.deepEqual(threadedIn(emit(declared(inner))), ["j"]);
  t.deepEqual(threadedIn(emit(declared(copy("%A[%i, %j]")))), ["j"]);
});

slow("where sizes are open, the pragma asks whether there is enough work", (t) => {
  const open = (from) => copy(from).replace("%B:", "%n: index, %B:").replaceAll("1 to 800", "0 to %n");
  const pragmas = (text) => emit(text, "--set", "least_forked_ops=20000").stdout.match(/#pragma omp.*/g);
  const expected = ["#pragma omp parallel for if ((double)(n) * (double)(n) >= 10000)"];
  t.deepEqual(pragmas(open("%A[%i, %j]")), expected);
  t.deepEqual(pragmas(open("%A[%i, %j]").replace("%j = 0 to %n", "%j = 0 to affine_map<(d) -> (d)>(%i)")), expected);
  t.is(pragmas(open("%B[%i - 1, %j]")), null);
});

slow("register tiles get threads only from the pass", (t) => {
  const tiled = (options) => loopwright([`-affine-loop-optimize=${options}`, "--emit=c", "examples/matmul.mlir"]);
  t.deepEqual(threadedIn(tiled("threads=1")), []);
  t.not(threadedIn(tiled("threads=2")).length, 0);
});

slow("arguments are restrict only while they are taken to be distinct", (t) => {
  const text = copy("%A[%i, %j]");
  const caller = `func.func @same(%A: ${M}) { func.call @copy(%A, %A) : (${M}, ${M}) -> ()\n return }`;
  t.regex(emit(text).stdout, /void copy\(double \*restrict A, double \*restrict B\)/);
  t.regex(emit(text, "--set", "arguments_may_alias=1").stdout, /void copy\(double \*A, double \*B\)/);
  t.regex(emit(text + caller).stdout, /void copy\(double \*A, double \*B\)/);
});

slow("a threaded body is a function, whose pointers are restrict unless one may come from another", (t) => {
  const headWith = (line, ...flags) => {
    const text = copy("%T[%i, %j]").replace(") {", `, %c: i1) {\n%T = ${line} : ${M}`);
    const { stdout } = emit(text.replace("for %i = 1 to 800", "parallel (%i) = (1) to (800)"), ...flags);
    t.regex(stdout, /omp parallel for\n.*\n +lw_copy_body1\(B, T, i\);/);
    return /static void lw_copy_body1\((.*), int64_t i\)/.exec(stdout)[1];
  };
  t.is(headWith("memref.alloc()"), "double *restrict B, double *restrict T");
  t.is(headWith("memref.alloca()", "--set", "arguments_may_alias=1"), "double *B, double *restrict T");
  t.is(headWith("arith.select %c, %A, %B"), "double *B, double *T");
});

slow("a memref has one more parameter for each thing that its type leaves open", (t) => {
  const { stdout } = emit("func.func @f(%A: memref<?x8xf32, strided<[?, 1], offset: ?>>) { return }");
  t.regex(stdout, /f\(float \*restrict A, int64_t A_offset, int64_t A_size0, int64_t A_stride0\)/);
});

slow("names and messages stay text", (t) => {
  const file = join(temporaryFolder(t), "a\n#error\\");
  writeFileSync(file, String.raw`func.func @"f(); int g"(%int: i1) { cf.assert %int, "\22); ??/\0A"` + "\n return }");
  const { stdout } = loopwright(["--emit=c", file]);
  t.regex(stdout, /^\/\/ .*a_#error_\n/);
  t.true(stdout.includes("void f____int_g(_Bool int_) {"));
  t.true(stdout.includes(String.raw`lw_fail("\042); \077\077/\012");`));
});

test("an op that cannot be written is an error at its place, and leaves no file", (t) => {
  const output = join(temporaryFolder(t), "out.c");
  const { status, stderr } = emit('func.func @f() {\n  "my.op"() : () -> ()\n  return\n}', "-o", output);
  t.is(status, 1);
  t.regex(stderr, /^<stdin>:2:3: error: cannot write 'my.op' as C\n/);
  t.false(existsSync(output));
});

test("another language, or C with --preserve-source, is refused", (t) => {
  t.regex(loopwright(["--emit=pascal"]).stderr, /mlir, c/);
  t.regex(loopwright(["--emit=fortran"]).stderr, /MLIR cannot be written as Fortran/);
  t.regex(emit("", "--preserve-source").stderr, /error: --preserve-source writes MLIR/);
});
