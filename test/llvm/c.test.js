/** Programs of C print the same with Loopwright as without, under gcc and clang. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { explain, optimize, schedule } from "#dist/index.js";
import { randomC } from "../support/c/programs.js";
import { loopwright } from "../support/command.js";
import { COMMAND, compilerNamed, inFolder, outputsOf, SANITIZERS, wayNumber } from "./support/c-programs.js";
import { corpusPath, mlirOpt } from "./support/tools.js";

const traps = corpusPath("c", "traps");

for (const [at, name] of readdirSync(traps).entries()) {
  // Each compiler has half of the traps under its sanitizers, and the others with its best vectors.
  test.serial(`${name} prints the same through the launcher`, async (t) => {
    const ways = ["gcc", "clang"].map((compiler, which) => ({
      compiler,
      flags: ["-iquote", traps, ...((at + which) % 2 ? ["-O1", ...SANITIZERS] : ["-O2", "-march=native"])],
      way: "launcher",
    }));
    const text = readFileSync(join(traps, name), "utf8");
    for (const { expected, actual } of await Promise.all(ways.map((way) => outputsOf(text, way))))
      t.is(actual, expected);
  });
}

test.serial("random programs print the same, and their new loops run", async (t) => {
  let runs = 0;
  for (let number = 0; number < 5; number++) {
    const { expected, actual, fastRuns } = await outputsOf(randomC(6 * number, 6), wayNumber(number));
    t.is(actual, expected);
    runs += fastRuns;
  }
  t.true(runs > 20);
});

test.serial("a written file declares no scratch memory that its loops leave unused", async (t) => {
  const { expected, actual, regions } = await outputsOf(randomC(20_000, 5), wayNumber(4000));
  t.is(actual, expected);
  t.true(regions > 0);
});

test.serial("a written file sets no variable that its loops leave unread", async (t) => {
  for (const seed of [1351, 1358]) {
    const { expected, actual, regions } = await outputsOf(randomC(seed), wayNumber(2));
    t.is(actual, expected);
    t.true(regions > 0);
  }
});

const SQUARE = `#include <stdio.h>
#ifndef N
#define N 120
#endif
static double a[N][N], c[N][N]; /* caf\xE9 */
static int square(void)
{
\tfor (int j = 0; j < N; j++) /* for ; } */
\t\tfor (int i = 0; i < N; i++)
\t\t\tc[i][j] += a[i][j] * 2 + j;
\treturn __LINE__;
}
int main(void) { int line = square(); printf("%d %g\\n", line, c[N - 1][N - 1]); return 0; }
`;

const isWithin = (lines, more) => {
  let at = 0;
  return lines.every((line) => (at = more.indexOf(line, at) + 1) > 0);
};

test.serial("a rewritten file keeps its bytes and its lines, and under another size runs the source's loops", (t) => {
  const text = `\xEF\xBB\xBF${SQUARE.replaceAll("\n", "\r\n")}`;
  const { read, run, ours } = inFolder(t, { "k.c": text });
  t.is(ours("-affine-loop-optimize", "k.c", "-o", "fast.c").stderr, "");
  t.regex(read("fast.c"), /lw_square_loops/);
  t.true(isWithin(text.split("\n"), read("fast.c").split("\n")));
  t.notRegex(read("fast.c"), /[^\r]\n/);
  for (const [compiler, size] of [
    ["gcc", 120],
    ["clang", 120],
    ["gcc", 150],
    ["clang", 31],
  ]) {
    t.is(run(compilerNamed(compiler), "-O2", "-Wall", "-Werror", `-DN=${size}`, "fast.c").stderr, "");
    t.is(run("./a.out").stdout, `11 ${size - 1}\n`);
  }
  t.is(ours("-affine-loop-optimize", "fast.c").stdout, ours("fast.c").stdout);
});

test.serial("the launcher leaves the compiler's messages, dependencies and names, and no file of its own", (t) => {
  const { cwd, read, run, ours } = inFolder(t, {
    "k.c": SQUARE.replace("int line", "int unused, line"),
    "bad.c": `${SQUARE} int x = ;`,
  });
  for (const compiler of ["gcc", compilerNamed("clang")]) {
    const args = ["-Wall", "-g", "-O2", "-MMD", "-c", "k.c"];
    const [plain, dependencies] = [run(compiler, ...args), read("k.d")];
    t.like(ours("compile", compiler, ...args), { status: 0, stderr: plain.stderr });
    t.is(read("k.d"), dependencies);
    t.regex(read("k.o"), /lw_square_loops/);
    t.false(read("k.o").includes(join(cwd, "tmp")));
    t.notRegex(read("k.o"), /k\.i\b/);
    t.like(ours("compile", compiler, "-c", "bad.c"), { status: 1, stderr: run(compiler, "-c", "bad.c").stderr });
  }
  t.deepEqual(readdirSync(join(cwd, "tmp")), []);
});

test.serial("if the compiler refuses the new text, the source is compiled, with one line", (t) => {
  const picky = 'case "$*" in *cpp-output*) echo "error: no" >&2; rm -f a.out; exit 1;; esac; exec gcc "$@"';
  const { run, ours } = inFolder(t, { "k.c": SQUARE, picky: `#!/bin/sh\n${picky}\n` });
  run("chmod", "+x", "picky");
  const { status, stderr } = ours("compile", "./picky", "k.c");
  t.regex(stderr, /^loopwright: warning: k\.c is compiled as it is written: .*\n$/);
  t.deepEqual([status, run("./a.out").stdout], [0, "11 119\n"]);
});

test.serial("without scratch memory, the source's loops run", (t) => {
  const main = `#include <stdio.h>
    #include "${join(process.cwd(), "examples/product.c")}"
    void progress(int column) { (void)column; }
    static int asked;
    void *__wrap_malloc(unsigned long bytes) { asked += bytes > 0; return 0; }
    double a[99 * 99], c[99 * 99];
    int main(void) { a[0] = 3; product(99, 99, 99, a, 99, a, 99, c, 99); printf("%g %d", c[0], *(volatile int *)&asked); }`;
  const { run, ours } = inFolder(t, { "k.c": main });
  t.is(ours("compile", "gcc", "-std=gnu99", "-O1", "k.c", "-Wl,--wrap=malloc").stderr, "");
  t.is(run("./a.out").stdout, "9 1");
});

test.serial("make builds in parallel with a script, whose stale line is a warning", (t) => {
  const script = "function elsewhere\n  order a, b\nfunction square\n  order i, j\nfunction stale\n  order i, z\n";
  const makefile = "all: k.o old.o\n";
  const { read, run } = inFolder(t, {
    "k.c": SQUARE,
    "old.c": SQUARE.replaceAll("square", "stale"),
    script,
    Makefile: makefile,
  });
  const { status, stderr } = run("make", "-j2", `CC=${process.execPath} ${COMMAND} compile --schedule script gcc`);
  t.is(status, 0);
  t.regex(stderr, /^script:6:\d+: warning: there is no loop 'z'[^]*not used for stale in old\.c; edit it/);
  for (const name of ["k.o", "old.o"]) t.regex(read(name), /lw_\w+_loops/);
});

test.serial("the library optimizes C, explains it, and takes its own script back", (t) => {
  const [text, options] = [readFileSync("examples/product.c", "utf8"), { language: "c" }];
  const { output } = optimize(text, options);
  t.regex(output, /lw_product_loops/);
  const { script } = schedule(text, options);
  t.is(optimize(text, { ...options, schedule: { name: "script", text: script } }).output, output);
  const { nests, raising } = explain(text, options);
  t.true(nests[0].tested.includes("a and c do not overlap"));
  t.like(raising[0], { line: 18, faultLine: 19, function: "column_sums" });
});

test.serial("MLIR of C is valid, and its arguments may still overlap", async (t) => {
  const { stdout } = loopwright(["--emit=mlir", "examples/product.c"]);
  await t.notThrowsAsync(mlirOpt(stdout));
  const changes = (text) =>
    optimize(text, { passes: "affine-loop-optimize" }).decisions.some(({ steps }) =>
      steps?.some(({ step, taken }) => taken && step === "pack"),
    );
  t.deepEqual([changes(stdout), changes(stdout.replace("loopwright.may_overlap, ", ""))], [false, true]);
});

test.serial("a stale line costs only its own function", (t) => {
  const other = "void other(void) { for (int j = 0; j < N; j++) for (int i = 0; i < N; i++) c[i][j] += a[i][j]; }\n";
  const script = "function square\n  order i, z\nfunction other\n  order i, j\n";
  const { ours } = inFolder(t, { "k.c": SQUARE + other, script });
  const { status, stderr } = ours("compile", "--remarks", "--schedule", "script", "gcc", "-c", "k.c");
  t.is(status, 0);
  t.regex(stderr, /not used for square in k\.c[^]*k\.c:14:.*the script says so/);
});

test.serial("a macro in #pragma pack keeps its meaning", (t) => {
  const packed = (size) =>
    `#define P 1\n#pragma pack(push, ${size})\nstruct s { char c; double d; };\n#pragma pack(pop)\n`;
  for (const size of ["P", "1"]) {
    const { read, run, ours } = inFolder(t, { "k.c": packed(size) + SQUARE.replace("__LINE__", "sizeof(struct s)") });
    const { stderr } = ours("compile", compilerNamed("clang"), "-w", "k.c");
    t.is(run("./a.out").stdout, "9 119\n");
    t.is(/may name a macro/.test(stderr), size === "P");
    t.is(/lw_square_loops/.test(read("a.out")), size === "1");
  }
});

test.serial("C89 with a 32-bit long is not compiled as C99", (t) => {
  const text =
    "void f(int n, float *a) { int i, j; for (j = 0; j < n; j++) for (i = 0; i < n; i++) a[i * n + j] += 1; }\n";
  const { read, ours } = inFolder(t, { "k.c": text });
  const isRewritten = (standard) => {
    ours("compile", compilerNamed("clang"), "--target=i686-linux-gnu", "-msse2", "-mfpmath=sse", standard, "-S", "k.c");
    return /lw_f_loops/.test(read("k.s"));
  };
  t.deepEqual(["-std=c89", "-std=c99"].map(isRewritten), [false, true]);
});
