// test/llvm/versions.test.js has MLIR 19 to 22 judge the same matters.
import test from "ava";
import { optimized } from "../support/kernel.js";
import { faultOf, inFunction, reprint } from "./support.js";

const T = "memref<8x8xf32>";
const ARGUMENTS = `%arg0: ${T}, %arg1: f32, %arg2: index, %arg3: i32, %arg4: memref<i32>`;

/** Each line is as the printer numbers it. */
const AS_READ = {
  "the numbered kind of an atomic update": [
    '%0 = "memref.atomic_rmw"(%arg3, %arg4) <{kind = 2 : i64}> : (i32, memref<i32>) -> i32',
    '%0 = "memref.atomic_rmw"(%arg3, %arg4) {kind = 10 : i64} : (i32, memref<i32>) -> i32',
  ],
  "an assumed alignment, with a result or without": [
    `memref.assume_alignment %arg0, 64 : ${T}`,
    `%assume_align = memref.assume_alignment %arg0, 64 : ${T}`,
  ],
  "an alignment, wherever it stands": [
    `%alloc = memref.alloc() alignment = 64 {my.pool} : ${T}`,
    `%alloca = memref.alloca() {alignment = 64 : i64} : ${T}`,
    `%alloc = "memref.alloc"() <{alignment = 64 : i64, operandSegmentSizes = array<i32: 0, 0>}> : () -> ${T}`,
  ],
  "the hints of an access": [
    `%0 = memref.load %arg0[%arg2, %arg2] alignment(4) nontemporal(true) invariant(true) : ${T}`,
    `%0 = memref.load %arg0[%arg2, %arg2] {invariant, nontemporal = true} : ${T}`,
    `memref.store %arg1, %arg0[%arg2, %arg2] nontemporal(true) : ${T}`,
    `%0 = vector.load %arg0[%arg2, %arg2] alignment = 16 nontemporal = true : ${T}, vector<4xf32>`,
  ],
  "the flags of arithmetic": [
    "%0 = arith.mulf %arg1, %arg1 toward_zero fastmath<nnan> : f32",
    "%0 = math.fma %arg1, %arg1, %arg1 downward : f32",
    "%0 = arith.uitofp %arg3 nneg : i32 to f32",
    "%0 = arith.index_castui %arg3 exact nneg : i32 to index",
    "%0 = arith.addf %arg1, %arg1 {roundingmode = 2 : i32} : f32",
    "%0 = arith.divsi %arg3, %arg3 {isExact} : i32",
    "%0 = math.isnan %arg1 {fastmath = #arith.fastmath<nsz>} : f32",
  ],
  "what custom form has no place for": [
    '%0 = "arith.negf"(%arg1) <{flush = true}> {my.label} : (f32) -> f32',
    '"affine.dma_wait"(%arg4, %arg2) {my.label, tag_map = #map} : (memref<i32>, index) -> ()',
  ],
};

const around = (line) => `#map = affine_map<() -> ()>\nfunc.func @f(${ARGUMENTS}) {\n${line}\nreturn\n}`;

for (const [name, lines] of Object.entries(AS_READ)) {
  test(`printed as it was read: ${name}`, (t) => {
    for (const line of lines) t.true(reprint(around(line)).includes(`    ${line}\n`), line);
  });
}

test("a global keeps its alignment where it stands", (t) => {
  for (const alignment of ["alignment = 64", "{alignment = 64 : i64}"]) {
    const line = `memref.global "private" @g : memref<4xf32> = dense<1.000000e+00> ${alignment}`;
    t.true(reprint(line).includes(`${line}\n`));
  }
});

test("hints are read in any order, and each once", (t) => {
  const load = (hints) => inFunction(`%a = memref.load %A[%n, %n] ${hints} : ${T}`);
  t.regex(reprint(load("invariant(true) nontemporal(false) alignment(4)")), /\] alignment\(4\) invariant\(true\) :/);
  t.regex(faultOf(load("alignment(4) nontemporal(true) alignment(8)")), /'alignment' is given twice/);
});

test("a reduction is named only if every version gives its number that name", (t) => {
  const reducing = (kind) =>
    inFunction(`%r = "affine.parallel"() <{lowerBoundsGroups = dense<1> : tensor<1xi32>, reductions = [${kind}],
      lowerBoundsMap = affine_map<() -> (0)>, steps = [1], upperBoundsGroups = dense<1> : tensor<1xi32>,
      upperBoundsMap = affine_map<() -> (4)>}> ({ ^bb0(%i: index): affine.yield %x : f32 }) : () -> f32`);
  t.regex(reprint(reducing(0)), /reduce \("addf"\)/);
  t.regex(reprint(reducing(9)), /"affine\.parallel"\(\) <\{.*reductions = \[9\]/);
  t.regex(faultOf(reducing(16)), /needs 'reductions' to be a list of addf/);
});

test("the generic forms of MLIR 19 are read", (t) => {
  const output = reprint(
    inFunction(`%v = vector.broadcast %x : f32 to vector<2xf32>
      %s = "vector.shuffle"(%v, %v) <{mask = [3, 0]}> : (vector<2xf32>, vector<2xf32>) -> vector<2xf32>
      %d:2 = "affine.delinearize_index"(%n, %n, %n) : (index, index, index) -> (index, index)
      "memref.assume_alignment"(%A) <{alignment = 8 : i32}> : (${T}) -> ()`),
  );
  t.regex(output, /vector\.shuffle %0, %0 \[3, 0\]/);
  t.regex(output, /delinearize_index %arg2 into \(%arg2, %arg2\)/);
  t.regex(output, /^ +memref\.assume_alignment %arg0, 8/m);
});

test("an op keeps its spelling in a nest that is reordered", (t) => {
  const text = `func.func @f(%A: memref<500x500xi32>, %k: i32) {
    affine.for %j = 0 to 500 { affine.for %i = 0 to 500 {
      %a = memref.load %A[%i, %j] nontemporal(true) : memref<500x500xi32>
      %b = "memref.atomic_rmw"(%a, %A, %i, %j) <{kind = 10 : i64}> : (i32, memref<500x500xi32>, index, index) -> i32
    } }
    return
  }`;
  for (const preserveSource of [false, true]) {
    const { output, decisions } = optimized(text, { preserveSource });
    t.deepEqual(decisions[0].order, ["i", "j"]);
    t.regex(output, /\] nontemporal\(true\) :/);
    t.regex(output, /<\{kind = 10 : i64\}>/);
  }
});

test("a location that more of a foreign op follows belongs to its text", (t) => {
  for (const rest of ["{x = 1}", ": f32", ", %arg1", "to %arg2", 'loc("b":3:4) -> f32', "{\n      my.end\n    }"]) {
    const line = `my.op loc("a":1:2) ${rest}`;
    for (const end of ["", ' loc("own":5:6)'])
      t.true(reprint(around(line + end)).includes(`    ${line}\n    return`), line);
  }
  t.regex(reprint('my.a loc("a":1:2) my.b loc("b":1:2)'), /my\.a\n +my\.b\n/);
});
