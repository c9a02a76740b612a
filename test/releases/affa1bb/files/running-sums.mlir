// Only j is parallel, and locality wants it inside.
func.func @running_sums(%A: memref<1000x1000xf64>) {
  affine.for %i = 1 to 1000 {
    affine.for %j = 0 to 1000 {
      %x = affine.load %A[%i - 1, %j] : memref<1000x1000xf64>
      affine.store %x, %A[%i, %j] : memref<1000x1000xf64>
    }
  }
  return
}
