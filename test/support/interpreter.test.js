import test from "ava";
import { changeInResults, checkTransform, sameResults } from "./compare.js";
import { only } from "./generator.js";
import { Fault, run } from "./interpreter.js";

const kernel = (body) => `func.func @kernel(%A: memref<4x4xf64>) {\n${body}\nreturn\n}`;

const ALLOCATE = "%T = memref.alloc() : memref<f64>\n";
const FREE = "memref.dealloc %T : memref<f64>\n";

const FAULTS = {
  "a subscript past its row, though inside the buffer": [
    "%x = affine.load %A[0, 4] : memref<4x4xf64>",
    /line 2: \[0, 4\] is out of bounds of %A/,
  ],
  "a negative subscript": ["%x = affine.load %A[1, -1] : memref<4x4xf64>", /out of bounds/],
  "a vector that overhangs its row": [
    "%x = affine.vector_load %A[0, 3] : memref<4x4xf64>, vector<2xf64>",
    /out of bounds/,
  ],
  "a view that overhangs its buffer": [
    `%V = memref.reinterpret_cast %A to offset: [0], sizes: [20], strides: [1] : memref<4x4xf64> to memref<20xf64>
     %x = affine.load %V[16] : memref<20xf64>`,
    /cell 16 is out of bounds/,
  ],
  "a use after free": [`${ALLOCATE}${FREE}%x = affine.load %T[] : memref<f64>`, /%T is used after it was freed/],
  "a second free": [ALLOCATE + FREE + FREE, /not a live memref.alloc/],
  "a division by zero": ["%z = arith.constant 0 : index\n%q = arith.divsi %z, %z : index", /divided by zero/],
  "a loop that outlasts its allowance": ["affine.for %i = 0 to 101 {\n}", /used up its iterations/],
};

for (const [name, [body, message]] of Object.entries(FAULTS)) {
  test(`${name} is a fault`, (t) => {
    t.throws(() => run(kernel(body), {}, { maxIterations: 100 }), { instanceOf: Fault, message });
  });
}

test("an alloca ends with its function", (t) => {
  const callee = `func.func @cell() -> memref<f64> {
    %T = memref.alloca() : memref<f64>
    return %T : memref<f64>
  }`;
  const caller = kernel("%T = func.call @cell() : () -> memref<f64>\n%x = affine.load %T[] : memref<f64>");
  t.throws(() => run(`${callee}\n${caller}`), { instanceOf: Fault, message: /after it was freed/ });
});

test("an allocation that is never freed is a leak", (t) => {
  t.deepEqual(run(kernel(ALLOCATE)).leaks, ["T"]);
  t.deepEqual(run(kernel(ALLOCATE + FREE)).leaks, []);
  t.is(changeInResults(kernel(""), kernel(ALLOCATE)), "leaks T");
});

test("the trace has addresses in the buffer behind a view, and the loops of callers", (t) => {
  const view = "memref<4x4xf64, strided<[1, 4]>>";
  const callee = `func.func @column(%V: ${view}) {
    affine.for %j = 1 to 3 {
      %x = affine.load %V[%j, 0] : ${view}
      affine.store %x, %V[0, %j] : ${view}
    }
    return
  }`;
  const caller = kernel(`
    %V = memref.transpose %A (r, c) -> (c, r) : memref<4x4xf64> to ${view}
    affine.for %i = 7 to 8 {
      func.call @column(%V) : (${view}) -> ()
    }`);
  const trace = [];
  const onAccess = ({ op, buffer, address, write, loops }) =>
    trace.push([op.name, buffer.name, address, write, ...loops.map(({ variable, value }) => variable.name + value)]);
  run(`${callee}\n${caller}`, {}, { onAccess });
  t.deepEqual(trace, [
    ["affine.load", "A", 1, false, "i7", "j1"],
    ["affine.store", "A", 4, true, "i7", "j1"],
    ["affine.load", "A", 2, false, "i7", "j2"],
    ["affine.store", "A", 8, true, "i7", "j2"],
  ]);
});

test("a parallel loop that carries a dependence is caught, and one that carries none is not", (t) => {
  const shift = (loop, row) =>
    kernel(`${loop} {
      %x = affine.load %A[${row}, %i - 1] : memref<4x4xf64>
      affine.store %x, %A[0, %i] : memref<4x4xf64>
    }`);
  const [sequential, parallel] = ["affine.for %i = 1 to 4", "affine.parallel (%i) = (1) to (4)"];
  t.regex(
    changeInResults(shift(sequential, 0), shift(parallel, 0)),
    /^with parallel loops reversed, buffers\[0\]\[2\]/,
  );
  t.true(sameResults(shift(sequential, 1), shift(parallel, 1)));
});

test("a wrong transformation is reported on a shrunk program", (t) => {
  const swapOuterLoops = (text) => text.replace(/(affine.for %i .*)(\s+)(affine.for %j .*)/, "$3$2$1");
  const { failure } = checkTransform(swapOuterLoops, { count: 100, features: only() });
  const [before] = failure.split("\nbecame\n");
  t.regex(before, /^seed \d+: buffers/);
  t.is(before.match(/affine.for/g).length, 2);
  t.is(before.match(/affine.store/g).length, 1);
});

test("a right transformation is counted where it applies", (t) => {
  let applied = 0;
  const commute = (text) => {
    if (!text.includes("mulf")) return undefined;
    applied++;
    return text.replace(/mulf (%\w+), (%\w+)/g, "mulf $2, $1");
  };
  t.deepEqual(checkTransform(commute, { count: 30 }), { changed: applied, failure: undefined });
  t.true(applied > 0 && applied < 30);
});
