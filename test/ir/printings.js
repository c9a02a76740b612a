/** Pairs of an input and what mlir-opt prints for it. test/llvm/syntax.test.js holds them against mlir-opt. */
export const PRINTINGS = {
  "an empty file is an empty module": [
    `// nothing`,
    `module {
}

`,
  ],
  "values are renumbered, starting again in sibling regions": [
    `func.func @f(%A: memref<8xf32>, %n: index) {
  affine.for %i = 0 to %n step 1 {
    %v = affine.load %A[%i] : memref<8xf32> // dropped
    arith.negf %v : f32
  }
  affine.for %j = 0 to 8 step 2 {
    %a, %b = "my.pair"() : () -> (f32, f32)
    affine.store %b, %A[1 + %j] : memref<8xf32>
  }
  func.return
}`,
    `module {
  func.func @f(%arg0: memref<8xf32>, %arg1: index) {
    affine.for %arg2 = 0 to %arg1 {
      %0 = affine.load %arg0[%arg2] : memref<8xf32>
      %1 = arith.negf %0 : f32
    }
    affine.for %arg2 = 0 to 8 step 2 {
      %0:2 = "my.pair"() : () -> (f32, f32)
      affine.store %0#1, %arg0[%arg2 + 1] : memref<8xf32>
    }
    return
  }
}

`,
  ],
  "constants and allocations are named for what they are": [
    `func.func @f() {
  %a = arith.constant 0.0 : f32
  %b = arith.constant 0.1 : f64
  %c = arith.constant 1 : i32
  %d = arith.constant -3 : index
  %e = arith.constant 1 : i1
  %f = memref.alloc() : memref<f32>
  %g = memref.alloc() : memref<f32>
  return
}`,
    `module {
  func.func @f() {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 1.000000e-01 : f64
    %c1_i32 = arith.constant 1 : i32
    %c-3 = arith.constant -3 : index
    %true = arith.constant true
    %alloc = memref.alloc() : memref<f32>
    %alloc_1 = memref.alloc() : memref<f32>
    return
  }
}

`,
  ],
  "floats have six digits, or as many as they need": [
    `"my.op"() {a = 1.0 : f16, b = 3.14159265358979 : f32, c = 0x7FC00001 : f32, d = -0.0, e = 1.0e300} : () -> ()`,
    `module {
  "my.op"() {a = 1.000000e+00 : f16, b = 3.14159274 : f32, c = 0x7FC00001 : f32, d = -0.000000e+00 : f64, e = 1.000000e+300 : f64} : () -> ()
}

`,
  ],
  "maps and sets are hoisted, once each, and unused ones dropped": [
    `#unused = affine_map<(i) -> (i * 3)>
#next = affine_map<(i) -> (i + 1)>
func.func @f(%n: index) {
  affine.for %i = 0 to min affine_map<()[n] -> (n, 8)>()[%n] {
    affine.if affine_set<(i) : (i <= 4)>(%i) {
      %a = affine.apply #next(%i)
      %b = affine.apply affine_map<(x) -> (1 + x)>(%a)
    }
  }
  return
}`,
    `#map = affine_map<()[s0] -> (s0, 8)>
#map1 = affine_map<(d0) -> (d0 + 1)>
#set = affine_set<(d0) : (-d0 + 4 >= 0)>
module {
  func.func @f(%arg0: index) {
    affine.for %arg1 = 0 to min #map()[%arg0] {
      affine.if #set(%arg1) {
        %0 = affine.apply #map1(%arg1)
        %1 = affine.apply #map1(%0)
      }
    }
    return
  }
}

`,
  ],
  "attributes are sorted, and strings keep their bytes": [
    `"my.op"() {z = "é\\E9\\n", "a b", m = [1, 2 : i8, @a::@b], h = 0x10 : i32} : () -> ()`,
    `module {
  "my.op"() {"a b", h = 16 : i32, m = [1, 2 : i8, @a::@b], z = "\\C3\\A9\\E9\\0A"} : () -> ()
}

`,
  ],
  "blocks are renumbered, and list their predecessors": [
    `func.func @f(%flag: i1) -> i1 {
  cf.cond_br %flag, ^exit(%flag : i1), ^more
^more:
  cf.br ^exit(%flag : i1)
^exit(%result: i1):
  return %result : i1
}`,
    `module {
  func.func @f(%arg0: i1) -> i1 {
    cf.cond_br %arg0, ^bb2(%arg0 : i1), ^bb1
  ^bb1:  // pred: ^bb0
    cf.br ^bb2(%arg0 : i1)
  ^bb2(%0: i1):  // 2 preds: ^bb0, ^bb1
    return %0 : i1
  }
}

`,
  ],
};
