func.func @triangle(%A: memref<100x100xf64>, %x: f64) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {
      affine.store %x, %A[%j, %i] : memref<100x100xf64>
    }
  }
  return
}
func.func @guarded(%A: memref<100x100xf64>, %x: f64) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      affine.if affine_set<(d) : (d - 1 >= 0)>(%j) {
        affine.store %x, %A[%j, %i] : memref<100x100xf64>
      }
    }
  }
  return
}
