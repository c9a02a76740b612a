/**
 * Small programs, each with what fusion or time tiling must say of it: "+" starts a step that is taken, and "-" one
 * that is declined. `file` is the rule file that a probe is most likely to need.
 */
import { kernel } from "./kernel.js";

const GRID = "?x?xf64";
const GRIDS = { n: "index", m: "index", A: GRID, B: GRID, C: GRID, D: GRID };
const PLAIN = "tile=0 jam=0 vectorize=0";
const FUSE = `${PLAIN} fuse=force time-tile=0`;
const TIME = `${PLAIN} fuse=0 time-tile=force`;
const JOIN = "tile-size=4 jam-factor=2 vector-width=2 fuse=force time-tile=0";
const EAGER = 'charge("mine", A, -1) :- fused(A, _). weight("mine", 0, 1).';

const over = (statement, loop = "for i 0 n") => `${loop} { for j 0 n { ${statement} } }`;
const ranged = (range, statement) => `\`affine.for %i = ${range} {\` for j 0 4 { ${statement} } }`;
const stencil = (to, from, loop = "for") =>
  `${loop} i 1 n { for j 0 n { ${to}[i, j] = ${from}[i - 1, j] ${from}[i + 1, j]; } }`;
const COPY = "B[i, j] = A[i, j];";
const USE = "C[i, j] = B[i, j];";
const PAIR = `${stencil("B", "A")} ${stencil("A", "B")}`;
const VAST = `0 to min affine_map<()[s] -> (${2n ** 63n - 1n}, s)>()[%n]`;
const SUM = `\`%z = arith.constant 1.0 : f64
  %r = affine.for %k = 0 to 2 iter_args(%s = %z) -> f64 {
    %u = arith.addf %s, %s : f64
    affine.yield %u : f64
  }
  affine.store %r, %C[%i, %j] : memref<${GRID}>\``;
const COUNTED = `\`%z = arith.constant 1.0 : f64
  %r = affine.for %i = 0 to %n iter_args(%s = %z) -> f64 {\` for j 0 n { ${USE} } \`affine.yield %s : f64\` }`;

const probe = (file, options) => (name, body, says, more) => ({
  file,
  name,
  text: kernel(GRIDS, body),
  options,
  says,
  ...more,
});
const NOTHING = /^$/;

const candidate = probe("candidates", FUSE);
const shift = probe("shifts", FUSE);
const support = probe("support", FUSE);
const legal = probe("legality", FUSE);
const inTime = (file) => probe(file, TIME);

const SQUARE = "8x8xf64";
const SQUARES = { n: "index", m: "index", A: SQUARE, B: SQUARE, C: SQUARE, D: SQUARE };
const plane = (statement, loop = "for i 0 8") => `${loop} { for j 0 8 { ${statement} } }`;
const SUMS = "for k 0 8 { C[i, j] = A[i, k] B[k, j] C[i, j]; }";
const PRODUCT = plane(SUMS);
const EPILOGUE = "D[i, j] = C[i, j];";
/** So short a product would get lesser tiles. */
const FULL_HOST =
  'violation("full", S) :- depth(S, 3), loop(L, S, 0), loop_name(L, "i"), (!fully_tiled(S) ; !jammed(L, _)).';
/** The sizes of `JOIN` would force tiles on the guests too. */
const PLAIN_GUESTS = `violation("plain", S) :- blocked(S), depth(S, 2). ${FULL_HOST}`;
const join = (name, body, says, rules = "") => ({
  file: "joins",
  name,
  text: kernel(SQUARES, body),
  options: JOIN,
  says,
  rules: `${PLAIN_GUESTS} ${rules}`,
});
const NO_GUEST = /^(?![^]*\+ .* in the tiles)/;

const level = (to, from) => `for i 1 n { for j 0 n { U[${to}, i, j] = U[${from}, i - 1, j] U[${from}, i + 1, j]; } }`;
const WIDE_USE = `\`%w = affine.vector_load %B[%i, %j] : memref<${GRID}>, vector<1xf64>
  affine.vector_store %w, %C[%i, %j] : memref<${GRID}>, vector<1xf64>\``;

export const FUSION_PROBES = [
  inTime("sweeps")("two levels in one array", "", /^\+ tiling/, {
    text: kernel({ n: "index", m: "index", U: "2x?x?xf64" }, `for t 0 m { ${level(1, 0)} ${level(0, 1)} }`),
  }),
  support("vector accesses", over(COPY) + over(WIDE_USE), /^- .*affine\.vector_/),
  shift(
    "a chain of shifts",
    over(COPY) + over("C[i, j] = B[i + 2, j];") + over("D[i, j] = C[i + 1, j];"),
    /^\+ .* shift of 3 /,
  ),
  inTime("shifts")("a stencil in time", `for t 0 m { ${PAIR} }`, /^\+ .* skew of 2/),
  inTime("sweeps")("a boundary row", `for t 0 m { for j 0 n { A[0, j] = C[t, j]; } ${PAIR} }`, /^\+ .* skew of 2/),

  legal("a transposed read", over(COPY) + over("C[i, j] = B[j, i] B[i, j];"), /^- .* any shift/),
  legal("a far read", over(COPY) + over("C[i, j] = B[i + 17, j];"), /^- .* any shift/, { runs: false }),
  legal(
    "threads that meet",
    over(COPY, "pfor i 0 n") + over("C[i, j] = B[i + 1, j];", "pfor i 0 n"),
    /^- .* carry a dep/,
  ),
  legal("fusions that overlap", over(COPY) + over(USE) + over("D[i, j] = C[i, j];"), /^\+ [^\n]* 2, 8 and 14 [^\n]*$/, {
    rules: 'charge("mine", F, -2 - (L - F) * (L - F) * 2) :- fuses(F, L). weight("mine", 0, 1).',
  }),
  inTime("legality")(
    "a periodic boundary",
    `for t 0 m { for i 1 n { for j 0 n { A[i, j] = A[i - 1, j] A[0, j] A[n, j]; } } for j 0 n { A[0, j] = A[1, j]; } }`,
    /^- .* any (skew|shift)/,
  ),
  inTime("legality")(
    "a row that all read",
    "for t 0 m { for i 0 n { for j 0 n { A[i, j] = A[0, j]; } } }",
    /^- .* any skew/,
  ),
  inTime("legality")(
    "a far step",
    "for t 0 m { for i 0 n { for j 0 n { A[i, j] = A[i + 17, j]; } } }",
    /^- .* any skew/,
    { runs: false },
  ),
  inTime("legality")("two sizes", `for t 0 m { ${PAIR} }`, /^\+ [^\n]*$/, {
    rules: `parameter("assumed_size", 2000). charge("mine", W * S, -1) :- time_tiled(S, W). weight("mine", 0, 1).`,
  }),

  support("an unknown op", over(COPY) + over(`${USE} \`"other.op"() : () -> ()\``), /^- .* unknown effect/, {
    runs: false,
  }),
  support("a step", over(COPY) + over(USE, "for i 0 n step 2"), /^- .* with a step/),
  support("an allocation", over(COPY) + over(`${USE} \`%cell = memref.alloca() : memref<f64>\``), /^- .* allocations/, {
    options: `${FUSE} inline=0 contract=0`,
  }),
  support("inner iter_args", over(COPY) + over(`${USE} ${SUM}`), /^- .* iter_args/, {
    options: `${FUSE} reductions=0`,
  }),
  support("vast bounds", ranged(VAST, COPY) + ranged(VAST, USE), /^- .* overflow/),
  support(
    "bounds that may fail",
    ranged("0 to affine_map<()[a, b] -> (a floordiv b)>()[%n, %m]", COPY) + ranged("0 to %n", USE),
    /^(- .* computed ahead.*)?$/,
  ),
  inTime("support")(
    "bounds that change in time",
    `for t 0 m { for i 0 t { B[t, i] = A[t, i]; } for i 0 n { A[t, i] = B[t, i]; } }`,
    /^- .* computed ahead/,
  ),
  support("far ranges", ranged("0 to 2", COPY) + ranged("%n to %m", USE), /^- .* far more/),
  support("one parallel loop", over(COPY, "pfor i 0 n") + over(USE), /^- .* sequential/),
  support(
    "parallel loops far apart",
    over(COPY, "pfor i 0 2") + over(USE, "pfor i n m"),
    /^- .* far more.*'affine.parallel'/,
  ),
  inTime("support")("steps of time", `for t 0 m step 2 { ${PAIR} }`, /^- .* with a step/),
  inTime("support")(
    "parallel sweeps",
    `for t 0 m { ${stencil("B", "A", "pfor")} ${stencil("A", "B", "pfor")} }`,
    /^- .* break up/,
  ),

  candidate("a store between", `${over(COPY)} B[0, 0] = A[1, 1]; ${over(USE)}`, NOTHING),
  candidate(
    "a region between",
    `${over(COPY)} \`affine.if affine_set<()[s] : (s >= 0)>()[%n] {\` B[0, 0] = A[1, 1]; } ${over(USE)}`,
    NOTHING,
  ),
  candidate("arithmetic between", `${over(COPY)} \`%c = arith.constant 2.0 : f64\` ${over(USE)}`, /^\+/),
  candidate("two variables", `${over(COPY)} \`affine.parallel (%i, %j) = (0, 0) to (4, 4) {\` ${USE} }`, NOTHING),
  candidate("results", over(COPY) + COUNTED, NOTHING),
  candidate("many ops", over(COPY) + over(USE), NOTHING, { rules: 'parameter("most_sweep_ops", 1).' }),
  candidate("a refused nest", over(COPY) + over(USE), NOTHING, {
    rules: 'refusal("is mine", M) :- buffer_name(M, "C").',
  }),
  candidate("a long run", over(COPY) + over(USE) + over(COPY) + over(USE), /^\+ .* 2 and 8 .*\n\+ .* 14 and 20 /, {
    rules: 'parameter("most_sweeps", 2).',
  }),
  candidate("shared data", over(COPY) + over(USE), /^\+/, { options: PLAIN }),
  candidate("a store in each step", `for t 0 m { ${PAIR} }`, /^\+ tiling/, { options: PLAIN }),
  inTime("candidates")("too many sweeps", `for t 0 m { ${PAIR} }`, /^(?![^]*line 2 )/, {
    rules: 'parameter("most_sweeps", 1).',
  }),
  inTime("candidates")("a sweep with results", `for t 0 m { ${over(COPY)} ${COUNTED} }`, /^(?![^]*line 2 )/, {
    options: `${TIME} reductions=0`,
  }),

  join(
    "a fill and an epilogue",
    plane("C[i, j] = 1.0;") + PRODUCT + plane(EPILOGUE),
    /^\+ .* 2, 8 and \d+ in the tiles[^\n]*$/,
  ),
  join(
    "overlapping parties",
    plane("C[i, j] = 1.0;") + PRODUCT + plane(EPILOGUE),
    /^\+ .* 2, 8 and \d+ in the tiles[^\n]*$/,
    `${EAGER} charge("mine", F * 9 + L, -1) :- joins(F, L).`,
  ),
  join("a transposed epilogue", PRODUCT + plane("D[i, j] = C[j, i] C[i, j];"), /- .* between two tiles/),
  join("a guest with a recurrence", PRODUCT + plane("D[i, j] = D[i, 7 - j] C[i, j];"), /- .* between two tiles/),
  join("a shorter epilogue", PRODUCT + plane(EPILOGUE, "for i 1 8"), /- .* other bounds/),
  join(
    "a stepped epilogue",
    `${PRODUCT} for i 0 8 { for j 0 8 step 2 { ${EPILOGUE} } }`,
    /- .* with a step: 'affine.for' at line 15/,
  ),
  join("a parallel epilogue", PRODUCT + plane(EPILOGUE, "pfor i 0 8"), /- .* sequential/),
  join(
    "an imperfect epilogue",
    `${PRODUCT} for i 0 8 { for j 0 8 { ${EPILOGUE} } D[i, 0] = D[i, 1]; }`,
    /- .* other than two loops/,
  ),
  join(
    "a statement outside the tiles",
    plane("C[i, j] = 1.0;") + plane(`C[i, j] = D[i, j] C[i, j]; ${SUMS}`),
    NO_GUEST,
  ),
  {
    ...join("a guest with tiles of its own", PRODUCT + plane("D[i, j] = C[i, j] A[j, i];"), NO_GUEST),
    rules: FULL_HOST,
  },
  join(
    "a guest that the user's rules refuse",
    PRODUCT + plane(EPILOGUE),
    NO_GUEST,
    'violation("never", S) :- depth(S, 2), !sweep(_, S).',
  ),
  join(
    "two products in one nest",
    `for i 0 8 { for j 0 8 { ${SUMS} } for j 0 8 { ${SUMS.replaceAll("C[", "D[")} } } ${plane(EPILOGUE)}`,
    NO_GUEST,
  ),
];
