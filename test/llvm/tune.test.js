import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { COMMAND, loopwright, temporaryFolder } from "../support/command.js";
import { tool } from "./support/tools.js";

const PRODUCT = `void product(int n, double *restrict c, const double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
`;

function project(t) {
  const cwd = temporaryFolder(t);
  mkdirSync(join(cwd, "tmp"));
  writeFileSync(join(cwd, "k.c"), PRODUCT);
  return { cwd, env: { ...process.env, CC: "gcc", CFLAGS: "-O1", TMPDIR: join(cwd, "tmp") } };
}

test.serial("tune tries other schedules, and the launcher applies its script", (t) => {
  const options = project(t);
  const { status, stderr } = loopwright(
    ["tune", "k.c", "--size", "n=120", "--time-limit", "20", "-o", "k.schedule"],
    options,
  );
  t.is(status, 0, stderr);
  t.regex(stderr, /the source as it is: [^]*@product: .* best of \d+, with --size n=120/);
  const built = loopwright(["compile", "--remarks", "--schedule", "k.schedule", "gcc", "-O1", "-c", "k.c"], options);
  t.is(built.status, 0);
  t.notRegex(built.stderr, /warning/);
  t.regex(readFileSync(join(options.cwd, "k.schedule"), "utf8"), /^function product$/m);
  t.deepEqual(readdirSync(options.env.TMPDIR), []);
});

test.serial("Ctrl-C writes the best so far, and leaves nothing behind", async (t) => {
  const options = project(t);
  const child = spawn(
    process.execPath,
    [COMMAND, "tune", "k.c", "--size", "n=120", "--time-limit", "3000", "-o", "k.schedule"],
    options,
  );
  await once(child.stderr, "data");
  child.kill("SIGINT");
  t.deepEqual(await once(child, "exit"), [130, null]);
  t.regex(readFileSync(join(options.cwd, "k.schedule"), "utf8"), /^ {2}vectorize j /m);
  t.deepEqual(readdirSync(options.env.TMPDIR), []);
});

test.serial("a call that outlasts the time limit leaves the model's schedule", (t) => {
  const { status, stdout } = loopwright(["tune", "k.c", "--size", "n=4000", "--time-limit", "3"], project(t));
  t.is(status, 0);
  t.regex(stdout, /^\/\/ @product: (not timed|one call takes too long)[^]*vectorize j /);
});

test.serial("a size may be for any one function, and a run that can time none keeps the old script", (t) => {
  const options = project(t);
  writeFileSync(join(options.cwd, "k.c"), PRODUCT + PRODUCT.replace("product", "other").replace(/\bn\b/g, "m"));
  const tune = (size, seconds) =>
    loopwright(["tune", "k.c", "--size", size, "--time-limit", seconds, "-o", "k.schedule"], options);
  t.notRegex(tune("n=60,m=50", "4").stderr, /warning|error/);
  const script = readFileSync(join(options.cwd, "k.schedule"), "utf8");
  // These fail at once. The long limit is so that they do not run out of time first on a busy machine.
  for (const size of ["q=60", "4000000"]) t.is(tune(size, "600").status, 1, size);
  t.is(tune("n=60,m=50", "0.01").status, 1);
  t.is(readFileSync(join(options.cwd, "k.schedule"), "utf8"), script);
});

test.serial("a function that does not link leaves the others to be tuned", (t) => {
  const options = project(t);
  const unlinked = PRODUCT.replace("product", "noisy").replace(/}\n$/, "void note(int); note(n); }\n");
  writeFileSync(join(options.cwd, "k.c"), unlinked + PRODUCT);
  const { status, stdout, stderr } = loopwright(["tune", "k.c", "--size", "n=60", "--time-limit", "15"], options);
  t.is(status, 0, stderr);
  t.regex(stderr, /warning: .*cannot build the function/);
  t.regex(stdout, /^\/\/ @product: .*best of/m);
});

test.serial("a script that cannot be written is refused before the search", (t) => {
  for (const output of ["tmp", "none/k.schedule"]) {
    const { status, stderr } = loopwright(["tune", "k.c", "--time-limit", "3000", "-o", output], project(t));
    t.is(status, 1);
    t.regex(stderr, /^loopwright: error: cannot write/);
  }
});

/** It has to be raised, calls the C library, and returns its results through memory. */
const RETURNING = `func.func private @elsewhere()
func.func private @cbrtf(f32) -> f32
func.func @unused() {
  func.call @elsewhere() : () -> ()
  return
}
func.func @main(%n: index, %x: f32, %A: memref<?x?xf32>) -> (memref<?x?xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %n step %c1 {
    scf.for %i = %c0 to %n step %c1 {
      %a = memref.load %A[%i, %j] : memref<?x?xf32>
      %b = arith.mulf %a, %x : f32
      memref.store %b, %A[%i, %j] : memref<?x?xf32>
    }
  }
  %root = func.call @cbrtf(%x) : (f32) -> f32
  return %A, %root : memref<?x?xf32>, f32
}
`;
/** The model is held to the slow order, so that the first other schedule wins. */
const ONE_BAD_ORDER = 'weight("swap", 0, 1).\n';

/** Tunes MLIR with only these of LLVM's tools, which are scripts that stand before the real ones. */
function tuneMlir(t, scripts) {
  const options = project(t);
  const bin = join(options.cwd, "bin");
  mkdirSync(bin);
  for (const name of ["gcc", "as", "ld", "sed"]) symlinkSync(join("/usr/bin", name), join(bin, name));
  for (const [name, line] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${line}\nexec "${tool(name)}" "$@"\n`, { mode: 0o755 });
  writeFileSync(join(options.cwd, "k.mlir"), `module { module {\n${RETURNING}} }\n`);
  writeFileSync(join(options.cwd, "bad.dl"), ONE_BAD_ORDER);
  const flags = ["--target", "bad.dl", "--size", "n=2048", "--time-limit", "600", "-affine-loop-interchange=raise=1"];
  const result = loopwright(["tune", "k.mlir", ...flags], { ...options, env: { ...options.env, PATH: bin } });
  t.is(result.status, 0, result.stderr);
  return result;
}

test.serial("a schedule for MLIR is kept if it also wins through LLVM's tools", (t) => {
  const { stdout, stderr } = tuneMlir(t, { "mlir-opt": "", "mlir-translate": "", clang: "" });
  t.notRegex(stderr, /note:|warning:/);
  t.regex(stdout, /^ {2}order i, j$/m);
});

test.serial("a schedule that wins only as C is not kept", (t) => {
  // This mlir-opt exchanges the subscripts, and with them the fast order and the slow one.
  const swapsBack = `sed -i -E 's/\\[(%arg[34]), (%arg[34])\\]/[\\2, \\1]/' "$2"`;
  const { stdout, stderr } = tuneMlir(t, { "mlir-opt": swapsBack, "mlir-translate": "", clang: "" });
  t.regex(stderr, /through mlir-opt, though faster as C/);
  t.notRegex(stdout, /order i, j/);
});

test.serial("without LLVM's tools, MLIR is timed as C, and a note says so", (t) => {
  const { stdout, stderr } = tuneMlir(t, {});
  t.regex(stderr, /note: schedules are timed only as C, since 'mlir-opt' is not on the PATH/);
  t.regex(stdout, /timed only as C[^]*^ {2}order i, j$/m);
});
