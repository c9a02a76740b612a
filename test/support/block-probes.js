/** Small nests, each of which goes wrong without some rule in rules/block. */
import { parsePipeline } from "#dist/passes/pipeline.js";
import { run } from "#dist/passes/run.js";
import { changeInResults } from "./compare.js";
import { kernel } from "./kernel.js";
import { about, asking, nestDatabase } from "./tiles.js";

const OPEN = "?x?xf64";
const nest = (body, more) => kernel({ n: "index", A: OPEN, B: OPEN, C: OPEN }, body, more);
const square = (body) => nest(`for i 1 n { for j 1 n { ${body} } }`);
const PRODUCT = "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }";
const ALL_ROLES = { rows: 0, stream: 2, lanes: 1 };
const COPY = "A[i, j] = B[i, j];";
const annotated = (field) =>
  nest(
    `for i 0 n { for j 0 n { ${COPY} \`} {loop_annotation = #llvm.loop_annotation<${field} = <disable = true>>}\` }`,
  );
const guarded = (set, body) => `\`affine.if affine_set<(d0, d1) : (${set})>(%i, %j) {\` ${body} }`;
const LAST = 2n ** 63n - 1n;

/** A tile that is asked for must be refused for this reason. */
const unfit = (reason, text, depths, statements) => ({
  name: `a tile that is unfit: ${reason.source}`,
  fault(rules) {
    const reasons = about(nestDatabase(rules.database, text, asking(depths, statements)), "unfit", "T");
    return reasons.some((each) => reason.test(each)) ? undefined : `has the reasons [${reasons}]`;
  },
});

/** It must be accepted, with exactly these rows. */
const fit = (name, text, depths, expected, statements) => ({
  name,
  fault(rules) {
    const database = nestDatabase(rules.database, text, asking(depths, statements));
    for (const [relation, rows] of Object.entries({ unfit: [], ...expected })) {
      const found = about(database, relation, "T");
      if (`${found}` !== `${rows}`) return `${relation} is [${found}]`;
    }
    return undefined;
  },
});

/**
 * The pass must take these steps, `never` those, and keep the results. No decision may be turned down by the test of
 * schedules, which would hide what the rules let through.
 */
const optimizes = (name, text, options, { takes = [], never = [], rules: wishes = "", check }) => ({
  name,
  rules: `parameter("most_failures", 0). ${wishes}`,
  fault(rules) {
    const histories = [];
    const { output, diagnostics } = run({
      source: { name: "probe", text },
      passes: parsePipeline(`affine-loop-optimize{skew=0 reverse=0 fuse=0 ${options}}`),
      rules: () => rules,
      record: (history) => histories.push(history),
    });
    if (diagnostics.length > 0) return diagnostics[0].message;
    const [{ fault, decision, solution }] = histories;
    if (fault) return decision.reason;
    const taken = (decision.steps ?? []).flatMap(({ step, taken }) => (taken ? step : []));
    if (takes.some((step) => !taken.includes(step)) || never.some((step) => taken.includes(step)))
      return `takes [${taken}]`;
    if (check && !check({ output, order: decision.order?.join(), ...solution.decision })) return "fails its check";
    return changeInResults(text, output, { args: ["9"], dims: Array(6).fill(11) });
  },
});

const SMALL = "tile-size=4 jam-factor=2 vector-width=2";
/** Rewards what follows, so that only a violation can keep the solver from it. */
const wish = (conditions, reward = 1) => `weight("wish", 0, 1). charge("wish", X, ${-1000 * reward}) :- ${conditions}.`;
const hasOnePlan = ({ chosen_plan: plans }) => plans.length === 1;

export const BLOCK_PROBES = [
  fit("a product", nest(PRODUCT), ALL_ROLES, {
    has_kernel: ["S0"],
    steady: ["A0", "A1"],
    held: ["A2", "A3"],
    packable: ["A0,rows,S0.L1", "A1,lanes,S0.L0"],
    narrow_lanes: ["2"],
  }),
  fit("a transpose", square("A[i, j] = B[j, i];"), { rows: 0, lanes: 1 }, { transposed: ["A0"] }),
  fit(
    "a dependence that the loop around the tile carries",
    square("A[i, j] = A[i - 1, j + 1];"),
    { lanes: 1 },
    { steady: ["A0"] },
  ),
  fit(
    "an operand that the tile writes",
    square("A[i, j] = A[i, j] A[1, j];"),
    { rows: 0, stream: 1 },
    { steady: [], held: [] },
  ),
  fit("a subscript that divides", square("A[i, j floordiv 2] = A[i, j floordiv 2];"), { rows: 1 }, { held: [] }),
  fit(
    "vectors that overlap, in different rows",
    square("A[i, j] = A[i - 1, j - 1];"),
    { rows: 0, lanes: 1 },
    { held: [] },
  ),
  fit(
    "vectors that overlap, in different steps",
    square("A[i, j] = A[i - 1, j - 1];"),
    { stream: 0, lanes: 1 },
    { held: ["A0", "A1"] },
  ),
  fit(
    "a buffer that only seems to be another",
    kernel({ n: "index", A: OPEN, V: OPEN }, "for i 1 n { A[i, 0] = V[i, 0]; }", {
      before: `%V = "my.view"(%A) : (memref<${OPEN}>) -> memref<${OPEN}>`,
    }),
    { rows: 0 },
    { steady: [], held: [] },
  ),
  fit(
    "a memref whose elements may coincide",
    kernel({ n: "index", A: "?x?xf64, strided<[0, 1]>" }, "for i 1 n { A[i, 0] = A[i + 1, 0]; }"),
    { rows: 0 },
    { steady: [], held: [] },
  ),
  fit(
    "statements in different iterations",
    square(`${guarded("d0 - d1 >= 0", COPY)} ${guarded("d1 - d0 - 1 >= 0", "A[i, j] = C[i, j];")}`),
    { lanes: 1 },
    { has_kernel: ["S0", "S1"] },
    ["S0", "S1"],
  ),
  fit(
    "a product on a device",
    nest(PRODUCT, { before: '"gpu.launch"() ({' }).replace(
      "return",
      '"gpu.terminator"() : () -> ()\n}) : () -> ()\nreturn',
    ),
    ALL_ROLES,
    { packable: [] },
  ),

  unfit(/carries the dependence/, square("A[i, j] = A[i, j - 1];"), { lanes: 1 }),
  unfit(/runs backward/, square("A[i, j] = A[i - 1, j + 1];"), { rows: 0, stream: 1 }),
  unfit(/does not move with/, square("A[i, 0] = B[i, j];"), { lanes: 1 }),
  unfit(/has a step/, nest(`for i 0 n { for j 0 n step 2 { ${COPY} } }`), { lanes: 1 }),
  unfit(/a multiple of/, nest(`for i 0 n { for j 0 (2 * i) { ${COPY} } }`), { stream: 0, lanes: 1 }),
  unfit(/a condition that divides/, nest(`for i 0 n { for j 0 (i floordiv 2) { ${COPY} } }`), { lanes: 1 }),
  unfit(/only one iteration/, square(guarded("d1 - 3 == 0", COPY)), { lanes: 0 }),
  unfit(/cannot be both/, square(COPY), { rows: 1, lanes: 1 }),
  unfit(/cannot both be/, square(COPY), { rows: [0, 1] }),
  unfit(/math.exp at line 6/, square(`${COPY} \`%e = math.exp %v0 : f64\``), { lanes: 1 }),
  unfit(/is unknown/, square(`${COPY} \`"my.op"() : () -> ()\``), { lanes: 1 }),
  unfit(/may divide by zero/, nest(`for i 0 n { for j 0 (8 floordiv n) { ${COPY} } }`), { lanes: 0 }),
  unfit(/could pass 64 bits/, nest(`for i 0 n { for j ${LAST - 5n} ${LAST} { A[i, 0] = B[i, 0]; } }`), { rows: 0 }),
  unfit(/forbids unrolling/, annotated("unroll"), { rows: 1 }),
  unfit(/forbids vectors/, annotated("vectorize"), { lanes: 1 }),
  unfit(
    /forbids vectors/,
    nest(
      `for j 0 n { A[0, j] = B[0, j]; } \`} {loop_annotation = #llvm.loop_annotation<vectorize = <disable = true>>}\``,
      {
        before: "scf.for %t = %n to %n step %n {",
      },
    ),
    { lanes: 0 },
  ),
  unfit(
    /has iter_args/,
    nest("`%r = affine.for %i = 0 to %n iter_args(%s = %n) -> index {` A[i, 0] = B[i, 0]; `affine.yield %s : index` }"),
    { rows: 0 },
  ),
  unfit(
    /defined inside/,
    kernel(
      { n: "index", A: OPEN, T: "4xf64" },
      "for i 0 n { `%T = memref.alloca() : memref<4xf64>` for j 0 4 { T[j] = A[i, j]; } }",
    ),
    { rows: 0, stream: 1 },
    ["S1"],
  ),
  unfit(
    /uses a value of/,
    nest(`for i 0 n { A[i, 0] = B[i, 0]; for j 0 n { \`affine.store %v0, %C[%i, %j] : memref<${OPEN}>\` } }`),
    { rows: 0 },
  ),
  unfit(
    /all their loops in common/,
    nest("for i 0 n { A[i, 0] = B[i, 0]; for j 0 n { C[i, j] = B[i, j]; } }"),
    { lanes: 0 },
    ["S0", "S1"],
  ),
  unfit(/in the same iterations/, square(`${COPY} ${guarded("d0 - d1 >= 0", "C[i, j] = B[i, j];")}`), { lanes: 1 }, [
    "S0",
    "S1",
  ]),
  unfit(
    /is no affine load/,
    square(
      `${guarded("d0 - d1 >= 0", COPY)} ${guarded("d1 - d0 - 1 >= 0", `\`%x = memref.load %B[%i, %j] : memref<${OPEN}>\``)}`,
    ),
    { lanes: 1 },
    ["S0", "S1"],
  ),

  optimizes("a product", nest(PRODUCT), "threads=2", {
    takes: ["jam", "vectorize", "tile", "pack", "threads"],
    check: ({ order }) => order === "i,k,j",
  }),
  optimizes("a product in plain blocks", nest(PRODUCT), "tile-size=4 jam=0 vectorize=0", {
    takes: ["tile"],
    never: ["jam", "vectorize"],
  }),
  optimizes("a dependence that runs backward", square("A[i, j] = A[i - 1, j + 1];"), SMALL, { never: ["jam"] }),
  optimizes("a recurrence in each loop", square("A[i, j] = A[i - 1, j] A[i, j - 1];"), `${SMALL} threads=2`, {
    takes: ["wavefront"],
    never: ["vectorize", "threads"],
  }),
  optimizes("a recurrence in the rows", square("A[i, j] = A[i - 1, j] B[0, j];"), `${SMALL} threads=2`, {
    takes: ["jam", "vectorize", "threads"],
    check: (outcome) => outcome.forked.length === 0,
    rules: 'violation("fork", L) :- forked(L).',
  }),
  optimizes("a wish for threads", square("A[i, j] = A[i - 1, j] B[i, j];"), "tile=0 jam=0 vectorize=0 threads=2", {
    takes: ["threads"],
    rules: wish("forked(X)"),
  }),
  optimizes("a wish for threads in a tile", nest(PRODUCT), `${SMALL} threads=2`, {
    rules: `${wish("forked(X)")} violation("plain", S) :- statement(S, _), !fully_tiled(S).`,
    check: ({ forked }) => forked.length === 0,
  }),
  optimizes(
    "a wish for threads around a tile",
    nest("for t 0 n { for i 0 n { for j 0 n { A[t, j] = A[t, j] B[i, j]; } } }"),
    `${SMALL} threads=2`,
    {
      rules: wish('forked(X), loop_name(X, "t"), outermost(X)'),
      takes: ["jam"],
      check: ({ output }) => output.match(/affine\.parallel/g).length === 1,
    },
  ),
  optimizes("a parallel loop in a tile", nest(PRODUCT.replace("for i", "pfor i")), "", { takes: ["jam", "threads"] }),
  optimizes(
    "a wish for the threads inside their own share",
    nest(
      "pfor p 0 2 { `affine.for %i = affine_map<(d) -> (d * 4)>(%p) to affine_map<(d) -> (d * 4 + 4)>(%p) {` A[i, 0] = B[i, 0]; } }",
    ),
    "tile=0 jam=0 vectorize=0 threads=2",
    { rules: wish('innermost(X), loop_name(X, "p")'), check: ({ swapped = [] }) => swapped.length === 0 },
  ),
  optimizes("a rule against jamming, and for an order", nest(PRODUCT), "", {
    rules: 'violation("no", L) :- (jammed(L, _) ; loop_name(L, "k"), !innermost(L)).',
    takes: ["tile", "vectorize"],
    never: ["jam"],
  }),
  optimizes("a wish for another order of a tile's points", nest(PRODUCT), "", {
    rules: `${wish('last_loop(X), loop_name(X, "k")')} violation("plain", S) :- statement(S, _), !fully_tiled(S).`,
    check: ({ order }) => order === "i,k,j",
  }),
  optimizes(
    "a parallel loop that no tile could keep",
    nest("for i 1 n { pfor j 1 n { A[i, j] = A[i - 1, j]; } }"),
    "tile=0 vectorize=0 jam-factor=2",
    {
      rules: `${wish('chosen_plan(X), role(X, "stream", _, L), declared_parallel(L)')}`,
      check: ({ output }) => /affine\.parallel.* step \(2\)/.test(output),
    },
  ),
  optimizes("a wish for many plans", nest(PRODUCT), SMALL, { rules: wish("chosen_plan(X)"), check: hasOnePlan }),
  optimizes("a wish for many forms of plans, in any order", nest(PRODUCT), SMALL, {
    rules: `${wish("chosen_plan(X)")} violation("never", L) :- jammed(L, 0), innermost(L).`,
    check: hasOnePlan,
  }),
  optimizes(
    "a statement beside the band",
    nest("for i 0 n { C[i, 0] = B[i, 0]; for j 0 n { A[i, j] = B[j, i]; } }"),
    `${SMALL} non-rectangular=0`,
    {
      rules: `violation("whole", L) :- cut(L). ${wish("jammed(X, _)")}`,
      never: ["jam"],
    },
  ),
  optimizes(
    "statements of one unit, in a loop outside its band",
    square(`${guarded("d0 - d1 >= 0", COPY)} ${guarded("d1 - d0 - 1 >= 0", "A[i, j] = C[i, j];")}`),
    "tile=0 jam=0 vector-width=2",
    {
      rules: `${wish("cut(X)")} ${wish('chosen_plan(X), plan_statement(X, "S0"), plan_statement(X, "S1"), !has_role(X, "stream"), role(X, "lanes", _, "S0.L1")', 9)}`,
      check: (outcome) => hasOnePlan(outcome) && !outcome.cut.some(([loop]) => loop === "S1.L0"),
    },
  ),
];
