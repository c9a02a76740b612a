// A whole program: it multiplies two matrices of ones, and prints "ok" if a corner of the result is their size.
func.func private @putchar(i32) -> i32

func.func @main() -> i32 {
  %zero = arith.constant 0.0 : f64
  %one = arith.constant 1.0 : f64
  %A = memref.alloc() : memref<500x500xf64>
  %C = memref.alloc() : memref<500x500xf64>
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 500 {
      affine.store %one, %A[%i, %j] : memref<500x500xf64>
      affine.store %zero, %C[%i, %j] : memref<500x500xf64>
    }
  }
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 500 {
      affine.for %k = 0 to 500 {
        %a = affine.load %A[%i, %k] : memref<500x500xf64>
        %b = affine.load %A[%k, %j] : memref<500x500xf64>
        %c = affine.load %C[%i, %j] : memref<500x500xf64>
        %product = arith.mulf %a, %b : f64
        %sum = arith.addf %c, %product : f64
        affine.store %sum, %C[%i, %j] : memref<500x500xf64>
      }
    }
  }
  %corner = affine.load %C[499, 499] : memref<500x500xf64>
  %size = arith.constant 500.0 : f64
  %right = arith.cmpf oeq, %corner, %size : f64
  scf.if %right {
    %o = arith.constant 111 : i32
    %k = arith.constant 107 : i32
    %newline = arith.constant 10 : i32
    %0 = func.call @putchar(%o) : (i32) -> i32
    %1 = func.call @putchar(%k) : (i32) -> i32
    %2 = func.call @putchar(%newline) : (i32) -> i32
  }
  memref.dealloc %A : memref<500x500xf64>
  memref.dealloc %C : memref<500x500xf64>
  %success = arith.constant 0 : i32
  return %success : i32
}
