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
func.func @sweeps(%A: memref<100x100xf64>, %B: memref<100x100xf64>, %x: f64) {
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      affine.store %x, %A[%i, %j] : memref<100x100xf64>
    }
  }
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %a = affine.load %A[%i, %j] : memref<100x100xf64>
      affine.store %a, %B[%i, %j] : memref<100x100xf64>
    }
  }
  return
}
// for (int j = 0; j < n; j++) for (int i = 1; i < m; i++) S[j] += A[i - 1][j];   then   S[K[j]] = 0;
func.func @column_sums(%A: memref<?x1000xf32>, %S: memref<1000xf32>, %K: memref<1000xi32>, %m: i32, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f32
  scf.for %j = %c0 to %n step %c1 : i32 {
    scf.for %i = %c1 to %m step %c1 : i32 {
      %above = arith.subi %i, %c1 overflow<nsw> : i32
      %row = arith.index_cast %above : i32 to index
      %column = arith.index_cast %j : i32 to index
      %a = memref.load %A[%row, %column] : memref<?x1000xf32>
      %s = memref.load %S[%column] : memref<1000xf32>
      %sum = arith.addf %s, %a : f32
      memref.store %sum, %S[%column] : memref<1000xf32>
    }
  }
  scf.for %j = %c0 to %n step %c1 : i32 {
    %at = arith.index_cast %j : i32 to index
    %k = memref.load %K[%at] : memref<1000xi32>
    %cleared = arith.index_cast %k : i32 to index
    memref.store %zero, %S[%cleared] : memref<1000xf32>
  }
  return
}
