// A matrix product as most front ends write it: each element is summed in iter_args, and stored once.
func.func @dot_products(%A: memref<500x600xf64>, %B: memref<600x700xf64>, %C: memref<500x700xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 700 {
      %dot = affine.for %k = 0 to 600 iter_args(%sum = %zero) -> f64 {
        %a = affine.load %A[%i, %k] : memref<500x600xf64>
        %b = affine.load %B[%k, %j] : memref<600x700xf64>
        %product = arith.mulf %a, %b : f64
        %next = arith.addf %sum, %product : f64
        affine.yield %next : f64
      }
      affine.store %dot, %C[%i, %j] : memref<500x700xf64>
    }
  }
  return
}
