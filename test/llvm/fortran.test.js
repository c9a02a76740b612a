/** Programs of Fortran print the same with Loopwright as without, under gfortran and flang. */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright } from "../support/command.js";
import { randomFortran } from "../support/fortran/programs.js";
import { COMMAND, inFolder } from "./support/c-programs.js";
import { fortranCompiler, outputsOf, wayNumber } from "./support/fortran-programs.js";
import { corpusPath, mlirOpt, tool } from "./support/tools.js";

const traps = corpusPath("fortran", "traps");

for (const [at, name] of readdirSync(traps).entries()) {
  test.serial(`${name} prints the same through the launcher`, async (t) => {
    const threads = name.includes("directives") ? ["-fopenmp"] : [];
    const ways = [
      {
        compiler: "gfortran",
        flags: at % 2 ? ["-O1", "-fcheck=all,no-array-temps"] : ["-O3", "-march=native", ...threads],
      },
      { compiler: "flang", flags: ["-O1"] },
    ].map(({ compiler, flags }) => ({ compiler, flags: ["-I", traps, ...flags], way: "launcher" }));
    const text = readFileSync(join(traps, name), "utf8");
    for (const { expected, actual } of await Promise.all(ways.map((way) => outputsOf(text, way))))
      t.is(actual, expected);
  });
}

test.serial("random programs print the same, and their new loops run", async (t) => {
  const ways = [0, 1, 2, 3, 4].map(wayNumber);
  const results = await Promise.all(ways.map((way, at) => outputsOf(randomFortran(5 * at, 5, way.isFixed), way)));
  for (const { expected, actual } of results) t.is(actual, expected);
  t.true(results.reduce((runs, { fastRuns }) => runs + fastRuns, 0) > 20);
});

const GRID = `module grid
  integer, parameter :: wp = kind(1d0), n = 120
  real(wp) :: a(n, n) = 1
end module
`;
const MAIN = `program main
  use grid
  integer :: unused
  do i = 1, n ! caf\xE9
    do j = 1, n
      a(i, j) = a(i, j) * STEP + j
    end do
  end do
  print '(f0.1)', a(n, n)
end
`;

test.serial("the launcher knows a module of another file while its summary is current", (t) => {
  const { cwd, read, run, ours } = inFolder(t, { "grid.f90": GRID, "main.F90": MAIN });
  mkdirSync(join(cwd, "modules"));
  for (const compiler of ["gfortran", fortranCompiler("flang")]) {
    const flags = ["-O1", "-g", "-DSTEP=2", "-J", "modules", "-c"];
    t.like(ours("compile", compiler, ...flags, "grid.f90"), { status: 0, stderr: "" });
    t.like(ours("compile", compiler, ...flags, "main.F90"), { status: 0, stderr: "" });
    t.regex(read("main.o"), /lw_main_loops|lw_done/);
    if (compiler === "gfortran") t.false(read("main.o").includes(join(cwd, "tmp")));
    run(compiler, "main.o", "grid.o");
    t.is(run("./a.out").stdout, "122.0\n");

    writeFileSync(join(cwd, "other.f90"), GRID.replace("120", "100"));
    run(compiler, ...flags, "other.f90");
    t.regex(ours("compile", "--remarks", compiler, ...flags, "main.F90").stderr, /main\.F90:4:.*module grid/);
    t.notRegex(read("main.o"), /lw_main_loops|lw_done/);
  }
  t.deepEqual(readdirSync(join(cwd, "tmp")), []);
});

test.serial("the launcher leaves the compiler's messages and modules, under make and with several sources", (t) => {
  const update = `module update\ncontains\n${readFileSync("examples/rank-one.f90", "utf8").replaceAll("subroutine update", "subroutine add")}end module\n`;
  const makefile = "all: update.o\n%.o: %.f90\n\t$(FC) -O2 -c $<\n";
  const { cwd, read, run, ours } = inFolder(t, {
    "grid.f90": GRID,
    "main.F90": MAIN,
    "update.f90": update,
    "bad.f90": `${update}x = = 1`,
    Makefile: makefile,
  });
  const args = ["-Wall", "-DSTEP=3", "grid.f90", "main.F90"];
  const { stderr } = run("gfortran", ...args);
  t.regex(stderr, /unused/);
  t.like(ours("compile", "gfortran", ...args), { status: 0, stderr });
  t.regex(read("a.out"), /lw_main_loops/);
  t.is(run("./a.out").stdout, "123.0\n");

  run("gfortran", "-O2", "-c", "update.f90", "-o", "plain.o");
  const [module, plain] = [read("update.mod"), read("plain.o")];
  t.is(run("make", "-j2", `FC=${process.execPath} ${COMMAND} compile gfortran`).status, 0);
  t.not(read("update.o"), plain);
  t.is(read("update.mod"), module);
  t.like(ours("compile", "gfortran", "-c", "bad.f90"), { status: 1, stderr: run("gfortran", "-c", "bad.f90").stderr });
  t.false(existsSync(join(cwd, "bad.o")));
});

test.serial("a written file runs the source's loops once a constant has changed", (t) => {
  const { cwd, read, run, ours } = inFolder(t, { "grid.f90": GRID, "main.f90": MAIN.replace("STEP", "2") });
  t.is(ours("-affine-loop-optimize", "main.f90", "-o", "fast.f90").stderr, "");
  t.regex(read("fast.f90"), /lw_main_loops[^]*caf\xE9/);
  for (const size of [120, 50]) {
    writeFileSync(join(cwd, "grid.f90"), GRID.replace("120", size));
    t.is(
      run("gfortran", "-std=f2008", "-Wall", "-Wno-unused-variable", "-fcheck=bounds", "grid.f90", "fast.f90").stderr,
      "",
    );
    t.is(run("./a.out").stdout, `${size + 2}.0\n`);
  }
});

test.serial("MLIR of Fortran is valid, and measure times the user's own subroutine", async (t) => {
  for (const passes of [[], ["-affine-loop-optimize"]])
    t.regex(await mlirOpt(loopwright([...passes, "--emit=mlir", "examples/smooth.f90"]).stdout), /func\.func @smooth/);
  for (const FC of ["gfortran", tool("flang")])
    t.regex(
      loopwright(["measure", "--size", "60", "--runs", "1", "examples/rank-one.f90"], { env: { ...process.env, FC } })
        .stdout,
      /n=60[^]*the same, bit for bit/,
    );
});

test.serial("a module beside the source comes before one in a folder of -I", (t) => {
  const { cwd, read, run, ours } = inFolder(t, {});
  for (const [value, folder] of ["src", "inc"].entries()) {
    mkdirSync(join(cwd, folder));
    writeFileSync(join(cwd, "cfg.f90"), `module cfg\ninteger, parameter :: which = ${value}\nend module\n`);
    run("gfortran", "-J", folder, "-c", "cfg.f90");
  }
  const main = "program main\nuse cfg\nprint '(i0)', which\nend program\n";
  writeFileSync(join(cwd, "src/m.f90"), readFileSync("examples/rank-one.f90", "utf8") + main);
  t.is(ours("compile", "gfortran", "-Iinc", "src/m.f90").status, 0);
  t.regex(read("a.out"), /lw_update_loops/);
  t.is(run("./a.out").stdout, "0\n");
});
