/** Scripts that are errors: what is wrong, the program, the script, and "LINE: MESSAGE". */
import { kernel } from "../support/kernel.js";
import {
  BLUR,
  CELL,
  COPY,
  DIAGONAL,
  HOISTED,
  JACOBI,
  PRODUCT,
  program,
  STAGES,
  SUMS,
  throughTemporary,
  TWO,
} from "./support.js";

const NAMED = program("for row 0 n { for col 0 n { A[row, col] = 1.0; } } for row 0 n { B[row, 0] = 1.0; }");
const RECURRENCE = program("for i 1 n { A[i, 0] = A[i - 1, 0]; }");
const SCALAR = PRODUCT.replace(
  /\}\n\}\nreturn/,
  "} {loop_annotation = #llvm.loop_annotation<vectorize = <disable = true>>}\n}\nreturn",
);
const LAUNCH = `%one = arith.constant 1 : index
gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one) threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {`;
export const onDevice = (text) => text.replace("\n", `\n${LAUNCH}\n`).replace("return", "gpu.terminator\n}\nreturn");
const produced = (consumer, type) => throughTemporary(`for i 0 n { T[i, 0] = A[i, 0]; ${consumer} }`, type);
export const PACKED = "tile i 4, j 4, k 3\njam i 2 outside i\nvectorize j 2 outside i\npack B along j";

const BESIDE = (guest) => `func.func @f(%A: memref<16x16x16xf64>, %B: memref<32x16xf64>, %c: f64) {
  affine.for %i = 0 to 16 {
    affine.for %k = 0 to affine_map<(d) -> (16 - d)>(%i) {
      affine.for %j = 0 to 16 { affine.store %c, %A[%i, %k, %j] : memref<16x16x16xf64> }
    }
  }
  affine.for %p = 0 to 32 { ${guest} }
  return
}`;
const SHARED_VALUE = `func.func @f(%A: memref<16x16xi32>, %X: memref<16xi32>) {
  %T = memref.alloc() : memref<16x16xi32>
  affine.parallel (%i) = (0) to (16) {
    %x = affine.load %X[%i] : memref<16xi32>
    affine.for %j = 0 to 16 {
      affine.store %x, %T[%i, %j] : memref<16x16xi32>
      %y = affine.load %T[%i, %j] : memref<16x16xi32>
      affine.store %y, %X[%i] : memref<16xi32>
      affine.store %y, %A[%i, %j] : memref<16x16xi32>
    }
  }
  return
}`;

export const REFUSED = [
  [
    "a guest whose rows go on where its host has no last tile",
    BESIDE("affine.for %q = 0 to 16 { affine.store %c, %B[%p, %q] : memref<32x16xf64> }"),
    "tile i 4, k 4, j 4\nfuse j, q and i, p in tiles",
    /^2: .*k may have no last tile/,
  ],
  [
    "a guest with iter_args in a loop that tiles would cut",
    BESIDE(`%r = affine.for %q = 0 to 16 iter_args(%s = %c) -> f64 {
      %t = arith.addf %s, %c : f64
      affine.store %t, %B[%p, %q] : memref<32x16xf64>
      affine.yield %t : f64
    }`),
    "tile i 4, j 4\nfuse j, q and i, p in tiles",
    /^2: .*changes a loop with iter_args/,
  ],
  [
    "a temporary that threads share, though other edits follow",
    SHARED_VALUE,
    "spill values in i\ncontract T\nshift j 1",
    /^1: .*threads would share/,
  ],
  ["a misspelt edit", COPY, "\n\ntyle i 2", /^3: no edit is named 'tyle'; did you mean 'tile'/],
  ["a comment of another kind", COPY, "# tiles", /^1: .*a comment starts with \/\//],
  ["a size that is missing", COPY, "tile i", /^1: cannot read this line; write it as: tile LOOP SIZE/],
  ["a size of zero", COPY, "tile i 0", /^1: cannot read this line/],
  ["too many copies", COPY, "jam i 33", /^1: jam takes a number from 2 to 32/],
  ["a huge number", COPY, "shift i 99999999999999999999", /^1: .* is past the limit/],
  ["a stale function", COPY, "function kernal\nkeep", /^1: .*did you mean 'kernel'/],
  ["a stale loop", NAMED, "\ntile cols 2", /^2: there is no loop 'cols'; did you mean 'col'/],
  ["a stale line", NAMED, "tile row@9 2", /^1: there is no loop 'row@9'; did you mean 'row@8'/],
  ["a renamed loop", NAMED, "tile j@3 2", /^1: .*did you mean 'col'/],
  ["a name that two loops have", NAMED, "reverse row", /^1: several loops .* write row@2 or row@8/],
  ["a stale buffer", BLUR, "fuse y, v\ncontract TT", /^2: the function allocates no buffer 'TT'/],
  ["a loop named twice", COPY, "order i, i", /^1: i is named twice/],
  ["loops of different nests", STAGES, "order j, i", /^1: no statement stands in all of j, i/],
  ["a fusion against the order of the text", STAGES, "fuse j, i", /^1: i does not come after j/],
  [
    "an interchange",
    DIAGONAL,
    "function kernel\norder j, i\ntile j 2",
    /^2: 'order j, i' is illegal on %A: it reverses a dependence: A\[i, j\] at line 7 -> A\[i - 1, j \+ 1\] at line 4; with n = 3, iteration \(i = 1, j = 1\) writes A\[1, 1\] at line 7, and later \(i = 2, j = 0\) reads it at line 4/,
  ],
  [
    "a fusion in a loop that runs for some sizes only",
    program("for t 5 n { for i 0 4 { B[i, 0] = A[i, 0]; } for j 0 4 { C[j, 0] = B[j + 1, 0]; } }"),
    "fuse i, j shift -1",
    /^1: .*with (n = 6, t = 5|t = 5, n = 6), iteration/,
  ],
  [
    "a fusion in a loop that never runs",
    program("for t 0 0 { for i 0 4 { B[i, 0] = A[i, 0]; } for j 0 4 { C[j, 0] = B[j + 1, 0]; } }"),
    "fuse i, j shift -1",
    /^1: .* is illegal on %B: it reverses a dependence[^;]*$/,
  ],
  ["tiles", DIAGONAL, "tile i 2, j 2", /^1: .* is illegal on %A: it reverses a dependence/],
  ["a reversal", RECURRENCE, "reverse i", /^1: .*\(i = 1\) writes A\[1, 0\].*\(i = 2\) reads it/],
  ["threads", RECURRENCE, "parallel i", /^1: .* is illegal on %A: it runs a dependence in parallel/],
  ["a vector", RECURRENCE, "vectorize i 4", /^1: .* is illegal on %A: it puts a dependence into one vector/],
  ["jamming", DIAGONAL, "jam i 2", /^1: .* is illegal on %A/],
  ["a shift that is too small", STAGES, "fuse i, j shift 1", /^1: .* is illegal on %B/],
  ["a skew that is too small", JACOBI, "time-tile t 2 window 3 skew 1", /^1: .* is illegal on %[AB]/],
  [
    "a fusion that no shift helps",
    program("for i 0 n { B[i, 0] = A[i, 0]; } for j 0 n { C[j, 0] = B[n - j, 0]; }"),
    "fuse i, j",
    /^1: .* is illegal on %B.*no shift up to \d+ helps/,
  ],
  [
    "threads among tiles of tiles",
    RECURRENCE,
    "tile i 4\ntile i 2\nthen\nparallel i",
    /^4: .*\(i_block@2#1 = 1, i_block@2#2 = 1, i = 1\)/,
  ],
  [
    "a vector around strips that start from it",
    program("for i 0 n { for j (i + 1) n { A[j, i] = B[j, i] A[j, i]; } }"),
    "jam j 2\nvectorize i 2",
    /^2: .*'outside i'/,
  ],
  ["a shared cell", CELL, "parallel i", /^1: .* is illegal on %T/],
  ["a value that is cut off", HOISTED, "order j, i", /^1: .*cuts a value off from its use/],
  ["iter_args", SUMS, "reverse j", /^1: .*changes a loop with iter_args/],
  ["contracting an argument", BLUR, "contract A", /^1: A is an argument/],
  ["contracting before fusing", BLUR, "contract T", /^1: .*fuse their loops first/],
  [
    "a vector against an annotation",
    SCALAR,
    "vectorize j 2",
    /^1: 'vectorize j 2' cannot be made: .*(annotat|vectoriz)/,
  ],
  ["a packed copy on a device", onDevice(PRODUCT), PACKED, /^4: 'pack B along j' cannot be made/],
  ["an expansion of no such cell", CELL, "expand B in i", /nothing named B can be expanded here, only T/],
  ["an expanded cell on a device", onDevice(CELL), "expand T in i", /^1: 'expand T in i' cannot be made/],
  [
    "a dependence that is only assumed",
    program("for i 0 n { for j 0 n { A[i mod n, j] = A[i, j + 1]; } }"),
    "order j, i",
    /^1: .* is illegal on %A.*it is assumed, as/,
  ],
  ["a loop with one statement", COPY, "distribute j", /^1: .*j holds only 1 statement; 'split'/],
  ["a loop with one loop", TWO, "split in i\ndistribute i", /^2: .*i holds only one loop/],
  ["jamming a vector", COPY, "vectorize j 2\njam j 2", /^2: .*j is vectorized already, and cannot be both/],
  ["tiles of a loop with a step", program("for i 0 n step 2 { A[i, 0] = 1.0; }"), "tile i 4", /^1: .*with a step/],
  [
    "tiles near the end of 64 bits",
    program("for i 0 9223372036854775807 { A[0, 0] = 1.0; }"),
    "tile i 4",
    /^1: .*64 bits/,
  ],
  [
    "a loop that counts from another",
    program("for i 0 n { for j i n step 2 { A[i, j] = 1.0; } }"),
    "order j, i",
    /^1: .*it counts from/,
  ],
  [
    "a bound that is not affine",
    program("for i 0 n { for j 0 (i * n) { A[i, j] = 1.0; } }"),
    "order j, i",
    /^1: .*not affine/,
  ],
  [
    "a bound that may divide by zero",
    program("for i 0 n { for j 0 (8 floordiv n) { A[i, j] = 1.0; } }"),
    "order j, i",
    /^1: .*may never reach/,
  ],
  [
    "contracting what another op reads",
    produced("`%x = memref.load %T[%n, %n] : memref<12x12xf64>`"),
    "contract T",
    /^1: .*T is also used by the memref.load at line/,
  ],
  [
    "contracting with a subscript that is not affine",
    produced("B[i, 0] = T[i mod n, 0];"),
    "contract T",
    /^1: .*all of T may be live/,
  ],
  [
    "contracting a buffer with a layout",
    produced("B[i, 0] = T[i, 0];", "12x12xf64, strided<[16, 1]>"),
    "contract T",
    /^1: .*layout of its own/,
  ],
  [
    "contracting what is all live",
    produced("B[i, 0] = T[0, 0];", "12x1xf64"),
    "contract T",
    /^1: .*all of T may be live/,
  ],
  [
    "a symbol that cancels",
    kernel({ A: "?xf64", n: "index" }, "for i 0 2 { A[n] = A[n]; }"),
    "parallel i",
    /^1: .*with n = 0, .* A\[0\]/,
  ],
];
