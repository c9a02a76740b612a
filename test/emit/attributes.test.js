import test from "ava";
import { emitC } from "#dist/emit/emit.js";
import { read } from "#dist/ir/read.js";
import { loadRules } from "#dist/passes/rules.js";

const { database } = loadRules({ files: [], parameters: {} });

function cOf(line, signature = "") {
  const text = `func.func @f(%F: memref<f32>${signature}, %x: f32, %N: memref<i32>, %k: i32) {\n${line}\nreturn\n}`;
  const { module, source } = read({ name: "in.mlir", text });
  return emitC(module, source, database).text;
}

function refusalOf(t, ...parts) {
  const { location, message } = t.throws(() => cOf(...parts)).diagnostic;
  return `${location.line}: ${message}`;
}

const numbered = (kind, [value, cell, type]) =>
  `%r = "memref.atomic_rmw"(${value}, ${cell}) <{kind = ${kind} : i64}> : (${type}, memref<${type}>) -> ${type}`;
const named = (kind, [value, cell, type]) =>
  `%r = memref.atomic_rmw ${kind} ${value}, ${cell}[] : (${type}, memref<${type}>) -> ${type}`;
const [FLOAT, INTEGER] = [
  ["%x", "%F", "f32"],
  ["%k", "%N", "i32"],
];

test("a numbered kind is refused where versions of MLIR disagree on it", (t) => {
  t.regex(refusalOf(t, numbered(2, INTEGER)), /^2: .*'assign' up to MLIR 21 and 'andi' from 22 on; .*custom form/);
  t.regex(refusalOf(t, numbered(9, FLOAT)), /'mulf' up to MLIR 21 and 'minnumf' from 22 on/);
});

test("a numbered kind is written where only one meaning fits the type", (t) => {
  t.is(cOf(numbered(12, INTEGER)), cOf(named("andi", INTEGER)));
  t.is(cOf(numbered(12, FLOAT)), cOf(named("mulf", FLOAT)));
  t.is(cOf(numbered(2, FLOAT)), cOf(named("assign", FLOAT)));
});

test("a rounding mode is refused in each spelling, unless it is C's own", (t) => {
  for (const line of [
    "%r = arith.addf %x, %x upward : f32",
    "%r = arith.mulf %x, %x {roundingmode = 1 : i32} : f32",
    '%r = "math.fma"(%x, %x, %x) <{roundingmode = 3 : i32}> : (f32, f32, f32) -> f32',
  ])
    t.regex(refusalOf(t, line), /^2: .*rounding mode/);
  t.is(cOf("%r = arith.addf %x, %x to_nearest_even : f32"), cOf("%r = arith.addf %x, %x : f32"));
});

test("an attribute that may change what an op computes is refused", (t) => {
  t.regex(refusalOf(t, "%r = arith.addi %k, %k {saturate} : i32"), /^2: .*'saturate' is unknown/);
  t.regex(refusalOf(t, '%r = "arith.negf"(%x) <{my.flush}> : (f32) -> f32'), /^2: .*'my\.flush' is unknown/);
  t.regex(refusalOf(t, "affine.for %i = 0 to 4 {\naffine.yield {early}\n}"), /^3: .*'early' is unknown/);
  t.regex(refusalOf(t, "", " {llvm.byval = f32}"), /^1: .*'llvm\.byval' is unknown/);
});

test("discardable attributes are named in the file's heading", (t) => {
  t.regex(cOf("%r = arith.addi %k, %k {my.id = 3} : i32", " {llvm.noalias}"), /^\/\/ .*: llvm\.noalias, my\.id$/m);
});

test("so is a front end's label on a loop, but a string on arithmetic is refused", (t) => {
  t.regex(cOf('affine.for %i = 0 to 4 {\n} {loop_name = "i", unroll = 2}'), /^\/\/ .*: loop_name, unroll$/m);
  t.regex(refusalOf(t, '%r = arith.addf %x, %x {mode = "up"} : f32'), /'mode' is unknown/);
});

test("an assumed alignment needs no result", (t) => {
  t.is(cOf("memref.assume_alignment %F, 4 : memref<f32>"), cOf(""));
});
