func.func @rows(%A: memref<1000x2000xf64>, %S: memref<2000xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %j = 0 to 1999 {
    affine.store %zero, %S[%j] : memref<2000xf64>
    affine.for %i = 1 to 1000 {
      %a = affine.load %A[%i - 1, %j] : memref<1000x2000xf64>
      affine.store %a, %A[%i, %j] : memref<1000x2000xf64>
    }
  }
  return
}
func.func @neighbours(%A: memref<2000x1000xf32>) {
  affine.for %k = 0 to 1000 {
    %a = affine.load %A[%k, 0] : memref<2000x1000xf32>
    %b = affine.load %A[%k, 1] : memref<2000x1000xf32>
    %c = affine.load %A[0, 500] : memref<2000x1000xf32>
  }
  return
}
func.func @promises(%P: memref<8xi32>, %n: index) {
  affine.for %m = 0 to %n {
    %new = "my.allocate"() : () -> memref<8xi32>
    %view = "my.view"(%P) : (memref<8xi32>) -> memref<8xi32>
    %a = "my.fetch"(%view) : (memref<8xi32>) -> i32
    %b = "my.negate"(%a) : (i32) -> i32
    %c = "clean.square"(%b) : (i32) -> i32
    "my.put"(%c, %new) : (i32, memref<8xi32>) -> ()
    "my.mystery"() : () -> ()
  }
  return
}
func.func @aliases(%P: memref<8xi32>, %Q: memref<8xi32>, %R: memref<8xi32>) {
  affine.for %p = 0 to 8 {
    %a = affine.load %P[%p] : memref<8xi32>
    %b = affine.load %Q[%p] : memref<8xi32>
    %c = affine.load %R[%p] : memref<8xi32>
  }
  return
}
