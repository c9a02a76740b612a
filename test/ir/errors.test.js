import test from "ava";
import { faultOf, inFunction } from "./support.js";

// `‸` marks where the error must point.
const IN_A_FUNCTION = [
  ["%v = affine.load ‸%B[0, 0] : memref<8x8xf32>", /%B/],
  ["%v = affine.load ‸%A[0, 0] : memref<4x4xf32>", /memref<8x8xf32>/],
  ["‸%v = affine.load %A[0] : memref<8x8xf32>", /affine.load/],
  ["%v = affine.load %A[0, 0 ‸: memref<8x8xf32>", /expected/],
  ["%v = affine.load %A[%n ‸* %n, 0] : memref<8x8xf32>", /not affine/],
  ["%v = affine.load %A[‸i, 0] : memref<8x8xf32>", /expected a value/],
  ["%v = affine.load %A[‸9223372036854775808, 0] : memref<8x8xf32>", /too large/],
  ["%v = ‸affine.lod %A[0, 0] : memref<8x8xf32>", /unknown op 'affine.lod'/],
  ['%v = ‸"affine.lod"(%A) : (memref<8x8xf32>) -> f32', /unknown op 'affine.lod'/],
  ['‸%v = "affine.load"(%A) : (memref<8x8xf32>) -> f32', /needs 'map'/],
  ["‸%a, %b = arith.addf %x, %x : f32", /1 result, but the names are for 2/],
  ["‸%x = arith.addf %x, %x : f32", /%x/],
  ["%a = arith.addf ‸%b, %x : f32\n%b = arith.addf %x, %x : f32", /%b/],
  ["affine.for %i = 0 to 8 {}\n%v = affine.load %A[‸%i, 0] : memref<8x8xf32>", /%i/],
  ["affine.for %i = 0 ‸until 8 {}", /expected .*'to'/],
  ["‸affine.for %i = 0 to 8 step 0 {}", /step/],
  ["affine.for %i = 0 to ‸#missing(%n) {}", /'#missing' is not defined/],
  ["%r = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 { ‸affine.yield %n : index }", /f32.*index/],
  ["‸return", /last op/],
  ["cf.br ‸^nowhere\n^next:", /\^nowhere is not defined/],
  ['"my.op"() {a = ‸"open} : () -> ()', /not closed/],
  ['"my.op"() {a = ‸"\\q"} : () -> ()', /unknown escape/],
  ["my.op ‸(%x", /'\(' is never closed/],
];

const WHOLE = [
  ["func.func @f() ‸{\n  return\n", /'\{' is never closed/],
  ["func.func @f(‸", /ends too soon/],
  ["func.func private @f()\n‸func.func private @f()", /@f a second time/],
  ["‸func @f() {}", /write 'func.func'/],
  ["#a = 1\n‸#a = 2", /defined twice/],
  ["// one\r\n// two\r\n‸}", /expected/],
  ["‸\x1B[32mmodule\x1B[0m {}", /escape code/],
  ["module‸\u00A0{}", /U\+00A0/],
  ["‸ML\uFFFDR\rMLIR22", /bytecode.*mlir-opt/],
  [`‸${Buffer.from("\uFEFFmodule {}", "utf16le")}`, /UTF-16/],
  [`‸${Buffer.from("module {}", "utf16le")}`, /UTF-16/],
  [`‸${Buffer.from("module {}", "utf16le").swap16()}`, /UTF-16/],
  ['// \uFFFD "\n"my.op"() {a = "caf‸\uFFFD"} : () -> ()', /not UTF-8/],
  ['my.op "http://caf‸\uFFFD"', /not UTF-8/],
  ['my.op(#my.attr<"caf‸\uFFFD">)', /not UTF-8/],
  ['my.op #my.link<a://b, "caf‸\uFFFD">', /not UTF-8/],
  ["my.op caf‸\uFFFD", /not UTF-8/],
  ['module {} loc("caf‸\uFFFD.c":1:1)', /not UTF-8/],
];

for (const [title, marked, message] of [
  ...IN_A_FUNCTION.map(([body, pattern]) => [body, inFunction(body), pattern]),
  ...WHOLE.map(([text, pattern]) => [text, text, pattern]),
]) {
  test(`the error in ${JSON.stringify(title)} is named and located`, (t) => {
    const before = marked.split("‸")[0].split("\n");
    const fault = faultOf(marked.replace("‸", ""));
    t.is(fault.split(": ")[0], `${before.length}:${before.at(-1).length + 1}`, fault);
    t.regex(fault, message);
  });
}
