func.func @stencil(%A: memref<200x200xf64>, %B: memref<200x200xf64>) {
  affine.for %t = 0 to 20 {
    affine.for %i = 1 to 200 {
      affine.for %j = 0 to 200 {
        %a = affine.load %A[%i - 1, %j] : memref<200x200xf64>
        affine.store %a, %B[%i, %j] : memref<200x200xf64>
      }
    }
    affine.for %k = 1 to 200 {
      affine.for %l = 0 to 200 {
        %b = affine.load %B[%k, %l] : memref<200x200xf64>
        affine.store %b, %A[%k, %l] : memref<200x200xf64>
      }
    }
  }
  return
}
