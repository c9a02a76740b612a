func.func @sized(%A: memref<?x?xf64>, %n: index, %x: f64) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.store %x, %A[%j, %i] : memref<?x?xf64>
    }
  }
  return
}
func.func @total(%A: memref<64x64xf32>, %sum: memref<f32>) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %a = affine.load %A[%j, %i] : memref<64x64xf32>
      %x = affine.load %sum[] : memref<f32>
      %y = arith.addf %x, %a : f32
      affine.store %y, %sum[] : memref<f32>
    }
  }
  return
}
func.func @threaded(%A: memref<512x512xf64>, %x: f64) {
  affine.parallel (%i) = (0) to (512) {
    affine.for %j = 0 to 512 {
      affine.store %x, %A[%j, %i] : memref<512x512xf64>
    }
  }
  return
}
