// Each promise of own-ops.dl has an op or a pair of buffers here.
func.func private @external_function(f32) -> f32
func.func @my_function(%A: memref<200x300xf32>, %B: memref<200x300xf32>) {
  affine.for %j = 0 to 300 {
    affine.for %i = 0 to 200 {
      %a = "mydialect.fetch"(%A, %i, %j) : (memref<200x300xf32>, index, index) -> f32
      %b = "mydialect.gelu"(%a) : (f32) -> f32
      %c = func.call @external_function(%b) : (f32) -> f32
      "mydialect.put"(%c, %B) : (f32, memref<200x300xf32>) -> ()
    }
  }
  return
}
