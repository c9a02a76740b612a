/** What the reader makes of Fortran. test/llvm/fortran.test.js holds the results to gfortran's and flang's. */
import test from "ava";
import { dialectOf } from "#dist/languages/fortran/dialect.js";
import { scan } from "#dist/languages/fortran/scan.js";
import { isSuspect } from "#dist/languages/fortran/suspects.js";
import { mutationsOf } from "../support/mutations.js";
import { inSubroutine, overRows, readFortran } from "./support.js";

const COPY = "a(i, j) = b(i, j)";
const PLAIN = inSubroutine(overRows(COPY));

const FIXED = [
  "C     A comment",
  "      SUBROUTINE F(N, M, A, B,",
  "     1             C, X)",
  "      REAL*8 A(N,M), B(N,M), C(N,M), X".padEnd(72) + "F0000030",
  "      DO 10 I = 1, N",
  "*     Between the loops",
  "\tD O 1 0 J = 1, M ! blanks mean nothing",
  "   10 A(I,J) =",
  "\t1 B(I,J)",
  "      END",
];

const SAME_NEST = {
  "fixed form, with a shared label": [FIXED.join("\n"), "k.f"],
  "CRLF and a byte order mark": [`\uFEFF${PLAIN.replaceAll("\n", "\r\n")}`],
  "continuations, semicolons and names": [
    inSubroutine("rows: do i = 1, & ! it's\n\n &n; do j=1,m\na(i, j) = b(i&\n&, j); enddo\nend do rows"),
  ],
  "a statement function": [inSubroutine(`g(k, l) = b(k, l)\n${overRows("a(i, j) = g(i, j)")}`, "real(8) g")],
  "a kind from a module": [
    PLAIN.replace("real(8)", "use kinds, wp => dp\nreal(wp)").replace(
      /^/,
      "module kinds\nparameter (ip = 15)\ninteger, parameter :: dp = selected_real_kind(ip)\nend module",
    ),
  ],
};

for (const [name, args] of Object.entries(SAME_NEST)) {
  test(`a nest that is written with ${name} is read as the plain one`, (t) => {
    const { mlir, reasons } = readFortran(...args);
    t.is(reasons, "");
    t.regex(mlir, /affine\.store/);
    t.is(mlir.toLowerCase(), readFortran(PLAIN).mlir.toLowerCase());
  });
}

const LEFT = {
  "a call": [overRows("call g(a(i, j))"), /a call of g/],
  "an external function": [overRows("a(i, j) = g(x)"), /it calls g/],
  "an early exit": [overRows("if (a(i, j) > 0) exit"), /leave a loop early/],
  "a function that libmvec has": [overRows("a(i, j) = exp(x)"), /rounds differently/],
  matmul: ["a = matmul(b, c)", /orders as it likes/],
  "a module that is not known": [overRows("a(i, j) = y"), /may come from the module other/, "use other"],
  "a file that is not found": [overRows(COPY), /includes is not found/, "include 'absent.h'"],
  "a declaration that is not understood": [overRows(COPY), /is not understood/, "pointer (p, q)"],
  "a jump to its label": [`if (x > 0) goto 5\n5 ${overRows(COPY)}`, /a jump leads to one of its labels/],
  "a directive": [`!$omp parallel do collapse(2)\n${overRows(COPY)}`, /stands under a directive/],
  "an index that is read from an array": [overRows("a(k(i), j) = 0"), /is read from k/, "integer k(n)"],
  "a volatile variable": [overRows("a(i, j) = v"), /volatile/, "real, volatile :: v"],
};

for (const [name, [body, reason, declarations]] of Object.entries(LEFT)) {
  test(`a nest is left for ${name}`, (t) => {
    const { mlir, reasons } = readFortran(inSubroutine(body, declarations));
    t.regex(reasons, reason);
    t.notRegex(mlir, /func\.func/);
  });
}

test("flags that change types leave the file", (t) => {
  t.regex(readFortran(PLAIN, "k.f90", ["gfortran", "-fdefault-real-8"]).reasons, /-fdefault-real-8/);
});

test("a scalar is a result only if it may be read afterwards", (t) => {
  const returns = (after, declarations) =>
    /return %/.test(readFortran(inSubroutine(`${overRows("s = b(i, j); a(i, j) = s")}\n${after}`, declarations)).mlir);
  t.deepEqual(
    ["", "s = 1; x = s", "if (x > 0) return; s = 0; print *, s"].map((after) => returns(after)),
    [false, false, false],
  );
  const reads = [
    "x = s",
    "if (x > 0) s = 1; print *, s",
    "if (x > 0) goto 9; s = 1\n9 call g(s)",
    "call g\ncontains\nsubroutine g\nx = s\nend",
  ];
  t.deepEqual(
    reads.filter((after) => !returns(after)),
    [],
  );
  t.deepEqual(
    ["save s", "common s", "namelist /all/ s"].filter((declaration) => !returns("", declaration)),
    [],
  );
});

test("pointers are tested for overlap, and dummies are not", (t) => {
  t.notRegex(readFortran(PLAIN).mlir, /may_overlap/);
  t.regex(
    readFortran(inSubroutine(overRows("p(i, j) = q(i, j)"), "real, pointer :: p(:, :), q(:, :)")).mlir,
    /q and p do not overlap/,
  );
});

test("the launcher's first look finds nests and array statements, and passes over the rest", (t) => {
  const looks = (body) => isSuspect(scan(inSubroutine(body), dialectOf("k.f90", [], true)));
  t.deepEqual(
    [overRows(COPY), "a = b", "a(:, 1) = 0", "where (a > 0) a = 0", "do 1 i = 1, n\ndo 1 j = 1, m\n1 continue"].filter(
      (body) => !looks(body),
    ),
    [],
  );
  t.deepEqual(["x = 1", "do i = 1, n\na(i, 1) = 0\nend do\ndo j = 1, m\nend do", "call g(a)"].filter(looks), []);
});

test("text that is cut or changed at random is read, left or refused, and never throws", (t) => {
  const body = `${overRows("if (a(i, j) > x) a(i, j) = b(i, j)**2")}\nwhere (a > 0)\nb = cshift(a, 1)\nend where\nc(2:n, :) = c(:n-1, :) + sum(b)`;
  const whole = inSubroutine(
    body,
    "use kinds",
    "module kinds\ntype t\nreal, allocatable :: u(:)\nend type\nend module",
  );
  const regions = mutationsOf(whole, 150).map((text) => readFortran(text).mlir?.includes("func.func") ?? false);
  t.true(regions.includes(true) && regions.includes(false));
});
