// Applies an op of another dialect to each element, column by column.
func.func @activation(%A: memref<2000x3000xf32>) {
  affine.for %j = 0 to 3000 {
    affine.for %i = 0 to 2000 {
      %x = affine.load %A[%i, %j] : memref<2000x3000xf32>
      %y = "nn.gelu"(%x) : (f32) -> f32
      affine.store %y, %A[%i, %j] : memref<2000x3000xf32>
    }
  }
  return
}
