import test from "ava";
import { loopwright } from "../support/command.js";
import { argumentsFor, BOUNDS, programFor, TYPES, worstOf } from "../support/elementary.js";
import { run } from "../support/interpreter.js";
import { transformer } from "../support/transformer.js";
import { executeAsC } from "./support/emitted.js";
import { difference, executeAll } from "./support/execute.js";

test("the four functions keep their bounds as vectors, with the same bits through LLVM and through C", async (t) => {
  const transform = transformer("affine-loop-optimize{fast-math vector-width=16}");
  const cases = Object.keys(BOUNDS).flatMap((name) =>
    Object.keys(TYPES).map((type) => ({ name, type, values: argumentsFor(type, 200) })),
  );
  const programs = cases.map(({ name, type, values }) => ({
    text: transform(programFor(name, type, values)),
    call: {},
  }));
  const lowered = await executeAll(programs);
  const emitted = await executeAsC(programs, { compiler: "gcc", flags: ["-O3", "-march=native"] });
  for (const [at, { name, type, values }] of cases.entries()) {
    t.regex(programs[at].text, /math\.fma .* : vector<16x/);
    const { error, x } = worstOf(name, type, values, lowered[at].buffers[0]);
    t.true(error <= BOUNDS[name], `${name} of ${type}: ${error} at ${x}`);
    t.is(difference(lowered[at], emitted[at]), undefined);
  }
});

test("measure reports the greatest error, and calls it no failure", (t) => {
  const input = programFor("tanh", "f32", argumentsFor("f32", 20));
  const measure = (...flags) =>
    loopwright(["measure", "--runs", "1", "-affine-loop-optimize=fast-math", ...flags], { input });
  const { stdout, status } = measure();
  t.is(status, 0);
  t.regex(stdout, /The greatest error is \d\.\de-[78] of the largest value in its buffer:\n {2}element \d+ of %Y/);
  const { results, error } = JSON.parse(measure("--json").stdout).functions[0].transformed;
  t.is(results, "inexact");
  t.true(error > 0 && error < 2 ** -21);
});

test("partial sums and register tiles have the interpreter's bits through LLVM, and through both C compilers", async (t) => {
  const M = "memref<70x70xf32>";
  const nest = (loops, [a, b, c]) => `func.func @kernel(%A: ${M}, %B: ${M}, %C: ${M}, %n: index) {
    ${[...loops].map((name) => `affine.for %${name} = 0 to %n {`).join(" ")}
      %a = affine.load %A[${a}] : ${M}
      %b = affine.load %B[${b}] : ${M}
      %c = affine.load %C[${c}] : ${M}
      %p = arith.mulf %a, %b : f32
      %s = arith.subf %c, %p : f32
      affine.store %s, %C[${c}] : ${M}
    ${"}".repeat(loops.length)}
    return
  }`;
  const texts = [
    nest("ij", ["%i, %j", "%i, %j", "%i, 0"]),
    nest("ij", ["%j, %i", "%i, %j", "%i, %j"]),
    nest("ijk", ["%i, %k", "%j, %k", "%i, %j"]),
  ];
  const transform = transformer("affine-loop-optimize{fast-math vector-width=16}");
  const programs = texts.map((text) => ({ text: transform(text), call: { args: [53] } }));
  const outcomes = [
    await executeAll(programs),
    await executeAsC(programs, { compiler: "gcc", flags: ["-O1", "-march=native"] }),
    await executeAsC(programs, { compiler: "gcc" }),
    await executeAsC(programs, { compiler: "clang", flags: ["-O1", "-march=native"] }),
  ];
  for (const [at, { text, call }] of programs.entries()) {
    t.regex(text, /math\.fma .* : vector<16x/);
    const expected = run(text, call);
    for (const each of outcomes) t.is(difference(expected, each[at]), undefined);
  }
});
