/** What the reader makes of C. test/llvm/c.test.js holds the results to gcc's and clang's. */
import test from "ava";
import { mutationsOf } from "../support/mutations.js";
import { inFunction, overRows, readC } from "./support.js";

const COPY = "c[i * ld + j] = a[i * ld + j];";
const PRODUCT = overRows(
  "double s = 0; for (int k = 0; k < n; k++) s += a[i * ld + k] * b[k * ld + j]; c[i * ld + j] = s;",
);

const SAME_NEST = {
  "for loops": overRows(COPY),
  "while loops": `int i = 0; while (i < n) { int j = 0; while (j < m) { ${COPY} j++; } i += 1; }`,
  "unsigned counters and <=": `for (unsigned long i = 0; i + 1 <= n; ++i) for (long j = 0; j != m; j = j + 1) ${COPY}`,
  "bumped pointers":
    "for (int i = 0; i < n; i++) { double *j = c + i * ld, *from = a + i * ld, *end = j + m; while (j != end) *j++ = *from++; }",
  "a running subscript":
    "int at = 0; for (int i = 0; i < n; i++) { for (int j = 0; j < m; j++, at++) c[at] = a[at]; at += ld - m; }",
  "rows of a variable length":
    "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) ((double (*)[ld])c)[i][j] = ((double (*)[ld])a)[i][j];",
  "a helper with a loop": "for (int i = 0; i < n; i++) copy(c + i * ld, &a[i * ld], m);",
};
const HELPER =
  "static void copy(double *to, const double *from, int count) { for (int j = 0; j < count; j++) to[j] = from[j]; }";

for (const [name, body] of Object.entries(SAME_NEST)) {
  test(`a copy that is written with ${name} is the same affine nest`, (t) => {
    const { mlir, reasons } = readC(inFunction(body, HELPER));
    t.is(reasons, "");
    t.regex(
      mlir,
      /for %i = 0 to %n \{\s+affine.for %j = 0 to %m \{\s+%\d = affine.load %a\[%i, %j\].*\s+affine.store %\d, %c\[%i, %j\]/,
    );
  });
}

test("a product of flat arrays gets tiles and vectors under the default options, behind a test", (t) => {
  const { tested, optimized } = readC(inFunction(PRODUCT));
  const { taken, output } = optimized();
  for (const step of ["expand", "jam", "vectorize", "tile", "pack"]) t.true(taken.includes(step), step);
  t.deepEqual(tested, [
    "a and c do not overlap",
    "b and c do not overlap",
    "the loops have at least 8192 iterations",
    "the rows of c do not overlap",
  ]);
  t.true(output.includes(PRODUCT));
  t.regex(output, /if \(!packed_memory\) return 0;/);
});

const TESTED = {
  "restrict parameters need no test of overlap": [
    `void f(int n, int m, double *restrict c, double *a) { ${overRows("c[i * m + j] = a[j];")} }`,
    [],
  ],
  "two variables need none": [
    `double a[99][99], c[99][99]; void f(void) { for (int i = 0; i < 99; i++) for (int j = 0; j < 99; j++) c[i][j] = a[j][i]; }`,
    [],
  ],
  "a local pointer may come from a restrict one": [
    `void f(int n, int m, double *restrict c) { double *a = g(c); ${overRows("c[i * m + j] = a[j];")} }`,
    ["a and c do not overlap"],
  ],
  "a bound in memory must not change": [
    "void f(int n, int *m, int *c) { for (int i = 0; i < n; i++) for (int j = 0; j < *m; j++) c[j] += i; }",
    ["the loops do not change m"],
  ],
  "a global that the loops read must not change": [
    `double g; void f(int n, int m, double *c) { ${overRows("c[i * m + j] = g;")} }`,
    ["the loops do not change g"],
  ],
  "a narrow counter must not wrap": [
    "void f(int n, int m, double *c) { for (int i = 0; i < n; i++) for (unsigned char j = 0; j < m; j++) c[j] += 1; }",
    ["j fits in unsigned char", "m fits in unsigned char"],
  ],
  "a dividend must not be negative": [
    `void f(int n, int m, int d, double *c) { ${overRows("c[(j - d) / 2] += 1;")} }`,
    ["j - d is not negative"],
  ],
  "rows behind pointers must be evenly spaced": [
    `void f(int n, int m, double **c) { ${overRows("c[i][j] = 1;")} }`,
    ["the loops do not change c", "the rows of c[] are equally far apart", "the rows of c[] do not overlap"],
  ],
  "a size that all callers pass is taken as a constant": [
    `static void f(int n, int m, double *c) { ${overRows("c[j] += i;")} }\nvoid g(int m, double *c) { int n = 500; f(n, m, c); }`,
    ["n == 500"],
  ],
};

for (const [name, [text, expected]] of Object.entries(TESTED)) {
  test(name, (t) => {
    const { tested, mlir } = readC(text);
    t.regex(mlir, /func\.func @f/);
    t.deepEqual(
      tested.filter((claim) => !claim.includes("iterations")),
      expected,
    );
  });
}

test("under -fwrapv, signed subscripts must not wrap either", (t) => {
  const fits = (flags) =>
    readC(inFunction(overRows(COPY)), flags).tested.filter((claim) => /fits in int/.test(claim)).length;
  t.is(fits([]), 0);
  t.true(fits(["-fwrapv"]) > 0);
});

test("conversions are C's own", (t) => {
  const { mlir } = readC(
    `void f(int n, int m, float *c, unsigned char *a, char *b) { ${overRows("c[j] += 0.1 * (a[j] - b[i]);")} }`,
  );
  t.deepEqual(mlir.match(/(?<=arith\.)(?!constant)\w+/g), [
    "extui",
    "extsi",
    "subi",
    "sitofp",
    "mulf",
    "extf",
    "addf",
    "truncf",
  ]);
});

test("a counter that outlives its loops is given its last value, and one that does not is not", (t) => {
  const nest = (after) =>
    readC(inFunction(`int i, j; for (j = 0; j < m; j++) for (i = 0; i < n; i++) ${COPY} ${after}`)).optimized().output;
  t.regex(nest("*b = i;"), /lw_i_after = lw_n;[^]*\bi = lw_i_after;/);
  t.notRegex(nest("for (i = 0; i < n; i++) g(i);"), /_after/);
});

test("a temporary from malloc that only one region uses is not stored, and one that is read afterwards is", (t) => {
  const body = (after) => `double *t = malloc(n * m * sizeof *t); if (!t) abort();
    ${overRows("t[i * m + j] = 2 * a[i * m + j];")} ${overRows("c[i * m + j] = t[i * m + j] + 1;")} ${after} free(t);`;
  t.true(
    readC(inFunction(body("")))
      .optimized()
      .taken.includes("inline"),
  );
  t.notRegex(readC(inFunction(body("*b = t[0];"))).mlir, /memref\.alloc/);
});

const LEFT = {
  "an unknown call": [overRows("g(j);"), /it calls g, whose effects are not known/],
  "an early exit": [overRows("if (a[j] < 0) break; c[j] = 1;"), /early, by break/],
  "a volatile access": [overRows("((volatile double *)c)[j] = 1;"), /c is volatile/],
  "a subscript from memory": [overRows("c[((int *)a)[j]] = 1;"), /a subscript of c is read from a/],
  "a product of counters": [overRows("c[i * j] = 1;"), /is not affine/],
  "a long double": [overRows("c[j] = (long double)a[j] * 3;"), /long double/],
  "a pointer that is read only under a condition": [
    overRows("if (a[j] > 0) (*(double **)p)[j] = 1;").replace(/^/, "double **p = g();"),
    /read only under a condition/,
  ],
  "a pragma of ours": [`\n#pragma loopwright off\n${overRows(COPY)}`, /'#pragma loopwright off'/],
  errno: [`${overRows("c[j] = sqrt(a[j]);")} g(errno);`, /may set errno/],
  "syntax of another language": [`${overRows(COPY)} a @ b;`, /syntax that is not understood/],
  "a type that is not declared": [`real * c; ${overRows(COPY)}`, /syntax that is not understood/],
};

for (const [name, [body, reason]] of Object.entries(LEFT)) {
  test(`a nest is left for ${name}`, (t) => {
    const { mlir, reasons } = readC(inFunction(body));
    t.regex(reasons, reason);
    t.notRegex(mlir, /func\.func/);
  });
}

test("flags that make the order of operations visible leave the file, and OpenMP counts only where it is on", (t) => {
  t.regex(readC(inFunction(PRODUCT), ["-ftrapv"]).reasons, /-ftrapv/);
  t.is(readC(inFunction(PRODUCT), ["-ftrapv", "-fno-trapv"]).reasons, "");
  const threaded = inFunction(`\n#pragma omp parallel for\n${PRODUCT}`);
  t.regex(readC(threaded).mlir, /affine.for %i /);
  t.notRegex(readC(threaded, ["-fopenmp"]).mlir, /affine.for %i /);
  t.regex(readC(threaded, ["-fopenmp"]).mlir, /affine.for %j /);
});

test("with #pragma scop, only what it marks is read", (t) => {
  const { mlir } = readC(
    inFunction(`${overRows("b[j] += 1;")}\n#pragma scop\n${overRows("c[j] += 1;")}\n#pragma endscop`),
  );
  t.deepEqual(mlir.match(/(?<=store \S+ )%\w/g), ["%c"]);
});

test("declarations of system headers and of old programs are read", (t) => {
  const before = `typedef struct node { struct node *next; unsigned bits : 3; union { int i; float x; }; } node_t, *link;
    __extension__ typedef unsigned long long u64 __attribute__((aligned(8)));
    extern int (*handlers[4])(const char *__restrict, ...) __asm__("h") __attribute__((weak));
    enum colour { RED, GREEN = 5, BLUE }; _Static_assert(sizeof(u64) == 8, "size"); typedef double real;
    int table[] = { [1] = 2, 3 };`;
  const { mlir, reasons } = readC(
    `${before}\nf(n, m, c) int n; real *c; { link real_ = 0; ${overRows("c[j] += ({ int t = BLUE; t; });")} return _Generic(n, int: 1); }`,
  );
  t.is(reasons, "");
  t.regex(mlir, /6\.0+e\+00 : f64/);
});

test("text that is cut or changed at random is read or left, and never throws", (t) => {
  const whole = inFunction(
    `${PRODUCT} ${Object.values(SAME_NEST)
      .map((body) => `{ ${body} }`)
      .join("\n")}`,
    HELPER,
  );
  const regions = mutationsOf(whole, 150).map((text) => readC(text).mlir.includes("func.func"));
  t.true(regions.includes(true) && regions.includes(false));
});

test("a region that no pass improves is not written anew, though its branch could be made affine", (t) => {
  const nest = "for (int i = 1; i < n; i++) { for (int j = 0; j < m; j++) c[i * ld + j] = a[j]; if (ld) b[i] = 0; }";
  const { reasons, mlir, optimized } = readC(inFunction(nest));
  t.is(reasons, "");
  t.regex(mlir, /scf\.if/);
  t.is(optimized().output, "");
});

test("only a function that the file declares is said to be definable there", (t) => {
  const adviceFor = (before) => readC(inFunction(overRows(`${COPY} tick();`), before)).advice;
  t.regex(adviceFor("void tick(void);"), /move the call out of the loops, or, .*define it in this file/);
  t.is(adviceFor('# 1 "/usr/include/tick.h" 1 3\nvoid tick(void);\n# 2 "k.c" 2'), "move the call out of the loops");
});

test("an enumeration with signs before its values is an int", (t) => {
  const way = "enum way { DOWN = -1, UP = +1 }; enum way way;";
  t.is(readC(inFunction(overRows("c[i * ld + j] = way * UP;"), way)).reasons, "");
});

test("a triangle of guessed size gets no temporary for a modest saving", (t) => {
  const triangle = `for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < i; j++) s += b[j * m] * a[i * ld + j];
    c[i * m] = s;
  }`;
  const { output, decisions } = readC(inFunction(triangle)).optimized();
  t.regex(JSON.stringify(decisions), /saves only \d+%.*least_saving_of_expansion asks/);
  t.is(output, "");
});
