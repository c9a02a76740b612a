// Custom syntax of MLIR's other dialects in which an op's end, or the meaning of a name, is easy to mistake.
import test from "ava";
import { optimized } from "../support/kernel.js";
import { mlirOpt } from "./support/tools.js";

const SAMPLES = {
  "a string before operands": `func.func @f(%x: f32) -> f32 {
  %0 = llvm.call_intrinsic "llvm.round"(%x) : (f32) -> f32
  %1 = emitc.call_opaque "floorf"(%0) : (f32) -> f32
  return %1 : f32
}`,
  "a successor before a type": `llvm.func @g(i32)
llvm.func @personality(...) -> i32
llvm.func @f(%a: i32) attributes {personality = @personality} {
  llvm.invoke @g(%a) to ^ok unwind ^bad : (i32) -> ()
^ok:
  llvm.return
^bad:
  %0 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.return
}`,
  "an alias before an equals sign": `#file = #llvm.di_file<"a.c" in "">
#variable = #llvm.di_local_variable<scope = #file, name = "x">
llvm.func @f(%x: i32) {
  llvm.intr.dbg.value #variable = %x : i32
  llvm.return
}`,
  "the name of a known op in a string": `pdl.pattern : benefit(1) {
  %0 = pdl.operand
  %1 = pdl.operation "arith.negf"(%0 : !pdl.value)
  pdl.rewrite %1 {
    pdl.erase %1
  }
}`,
  "ops with no dialect before their names": `emitc.func @f(%n: i32) {
  %0 = add %n, %n : (i32, i32) -> i32
  %1 = mul %0, %n : (i32, i32) -> i32
  "emitc.call_opaque"(%1) {callee = "use"} : (i32) -> ()
  for %i = %n to %0 step %n : i32 {
    call_opaque "use"(%0, %i) : (i32, i32) -> ()
  }
  return
}`,
  "a use that looks like a definition": `func.func @f(%n: i32, %m: memref<i32>) {
  omp.simd linear(%m = %n : memref<i32>) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  } {linear_var_types = [i32]}
  return
}`,
  "a use of what a later block defines": `func.func @f(%m: memref<4xf32>) {
  cf.br ^define
^use:
  linalg.map ins(%b : memref<4xf32>) outs(%m : memref<4xf32>) (%x: f32, %o: f32) {
    %y = arith.mulf %x, %x : f32
    linalg.yield %y : f32
  }
  return
^define:
  %b = memref.alloc() : memref<4xf32>
  cf.br ^use
}`,
};

const squeezed = (text) => text.replace(/(\/\/.*)?\n/g, " ");
const meaningOf = (text) => mlirOpt(text, ["-mlir-print-op-generic"]);

for (const [name, written] of Object.entries(SAMPLES)) {
  test(`foreign syntax with ${name} stays the same program, however it is laid out`, async (t) => {
    const [expected, printed] = await Promise.all([meaningOf(written), mlirOpt(written, [])]);
    for (const text of [written, printed, squeezed(written), squeezed(printed)])
      t.is(await meaningOf(optimized(text).output), expected, text);
  });
}
