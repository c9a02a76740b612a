// Sums each column. The loop over columns must be cut in two before it can move inside.
func.func @column_sums(%A: memref<2000x3000xf32>, %sums: memref<3000xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %column = 0 to 3000 {
    affine.store %zero, %sums[%column] : memref<3000xf32>
    affine.for %row = 0 to 2000 {
      %a = affine.load %A[%row, %column] : memref<2000x3000xf32>
      %before = affine.load %sums[%column] : memref<3000xf32>
      %after = arith.addf %before, %a : f32
      affine.store %after, %sums[%column] : memref<3000xf32>
    }
  }
  return
}
