/** Uses of the ops that Loopwright knows, for each version of MLIR to print in its own way. */

const ARGUMENTS = `%A: memref<8x8xf32>, %D: memref<?xf32>, %N: memref<8xi32>, %x: f32, %k: i32, %i: index, %t: i1,
  %v: vector<4xf32>`;

const lines = (words, line) => words.split(" ").map(line).join("\n");
const numbered = (words, op) => lines(words, (word, at) => `%r${at} = ${op(word)}`);

const FLOAT_KINDS = "addf assign maximumf minimumf mulf maxnumf minnumf";
const INTEGER_KINDS = "addi assign maxs maxu mins minu muli ori andi";
const reducing = (value, type) => (kind) =>
  `affine.parallel (%j) = (0) to (4) reduce ("${kind}") -> ${type} { affine.yield ${value} : ${type} }`;

/** The body of a function, after the first version that reads it. */
const BODIES = [
  [19, numbered(FLOAT_KINDS, (kind) => `memref.atomic_rmw ${kind} %x, %D[%i] : (f32, memref<?xf32>) -> f32`)],
  [19, numbered(INTEGER_KINDS, (kind) => `memref.atomic_rmw ${kind} %k, %N[%i] : (i32, memref<8xi32>) -> i32`)],
  [22, "%0 = memref.atomic_rmw xori %k, %N[%i] : (i32, memref<8xi32>) -> i32"],
  [19, numbered("addf maximumf minimumf mulf", reducing("%x", "f32"))],
  [19, numbered("addi muli ori andi", reducing("%k", "i32"))],
  [19, numbered("eq ne slt sle sgt sge ult ule ugt uge", (test) => `arith.cmpi ${test}, %k, %k : i32`)],
  [
    19,
    numbered(
      "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
      (test) => `arith.cmpf ${test}, %x, %x : f32`,
    ),
  ],
  [
    19,
    numbered(
      "to_nearest_even downward upward toward_zero to_nearest_away",
      (mode) => `arith.truncf %x ${mode} : f32 to f16`,
    ),
  ],
  [
    19,
    numbered(
      "add mul minnumf maxnumf minimumf maximumf",
      (kind) => `vector.reduction <${kind}>, %v, %x : vector<4xf32> into f32`,
    ),
  ],
  [
    19,
    numbered("addf subf mulf divf remf maximumf minnumf", (op) => `arith.${op} %x, %x fastmath<nnan,contract> : f32`),
  ],
  [19, numbered("addi subi muli shli", (op) => `arith.${op} %k, %k overflow<nsw, nuw> : i32`)],
  [19, numbered("divsi divui shrsi shrui", (op) => `arith.${op} %k, %k {isExact} : i32`)],
  [22, numbered("divsi divui shrsi shrui", (op) => `arith.${op} %k, %k exact : i32`)],
  [19, numbered("absf exp expm1 log1p roundeven rsqrt tanh", (op) => `math.${op} %x fastmath<afn> : f32`)],
  [21, numbered("isnan isinf isfinite isnormal", (op) => `math.${op} %x {fastmath = #arith.fastmath<nsz>} : f32`)],
  [
    19,
    `%0 = arith.addf %x, %x {roundingmode = 2 : i32} : f32
    %1 = arith.extui %k {nonNeg} : i32 to i64
    %2 = arith.trunci %k {overflowFlags = #arith.overflow<nsw>} : i32 to i8
    %3 = arith.extf %x fastmath<contract> : f32 to f64
    %4 = arith.index_castui %k : i32 to index
    %5:2 = arith.addui_extended %k, %k : i32, i1
    %6:2 = arith.mulsi_extended %k, %k : i32
    %7 = arith.select %t, %v, %v : vector<4xf32>
    %8 = math.fma %x, %x, %x : f32
    %9 = math.fpowi %x, %k : f32, i32
    %10 = arith.constant dense<[1.5, 2.0, 0x7FC00000, -0.0]> : vector<4xf32>
    %11 = ub.poison : f32`,
  ],
  [
    19,
    `%0 = memref.alloc(%i) {alignment = 64} : memref<?xf32>
    %1 = memref.alloca() {alignment = 16} : memref<4xf32>
    %2 = memref.realloc %0 {alignment = 32} : memref<?xf32> to memref<16xf32>
    %3 = memref.load %D[%i] {nontemporal = true} : memref<?xf32>
    memref.store %3, %D[%i] {alignment = 8, nontemporal = true} : memref<?xf32>
    %4 = vector.load %D[%i] {alignment = 16, nontemporal = true} : memref<?xf32>, vector<4xf32>
    vector.store %4, %D[%i] {nontemporal = true} : memref<?xf32>, vector<4xf32>
    memref.assume_alignment %A, 64 : memref<8x8xf32>
    memref.prefetch %D[%i], write, locality<2>, data : memref<?xf32>
    memref.copy %D, %0 : memref<?xf32> to memref<?xf32>
    %5 = memref.get_global @table : memref<2xi32>
    memref.dealloc %2 : memref<16xf32>`,
  ],
  [21, "%0 = memref.assume_alignment %A, 64 : memref<8x8xf32>"],
  [22, "%0:2 = memref.distinct_objects %A, %D : memref<8x8xf32>, memref<?xf32>"],
  [
    19,
    `%0 = memref.subview %A[%i, 0] [1, 4] [1, 2] : memref<8x8xf32> to memref<4xf32, strided<[2], offset: ?>>
    %1 = memref.collapse_shape %A [[0, 1]] : memref<8x8xf32> into memref<64xf32>
    %2 = memref.expand_shape %D [[0, 1]] output_shape [%i, 4] : memref<?xf32> into memref<?x4xf32>
    %3 = memref.reinterpret_cast %D to offset: [0], sizes: [%i], strides: [1] : memref<?xf32> to memref<?xf32>
    %4 = memref.transpose %A (a, b) -> (b, a) : memref<8x8xf32> to memref<8x8xf32, strided<[1, 8]>>
    %5:4 = memref.extract_strided_metadata %D : memref<?xf32> -> memref<f32>, index, index, index
    %6 = memref.cast %A : memref<8x8xf32> to memref<*xf32>
    %7 = memref.dim %D, %i : memref<?xf32>
    %8 = memref.generic_atomic_rmw %D[%i] : memref<?xf32> { ^bb0(%old: f32): memref.atomic_yield %old : f32 }
    %9 = memref.alloca_scope -> f32 { memref.alloca_scope.return %x : f32 }`,
  ],
  [
    19,
    `%0 = vector.transfer_read %A[%i, %i], %x : memref<8x8xf32>, vector<4xf32>
    %1 = vector.transfer_read %A[%i, %i], %x {permutation_map = affine_map<(a, b) -> (a)>} : memref<8x8xf32>, vector<4xf32>
    vector.transfer_write %0, %A[%i, %i] {in_bounds = [true]} : vector<4xf32>, memref<8x8xf32>
    %2 = vector.shuffle %0, %1 [7, 0, 3] : vector<4xf32>, vector<4xf32>
    %3 = vector.extract %v[%i] : f32 from vector<4xf32>
    %4 = vector.insert %3, %v[2] : f32 into vector<4xf32>
    %5 = vector.from_elements %x, %3 : vector<2xf32>
    %6 = vector.broadcast %x : f32 to vector<4xf32>
    %7 = vector.fma %v, %4, %6 : vector<4xf32>`,
  ],
  [
    19,
    `%0:3 = affine.delinearize_index %i into (%i, %i, %i) : index, index, index
    %1 = affine.min affine_map<()[s] -> (s, 4)>()[%i]
    %2 = affine.for %j = 0 to %1 step 2 iter_args(%sum = %x) -> f32 {
      %3 = affine.if affine_set<(d) : (d - 2 >= 0)>(%j) -> f32 { affine.yield %x : f32 } else { affine.yield %sum : f32 }
      %4 = affine.vector_load %A[%j, 0] : memref<8x8xf32>, vector<4xf32>
      affine.prefetch %A[%j + 1, 0], read, locality<3>, data : memref<8x8xf32>
      affine.yield %3 : f32
    } {my.label = "sum"}
    affine.dma_start %A[0, %i], %D[%i], %N[0], %i : memref<8x8xf32>, memref<?xf32>, memref<8xi32>
    affine.dma_wait %N[0], %i : memref<8xi32>`,
  ],
  [
    20,
    `%0:2 = affine.delinearize_index %i into (4) : index, index
    %1 = affine.linearize_index disjoint [%0#0, %0#1] by (%i, 4) : index
    func.call @callee() {no_inline} : () -> ()`,
  ],
  [
    19,
    `%0 = scf.for %j = %k to %k step %k iter_args(%sum = %x) -> f32 : i32 { scf.yield %sum : f32 }
    %1 = scf.while (%a = %k) : (i32) -> i32 { scf.condition(%t) %a : i32 } do { ^bb0(%b: i32): scf.yield %b : i32 }
    %2 = scf.parallel (%j) = (%i) to (%i) step (%i) init (%x) -> f32 {
      scf.reduce(%x : f32) { ^bb0(%a: f32, %b: f32): scf.reduce.return %a : f32 }
    }
    scf.forall (%j, %l) in (%i, 4) {} {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
    %3 = scf.index_switch %i -> f32 case 3 { scf.yield %x : f32 } default { scf.yield %0 : f32 }
    %4 = scf.execute_region -> f32 { scf.yield %x : f32 } {no_inline}
    %5 = func.constant @callee : () -> ()
    func.call_indirect %5() : () -> ()
    cf.assert %t, "holds"
    cf.cond_br %t, ^next, ^last(%k : i32) {branch_weights = array<i32: 9, 1>}
  ^next:
    cf.switch %k : i32, [default: ^next, 4: ^last(%1 : i32)]
  ^last(%given: i32):`,
  ],
  [22, "scf.for unsigned %j = %k to %k step %k : i32 {}"],
  [
    19,
    `affine.for %j = 0 to 8 { affine.for %l = 0 to 8 {
      memref.assume_alignment %A, 16 : memref<8x8xf32>
      %0 = memref.atomic_rmw mulf %x, %A[%l, %j] : (f32, memref<8x8xf32>) -> f32
    } }`,
  ],
];

/** One file, with all that the version reads. */
export function samplerFor(version) {
  const functions = BODIES.filter(([since]) => since <= version).map(
    ([, body], at) => `func.func @sample${at}(${ARGUMENTS}) {\n${body}\nreturn\n}`,
  );
  const table = 'memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 64}';
  return [table, "func.func private @callee()", ...functions].join("\n");
}
