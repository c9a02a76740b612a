/**
 * Small programs on the edge of legality. In each of `HAZARDS`, some tempting change gives a wrong result; each of
 * `SAFE` looks as doubtful, and can be reordered all the same.
 */
import { kernel } from "./kernel.js";

const M = "8x8xf64";
const T = `memref<${M}>`;

/** If `to` and `from` are one buffer, the dependence is (<, >), and the loops cannot be swapped. */
const skewed = (to, from) => `for j 1 7 { for i 0 7 { ${to}[i, j] = ${from}[i + 1, j - 1]; }}`;

/** `skewed` on `A` and a buffer `V` that `before` defines. */
const withView = (before, shape = M, after = "") =>
  kernel({ A: M, B: M, V: shape }, skewed("A", "V"), { before, after });

const callee = kernel({ X: M, Y: M }, skewed("X", "Y"), { name: "callee" });
const call = (name, x, y) => `func.call @${name}(%${x}, %${y}) : (${T}, ${T}) -> ()`;
const caller = (body, after = callee) => kernel({ A: M, B: M }, `\`${body}\``, { after });
const identity = `func.func @same(%x: ${T}) -> ${T} { return %x : ${T} }`;
const global = (visibility) => `memref.global ${visibility} @g : ${T} = dense<1.5>`;
const getGlobal = (name) => `%${name} = memref.get_global @g : ${T}`;
const copy = (from, to) => `memref.copy %${from}, %${to} : ${T} to ${T}`;

/** A sliding window: `W[i, j]` is element `i + j`. */
const window = (strides, sizes = "8, 8") =>
  `%W = memref.reinterpret_cast %A to offset: [0], sizes: [${sizes}], strides: [${strides}]`;
const slide = "for j 0 8 { for i 0 8 { W[i, j] = B[i, j] W[i, j]; }}";
const one = "%one = arith.constant 1 : index\n%eight = arith.constant 8 : index";
const OPEN = "8x8xf64, strided<[?, ?]>";
const UNSIZED = "?x?xf64, strided<[1, 1]>";
const openWindow = `${one}\n${window("%one, %one")} : ${T} to memref<${OPEN}>`;
const unsizedWindow = `${one}\n${window("1, 1", "%eight, %eight")} : ${T} to memref<${UNSIZED}>`;
const slider = (shape) => kernel({ W: shape, B: M }, slide, { name: "slide" });
const callSlider = (shape) => `func.call @slide(%W, %B) : (memref<${shape}>, ${T}) -> ()`;

const counter = `memref.global "private" @count : memref<f64> = dense<1.0>
func.func @next() -> f64 {
  %cell = memref.get_global @count : memref<f64>
  %n = affine.load %cell[] : memref<f64>
  %m = arith.addf %n, %n : f64
  affine.store %m, %cell[] : memref<f64>
  return %m : f64
}
func.func @relay() -> f64 { %n = func.call @next() : () -> f64  return %n : f64 }`;
const storeCall = (call) => `for j 0 4 { for i 0 4 { \`%x = func.call ${call}\naffine.store %x, %A[%i, %j] : ${T}\` }}`;
const poke = `func.func @poke(%x: ${T}) {
  %v = affine.load %x[0, 0] : ${T}
  %w = arith.addf %v, %v : f64
  affine.store %w, %x[0, 0] : ${T}
  return
}`;
const callPoke = `\`func.call @poke(%A) : (${T}) -> ()\``;

/** A nest in which `i` runs to `bound`, after `before`. `%zero` is 0 and `%two` is 2, but only at run time. */
const bounded = (trips, before, bound) =>
  kernel(
    { A: M },
    `\`affine.for %j = 0 to ${trips} {\n${before}\naffine.for %i = 0 to ${bound} {\` A[i, j] = 1.0; }}`,
    {
      before: Object.entries({ zero: 0, two: 2, three: 3 })
        .map(
          ([name, value]) =>
            `%${name}.f = arith.constant ${value}.0 : f64
      %${name}.i = arith.fptosi %${name}.f : f64 to i64
      %${name} = arith.index_cast %${name}.i : i64 to index`,
        )
        .join("\n"),
    },
  );
const eighth = (divisor) => `affine_map<()[s0] -> (8 floordiv s0)>()[${divisor}]`;
const LARGEST = `%largest = arith.constant ${2n ** 63n - 1n} : index`;

/** `%x1` to `%x<length>`, each computed by `op` from the one before. */
const chain = (length, op) => Array.from({ length }, (_, k) => `%x${k + 1} = ${op(`%x${k}`)}`).join("\n");

const SHAPE = "memref<2xindex>";
const rowsOf = `func.func @rows(%b: ${T}, %s: ${SHAPE}) -> index {
  %r = memref.reshape %b(%s) : (${T}, ${SHAPE}) -> memref<?x?xf64>
  %zero = arith.constant 0 : index
  %n = memref.dim %r, %zero : memref<?x?xf64>
  return %n : index
}`;

/** The interpreter has no `memref.reshape`. The call must see the shape that its own iteration of `j` stored. */
export const RESHAPING_CALL = kernel(
  { A: "8x8xindex", B: M, s: "2xindex" },
  `for j 0 8 { \`affine.store %j, %s[0] : ${SHAPE}\` for i 0 8 {
  \`%x = func.call @rows(%B, %s) : (${T}, ${SHAPE}) -> index\naffine.store %x, %A[%i, %j] : memref<8x8xindex>\` }}`,
  { after: rowsOf },
);

/** `skewed` on two views of one arena, at these bytes. The interpreter has no `memref.view`. */
export function inArena(to, from) {
  const view = (name, at) =>
    `%${name}.at = arith.constant ${at} : index\n%${name} = memref.view %arena[%${name}.at][] : memref<4096xi8> to ${T}`;
  return kernel({ arena: "4096xi8", U: M, V: M }, skewed("U", "V"), { before: `${view("U", to)}\n${view("V", from)}` });
}

export const LONG_CHAIN = kernel(
  { A: M },
  `for j 0 8 { \`%x0 = arith.constant 1.0 : f64\n${chain(20_000, (x) => `arith.addf ${x}, %x0 : f64`)}\`
  for i 0 8 { \`affine.store %x20000, %A[%i, %j] : ${T}\` }}`,
);

export const HAZARDS = {
  "a flow dependence": kernel({ A: M }, skewed("A", "A")),
  "an anti dependence": kernel({ A: M }, "for j 0 7 { for i 1 8 { A[i, j] = A[i - 1, j + 1]; }}"),
  "an output dependence": kernel({ A: M, x: "16xf64" }, "for j 0 8 { for i 0 8 { x[i + j] = A[i, j]; }}"),
  "a dependence up the text": kernel(
    { A: M, B: M },
    "for j 1 8 { for i 0 8 { A[i, j] = B[i, j - 1]; } for i 0 8 { B[i, j] = A[i, j]; }}",
  ),
  "a dependence past a statement": kernel(
    { A: M, B: M, C: M },
    "for j 1 8 { for i 0 8 { A[i, j] = B[i, j - 1]; } for i 0 8 { C[i, j] = 1.0; } for i 0 8 { B[i, j] = 2.0; }}",
  ),
  "a value from an outer statement": kernel(
    { A: M, B: M },
    `for j 0 8 { \`%x = affine.load %B[0, %j] : ${T}\` for i 0 8 { \`affine.store %x, %A[%i, %j] : ${T}\` }}`,
  ),
  iter_args: kernel(
    { A: M },
    `\`%zero = arith.constant 0.0 : f64
    %r = affine.for %j = 0 to 8 iter_args(%s = %zero) -> f64 {\` for i 0 8 { \`affine.store %s, %A[%i, %j] : ${T}\` }
    \`%t = affine.load %A[0, 7] : ${T}\naffine.yield %t : f64 }\``,
  ),
  "a sum in iter_args": kernel(
    { A: M },
    `\`%zero = arith.constant 0.0 : f64\` for j 0 8 { \`%r = affine.for %i = 0 to 8 iter_args(%s = %zero) -> f64 {
    %x = affine.load %A[%i, %j] : ${T}\n%t = arith.addf %s, %x : f64\naffine.store %t, %A[%i, %j] : ${T}\naffine.yield %t : f64 }\` }`,
  ),
  "a parallel loop": kernel({ A: M }, "for j 1 8 { pfor i 1 8 { A[i, j] = A[i - 1, j - 1]; }}"),
  "a step from a moving start": kernel({ A: M }, "for j 0 8 { for i (j) 8 step 3 { A[i, j] = 1.0; }}"),
  "a bound that divides by zero in a loop that never runs": bounded("%zero", "", eighth("%zero")),
  "such a division on the way to a bound": bounded(
    "%zero",
    `%m = affine.min ${eighth("%zero")}\n%n = arith.maxsi %m, %two : index`,
    "%n",
  ),
  "a subscript that wraps around": kernel(
    { A: M },
    `for j 1 7 { for i 0 7 { \`${LARGEST}\n%one = arith.constant 1 : index\n%below = arith.addi %i, %one : index
    %a = arith.addi %j, %largest : index\n%b = arith.addi %a, %largest : index\n%left = arith.addi %b, %one : index
    %x = memref.load %A[%below, %left] : ${T}\naffine.store %x, %A[%i, %j] : ${T}\` }}`,
  ),
  "a cast": withView(`%V = memref.cast %A : ${T} to memref<?x?xf64>`, "?x?xf64"),
  "a reinterpretation": withView(
    `%V = memref.reinterpret_cast %A to offset: [0], sizes: [8, 8], strides: [8, 1] : ${T} to ${T}`,
  ),
  "a select": withView(`%yes = arith.constant true\n%V = arith.select %yes, %A, %B : ${T}`),
  "a call's result": withView(`%V = func.call @same(%A) : (${T}) -> ${T}`, M, identity),
  "an allocation that a call returns": kernel({ A: M, L: M, V: M }, `${skewed("L", "V")} \`${copy("L", "A")}\``, {
    before: `%L = memref.alloca() : ${T}\n${copy("A", "L")}\n%V = func.call @same(%L) : (${T}) -> ${T}`,
    after: identity,
  }),
  "one buffer passed twice": caller(call("callee", "A", "A")),
  "one buffer passed twice, two calls up": caller(
    call("middle", "A", "A"),
    `${callee}\n${kernel({ P: M, Q: M }, `\`${call("callee", "P", "Q")}\``, { name: "middle" })}`,
  ),
  "one allocation passed twice": caller(
    `%L = memref.alloca() : ${T}\n${copy("A", "L")}\n${call("callee", "L", "L")}\n${copy("L", "A")}`,
  ),
  "a global taken twice": kernel({ A: M, G: M, H: M }, `${skewed("G", "H")} \`${copy("G", "A")}\``, {
    before: `${getGlobal("G")}\n${getGlobal("H")}\n${copy("A", "G")}`,
    after: global('"private"'),
  }),
  "a global passed as an argument": caller(
    `${getGlobal("G")}\n${copy("A", "G")}\nfunc.call @inner(%G) : (${T}) -> ()\n${copy("G", "A")}`,
    `${global('"private"')}\n${kernel({ X: M, H: M }, skewed("X", "H"), { name: "inner", before: getGlobal("H") })}`,
  ),
  "a sliding window": kernel({ A: M, B: M, W: "8x8xf64, strided<[1, 1]>" }, slide, {
    before: `${window("1, 1")} : ${T} to memref<8x8xf64, strided<[1, 1]>>`,
  }),
  "a window of open strides": kernel({ A: M, B: M, W: OPEN }, slide, { before: openWindow }),
  "a window of open sizes": kernel({ A: M, B: M, W: UNSIZED }, slide, { before: unsizedWindow }),
  "a transposed window": kernel({ A: M, B: M, W: OPEN }, slide, {
    before: `${openWindow.replace("%W", "%U")}\n%W = memref.transpose %U (d0, d1) -> (d1, d0) : memref<${OPEN}> to memref<${OPEN}>`,
  }),
  "a window that has been unranked": kernel({ A: M, B: M, W: OPEN }, slide, {
    before: `${openWindow.replace("%W", "%U")}\n%R = memref.cast %U : memref<${OPEN}> to memref<*xf64>
    %W = memref.cast %R : memref<*xf64> to memref<${OPEN}>`,
  }),
  "a window passed as an argument": caller(`${openWindow}\n${callSlider(OPEN)}`, slider(OPEN)),
  "a window of open sizes as an argument": caller(`${unsizedWindow}\n${callSlider(UNSIZED)}`, slider(UNSIZED)),
  "a view that moves": kernel(
    { A: M, B: M, W: "8xf64, strided<[1], offset: ?>" },
    `for j 0 8 { for i 0 8 { \`%W = memref.reinterpret_cast %A to offset: [%j], sizes: [8], strides: [1] : ${T} to memref<8xf64, strided<[1], offset: ?>>\`
     W[i] = B[i, j] W[i]; }}`,
  ),
  "a skew on a buffer that an outer loop allocates": kernel(
    { A: M, L: M },
    `for t 0 2 { \`%L = memref.alloca() : ${T}\n${copy("A", "L")}\` ${skewed("L", "L")} \`${copy("L", "A")}\` }`,
  ),
  "a call with state": kernel({ A: M }, storeCall("@next() : () -> f64"), { after: counter }),
  "a call of a call with state": kernel({ A: M }, storeCall("@relay() : () -> f64"), { after: counter }),
  "a call before a read": kernel({ A: M, B: M }, `for j 0 8 { ${callPoke} for i 0 8 { B[i, j] = A[0, 0]; }}`, {
    after: poke,
  }),
  "a call after a read": kernel({ A: M, B: M }, `for j 0 8 { for i 0 8 { B[i, j] = A[0, 0]; } ${callPoke} }`, {
    after: poke,
  }),
  "a copy": kernel({ A: M, B: M }, `for j 0 8 { \`${copy("A", "B")}\` for i 0 8 { A[i, j] = A[i, j] B[0, 0]; }}`),
  "a vector that overlaps its neighbours": kernel(
    { A: M },
    `for j 0 5 { for i 0 7 { \`%x = affine.vector_load %A[%i + 1, %j] : ${T}, vector<4xf64>
    affine.vector_store %x, %A[%i, %j] : ${T}, vector<4xf64>\` }}`,
  ),
};

export const SAFE = {
  "two arguments": kernel({ A: M, B: M }, skewed("A", "B")),
  "two buffers from one caller": caller(call("callee", "A", "B")),
  "an allocation that nobody has seen": kernel({ A: M, L: M, V: M }, skewed("L", "V"), {
    before: `%L = memref.alloca() : ${T}\n${copy("A", "L")}\n%V = func.call @same(%A) : (${T}) -> ${T}
    %zero = arith.constant 0 : index\n%rows = memref.dim %L, %zero : ${T}`,
    after: identity,
  }),
  "a private global": withView(getGlobal("V"), M, global('"private"')),
  "a view of another buffer": withView(
    `%V = memref.reinterpret_cast %B to offset: [0], sizes: [8, 8], strides: [8, 1] : ${T} to ${T}`,
  ),
  "two halves of one buffer": kernel(
    { A: "16x8xf64", U: "8x8xf64, strided<[8, 1]>", V: "8x8xf64, strided<[8, 1], offset: 64>" },
    skewed("U", "V"),
    {
      before: `%U = memref.subview %A[0, 0] [8, 8] [1, 1] : memref<16x8xf64> to memref<8x8xf64, strided<[8, 1]>>
      %V = memref.subview %A[8, 0] [8, 8] [1, 1] : memref<16x8xf64> to memref<8x8xf64, strided<[8, 1], offset: 64>>`,
    },
  ),
  "an argument of open strides": kernel({ W: OPEN, B: M }, slide),
  "even and odd elements": kernel({ A: "8x16xf64" }, "for j 1 7 { for i 0 7 { A[i, 2 * j] = A[i + 1, 2 * j - 1]; }}"),
  "a cell that each iteration allocates": kernel(
    { A: M, cell: "f64" },
    "for j 0 8 { for i 0 8 { `%cell = memref.alloca() : memref<f64>` cell[] = A[i, j]; A[i, j] = cell[] A[i, j]; }}",
  ),
  "a call of a pure function": kernel({ A: M }, storeCall("@half() : () -> f64"), {
    after: "func.func @half() -> f64 { %x = arith.constant 0.5 : f64  return %x : f64 }",
  }),
  "a prefetch": kernel(
    { A: M },
    `for j 0 8 { for i 0 8 { \`affine.prefetch %A[%i, %j], read, locality<3>, data : ${T}\` A[i, j] = 1.0; }}`,
  ),
  "an index computed between the loops": kernel(
    { A: M },
    "for j 0 8 { A[0, j] = 2.0; `%k = affine.apply affine_map<(d0) -> (7 - d0)>(%j)` for i 1 8 { A[i, k] = A[i, k] A[i, k]; }}",
  ),
  "a skew that an outer loop carries": kernel(
    { A: "4x8x8xf64" },
    "for t 1 4 { for j 0 7 { for i 0 7 { A[t, i, j] = A[t - 1, i + 1, j + 1]; }}}",
  ),
  "a dependence up the text that an outer loop carries": kernel(
    { A: M, B: M },
    "for t 0 3 { for j 0 8 { A[0, j] = B[0, j]; for i 0 8 { B[i, j] = A[0, j] B[i, j]; }}}",
  ),
  "a bound that divides, in a loop that always runs": bounded(8, "", eighth("%two")),
  "a bound that was divided before the nest": bounded("%two", "", "%n").replace(
    "affine.for",
    `%n = affine.apply ${eighth("%two")}\naffine.for`,
  ),
  "a product of symbols as a dimension": bounded(
    8,
    "%n = arith.muli %two, %three : index",
    "affine_map<(d0) -> (d0)>(%n)",
  ),
  "a bound that wraps around": bounded(
    8,
    `${LARGEST}\n%ten = arith.constant 10 : index\n%m = arith.addi %largest, %largest : index\n%n = arith.addi %m, %ten : index`,
    "%n",
  ),
  "a bound from a chain of remainders": bounded(
    8,
    `%x0 = arith.addi %two, %three : index\n${chain(40, (x) => `affine.apply affine_map<()[s0] -> ((s0 + 1) mod 7)>()[${x}]`)}`,
    "%x40",
  ),
  "a global that is taken for each access": kernel(
    { A: M, G: M, H: M },
    `for j 0 8 { for i 0 8 { \`${getGlobal("G")}\n${getGlobal("H")}\` G[i, j] = H[i, j] A[i, j]; A[i, j] = H[i, j]; }}`,
    { after: global('"private"') },
  ),
  "an aligned view beside its buffer": kernel(
    { A: M, B: M, V: M },
    "for j 0 8 { for i 0 8 { V[i, j] = A[i, j] B[i, j]; }}",
    {
      before: `%V = memref.assume_alignment %A, 8 : ${T}`,
    },
  ),
  "an atomic update of each element": kernel(
    { A: M },
    `for j 0 8 { for i 0 8 { \`%old = memref.generic_atomic_rmw %A[%i, %j] : ${T} {
    ^bb0(%x: f64):\n%y = arith.addf %x, %x : f64\nmemref.atomic_yield %y : f64 }\` }}`,
  ),
  "parallel loops": kernel({ A: M }, "pfor j 0 8 { pfor i 0 8 { A[i, j] = 1.0; }}"),
};
