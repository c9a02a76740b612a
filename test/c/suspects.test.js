import test from "ava";
import { outlineOf } from "#dist/languages/c/outline.js";
import { piecesFor, suspects } from "#dist/languages/c/suspects.js";

const isSuspect = (body) => suspects(outlineOf(`void f(void) { ${body} }`)).length > 0;

test("a function is parsed if one loop stands in another, however that is written", (t) => {
  const nests = [
    "for (;;) for (;;) a;",
    "for (;;) { a; { b; } while (c) d; }",
    "while (a) if (b) c; else for (;;) d;",
    'for (;;) if (b) { c; }\n# 3 "f.c"\nelse { for (;;) d; }',
    "do { for (;;) a; } while (b);",
    "for (;;) { do a; while (b); }",
    'for (;;) { puts("}"); for (;;) a; }',
  ];
  t.deepEqual(nests.filter(isSuspect), nests);
  const others = [
    "for (;;) a; for (;;) { b; } while (c) d;",
    "for (;;) { do { a; } while (0); }",
    "do a; while (b); for (;;) c;",
  ];
  t.deepEqual(others.filter(isSuspect), []);
});

test("the launcher passes over a nest that is sure to be left, unless it is to explain", (t) => {
  const mayChange = (body) => suspects(outlineOf(`void log_it(void); void f(void) { ${body} }`), true).length > 0;
  const left = ["for (;;) for (;;) log_it();", "for (;;) for (;;) if (a) break;", "for (;;) { for (;;) a; return; }"];
  t.deepEqual(left.filter(isSuspect), left);
  t.deepEqual(left.filter(mayChange), []);
  const open = ["for (;;) for (;;) if (DEBUG) log_it();", "for (;;) { log_it(); for (;;) for (;;) a; }"];
  t.deepEqual(open.filter(mayChange), open);
});

test("only its callers, and what they all name, are parsed with it", (t) => {
  const needed = [
    "typedef double real;",
    "typedef struct grid grid_t;",
    "struct grid { real *cells; struct size { int n; } size; };",
    "enum { ROWS = 4 };",
    "static real at(grid_t *g, int i);",
    "static real at(grid_t *g, int i) { return g->cells[i]; }",
    "static void f(grid_t *g) { for (;;) for (;;) at(g, ROWS); }",
    "int main(void) { f(0); }",
  ];
  const idle = [
    "typedef int unused;",
    "struct other { real x; };",
    "void h(enum e e, real x);",
    "int k(void) { return 1; }",
  ];
  const text = needed.flatMap((piece, at) => [piece, idle[at] ?? ""]).join("\n");
  const outline = outlineOf(text);
  const kept = piecesFor(suspects(outline), outline).map(({ start, end }) => text.slice(start, end));
  t.deepEqual(kept, needed);
});
