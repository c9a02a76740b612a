/** Corners of C and of its preprocessor, where a plausible reading is a wrong one. The compiler gives the right results. */
import test from "ava";
import { inFolder, outputsOf } from "./support/c-programs.js";

const NEST = "for (int j = 0; j < 128; j++) for (int i = 0; i < 128; i++)";
const program = (text, call) => `#include <stdio.h>
#include <string.h>
static double a[128][128], b[128][128];
${text}
int main(void) {
  double sum = 0;
  for (int at = 0; at < 128 * 128; at++) a[at / 128][at % 128] = at % 7;
  sum += ${call};
  for (int at = 0; at < 128 * 128; at++) sum += b[at / 128][at % 128];
  printf("%.17g\\n", sum);
  return 0;
}
`;

const PROGRAMS = {
  "a constant pointer whose address is taken": `static double *const first = a[0];
    static int f(void) { ${NEST} { double *const *at = &first; b[i][j] = a[i][j] + 1; (void)at; } return 0; }`,
  "an unsigned variable that is set to -1": `static int f(void) { size_t last = -1; ${NEST} if (i < last) b[i][j] = a[i][j]; return 0; }`,
  "an unsigned parameter that is given -1": `static void g(unsigned last) { ${NEST} if (i < last) b[i][j] = a[i][j]; }
    static int f(void) { g(-1); return 0; }`,
  "zeros for an array whose length is measured": `double w[(int)4.0];
    static int f(void) { ${NEST} { double t[sizeof w / sizeof *w] = {0}; t[1] += a[i][j]; b[i][j] = t[1]; } return 0; }`,
  "an enumeration between two nests": `enum { K = 1 };
    static int f(void) {
      ${NEST} b[i][j] = a[i][j];
      enum { K = 2 };
      ${NEST} b[i][j] += K;
      return K;
    }`,
  "a pointer to a member that reaches the next": `static struct { double x, y, z; } p[128];
    static int f(void) { ${NEST} { b[i][j] = p[i].y; memcpy(&p[i].x, a[j], 3 * sizeof(double)); } return 0; }`,
  "macros with the names of attributes": `#define noinline __attribute__((noinline))
    #define bytes 1
    #define aligned 2
    static noinline int f(void) { ${NEST} for (int k = 0; k < 128; k++) b[i][j] += a[i][k] * a[k][j]; return bytes; }`,
};

for (const [name, text] of Object.entries(PROGRAMS)) {
  test.serial(`${name} prints the same`, async (t) => {
    const { expected, actual } = await outputsOf(program(text, "f()"), {
      compiler: "gcc",
      flags: ["-O1"],
      way: "file",
    });
    t.is(actual, expected);
  });
}

const SUM = `static int f(void) { ${NEST} b[i][j] += GAIN * (real)(a[i][j] / 3); return 0; }`;

/** What the source prints, and what the file that was written from it does, once `header` and `flags` have changed. */
function afterChange(t, files, { header = files["k.h"], flags = [] }) {
  const before = inFolder(t, files);
  t.is(before.ours("-affine-loop-optimize", "k.c", "-o", "fast.c").stderr, "");
  const fast = before.read("fast.c").replace(/lw_done = 1;/g, '$& __builtin_puts("new loops");');
  const printed = (own, name, ...more) => {
    const { run } = inFolder(t, { ...files, "fast.c": fast, "k.h": own });
    t.is(run("gcc", "-Wall", "-Wextra", ...more, name).stderr, "");
    return run("./a.out").stdout;
  };
  t.regex(printed(files["k.h"], "fast.c"), /new loops/);
  return ["k.c", "fast.c"].map((name) => printed(header, name, ...flags));
}

const HEADER = "typedef float real;\nenum { GAIN = 2 };\n";
const chosenBy = (name) =>
  `#ifdef ${name}\ntypedef double real;\n#else\n#define real float\n#endif\nenum { GAIN = 2 };\n`;
const CHANGES = {
  "a type in a header": [HEADER, { header: HEADER.replace("float", "int") }],
  "a constant in a header": [HEADER, { header: HEADER.replace("2", "3") }],
  "a switch that starts with an underscore": [chosenBy("_DOUBLE"), { flags: ["-D_DOUBLE"] }],
  "a switch of the compiler's that chooses a function": [
    `typedef float real;\n#ifdef __OPTIMIZE__\nstatic double half(double x) { return x; }
#else\nstatic double half(double x) { return x / 2; }\n#endif\n#define GAIN half(1)\n`,
    { flags: ["-O1"] },
  ],
};

for (const [name, [header, change]] of Object.entries(CHANGES)) {
  test.serial(`a written file runs the source's loops after a change to ${name}`, (t) => {
    const [expected, actual] = afterChange(
      t,
      { "k.h": header, "k.c": program(`#include "k.h"\n${SUM}`, "f()") },
      change,
    );
    t.is(actual, expected);
  });
}

test.serial("a written file builds without its first function", (t) => {
  const optional = `#ifndef SMALL\nvoid g(double *c, int n) { ${NEST} c[i * n + j] += a[i][j]; }\n#endif`;
  const own = `void f(double *c, int n) { ${NEST} c[i * n + j] += a[i][j]; }`;
  const files = { "k.h": "", "k.c": program(`${optional}\n${own}`, "(f(b[0], 128), 0)") };
  const [expected, actual] = afterChange(t, files, { flags: ["-DSMALL"] });
  t.is(actual, expected);
});

test.serial("a variable that the loops leave alone is not stored to, since another thread may be", (t) => {
  // Such a store faults, for the variable's page is read-only.
  const text = `#include <sys/mman.h>
    __attribute__((aligned(65536), section("own"))) double bad = 0;
    __attribute__((aligned(65536), section("own"))) char rest[65536] = {1};
    static int f(void) {
      if (mprotect(&bad, 1, PROT_READ)) return -1;
      ${NEST} { b[i][j] = a[i][j]; if (a[i][j] < 0) bad = 1; }
      return 0;
    }`;
  const { run, read, ours } = inFolder(t, { "k.c": program(text, "f()") });
  ours("-affine-loop-optimize", "k.c", "-o", "fast.c");
  t.regex(read("fast.c"), /lw_bad_after/);
  const printed = (name) => (run("gcc", name), run("./a.out").stdout);
  t.is(printed("fast.c"), printed("k.c"));
});

test.serial("strict C89 stays without fused products", (t) => {
  const text = `#include <stdio.h>
    double a[128][128], x = 0.1, y = 3, z = -0.30000000000000004;
    int main(void) { int i, j; for (j = 0; j < 128; j++) for (i = 0; i < 128; i++) a[i][j] += j; printf("%g", x * y + z); return 0; }`;
  const { run, ours } = inFolder(t, { "k.c": text });
  t.is(ours("compile", "gcc", "k.c", "-O2", "-march=native", "-std=c89").stderr, "");
  t.regex(run("nm", "a.out").stdout, /lw_main_loops/);
  t.is(run("./a.out").stdout, "0");
});

test.serial("loops that fill no vector run as they are written", (t) => {
  const text = `void f(float *c, const float *p, const float *q, int n, int m, int d) {
      for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int k = 0; k < d; k++) c[i * m + j] += p[i * d + k] * q[k * m + j];
    }
    static float c[9000], p[9000], q[9000];
    int main(void) { f(c, p, q, 90, 3, 90); __builtin_puts("then"); f(c, p, q, 90, 90, 90); return 0; }`;
  const before = inFolder(t, { "k.c": text });
  const fast = before
    .ours("-affine-loop-optimize", "k.c")
    .stdout.replace("lw_done = 1;", '$& __builtin_puts("new loops");');
  const { run } = inFolder(t, { "k.c": fast });
  run("gcc", "k.c");
  t.is(run("./a.out").stdout, "then\nnew loops\n");
});
