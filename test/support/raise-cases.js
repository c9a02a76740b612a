/**
 * Kernels for `-affine-raise`. Each is `{name, text, calls, left}`, where `left` has a pattern for the reason of each op
 * that stays. A line that ends in `// fault` is the one that the first reason blames.
 */
const M = "memref<300xi32>";

/** Changes an element in a way that shows how often, and in which order, it is reached. */
function visit(index, tag = "") {
  return `%old${tag} = memref.load %A[${index}] : ${M}
    %new${tag} = arith.muli %old${tag}, %w3 : i32
    memref.store %new${tag}, %A[${index}] : ${M}`;
}

const constants = (prefix, type, values) =>
  values.map((value) => `%${prefix}${value} = arith.constant ${value} : ${type}`).join("\n");

function kernel(name, body, left = [], sizes = [0, 1, 7]) {
  const text = `func.func @kernel(%A: ${M}, %n: index, %m: i32, %b: i8) {
    ${constants("c", "index", [0, 1, 2, 3, 4, 10, 128])}
    ${constants("w", "i32", [0, 1, 2, 3, 10])}
    ${constants("b", "i8", [0, 1, 2, 100, 127])}
    ${body}
    return
  }`;
  return { name, text, left, calls: sizes.map((size) => ({ args: [size, size, size] })) };
}

const loop = (body) => `scf.for %i = %c0 to %c10 step %c1 {\n${body}\n}`;
const wordLoop = (upper, body) => `scf.for %i = %w0 to ${upper} step %w1 : i32 {\n${body}\n}`;
const cast = (value, type) => `%at = arith.index_cast ${value} : ${type} to index\n${visit("%at")}`;
const centred = (value, type) =>
  `%wide = arith.index_cast ${value} : ${type} to index\n%at = arith.addi %wide, %c128 : index\n${visit("%at")}`;
const twice = (pattern) => [pattern, pattern];

const counted = ({ test = "slt", flags = "", step = "addi", also = "", result = "%r#0" }) => `
  %r:2 = scf.while (%i = %w0, %s = %w1) : (i32, i32) -> (i32, i32) {
    ${also}
    %go = arith.cmpi ${test}, %i, %m : i32
    scf.condition(%go) %s, %i : i32, i32
  } do {
  ^body(%t: i32, %j: i32):
    %u = arith.addi %t, %j : i32
    %next = arith.${step} %j, %w2 ${flags} : i32
    scf.yield %next, %u : i32, i32
  }
  memref.store ${result}, %A[%c0] : ${M}`;
const NSW = "overflow<nsw>";

const guard = (condition) =>
  loop(`%p = arith.cmpi slt, %i, %n : index
    %q = arith.cmpi sge, %i, %c3 : index
    %e = arith.cmpi ne, %i, %c4 : index
    ${condition}
    scf.if %go {\n${visit("%i")}\n}`);

export const CASES = [
  kernel(
    "a triangle with iter_args",
    loop(`%sum = scf.for %j = %i to %n step %c2 iter_args(%s = %w0) -> i32 {
      %x = memref.load %A[%j] : ${M}
      %t = arith.addi %s, %x : i32
      scf.yield %t : i32
    }
    memref.store %sum, %A[%i] : ${M}`),
  ),
  kernel(
    "tiles, by a select and by affine.min",
    `scf.for %t = %c0 to %n step %c4 {
      %end = arith.addi %t, %c4 : index
      %less = arith.cmpi sgt, %end, %n : index
      %stop = arith.select %less, %n, %end : index
      scf.for %i = %t to %stop step %c1 {\n${visit("%i")}\n}
      %size = affine.min affine_map<(d)[s] -> (4, s - d)>(%t)[%n]
      %last = arith.addi %t, %size : index
      %first = arith.maxsi %t, %c2 : index
      scf.for %i = %first to %last step %c1 {\n${visit("%i")}\n}
    }`,
  ),
  kernel(
    "invariants in a loop",
    loop(`%size = memref.dim %A, %c0 : ${M}
    %wraps = arith.muli %m, %m : i32
    %square = arith.index_cast %wraps : i32 to index
    scf.for %j = %square to %size step %c10 {\n${visit("%j")}\n}`),
  ),
  kernel("a product with a symbol", wordLoop("%w10", `%x = arith.muli %i, %m ${NSW} : i32\n${cast("%x", "i32")}`)),
  kernel(
    "a narrow variable that is stored",
    wordLoop(
      "%m",
      `%x = arith.extsi %i : i32 to i64
    %at = arith.index_cast %x : i64 to index
    memref.store %i, %A[%at] : ${M}`,
    ),
  ),
  kernel("a sum that is proven to fit", wordLoop("%m", `%x = arith.addi %i, %w1 : i32\n${cast("%x", "i32")}`)),
  kernel(
    "a sum that is not",
    wordLoop("%m", `%x = arith.addi %i, %w2 : i32 // fault\n${cast("%x", "i32")}`),
    twice(/%x, which may wrap/),
  ),
  kernel(
    "an i8 sum that wraps",
    `scf.for %i = %b0 to %b100 step %b1 : i8 {
      %x = arith.addi %i, %b100 : i8 // fault
      ${centred("%x", "i8")}
    }`,
    twice(/may wrap/),
  ),
  kernel(
    "an i32 product that wraps",
    wordLoop(
      "%w10",
      `%big = arith.constant 1073741824 : i32
    %x = arith.muli %i, %big : i32 // fault
    %far = arith.constant 28 : i32
    %y = arith.shrsi %x, %far : i32
    ${centred("%y", "i32")}`,
    ),
    twice(/may wrap/),
  ),
  kernel(
    "an index product that wraps",
    loop(`%big = arith.constant 4611686018427387904 : index
    %x = arith.muli %i, %big : index // fault
    %go = arith.cmpi slt, %x, %c0 : index
    scf.if %go {\n${visit("%i")}\n}`),
    [/may wrap/],
  ),
  kernel(
    "a cast that drops bits",
    `scf.for %i = %c10 to %n step %c1 {
      %x = arith.index_cast %i : index to i8 // fault
      ${centred("%x", "i8")}
    }`,
    twice(/may wrap/),
    [7, 200],
  ),
  kernel("a last step that wraps", "scf.for %i = %b0 to %b step %b2 : i8 { // fault\n}", [/%i, may wrap/]),
  kernel(
    "a symbolic step",
    `scf.for %i = %c0 to %c10 step %n {
      scf.for %j = %c0 to %n step %c1 {\n${visit("%j")}\n}
      ${visit("%i", "2")}
    }`,
    [/step, %n, is not a positive constant/, ...twice(/variable of a loop that stays/)],
    [1, 3],
  ),
  kernel(
    "a division that its guard protects",
    loop(`%go = arith.cmpi ne, %n, %c0 : index
    scf.if %go {
      %x = arith.divui %c10, %n : index // fault
      ${visit("%x")}
    }`),
    twice(/divides by what is not a positive constant/),
  ),
  kernel(
    "a truncating division of what may be negative",
    loop(`%x = arith.subi %i, %c4 : index
    %y = arith.divsi %x, %c3 : index // fault
    %at = arith.addi %y, %c4 : index
    ${visit("%at")}`),
    twice(/not negative/),
  ),
  kernel("a remainder of what is not", loop(`%at = arith.remsi %i, %c3 : index\n${visit("%at")}`)),
  kernel(
    "a bound that is loaded",
    loop(`%x = memref.load %A[%i] : ${M} // fault
    %y = arith.andi %x, %w3 : i32
    scf.for %j = %w0 to %y step %w1 : i32 {\n${visit("%i")}\n}`),
    [/upper bound depends on %x, which is loaded/],
  ),
  kernel(
    "a maximum as an upper bound",
    loop(`%x = arith.maxsi %i, %n : index // fault
    scf.for %j = %c0 to %x step %c1 {\n${visit("%i")}\n}`),
    [/is a maximum/],
  ),
  kernel("a square", loop(`%x = arith.muli %i, %i : index // fault\n${visit("%x")}`), twice(/two values that vary/)),
  kernel("a nontemporal store", loop(`memref.store %m, %A[%i] {nontemporal = true} : ${M}`), [/nontemporal/]),
  kernel("an and", guard("%go = arith.andi %p, %q : i1")),
  kernel("an or", guard("%o = arith.ori %p, %q : i1\n%go = arith.ori %o, %e : i1")),
  kernel("an and with !=", guard("%go = arith.andi %p, %e : i1 // fault"), [/mixes/]),
  kernel(
    "an unsigned test of a range",
    guard("%x = arith.subi %i, %c3 : index\n%go = arith.cmpi ult, %x, %c4 : index // fault"),
    [/as unsigned/],
  ),
  kernel(
    "a test against the least index",
    guard("%x = arith.constant -9223372036854775808 : index\n%go = arith.cmpi sgt, %i, %x : index // fault"),
    [/difference may wrap/],
  ),
  kernel(
    "a guard with a result",
    loop(`%go = arith.cmpi ne, %i, %n : index
    %x = scf.if %go -> i32 {\nscf.yield %w1 : i32\n} else {\nscf.yield %w2 : i32\n}
    memref.store %x, %A[%i] : ${M}`),
  ),
  kernel("a counted while", counted({ flags: NSW })),
  kernel("a while up to and with its bound", counted({ flags: NSW, test: "sle" }), [], [-1, 0, 6, 7]),
  kernel("a while whose counter is used afterwards", counted({ flags: NSW, result: "%r#1" }), [], [-3, 0, 6, 7]),
  kernel("a while whose counter may wrap", counted({}), [/%j, may wrap/]),
  kernel("an unsigned while", counted({ flags: NSW, test: "ult" }), [/not negative/]),
  kernel("a while that counts down", counted({ flags: NSW, test: "sgt", step: "subi" }), [], [-5, 0]),
  kernel("a while that doubles", counted({ flags: NSW, step: "muli" }), [/moves towards a bound/], [-5, 0]),
  kernel("a while whose test stores", counted({ flags: NSW, also: `memref.store %i, %A[%c1] : ${M} // fault` }), [
    /test holds 'memref.store'/,
  ]),
  kernel(
    "a parallel loop",
    `%top = arith.minsi %n, %c4 : index
    scf.parallel (%i, %j) = (%c0, %c1) to (%top, %c10) step (%c1, %c2) {
      %row = arith.muli %i, %c10 : index
      %at = arith.addi %row, %j : index
      ${visit("%at")}
    }`,
  ),
  kernel(
    "a subscript that doubles forty times",
    loop(
      [
        "%x0 = arith.remsi %i, %c2 : index",
        ...Array.from(
          { length: 40 },
          (_, k) => `%y${k} = arith.addi %x${k}, %x${k} ${NSW} : index\n%x${k + 1} = arith.remui %y${k}, %c3 : index`,
        ),
        visit("%x40"),
      ].join("\n"),
    ),
    twice(/too long/),
  ),
];
