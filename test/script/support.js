/** A small program for each edit, and ways to run scripts on them. */
import { optimize } from "#dist/index.js";
import { kernel } from "../support/kernel.js";

export const scheduled = (text, script, options) =>
  optimize(text, { schedule: { name: "s", text: script }, preserveSource: true, ...options });

const SQUARE = "12x12xf64";
const BUFFERS = { A: SQUARE, B: SQUARE, C: SQUARE, n: "index" };

/** A function of three matrices and a size `n`, which may be up to 9. */
export const program = (body, options) => kernel(BUFFERS, body, options);

export const PRODUCT = program("for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }");
export const COPY = program("for i 0 n { for j 0 4 { B[i, j] = A[j, i] B[i, j]; } }");
export const DIAGONAL = program("for i 1 n { for j 0 n { A[i, j] = A[i - 1, j + 1] A[i, j]; } }");
export const TWO = program("for i 0 n { for j 0 n { A[i, j] = C[i, j] A[i, j]; B[i, j] = C[j, i] B[i, j]; } }");
export const STAGES = program("for i 0 n { B[i, 0] = A[i, 0] B[i, 0]; } for j 0 n { C[j, 0] = B[j + 2, 0] C[j, 0]; }");
export const JACOBI = program(
  "for t 0 n { for i 1 n { B[i, 0] = A[i - 1, 0] A[i + 1, 0]; } for j 1 n { A[j, 0] = B[j - 1, 0] B[j + 1, 0]; } }",
);

const load = (name, at) => `\`%${name} = affine.load ${at} : memref<${SQUARE}>\``;
const store = (name, at) => `\`affine.store %${name}, ${at} : memref<${SQUARE}>\``;

export const HOISTED = program(`for i 0 n { ${load("a", "%A[%i, 0]")} for j 0 n { ${store("a", "%B[%j, %i]")} } }`);
export const SUMS = program(
  `for i 0 n { ${load("z", "%B[%i, 0]")}
  \`%sum = affine.for %j = 0 to %n iter_args(%s = %z) -> f64 {\` ${load("a", "%A[%j, %i]")}
  \`%next = arith.addf %s, %a : f64\` \`affine.yield %next : f64\` } ${store("sum", "%B[%i, 0]")} }`,
);
export const CELL = kernel(
  { ...BUFFERS, T: "f64" },
  "for i 0 n { T[] = B[i, 0]; for j 0 n { T[] = A[j, i] T[]; } C[i, 0] = T[] C[i, 0]; }",
  { before: "%T = memref.alloca() : memref<f64>" },
);
const BRANCH = program(
  `for i 0 n { for j 0 n { ${load("a", "%A[%j, %i]")} ${load("b", "%B[%j, %i]")} \`%less = arith.cmpf olt, %a, %b : f64\`
  \`%r = scf.if %less -> f64 { scf.yield %a : f64 } else { scf.yield %b : f64 }\` ${store("r", "%C[%j, %i]")} } }`,
);
const LOWERED = program(
  `\`scf.for %i = %c0 to %n step %c1 {\` \`%a = memref.load %A[%i, %c0] : memref<${SQUARE}>\`
  \`memref.store %a, %B[%i, %c1] : memref<${SQUARE}>\` }`,
  { before: "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index" },
);

/** Two sweeps with a temporary between them. */
export const throughTemporary = (between, type = SQUARE) =>
  kernel({ ...BUFFERS, T: type }, `${between} \`memref.dealloc %T : memref<${type}>\``, {
    before: `%T = memref.alloc() : memref<${type}>`,
  });
export const BLUR = throughTemporary(
  "for y 0 (n + 2) { for x 0 n { T[y, x] = A[y, x] A[y, x + 1]; } } for v 0 n { for u 0 n { B[v, u] = T[v, u] T[v + 2, u]; } }",
);

const WITH_BUFFER_BETWEEN = program(
  `for i 0 n { B[i, 0] = A[i, 0] B[i, 0]; }
  \`%T = memref.alloc() : memref<4xf64>\` \`memref.dealloc %T : memref<4xf64>\`
  for k 0 n { C[k, 0] = B[k, 0] C[k, 0]; }`,
);

const REGISTERS = "tile i 4, j 4, k 3\njam i 2 outside i\nvectorize j 2 outside i";
const WITH_END = program(
  "for i 0 n { for j 0 n { for k 0 5 { C[i, j] = A[i, k] B[k, j] C[i, j]; } } } for p 0 n { for q 0 n { C[p, q] = A[p, q] C[p, q]; } }",
);
const BORDERED = program(
  "for t 0 n { for b 0 n { A[0, b] = C[t, b]; } for i 1 n { for j 0 n { A[i, j] = A[i - 1, j] A[i, j]; } } }",
);

/** `shows` is what the output must have, beside the results of the source. */
export const EDITS = [
  [PRODUCT, "order k, i, j", /for %k .*\s+affine.for %i .*\s+affine.for %j /],
  [TWO, "split in i\ndistribute i after 1", /for %i[^]*for %j[^]*for %i/],
  [TWO, "split in i\ndistribute j", /^(?![^]*for %i[^]*for %i)[^]*for %j[^]*for %j/],
  [PRODUCT, "tile i 2, j 3", /step 2 .*\s+.* step 3/],
  [program("for i 0 n { for j 0 0 { A[i, j] = 1.0; } }"), "tile i 2, j 5", /step 2/],
  [PRODUCT, "tile k 2 outside i", /step 2 .*\s+affine.for %i /],
  [PRODUCT, "tile i 4\ntile i 2", /step 4 .*\s+.* step 2/],
  [PRODUCT, "tile i 2, j 3\nversion i 5", /affine.if[^]*step 2[^]*else/],
  [PRODUCT, "tile i 2\nparallel tiles of i", /affine.parallel .* step \(2\)/],
  [PRODUCT, "parallel j", /affine.parallel \(%j\)/],
  [PRODUCT, "jam i 3\nparallel groups of i", /affine.parallel .* step \(3\)/],
  [
    program("for i 0 n { for j (i + 1) n { A[j, i] = B[j, i] A[j, i]; } }"),
    "jam j 2 outside i\nvectorize i 2",
    /vector<2xf64>/,
  ],
  [PRODUCT, "vectorize j 4", /vector<4xf64>/],
  [PRODUCT, `${REGISTERS}\npack B along j`, /memref.alloc[^]*vector<2xf64>/],
  [PRODUCT, `${REGISTERS}\npack A along i`, /memref.alloc[^]*vector<2xf64>/],
  [
    program("for i 0 n { for j 0 n { C[i, j] = 0.5; for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }"),
    `${REGISTERS}\npack B along j\nparallel tiles of j\nversion i 4`,
    /affine.parallel[^]*memref.alloc[^]*vector<2xf64>/,
  ],
  [program("for i 1 n { for j 1 n { A[i, j] = A[i - 1, j] A[i, j - 1]; } }"), "wavefront i 2, j 3", /affine.parallel/],
  [STAGES, "fuse i, j", /^(?![^]*affine.for[^]*affine.for)/],
  [STAGES, "fuse i, j shift 3 strip 4", /step 4/],
  [
    WITH_BUFFER_BETWEEN,
    "fuse i, k",
    /^(?![^]*affine.for[^]*affine.for)[^]*memref.alloc[^]*affine.for[^]*memref.dealloc/,
  ],
  [WITH_END, "tile k 2, i 2, j 3\nfuse j, q and i, p", /affine.if[^]*for %p/],
  [JACOBI, "time-tile t 2 window 3", /step 2[^]*step 3/],
  [JACOBI, "time-tile t 2 window 2 skew 2 shift 1 threads 2 lead 4", /affine.parallel/],
  [BORDERED, "time-tile t 2 window 3 pin 1", /step 3[^]*affine.if/],
  [COPY, "reverse j", /-d0 \+ 3|d0 \* -1 \+ 3/],
  [DIAGONAL, "skew j by i\norder j, i", /for %j[^]*for %i/],
  [DIAGONAL, "skew j by 2 * i\nthen\ntile i 2, j 2", /step 2[^]*step 2/],
  [COPY, "shift j 5", /for %j = 5 to 9/],
  [COPY, "coalesce i, j", /floordiv 4/],
  [PRODUCT, "peel j at i + 1\nreverse j#3", /for %j[^]*for %j[^]*for %j/],
  [
    program("for i 0 n { for j 0 i { A[i, j] = B[i, j] A[i, j]; } for k i n { A[i, k] = C[i, k] A[i, k]; } }"),
    "merge i",
    /affine.if/,
  ],
  [TWO, "split in i\nsort j 2, 1", /store .*%B[^]*store .*%A/],
  [BRANCH, "select in i", /arith.select/],
  [SUMS, "spill iter_args in i", /^(?![^]*iter_args)/],
  [HOISTED, "recompute in i\norder j, i", /for %j .*\s+affine.for %i/],
  [CELL, "expand T in i\norder j, i", /for %j .*\s+affine.for %i/],
  [BLUR, "fuse y, v\ncontract T", /memref.alloc\(\) : memref<3x12xf64>/],
  [LOWERED, "raise\ntile i 2", /affine.for .* step 2/],
].map(([text, lines, shows]) => ({ text, lines, script: `function kernel\n${lines}\n`, shows }));
