// The build runs the command on this file, and caches the code that V8 compiles. It holds what front ends commonly emit.
#identity = affine_map<(d0, d1) -> (d0, d1)>
module attributes {origin = "build"} {
  memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.5]>
  func.func private @report(memref<?xf32>)
  func.func @tensors(%a: tensor<4x8xf32>) -> tensor<32xf32> {
    %zero = arith.constant dense<0.000000e+00> : tensor<4x8xf32>
    %shape = tosa.const_shape {values = dense<[4, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %0 = linalg.generic {indexing_maps = [#identity, #identity], iterator_types = ["parallel", "parallel"]}
        ins(%a : tensor<4x8xf32>) outs(%zero : tensor<4x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %1 = math.exp %in : f32
      linalg.yield %1 : f32
    } -> tensor<4x8xf32>
    %flat = tensor.collapse_shape %0 [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
    %sum = linalg.reduce ins(%0 : tensor<4x8xf32>) outs(%zero : tensor<4x8xf32>) dimensions = [1]
      (%in: f32, %init: f32) {
        linalg.yield %in : f32
      }
    return %flat : tensor<32xf32>
  }
  func.func @loops(%A: memref<64x64xf32>, %B: memref<64x64xf32>, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %sums = memref.alloc(%n) {alignment = 64 : i64} : memref<?xf32>
    affine.for %j = 0 to 64 {
      affine.store %zero, %sums[%j] : memref<?xf32>
      affine.for %i = 1 to 64 {
        %above = affine.load %A[%i - 1, %j] : memref<64x64xf32>
        %b = affine.load %B[%i, %j floordiv 2] : memref<64x64xf32>
        %product = arith.mulf %above, %b : f32
        affine.store %product, %A[%i, %j] : memref<64x64xf32>
      }
    }
    scf.for %k = %c0 to %n step %c1 {
      affine.for %i = 0 to 64 {
        %most = affine.for %j = 0 to 64 step 8 iter_args(%best = %zero) -> (f32) {
          %row = vector.load %A[%i, %j] : memref<64x64xf32>, vector<8xf32>
          %x = vector.reduction <add>, %row : vector<8xf32> into f32
          %greater = arith.cmpf ogt, %x, %best : f32
          %next = arith.select %greater, %x, %best : f32
          affine.yield %next : f32
        }
        memref.store %most, %sums[%k] : memref<?xf32>
      }
    }
    call @report(%sums) : (memref<?xf32>) -> ()
    memref.dealloc %sums : memref<?xf32>
    return
  }
}
