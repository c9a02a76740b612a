// Each element needs its neighbour below and to the left, so the columns must be finished in order.
func.func @wavefront(%A: memref<1000x1000xf64>) {
  affine.for %j = 1 to 1000 {
    affine.for %i = 0 to 999 {
      %x = affine.load %A[%i + 1, %j - 1] : memref<1000x1000xf64>
      %y = math.sqrt %x : f64
      affine.store %y, %A[%i, %j] : memref<1000x1000xf64>
    }
  }
  return
}
