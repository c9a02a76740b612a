import test from "ava";
import { argumentsOf } from "../support/call.js";
import { callOf, compile, difference, digest, execute, executeAll, isFiniteOutcome } from "./support/execute.js";
import { corpusFiles } from "./support/tools.js";

const F64 = { kind: "float", name: "f64", bits: 64 };
const inputOf = (...shape) =>
  argumentsOf([{ kind: "memref", shape: shape.map(BigInt), element: F64, layout: { kind: "identity" } }], {})[0].data;

const SCALE = `
  func.func @kernel(%A: memref<?x8xf64>, %n: index, %x: f64) {
    affine.parallel (%i) = (0) to (symbol(%n)) {
      %row = memref.alloc() : memref<8xf64>
      %factor = vector.broadcast %x : f64 to vector<4xf64>
      affine.for %j = 0 to 8 step 4 {
        %a = affine.vector_load %A[%i, %j] : memref<?x8xf64>, vector<4xf64>
        %b = arith.mulf %a, %factor : vector<4xf64>
        %c = arith.addf %b, %a : vector<4xf64>
        vector.store %c, %row[%j] : memref<8xf64>, vector<4xf64>
      }
      %view = memref.subview %A[%i, 0] [1, 8] [1, 1] : memref<?x8xf64> to memref<8xf64, strided<[1], offset: ?>>
      memref.copy %row, %view : memref<8xf64> to memref<8xf64, strided<[1], offset: ?>>
      memref.dealloc %row : memref<8xf64>
    }
    return
  }`;
const scaled = (rows, x) => ({ buffers: [inputOf(rows, 8).map((a) => a * x + a)], results: [] });

for (const threads of [1, 2]) {
  test(`vectors, allocations and parallel loops run without contraction on ${threads} threads`, async (t) => {
    const outcome = await execute(SCALE, { args: [50, 1.1], dims: [50] }, { threads });
    t.is(difference(scaled(50, 1.1), outcome), undefined);
  });
}

test("one executable runs many calls, each repetition on fresh inputs", async (t) => {
  const executable = await compile(SCALE, { args: [5, 1.1], dims: [5] });
  t.teardown(executable.dispose);
  const repeated = await executable.run({ repeat: 3 });
  t.is(repeated.seconds.length, 3);
  t.is(digest(repeated), digest(scaled(5, 1.1)));
  const other = await executable.run({ call: { args: [5, 0.3], dims: [5] } });
  t.is(digest(other), digest(scaled(5, 0.3)));
  t.not(digest(other), digest(repeated));
});

test("scalar and memref results come back", async (t) => {
  const column = "memref<3xf64, strided<[2], offset: 1>>";
  const several = `
    func.func @main(%A: memref<3x2xf64>, %k: i32) -> (i32, ${column}) {
      %column = memref.subview %A[0, 1] [3, 1] [1, 1] : memref<3x2xf64> to ${column}
      return %k, %column : i32, ${column}
    }`;
  const lone = "func.func @main(%x: f32) -> f32 { return %x : f32 }";
  const outcomes = await executeAll([
    { text: several, call: { entry: "main", args: [-4] } },
    { text: lone, call: { entry: "main", args: [0.1] } },
  ]);
  t.deepEqual(outcomes[0].results, [Int32Array.of(-4), inputOf(3, 2).filter((_, cell) => cell % 2 === 1)]);
  t.deepEqual(outcomes[1].results, [Float32Array.of(0.1)]);
});

for (const folder of ["traps", "polybench", "pipelines"]) {
  test(`every file of ${folder} runs and stays finite`, async (t) => {
    const files = corpusFiles(folder);
    const programs = files.map(({ text }) => ({ text, call: callOf(text, { size: 20 }) }));
    const outcomes = await executeAll(programs, { flags: ["-O1"] });
    const notFinite = files.filter((_, i) => !isFiniteOutcome(outcomes[i])).map(({ name }) => name);
    t.deepEqual(notFinite, []);
  });
}
