// One level of an image pyramid: a 1-2-1 filter along the rows with a gamma curve, and then down the columns.
func.func @reduce(%in: memref<2049x2047xf32>, %out: memref<1024x1023xf32>) {
  %quarter = arith.constant 0.25 : f32
  %rows = memref.alloc() : memref<2049x1023xf32>
  affine.for %y = 0 to 2049 {
    affine.for %x = 0 to 1023 {
      %left = affine.load %in[%y, 2 * %x] : memref<2049x2047xf32>
      %middle = affine.load %in[%y, 2 * %x + 1] : memref<2049x2047xf32>
      %right = affine.load %in[%y, 2 * %x + 2] : memref<2049x2047xf32>
      %first = arith.addf %left, %middle : f32
      %second = arith.addf %middle, %right : f32
      %sum = arith.addf %first, %second : f32
      %mean = arith.mulf %sum, %quarter : f32
      %root = math.sqrt %mean : f32
      affine.store %root, %rows[%y, %x] : memref<2049x1023xf32>
    }
  }
  affine.for %v = 0 to 1024 {
    affine.for %u = 0 to 1023 {
      %above = affine.load %rows[2 * %v, %u] : memref<2049x1023xf32>
      %middle = affine.load %rows[2 * %v + 1, %u] : memref<2049x1023xf32>
      %below = affine.load %rows[2 * %v + 2, %u] : memref<2049x1023xf32>
      %first = arith.addf %above, %middle : f32
      %second = arith.addf %middle, %below : f32
      %sum = arith.addf %first, %second : f32
      %mean = arith.mulf %sum, %quarter : f32
      affine.store %mean, %out[%v, %u] : memref<1024x1023xf32>
    }
  }
  memref.dealloc %rows : memref<2049x1023xf32>
  return
}
