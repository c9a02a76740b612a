func.func @free(%A: memref<100x100xf64>, %x: f64) {
  affine.for %j = 0 to 100 {
    affine.for %i = 0 to 100 {
      affine.store %x, %A[%j, %i] : memref<100x100xf64>
    }
  }
  return
}
func.func @blocked(%A: memref<?x?xf64>, %n: index) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %A[%i - 1, %j + 1] : memref<?x?xf64>
      affine.store %x, %A[%i, %j] : memref<?x?xf64>
    }
  }
  return
}
func.func @parted(%A: memref<100x100xf64>, %S: memref<100xf64>, %x: f64) {
  affine.for %i = 0 to 100 {
    affine.store %x, %S[%i] : memref<100xf64>
    affine.for %j = 0 to 100 {
      affine.store %x, %A[%j, %i] : memref<100x100xf64>
    }
  }
  return
}
func.func @tied(%A: memref<100x100xf64>, %S: memref<100xf64>) {
  affine.for %i = 0 to 100 {
    %x = affine.load %S[%i] : memref<100xf64>
    affine.for %j = 0 to 100 {
      affine.store %x, %A[%j, %i] : memref<100x100xf64>
    }
  }
  return
}
func.func @doubted(%A: memref<100xf64>, %K: memref<100x100xindex>, %x: f64) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %k = affine.load %K[%j, %i] : memref<100x100xindex>
      memref.store %x, %A[%k] : memref<100xf64>
    }
  }
  return
}
func.func @triangle(%A: memref<100x100xf64>, %x: f64) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {
      affine.store %x, %A[%j, %i] : memref<100x100xf64>
    }
  }
  return
}
func.func @unraised(%A: memref<100xf64>, %x: f64, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %x, %A[%i] : memref<100xf64>
  }
  return
}
