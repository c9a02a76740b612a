func.func @transpose(%A: memref<500x500xf64>, %B: memref<500x500xf64>) {
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 500 {
      %x = affine.load %A[%i, %j] : memref<500x500xf64>
      affine.store %x, %B[%j, %i] : memref<500x500xf64>
    }
  }
  return
}
