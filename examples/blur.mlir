// A blur in two passes: along the rows into a temporary, and then down its columns.
func.func @blur(%in: memref<1026x1026xf32>, %out: memref<1024x1024xf32>) {
  %tmp = memref.alloc() : memref<1026x1024xf32>
  affine.for %y = 0 to 1026 {
    affine.for %x = 0 to 1024 {
      %left = affine.load %in[%y, %x] : memref<1026x1026xf32>
      %right = affine.load %in[%y, %x + 2] : memref<1026x1026xf32>
      %sum = arith.addf %left, %right : f32
      affine.store %sum, %tmp[%y, %x] : memref<1026x1024xf32>
    }
  }
  affine.for %y = 0 to 1024 {
    affine.for %x = 0 to 1024 {
      %above = affine.load %tmp[%y, %x] : memref<1026x1024xf32>
      %below = affine.load %tmp[%y + 2, %x] : memref<1026x1024xf32>
      %sum = arith.addf %above, %below : f32
      affine.store %sum, %out[%y, %x] : memref<1024x1024xf32>
    }
  }
  memref.dealloc %tmp : memref<1026x1024xf32>
  return
}
