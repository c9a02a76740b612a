/**
 * The nests of the regret suite: a name, an element type, the loops with their trips, and a statement in the notation
 * of test/support/kernel.js. A buffer is as large as its subscripts need. With "divide", the product is a quotient.
 *
 * Every third nest is held out: rules are tuned on the others. Add nests at the end, so that none changes sides.
 */
const PRODUCT = "C[i, j] = A[i, k] B[k, j] C[i, j]";

// prettier-ignore
const NESTS = [
  ["matmul, square", "f64", "i 300, j 300, k 300", PRODUCT],
  ["matmul, power of two", "f32", "i 256, j 512, k 512", PRODUCT],
  ["matmul, oblong", "f32", "i 200, j 700, k 450", PRODUCT],
  ["matmul, 4 columns", "f32", "i 2000, j 4, k 600", PRODUCT],
  ["matmul, short sum", "f64", "i 1200, j 1000, k 6", PRODUCT],
  ["matmul, 8 columns", "f64", "i 1500, j 8, k 500", PRODUCT],
  ["matmul, B transposed", "f64", "i 200, j 220, k 240", "C[i, j] = A[i, k] B[j, k] C[i, j]"],
  ["matmul, B transposed, integers", "i32", "i 256, j 256, k 256", "C[i, j] = A[i, k] B[j, k] C[i, j]"],
  ["matmul, A transposed", "f32", "i 384, j 384, k 384", "C[i, j] = A[k, i] B[k, j] C[i, j]"],
  ["matmul, in cache", "f32", "i 40, j 48, k 56", PRODUCT],
  ["batch of 4 x 4 products", "f32", "b 60000, i 4, j 4, k 4", "C[b, i, j] = A[b, i, k] B[b, k, j] C[b, i, j]"],
  ["batch of 24 x 24 products", "f64", "b 400, i 24, j 24, k 24", "C[b, i, j] = A[b, i, k] B[b, k, j] C[b, i, j]"],
  ["matrix times vector", "f64", "i 2000, j 2000", "y[i] = A[i, j] x[j] y[i]"],
  ["tensor times matrix", "f64", "r 100, q 80, p 64, s 64", "C[r, q, p] = A[r, q, s] B[s, p] C[r, q, p]"],
  ["vector times matrix", "f32", "i 2048, j 4096", "y[i] = A[j, i] x[j] y[i]"],
  ["contraction over two loops", "f32", "i 60, j 60, k 50, l 50", "C[i, j] = A[i, k, l] B[l, k, j] C[i, j]"],
  ["attention scores", "f32", "h 8, i 128, j 128, d 64", "S[h, i, j] = Q[i, h, d] K[j, h, d] S[h, i, j]"],
  ["three-factor contraction", "f64", "i 60, j 32, k 70, l 80", "C[i, j] = A[i, k, l] B[l, j] D[k, j] C[i, j]"],

  ["filter, 32 taps", "f32", "i 1500000, k 32", "y[i] = x[i + k] w[k] y[i]"],
  ["convolution, 3 x 3", "f32", "y 2000, x 2000, r 3, s 3", "O[y, x] = I[y + r, x + s] W[r, s] O[y, x]"],
  ["convolution, 5 x 5", "f64", "y 1000, x 1200, r 5, s 5", "O[y, x] = I[y + r, x + s] W[r, s] O[y, x]"],
  ["convolution, channels first", "f32", "f 64, x 3000, c 64, s 3", "O[f, x] = I[c, x + s] W[f, c, s] O[f, x]"],
  ["convolution, depthwise", "f32", "y 220, x 220, c 64, r 3, s 3", "O[y, x, c] = I[y + r, x + s, c] W[r, s, c] O[y, x, c]"],
  ["convolution, channels last", "f32", "x 5000, f 64, s 3, c 48", "O[x, f] = I[x + s, c] W[s, c, f] O[x, f]"],
  ["convolution, stride 2", "f32", "y 1400, x 1400, r 3, s 3", "O[y, x] = I[2 * y + r, 2 * x + s] W[r, s] O[y, x]"],
  ["convolution, 7 x 7", "i32", "y 900, x 900, r 7, s 7", "O[y, x] = I[y + r, x + s] W[r, s] O[y, x]"],
  ["pooling, 2 x 2", "f32", "y 1400, x 1400, r 2, s 2", "O[y, x] = I[2 * y + r, 2 * x + s] O[y, x]"],

  ["transpose", "f64", "i 1500, j 1500", "B[j, i] = A[i, j]"],
  ["transpose, power of two", "f32", "i 1024, j 1024", "B[i, j] = A[j, i]"],
  ["transpose, oblong", "f32", "i 5000, j 300", "B[j, i] = A[i, j]"],
  ["transpose, skinny", "f64", "i 400000, j 6", "B[j, i] = A[i, j]"],
  ["rotate three axes", "f32", "i 120, j 130, k 140", "B[k, i, j] = A[i, j, k]"],
  ["reverse three axes", "f64", "i 100, j 110, k 90", "B[k, j, i] = A[i, j, k]"],
  ["channels first to last", "f32", "n 8, c 64, y 56, x 56", "B[n, y, x, c] = A[n, c, y, x]"],
  ["add a transpose, in cache", "f64", "i 90, j 100", "C[i, j] = A[j, i] B[j, i]"],
  ["split heads", "f32", "b 12, h 12, s 512, d 64", "B[b, h, s, d] = A[b, s, h, d]"],

  ["RGB sum", "i8", "c 3, x 3840, y 2160", "A[y, x, c] = B[y, x, c] A[y, x, c]"],
  ["RGB to planes", "i8", "y 2160, x 3840, c 3", "B[c, y, x] = A[y, x, c]"],
  ["RGBA gain", "f32", "c 4, y 1080, x 1920", "B[y, x, c] = A[y, x, c] g[c]"],
  ["colour matrix", "f32", "y 1080, x 1920, c 3, k 3", "B[y, x, c] = A[y, x, k] M[c, k] B[y, x, c]"],
  ["RGB blur", "i32", "c 3, y 1100, x 1400", "B[y, x, c] = A[y, x, c] A[y, x + 1, c] A[y + 1, x, c]"],
  ["planes to RGB", "i8", "c 3, y 2400, x 3200", "B[y, x, c] = A[c, y, x]"],

  ["stencil, 5 points", "f64", "j 1500, i 1500", "B[i, j] = A[i, j + 1] A[i + 1, j] A[i + 1, j + 1] A[i + 1, j + 2] A[i + 2, j + 1]"],
  ["stencil, three axes", "f32", "k 126, j 126, i 126", "B[i, j, k] = A[i, j + 1, k + 1] A[i + 2, j + 1, k + 1] A[i + 1, j, k + 1] A[i + 1, j + 2, k + 1] A[i + 1, j + 1, k] A[i + 1, j + 1, k + 2]"],
  ["stencil, 5 fields", "f64", "m 5, i 60, j 60, k 60", "B[i, j, k, m] = A[i, j, k, m] A[i + 1, j, k, m] A[i, j + 1, k, m] A[i, j, k + 1, m]"],
  ["stencil, transposed result", "f32", "i 1100, j 1200", "B[j, i] = A[i, j] A[i + 1, j] A[i, j + 1] A[i + 1, j + 1]"],

  ["row sums", "f32", "i 3000, j 1000", "s[i] = A[i, j] s[i]"],
  ["row sums, in cache", "f64", "i 60, j 70", "s[i] = A[i, j] s[i]"],
  ["row sums, short rows", "f32", "i 300000, j 12", "s[i] = A[i, j] s[i]"],
  ["row sums, integers", "i32", "j 4096, i 2048", "s[i] = A[i, j] s[i]"],
  ["sum over the middle axis", "f64", "i 150, k 160, j 270", "s[i, k] = A[i, j, k] s[i, k]"],
  ["sums by channel", "f32", "n 32, c 100, x 784", "s[c] = A[n, c, x] s[c]"],
  ["column sums, 3 columns", "f64", "j 3, i 800000", "s[j] = A[i, j] s[j]"],
  ["sum of quotients", "f64", "i 1000, j 1500", "s[i] = a[i] b[j] s[i]", "divide"],

  ["prefix sums along rows", "f64", "i 1500, j 1500", "A[i, j + 1] = A[i, j] A[i, j + 1]"],
  ["prefix sums down columns", "f32", "j 3000, i 3000", "A[i + 1, j] = A[i, j] A[i + 1, j]"],
  ["prefix sums, power of two", "f32", "i 1024, j 2047", "A[i, j + 1] = A[i, j] B[i, j]"],
  ["wavefront", "f64", "j 1200, i 1200", "A[i + 1, j + 1] = A[i, j + 1] A[i + 1, j] A[i, j]"],
  ["elimination along rows", "f64", "i 700, j 900", "A[i, j + 1] = A[i, j] B[i, j] A[i, j + 1]", "divide"],
  ["sweep along the last axis", "f64", "i 100, j 100, k 100", "A[i, j, k + 1] = A[i, j, k] B[i, j, k] A[i, j, k + 1]"],
  ["recursive filter, 8 channels", "f32", "c 8, t 300000", "y[t + 1, c] = y[t, c] a[c] x[t, c]"],
  ["scaled transpose", "f32", "i 1300, j 1500", "B[j, i] = A[i, j] s[j] D[j, i]", "divide"],
  ["sweep along the middle axis", "f32", "k 200, j 150, i 100", "A[i, j + 1, k] = A[i, j, k] B[i, j, k] A[i, j + 1, k]", "divide"],

  // Loops of 17 to 64 trips, which one compiler unrolls and the next does not.
  ["short rows, product", "f32", "h 32, i 40, j 40", "C[h, i, j] = A[h, i, j] B[h, i, j]"],
  ["short rows, by columns", "f64", "j 24, i 56, h 48", "C[h, i, j] = A[h, i, j] B[h, i, j] C[h, i, j]"],
  ["short rows, bias", "f32", "i 36, j 28, h 60", "C[h, i, j] = A[h, i, j] b[j]"],
  ["short rows, bytes", "i8", "j 48, h 64, i 64", "C[h, i, j] = A[h, i, j] B[h, i, j]"],
  ["short rows, scaled", "i32", "h 20, j 19, i 50", "C[h, i, j] = A[h, i, j] s[h, i] B[h, i, j]"],
  ["short rows, four axes", "f64", "k 33, h 18, j 26, i 30", "B[h, i, j, k] = A[h, i, j, k] B[h, i, j, k]"],
  ["short matmul", "f64", "i 33, j 27, k 45", PRODUCT],
  ["short matmul, B transposed", "f32", "i 50, j 60, k 24", "C[i, j] = A[i, k] B[j, k] C[i, j]"],
  ["short matmul, both transposed", "f32", "i 44, j 38, k 52", "C[i, j] = A[k, i] B[j, k] C[i, j]"],
  ["short batched matmul", "f32", "b 24, i 20, j 48, k 20", "C[b, i, j] = A[b, i, k] B[b, k, j] C[b, i, j]"],
  ["short transpose", "f32", "h 40, i 30, j 60", "B[h, j, i] = A[h, i, j]"],
  ["short rotation", "f64", "i 62, j 21, k 35", "B[j, k, i] = A[i, j, k]"],
  ["short stencil", "f32", "k 30, i 46, j 38", "B[i, j, k] = A[i, j + 1, k + 1] A[i + 1, j, k + 1] A[i + 1, j + 1, k] A[i + 1, j + 1, k + 2]"],
  ["short row sums", "f32", "h 64, i 64, j 20", "s[h, i] = A[h, i, j] s[h, i]"],
  ["short column sums", "i32", "j 42, h 25, i 58", "s[h, j] = A[h, i, j] s[h, j]"],
  ["short prefix sums", "f64", "k 40, i 50, j 60", "A[i, j, k + 1] = A[i, j, k] B[i, j, k]"],
  ["short outer products", "f32", "j 57, i 23, b 31", "C[b, i, j] = x[b, i] y[b, j] C[b, i, j]"],
  ["short sum of a transpose", "i16", "b 29, i 54, j 41", "C[b, i, j] = A[b, i, j] B[b, j, i]"],

  // Written as a careful person would, so that any change is likely to lose.
  ["in order, small batch", "f32", "n 4, i 100, j 100", "R[n, i, j] = A[n, i, j] B[n, i, j]"],
  ["in order, copy", "f64", "i 16, j 16", "B[i, j] = A[i, j]"],
  ["in order, three planes", "f32", "c 3, y 540, x 960", "B[c, y, x] = A[c, y, x] g[c] B[c, y, x]"],
  ["in order, matmul", "f32", "i 180, k 260, j 220", PRODUCT],
  ["in order, both transposed", "f64", "i 270, j 330, k 360", "C[i, j] = A[k, i] B[j, k] C[i, j]"],
  ["in order, dot products", "i32", "i 90, j 110, k 500", "C[i, j] = A[i, k] B[j, k] C[i, j]"],
  ["in order, convolution", "i32", "x 400, o 32, s 3, c 64", "O[x, o] = I[x + s, c] W[o, s, c] O[x, o]"],
  ["in order, stencil", "f64", "i 70, j 90, k 150", "B[i, j, k] = A[i, j + 1, k] A[i + 1, j, k] A[i + 1, j + 1, k + 1]"],
  ["in order, running sum of planes", "f32", "t 120, i 100, j 45", "A[t + 1, i, j] = A[t, i, j] B[t, i, j]"],
  ["in order, rank-one update", "f64", "i 900, j 35", "A[i, j] = x[i] y[j] A[i, j]"],
  ["in order, layer scale", "f32", "b 6, s 200, d 384", "Y[b, s, d] = X[b, s, d] g[d] m[b, s]"],
  ["in order, 16-bit rows", "i16", "i 700, j 50", "C[i, j] = A[i, j] B[i, j] C[i, j]"],
];

export const nests = NESTS.map(nestOf);

function nestOf([name, element, loops, statement, divide], position) {
  return {
    name,
    element,
    trips: Object.fromEntries(loops.split(", ").map((loop) => [loop.split(" ")[0], Number(loop.split(" ")[1])])),
    statement,
    divides: divide !== undefined,
    heldOut: position % 3 === 2,
  };
}
