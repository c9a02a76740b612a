import test from "ava";
import { FEATURES, only, randomProgram, render } from "../support/generator.js";
import { run } from "../support/interpreter.js";
import { callOf, difference, executeAll } from "./support/execute.js";
import { corpusFiles } from "./support/tools.js";

/** Where the interpreter and LLVM disagree on each `{name, text, call}`. */
async function disagreements(programs, options) {
  const native = await executeAll(programs, { flags: ["-O0"], ...options });
  return programs.flatMap(({ name, text, call }, i) => {
    const found = difference(native[i], run(text, call));
    return found ? [`${name}: ${found}`] : [];
  });
}

function generated(count, features, label = "seed") {
  return Array.from({ length: count }, (_, seed) => ({
    name: `${label} ${seed}`,
    ...render(randomProgram(seed, features)),
  }));
}

test("agrees with LLVM on random programs", async (t) => {
  t.deepEqual(await disagreements(generated(300)), []);
});

test("agrees with LLVM on each feature of the generator", async (t) => {
  const programs = Object.keys(FEATURES).flatMap((name) => generated(5, { [name]: true }, name));
  t.deepEqual(await disagreements(programs), []);
});

test("agrees with optimized code on two threads", async (t) => {
  const programs = generated(60, only("parallel", "imperfect", "locals", "steps", "minMaxBounds"));
  t.true(programs.filter(({ text }) => text.includes("affine.parallel")).length >= 10);
  t.deepEqual(await disagreements(programs, { threads: 2, flags: ["-O2"] }), []);
});

test("agrees with LLVM on the traps", async (t) => {
  t.deepEqual(await disagreements(corpusFiles("traps").map((file) => ({ ...file, call: callOf(file.text) }))), []);
});

test("agrees with LLVM on PolyBench", async (t) => {
  const files = corpusFiles("polybench").filter(({ text }) => !/math\.(exp|powf)/.test(text));
  t.deepEqual(await disagreements(files.map((file) => ({ ...file, call: callOf(file.text, { size: 6 }) }))), []);
});

/** A function that returns `ops`, each `[text, type]` over %a and %b, for each pair of these constants. */
function table(type, constants, ops) {
  const pairs = constants.flatMap((a) => constants.map((b) => [a, b]));
  const buffers = ops.map(([, result], i) => `%out${i}: memref<${pairs.length}x${result}>`);
  const column = (side) => `memref<${pairs.length}x${type}> = dense<[${pairs.map((pair) => pair[side]).join(", ")}]>`;
  const statements = ops.map(
    ([op, result], i) => `%r${i} = ${op}\n affine.store %r${i}, %out${i}[%i] : memref<${pairs.length}x${result}>`,
  );
  const text = `
    memref.global @left : ${column(0)}
    memref.global @right : ${column(1)}
    func.func @kernel(${buffers.join(", ")}) {
      %left = memref.get_global @left : memref<${pairs.length}x${type}>
      %right = memref.get_global @right : memref<${pairs.length}x${type}>
      affine.for %i = 0 to ${pairs.length} {
        %a = affine.load %left[%i] : memref<${pairs.length}x${type}>
        %b = affine.load %right[%i] : memref<${pairs.length}x${type}>
        ${statements.join("\n")}
      }
      return
    }`;
  return { name: `${type} ${ops[0][0]}`, text, call: {} };
}

const each = (names, write) => names.split(" ").map(write);
const binary = (names, type) =>
  each(names, (name) => [`${name.includes(".") ? "" : "arith."}${name} %a, %b : ${type}`, type]);
const casts = (names, from, to) => each(names, (name) => [`arith.${name} %a : ${from} to ${to}`, to]);

function integerTables(bits) {
  const [type, top] = [`i${bits}`, 2n ** BigInt(bits - 1)];
  const beyondDoubles = bits === 64 ? [2n ** 53n - 1n, 2n ** 53n + 1n, -(2n ** 53n), 2n ** 60n + 2n ** 36n + 1n] : [];
  const divisors = [1, 2, -3, 7, -7, top - 1n, 1n - top, top / 3n, ...beyondDoubles];
  return [
    table(
      type,
      [0, -1, -top, ...divisors],
      [
        ...binary("addi subi muli andi ori xori maxsi minsi maxui minui", type),
        ...each("eq ne slt sle sgt sge ult ule ugt uge", (name) => [`arith.cmpi ${name}, %a, %b : ${type}`, "i1"]),
        ...casts("index_cast index_castui", type, "index"),
        ...["f32", "f64"].flatMap((float) => casts("sitofp uitofp", type, float)),
        ...(bits > 8 ? casts("trunci", type, "i8") : casts("extsi extui", type, "i64")),
      ],
    ),
    table(type, divisors, binary("divsi divui remsi remui floordivsi ceildivsi ceildivui", type)),
    table(type, [0, 1, 5, bits - 1], binary("shli shrsi shrui", type)),
  ];
}

function floatTables(type, [infinity, nan], tiny) {
  const ordinary = ["0.1", "-2.5", "3.5", "-0.5", "1.0000001", "12345.678"];
  const comparisons = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true";
  return [
    table(
      type,
      [...ordinary, "0.0", "-0.0", tiny, infinity, nan],
      [
        ...binary("addf subf mulf divf remf maximumf minimumf", type),
        ...each(comparisons, (name) => [`arith.cmpf ${name}, %a, %b : ${type}`, "i1"]),
        ...each("sqrt rsqrt absf floor ceil trunc round roundeven", (name) => [`math.${name} %a : ${type}`, type]),
        [`math.fma %a, %b, %a : ${type}`, type],
        ...(type === "f32" ? casts("extf", type, "f64") : casts("truncf", type, "f32")),
      ],
    ),
    table(type, ordinary, [
      ...binary("maxnumf minnumf math.copysign", type),
      ...casts("fptosi", type, "i32"),
      ...casts("bitcast", type, type.replace("f", "i")),
    ]),
  ];
}

test("agrees with LLVM on arithmetic at the edges of each type", async (t) => {
  const programs = [
    ...[8, 32, 64].flatMap(integerTables),
    ...floatTables("f32", ["0x7F800000", "0x7FC00000"], "1.0e-40"),
    ...floatTables("f64", ["0x7FF0000000000000", "0x7FF8000000000000"], "1.0e-310"),
  ];
  t.deepEqual(await disagreements(programs), []);
});

const VECTORS = `
  func.func @kernel(%A: memref<4x8xf32>, %n: index) -> (f32, f32, f32) {
    %c0 = arith.constant 0 : index
    %weights = arith.constant dense<[0.1, 0.2, -0.3, 0.7]> : vector<4xf32>
    %a = vector.load %A[%n, %n] : memref<4x8xf32>, vector<4xf32>
    %x = vector.extract %a[%n] : f32 from vector<4xf32>
    %y = vector.extract %a[3] : f32 from vector<4xf32>
    %b = vector.from_elements %x, %y, %y, %x : vector<4xf32>
    %c = vector.insert %x, %weights[2] : f32 into vector<4xf32>
    %d = vector.fma %a, %b, %c : vector<4xf32>
    %rows = vector.broadcast %d : vector<4xf32> to vector<2x4xf32>
    %mixed = vector.insert %a, %rows[1] : vector<4xf32> into vector<2x4xf32>
    %row = vector.extract %mixed[0] : vector<4xf32> from vector<2x4xf32>
    vector.store %row, %A[%c0, %n] : memref<4x8xf32>, vector<4xf32>
    %sum = vector.reduction <add>, %d, %x : vector<4xf32> into f32
    %product = vector.reduction <mul>, %a : vector<4xf32> into f32
    %least = vector.reduction <minimumf>, %c : vector<4xf32> into f32
    return %sum, %product, %least : f32, f32, f32
  }`;

const REDUCTIONS = `
  func.func @kernel(%A: memref<?x6xi32>, %n: index) -> (i32, i32, index, index, memref<?xi32>) {
    %c0 = arith.constant 0 : index
    %rows = memref.dim %A, %c0 : memref<?x6xi32>
    %sum, %product = affine.parallel (%i, %j) = (0, max(1, symbol(%n) - 9)) to (symbol(%rows), min(6, symbol(%n)))
        step (2, 1) reduce ("addi", "muli") -> (i32, i32) {
      %a = affine.load %A[%i, %j] : memref<?x6xi32>
      affine.yield %a, %a : i32, i32
    }
    %first = memref.atomic_rmw maxs %sum, %A[%c0, %n] : (i32, memref<?x6xi32>) -> i32
    %old = memref.generic_atomic_rmw %A[%c0, %c0] : memref<?x6xi32> {
    ^bb0(%current: i32):
      %next = arith.subi %first, %current : i32
      memref.atomic_yield %next : i32
    }
    %low = affine.min affine_map<()[s0] -> (-s0 floordiv 3, -s0 ceildiv 3, s0)>()[%n]
    %high = affine.max affine_map<()[s0] -> (-s0 mod 3, s0 - 9)>()[%n]
    %kept = memref.alloc(%n) : memref<?xi32>
    affine.for %i = 0 to %n {
      affine.store %old, %kept[%i] : memref<?xi32>
    }
    return %sum, %product, %low, %high, %kept : i32, i32, index, index, memref<?xi32>
  }`;

test("agrees with LLVM on vector ops, parallel reductions and results", async (t) => {
  const programs = [
    { name: "vectors", text: VECTORS, call: { args: [1] } },
    { name: "reductions", text: REDUCTIONS, call: { args: [5], dims: [7] } },
  ];
  t.deepEqual(await disagreements(programs, { flags: ["-O2", "-march=native"] }), []);
});
