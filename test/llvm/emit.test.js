import { execFileSync } from "node:child_process";
import test from "ava";
import { Names } from "#dist/emit/names.js";
import { optimize } from "#dist/index.js";
import { randomProgram, render } from "../support/generator.js";
import { executeAsC } from "./support/emitted.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { OPERATIONS } from "./support/operations.js";
import { corpusFiles, tool } from "./support/tools.js";

/** No flag turns contraction off: the C must see to that itself. */
const NATIVE = ["-O2", "-march=native"];
const BUILDS = [
  { compiler: "gcc", flags: [...NATIVE, "-ffp-contract=fast", "-fopenmp"] },
  { compiler: "clang", flags: NATIVE },
];
const CHECKED = { compiler: "gcc", flags: ["-O0", "-fsanitize=undefined", "-fno-sanitize-recover=all"] };

async function agree(t, programs, builds, transform = (text) => text) {
  const expected = await executeAll(programs, { flags: ["-O1"] });
  const written = programs.map(({ text, call }) => ({ text: transform(text), call }));
  for (const build of builds) {
    const actual = await executeAsC(written, build);
    const differences = programs.flatMap(({ name }, at) => {
      const found = difference(expected[at], actual[at]);
      return found ? `${name}: ${found}` : [];
    });
    t.deepEqual(differences, [], build.compiler);
  }
}

const corpus = (folder) =>
  corpusFiles(folder).map(({ name, text }) => ({ name, text, call: callOf(text, { size: 20 }) }));

for (const folder of ["polybench", "traps"]) {
  test.serial(`the C for each file of ${folder} gives LLVM's bits, under gcc and clang`, (t) =>
    agree(t, corpus(folder), BUILDS),
  );
}

test.serial("so does the C for PolyBench after interchange", (t) =>
  agree(t, corpus("polybench"), BUILDS.slice(0, 1), (text) => optimize(text).output),
);

test.serial("the C for each kind of op gives LLVM's bits, with no undefined behaviour", (t) =>
  agree(t, OPERATIONS, [...BUILDS, CHECKED]),
);

test.serial("the C for random programs gives LLVM's bits, on two threads", (t) => {
  const programs = Array.from({ length: 60 }, (_, seed) => ({ name: `seed ${seed}`, ...render(randomProgram(seed)) }));
  return agree(t, programs, [{ compiler: "gcc", flags: ["-O1", "-fopenmp"] }]);
});

/** `even` and `odd` give the two parts of an element of C from those of A, B and C. */
function pairs(name, even, odd) {
  const M = "memref<64x2xf64>";
  const loads = ["A", "B", "C"].flatMap((buffer) =>
    [0, 1].map((part) => `%${buffer.toLowerCase()}${part} = affine.load %${buffer}[%i, ${part}] : ${M}`),
  );
  const text = `func.func @kernel(%A: ${M}, %B: ${M}, %C: ${M}) {
    %minus = arith.constant -0.7 : f64
    %plus = arith.constant 0.7 : f64
    affine.for %i = 0 to 64 {
      ${loads.join("\n")}
      %p0 = arith.mulf %a0, %b0 : f64
      %p1 = arith.mulf %a1, %b1 : f64
      ${even} : f64
      ${odd} : f64
      affine.store %even, %C[%i, 0] : ${M}
      affine.store %odd, %C[%i, 1] : ${M}
    }
    return
  }`;
  return {
    name,
    text: text.replace(/%(minus|plus) = .*/g, (line, used) => ((even + odd).includes(used) ? line : "")),
    call: {},
  };
}

test.serial("gcc fuses no product where lanes add and subtract by turns", (t) => {
  const sum = "%odd = arith.addf %p1, %c1";
  const programs = [
    pairs("subtract, add", "%even = arith.subf %p0, %c0", sum),
    pairs("add, subtract", "%even = arith.addf %p0, %c0", "%odd = arith.subf %p1, %c1"),
    pairs("negation", "%n = arith.negf %c0 : f64\n%even = arith.addf %p0, %n", sum),
    pairs("constants", "%even = arith.addf %p0, %minus", "%odd = arith.addf %p1, %plus"),
    pairs(
      "complex product",
      "%even = arith.subf %p0, %p1",
      "%q0 = arith.mulf %a0, %b1 : f64\n%q1 = arith.mulf %a1, %b0 : f64\n%odd = arith.addf %q0, %q1",
    ),
  ];
  return agree(t, programs, [{ compiler: "gcc", flags: ["-O3", "-march=native"] }]);
});

test("no function that the headers of C and POSIX declare keeps its name", (t) => {
  const headers = `complex ctype dirent dlfcn fcntl fenv inttypes locale math netdb poll pthread regex sched search setjmp
    signal stdio stdlib string strings sys/mman sys/socket sys/stat sys/time sys/wait threads time unistd wchar wctype`;
  const input = headers.replace(/\s*(\S+)/g, "#include <$1.h>\n");
  const flags = ["-std=c11", "-D_XOPEN_SOURCE=700", "-fsyntax-only", "-Xclang", "-ast-dump", "-xc", "-"];
  const tree = execFileSync(tool("clang"), flags, { input, encoding: "utf8", maxBuffer: 2 ** 26 });
  const declared = [...tree.matchAll(/^.-FunctionDecl .*? (\w+) '/gm)].map(([, name]) => name);
  t.true(declared.includes("div"));
  t.deepEqual(
    declared.filter((name) => new Names().fresh(name) === name),
    [],
  );
});
