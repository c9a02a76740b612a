/** Programs that use each kind of op that can be written as C, with values at the edges of their types. */

const words = (text) => text.trim().split(/\s+/);

const EDGES = {
  i8: "0, 1, -1, 127, -128, 7, -100, 3",
  i32: "0, 1, -1, 2147483647, -2147483648, 7, -100, 3",
  i64: "0, 1, -1, 9223372036854775807, -9223372036854775808, 7, -100, 3",
  f32: "0.0, -0.0, 1.5, -2.5, 0x7F800000, 0x7FC00000, 1.0e-40, 0.1",
  f64: "0.0, -0.0, 1.5, -2.5, 0x7FF0000000000000, 0x7FF8000000000000, 1.0e-310, 0.1",
};

/** Each formula gives `%r` from `%a` and `%b`, of type `T`, for every two edge values. `B` is the type of a test. */
function table(element, lanes, formulas) {
  const [T, B] = lanes ? [`vector<${lanes}x${element}>`, `vector<${lanes}xi1>`] : [element, "i1"];
  const [edges, out] = [`memref<8x${element}>`, `memref<${formulas.length}x8x8x${element}>`];
  const [access, also] = lanes ? ["affine.vector_", `, ${T}`] : ["affine.", ""];
  const splat = (name, value) =>
    lanes
      ? `%${name}_ = arith.constant ${value} : ${element}
             %${name} = vector.broadcast %${name}_ : ${element} to ${T}`
      : `%${name} = arith.constant ${value} : ${T}`;
  const integers = element[0] === "i" ? [splat("seven", 7), splat("minus", -7)] : [];
  const body = formulas.map((formula, at) => {
    const lines = formula
      .replace(/%([rt])\b/g, `%$1${at}`)
      .replace(/\bT\b/g, T)
      .replace(/\bB\b/g, B);
    return `${lines}\n${access}store %r${at}, %out[${at}, %i, %j] : ${out}${also}`;
  });
  const text = `
    memref.global @edges : ${edges} = dense<[${EDGES[element]}]>
    func.func @kernel(%out: ${out}) {
      %edges = memref.get_global @edges : ${edges}
      ${integers.join("\n")}
      affine.for %i = 0 to 8 {
        affine.for %j = 0 to 8 step ${lanes ?? 1} {
          %${lanes ? "s" : "a"} = affine.load %edges[%i] : ${edges}
          ${lanes ? `%a = vector.broadcast %s : ${element} to ${T}` : ""}
          %b = ${access}load %edges[%j] : ${edges}${also}
          ${body.join("\n")}
        }
      }
      return
    }`;
  return { name: `ops on ${T}`, text, call: {} };
}

const selections = (op, predicates) =>
  words(predicates).map((test) => `%t = arith.${op} ${test}, %a, %b : T\n%r = arith.select %t, %a, %b : B, T`);

const INTEGER_FORMULAS = [
  ...words("addi subi muli andi ori xori minsi maxsi minui maxui").map((op) => `%r = arith.${op} %a, %b : T`),
  ...words("divsi divui remsi remui floordivsi ceildivsi ceildivui").flatMap((op) =>
    ["%seven", "%minus"].map((divisor) => `%r = arith.${op} %b, ${divisor} : T`),
  ),
  ...words("shli shrsi shrui").map((op) => `%r = arith.${op} %b, %seven : T`),
  ...words("absi ctpop ctlz cttz").map((op) => `%r = math.${op} %b : T`),
  ...selections("cmpi", "eq ne slt sle sgt sge ult ule ugt uge"),
  ...words("extsi extui").map((op) => `%t = arith.cmpi slt, %a, %b : T\n%r = arith.${op} %t : B to T`),
];

const FLOAT_FORMULAS = [
  ...words("addf subf mulf divf remf minimumf maximumf").map((op) => `%r = arith.${op} %a, %b : T`),
  // Which of two zeros these give is open.
  ...words("minnumf maxnumf").map((op) => `%t = arith.${op} %a, %b : T\n%r = math.absf %t : T`),
  ...words(`absf sqrt rsqrt cbrt floor ceil round roundeven trunc exp exp2 expm1 log log2 log10 log1p erf erfc sin cos
    tan asin acos atan sinh cosh tanh asinh acosh atanh`).map((op) => `%r = math.${op} %b : T`),
  ...words("atan2 powf").map((op) => `%r = math.${op} %a, %b : T`),
  "%r = math.copysign %a, %b : T",
  ...words("isnan isfinite").map((op) => `%t = math.${op} %b : T\n%r = arith.uitofp %t : B to T`),
  "%r = arith.negf %b : T",
  "%r = math.fma %a, %b, %b : T",
  "%t = arith.mulf %a, %b : T\n%r = arith.addf %t, %b : T",
  ...selections("cmpf", "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"),
  "%t = arith.cmpf olt, %a, %b : T\n%r = arith.uitofp %t : B to T",
];

/** The forms that tiling, jamming, vectorizing and threading leave. */
const OPTIMIZED = `
  func.func @kernel(%A: memref<?x40xf32>, %B: memref<40x40xf32>, %n: index, %flag: i1) -> (f32, f32) {
    %zero = arith.constant 0.0 : f32
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %copy = memref.alloc(%n) {alignment = 64} : memref<?x40xf32>
    %turned = memref.alloc(%n) : memref<40x?xf32>
    affine.parallel (%ii, %jj) = (0, 0) to (symbol(%n), 40) step (8, 16) {
      affine.parallel (%i) = (%ii) to (min(%ii + 8, symbol(%n))) {
        affine.for %j = max affine_map<(d) -> (d, 0)>(%jj) to min affine_map<(d) -> (d + 16, 40)>(%jj) step 4 {
          %cell = memref.alloca() : memref<f32>
          %a = affine.vector_load %A[%i, %j] : memref<?x40xf32>, vector<4xf32>
          %x = vector.extract %a[2] : f32 from vector<4xf32>
          affine.store %x, %cell[] : memref<f32>
          %y = affine.load %cell[] : memref<f32>
          %b = vector.insert %y, %a[0] : f32 into vector<4xf32>
          %c = vector.from_elements %x, %zero, %y, %x : vector<4xf32>
          %d = arith.select %flag, %b, %c : vector<4xf32>
          %e = arith.addf %d, %c : vector<4xf32>
          affine.vector_store %e, %copy[%i, %j] : memref<?x40xf32>, vector<4xf32>
          affine.store %x, %turned[%j, %i] : memref<40x?xf32>
        }
      }
    }
    %r:4 = affine.for %i = 0 to %n iter_args(%sum = %zeros, %last = %zeros, %p = %zero, %q = %zero)
        -> (vector<4xf32>, vector<4xf32>, f32, f32) {
      %low = affine.max affine_map<(d) -> (d - 5, (d - 9) floordiv 4, (d - 20) ceildiv 3, 0)>(%i)
      %at = affine.min affine_map<(d, e) -> (d, (e - 50) mod 37)>(%low, %i)
      %v = vector.load %copy[%i, %at] : memref<?x40xf32>, vector<4xf32>
      %next = arith.addf %last, %v : vector<4xf32>
      %t = affine.load %turned[4, %i] : memref<40x?xf32>
      %w = affine.if affine_set<(d)[s] : (d mod 3 == 0, s - d - 2 >= 0)>(%i)[%n] -> f32 {
        affine.vector_store %next, %B[%i, 3] : memref<40x40xf32>, vector<4xf32>
        affine.yield %t : f32
      } else {
        %u = arith.addf %q, %t : f32
        affine.yield %u : f32
      }
      affine.yield %next, %sum, %w, %p : vector<4xf32>, vector<4xf32>, f32, f32
    }
    memref.dealloc %copy : memref<?x40xf32>
    memref.dealloc %turned : memref<40x?xf32>
    %total = vector.reduction <add>, %r#0, %r#2 : vector<4xf32> into f32
    return %total, %r#3 : f32, f32
  }`;

const NAMES = `
  memref.global "private" @"a b*/" : memref<2xi32> = dense<[3, 4]>
  func.func private @free(%int: i32, %lw_min: i32) -> i32 {
    %a.b = arith.addi %int, %lw_min : i32
    %a_b = arith.muli %a.b, %int : i32
    %int64_t = arith.subi %a_b, %a.b : i32
    return %int64_t : i32
  }
  func.func @kernel(%for: memref<2xi32>, %0: i32) {
    %INT64_MIN = memref.get_global @"a b*/" : memref<2xi32>
    affine.for %__LINE__ = 0 to 2 {
      %kernel = affine.load %INT64_MIN[%__LINE__] : memref<2xi32>
      %v0 = func.call @free(%kernel, %0) : (i32, i32) -> i32
      affine.store %v0, %for[%__LINE__] : memref<2xi32>
    }
    return
  }`;

/** Most products overflow. Their poison is never used, and so does no harm. */
const NO_SIGNED_WRAP = `
  func.func @kernel(%A: memref<64xi32>, %n: i32, %huge: i32) -> (i32, i32) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32
    %k = scf.for %i = %zero to %n step %one iter_args(%next = %two) -> i32 : i32 {
      %far = arith.muli %i, %huge overflow<nsw> : i32
      %square = arith.muli %far, %far overflow<nsw> : i32
      %shifted = arith.shli %square, %two overflow<nsw> : i32
      %poison = arith.index_cast %shifted : i32 to index
      %back = arith.subi %i, %n overflow<nsw> : i32
      %twice = arith.shli %back, %one overflow<nsw> : i32
      %from = arith.subi %next, %twice overflow<nsw> : i32
      %near = arith.index_cast %from : i32 to index
      %first = arith.cmpi eq, %i, %zero : i32
      %at = arith.select %first, %poison, %near : index
      %unsigned = arith.shrui %twice, %one : i32
      memref.store %unsigned, %A[%at] : memref<64xi32>
      %after = arith.addi %next, %one overflow<nsw> : i32
      scf.yield %after : i32
    }
    %end = scf.while (%j = %zero) : (i32) -> i32 {
      %more = arith.cmpi slt, %j, %k : i32
      scf.condition(%more) %j : i32
    } do {
    ^bb0(%j: i32):
      %at = arith.index_cast %j : i32 to index
      memref.store %j, %A[%at] : memref<64xi32>
      %after = arith.addi %j, %two overflow<nsw> : i32
      scf.yield %after : i32
    }
    return %k, %end : i32, i32
  }`;

/** With many lanes, the numbers of the second vector's fit no byte. */
function interleaving(element, lanes) {
  const [M, V] = ["memref", "vector"].map((kind) => `${kind}<${lanes}x${element}>`);
  const mask = Array.from({ length: lanes }, (_, lane) => (lane >> 1) + (lane % 2) * lanes);
  const text = `func.func @kernel(%A: ${M}, %B: ${M}) {
    %a = affine.vector_load %A[0] : ${M}, ${V}
    %b = affine.vector_load %B[0] : ${M}, ${V}
    %both = vector.shuffle %a, %b [${mask}] : ${V}, ${V}
    affine.vector_store %both, %A[0] : ${M}, ${V}
    return
  }`;
  return { name: `a shuffle of ${V}`, text, call: { args: [] } };
}

export const OPERATIONS = [
  ...Object.keys(EDGES).flatMap((element) =>
    [undefined, 4].map((lanes) => table(element, lanes, element[0] === "i" ? INTEGER_FORMULAS : FLOAT_FORMULAS)),
  ),
  ...[0, 1].map((flag) => ({ name: "optimized forms", text: OPTIMIZED, call: { args: [21, flag], dims: [21] } })),
  ...["i8", "f64"].flatMap((element) => [8, 256].map((lanes) => interleaving(element, lanes))),
  { name: "no signed wrap", text: NO_SIGNED_WRAP, call: { args: [9, 2147483647] } },
  { name: "names that C has taken", text: NAMES, call: { args: [5] } },
];
