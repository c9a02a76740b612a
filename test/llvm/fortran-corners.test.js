/** Corners of Fortran, and of gfortran, where a careless reading changes a result. */
import test from "ava";
import { outputsOf } from "./support/fortran-programs.js";

const nest = (...lines) => `do i = 1, n\ndo j = 1, n\n${lines.join("\n")}\nend do\nend do`;
const ARRAYS = "real(8) a(n, n), b(n, n)";
const MAIN = `real(8) a(40, 40), b(40, 40)
a = 0; b = reshape([(1d0 / i, i = 1, 1600)], [40, 40])
call p(a, b, 40)
print '(3z17)', sum(a), a(40, 1), a(1, 2)
end
`;
const program = (...lines) => `subroutine p(a, b, n)\n${lines.join("\n")}\nend\n${MAIN}`;
const withModule = (module, ...lines) => `module m\n${module}\nend module\n${program("use m", ARRAYS, ...lines)}`;
const associated = (selector) =>
  program(
    ARRAYS,
    `associate (c => ${selector})`,
    "k = n\ndo i = 1, 20\ndo j = 1, 20",
    "c(i, j) = b(i, j) + 1\nend do\nend do\nend associate",
  );
const pointed = (selector) =>
  program(
    ARRAYS,
    "type pair\nreal(8) x, y\nend type\ntype(pair), target :: t(40, 40)\nreal(8), target :: u(40, 40)",
    "real(8), pointer :: q(:, :)\nt%x = 1; t%y = 100; u = 3",
    `q => ${selector}\ncall inner(q)\ncontains\nsubroutine inner(r)\nreal(8), pointer :: r(:, :)`,
    nest("a(i, j) = r(i, j) + 1"),
    "end subroutine",
  );

/** `runs` says whether the new loops must run. */
const CASES = {
  "variables that are not declared, and are first named in the loops": {
    runs: true,
    text: program(
      "implicit logical (l)",
      ARRAYS,
      nest("t = b(i, j)", "l = t > 0", "a(i, j) = t"),
      "if (l) a(1, 2) = t + i",
    ),
  },
  "a temporary that takes the bounds of a whole array": {
    runs: true,
    text: program(
      "real(8) a(n, n), b(0:n-1, -1:n-2)\nreal(8), allocatable :: w(:, :)\nw = b",
      nest("a(i, j) = w(i - 1, j - 2) + lbound(w, 2)"),
    ),
  },
  "columns of three, whose last vector has one lane": {
    runs: true,
    own: ["-affine-loop-optimize=vector-width=3"],
    text: program(ARRAYS, "do i = 1, 3\ndo j = 1, n\na(i, j) = 0.5d0\nend do\nend do"),
  },
  "an associate name with gaps": { runs: false, text: associated("a(2:30, 1:n)") },
  "an associate name with a stride": { runs: false, text: associated("a(:, ::2)") },
  "an associate name of whole columns": { runs: true, text: associated("a(:, 2:30)") },
  "a pointer to one component of each element": { runs: false, text: pointed("t%x") },
  "a pointer to a whole array": { runs: true, text: pointed("u") },
  "a statement function after a directive": {
    runs: true,
    text: program(
      "!DEC$ ATTRIBUTES DLLEXPORT :: p",
      ARRAYS,
      "f(x) = x * s\ns = 1",
      nest("a(i, j) = b(i, j)", "s = 2"),
      "a(1, 2) = f(10.)",
    ),
  },
  "a generic with the name of a specific": {
    runs: false,
    text: withModule(
      `interface mag\nmodule procedure mag, norm\nend interface\ncontains
real(8) function mag(x)\nreal(8) x\nmag = abs(x)\nend function
real(8) function norm(x)\nreal(8) x(:)\nnorm = sum(x)\nend function`,
      "do i = 1, n\na(i, :) = b(i, :) / mag(b(i, :))\nend do",
    ),
  },
  "a function's variable that a directive makes private": {
    runs: false,
    flags: ["-fopenmp"],
    text: withModule(
      "real(8) :: g = 3\ncontains\nreal(8) function f(x)\nreal(8) x\nf = g * x\nend function",
      "!$omp parallel do default(private) shared(a, b, n)\ndo k = 1, 1",
      nest("a(i, j) = f(b(i, j))"),
      "end do",
    ),
  },
  "a pointer whose name starts with a keyword": {
    runs: true,
    text: withModule(
      "real(8), pointer :: values(:), reals(:)\nreal(8), target :: w(3)\nreal(8) :: s = 0.1d0",
      "values => w\nreals => w",
      nest("a(i, j) = b(i, j) * s"),
    ),
  },
  "literals that meet only once a function is looked through": {
    runs: true,
    text: withModule(
      "contains\nreal(8) function f(x)\nreal(8) x\nf = 0\nif (x /= 0) f = 1 / x + x**5\nend function",
      nest("a(i, j) = b(i, j) * f(0.3d0) + f(0d0)"),
    ),
  },
  "powers and functions of constants": {
    runs: true,
    text: program(
      ARRAYS,
      "integer, parameter :: wp = 8\nreal(8), parameter :: h = 0.3d0",
      nest("a(i, j) = b(i, j) * h**5 * (h * 1.1_wp)**(-2) * atan(1d0)"),
    ),
  },
  "a line for OpenMP under OpenACC": {
    way: "launcher",
    flags: ["-fopenacc"],
    text: program(ARRAYS, nest("a(i, j) = b(i, j)", "!$ a(i, j) = -1")),
  },
  "one common block under two names": {
    runs: false,
    text: program(
      ARRAYS,
      "common /c/ u(0:41, 0:41)\nu = 1\ncall inner\na = u(1:40, 1:40)\ncontains\nsubroutine inner\ncommon /c/ v(0:41, 0:41)",
      nest("u(i, j) = v(i - 1, j + 1) + 1"),
      "end subroutine",
    ),
  },
  "a dummy that one entry lacks": {
    runs: false,
    text: `subroutine q(a, b, n, k)\n${ARRAYS}\nlogical l\nl = .true.\ngoto 1\nentry p(a, b, n)\nl = .false.\n1 continue
${nest("a(i, j) = b(i, j)", "if (l) a(i, j) = b(i, k)")}\nend\n${MAIN}`,
  },
};

for (const [title, { text, runs, flags = [], own, way = "file" }] of Object.entries(CASES))
  test.serial(title, async (t) => {
    const { expected, actual, fastRuns } = await outputsOf(text, {
      compiler: "gfortran",
      flags: ["-O0", ...flags],
      way,
      own,
    });
    t.is(actual, expected);
    if (way === "file") t.is(fastRuns > 0, runs);
  });
