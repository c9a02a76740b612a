/** Each question about a nest has an answer with a proof, and an edit of its rules changes what happens to the nest. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized, orders, ruleFile } from "../support/kernel.js";
import { editedRules, proofOf, takenIn } from "../support/questions.js";
import { sampled, slow } from "../support/suites.js";

const columnTotal = (op) =>
  kernel(
    { A: "40x64xi32", s: "i32" },
    `for i 0 64 { for j 0 40 { \`%t = affine.load %A[%j, %i] : memref<40x64xi32>
      %x = affine.load %s[] : memref<i32>
      %y = ${op} %x, %t : i32
      affine.store %y, %s[] : memref<i32>\` } }`,
  );

test("a reduction is proved from its ops", (t) => {
  const proof = proofOf(t, columnTotal("arith.xori"), "accumulation(_, _, Kind, _)");
  t.regex(proof, /folds\("O2" \(arith\.xori at line 6\), "V\d+" \(%x\), "xor", "integer"\)/);
  t.regex(proof, /combiner\("arith\.xori", "xor", "integer"\) +\[.*reductions\.dl/);
  t.regex(proofOf(t, columnTotal("arith.shli"), "folds(_, _, _, _)"), /no answer[^]*combiner\(/);
});

slow("a new row among the combiners makes a new kind of reduction", (t) => {
  // Shifting by a and then by b is shifting by b and then by a.
  const [text, passes] = [columnTotal("arith.shrui"), "affine-loop-interchange{reductions}"];
  const rows = 'combiner("arith.shrui", "shift", "integer"). total_operand("arith.shrui", 0).\n';
  const rulesDir = editedRules(t, "enable/reductions.dl", /$/, rows);
  t.deepEqual(orders(text, { passes }), ["i,j"]);
  t.deepEqual(orders(text, { passes, rulesDir }), ["j,i"]);
  t.is(changeInResults(text, optimized(text, { passes, rulesDir }).output, {}), undefined);
});

const OPTIMIZE = { passes: "affine-loop-optimize{vector-width=4}" };

/** A product whose terms pass through an op. */
const productThrough = (op) =>
  kernel(
    { A: "64x64xf64", B: "64x64xf64", C: "64x64xf64" },
    `for i 0 64 { for j 0 64 { for k 0 64 { \`%a = affine.load %A[%i, %k] : memref<64x64xf64>
      %b = affine.load %B[%k, %j] : memref<64x64xf64>
      %c = affine.load %C[%i, %j] : memref<64x64xf64>
      %p = arith.mulf %a, %b : f64
      %q = ${op}
      %s = arith.addf %c, %q : f64
      affine.store %s, %C[%i, %j] : memref<64x64xf64>\` } } }`,
  );

slow("the op that keeps a statement from being straight, or from having vectors, is named with its line", (t) => {
  const why = (op, goal) => proofOf(t, productThrough(op), goal, "-affine-loop-optimize");
  const rounded = why("math.round %p : f64", "not_elementwise(_, Op, Reason), op_line(Op, Line)");
  t.regex(rounded, /Reason = "has no form for vectors.*\(math\.round at line 9\), Line = 9/);
  t.regex(rounded, /!lanewise\("math\.round"\)/);
  const atomic = why("memref.atomic_rmw addf %p, %B[%j, %k] : (f64, memref<64x64xf64>) -> f64", "straight(S)");
  t.regex(atomic, /no answer[^]*not_straight\(.*\(memref\.atomic_rmw at line 9\), "has an effect/);
});

slow("an op that is added to the table gets vectors", (t) => {
  const text = productThrough("math.round %p : f64");
  t.false(takenIn(optimized(text, OPTIMIZE)).includes("vectorize"));
  const rulesDir = editedRules(t, "enable/straight.dl", /$/, 'lanewise("math.round").\n');
  t.regex(optimized(text, { ...OPTIMIZE, rulesDir }).output, /math\.round %\S+ : vector<4xf64>/);
});

slow("a statement that is past the limit on ops is not copied", (t) => {
  const text = productThrough("math.absf %p : f64");
  t.true(takenIn(optimized(text, OPTIMIZE)).includes("jam"));
  t.false(takenIn(optimized(text, { ...OPTIMIZE, parameters: { most_straight_ops: 6 } })).includes("jam"));
});

/** Each C[i, j] is summed in the cell `t`. `after` follows the nest. */
const summedInCell = (after) =>
  kernel(
    { A: "64x64xf64", B: "64x64xf64", C: "64x64xf64", D: "64xf64", t: "f64" },
    `for i 0 64 { for j 0 64 { t[] = 0.0; for k 0 64 { t[] = A[i, k] B[k, j] t[]; } C[i, j] = t[]; } } ${after}`,
    { before: "%t = memref.alloca() : memref<f64>" },
  );

const LIVENESS = {
  "nothing follows": ["", false],
  "a load follows": ["D[0] = t[];", true],
  "a store comes before the load": ["t[] = 1.0; for m 0 64 { D[m] = t[]; }", false],
  "that store may be skipped": ["for m 0 0 { t[] = 1.0; } D[0] = t[];", true],
  "a view of it is taken": ["`%u = memref.cast %t : memref<f64> to memref<f64>`", true],
};

for (const [index, [name, [after, isRead]]] of Object.entries(LIVENESS).entries()) {
  sampled(index, 5)(`a cell is ${isRead ? "live" : "dead"} after a loop if ${name}`, (t) => {
    const text = summedInCell(after);
    const goal = 'buffer_name(M, "t"), loop_name(L, "j"), read_after(M, L)';
    const proof = proofOf(t, text, goal, "-affine-loop-interchange=guards", "--at", "3");
    t.is(!proof.includes("no answer"), isRead, proof);
    t.regex(proof, /liveness\.dl/);
    t.is(changeInResults(text, optimized(text, OPTIMIZE).output, {}), undefined);
  });
}

slow("a rule that keeps a cell live keeps its last value", (t) => {
  const [text, passes] = [summedInCell(""), "affine-loop-interchange{reductions=force}"];
  const rulesDir = editedRules(t, "enable/liveness.dl", /$/, 'escapes(M, "a debugger") :- buffer_name(M, "t").\n');
  t.notRegex(optimized(text, { passes }).output, /affine\.store %\S+, %alloca\[\]/);
  t.regex(optimized(text, { passes, rulesDir }).output, /affine\.store %\S+, %alloca\[\]/);
});

/** Both skewing and reversal would free the inner loop. */
const BACKWARD = kernel({ A: "600x600xf64" }, "for i 1 599 { for j 1 599 { A[j, i] = A[j + 1, i - 1]; } }");

slow("steps are tried by their expected gain, each after those that prepare it", (t) => {
  const orderUnder = (rules) => {
    const file = join(temporaryFolder(t), "gains.dl");
    writeFileSync(file, rules);
    const text = proofOf(t, BACKWARD, "step_order(P, Step)", "-affine-loop-optimize", "--rules", file);
    t.regex(text, /expected_gain\("merge", \d+\) +\[rules.enable.agenda\.dl/);
    const rows = [...text.matchAll(/^ *P = (\d+), Step = "(.*)"/gm)];
    return rows.sort((a, b) => a[1] - b[1]).map(([, , step]) => step);
  };
  t.deepEqual(orderUnder("").slice(4), ["expand", "reverse", "defer", "merge", "skew", "split", "sort", "peel"]);
  const sortingFirst = orderUnder('expected_gain("sort", 99).');
  t.deepEqual(sortingFirst.slice(4), ["expand", "reverse", "defer", "split", "merge", "sort", "skew", "peel"]);
});

slow("with room for one variant, the step with the greater expected gain gets it", (t) => {
  const text = kernel(
    { A: "600x600xf64", B: "600x600xf64" },
    "for i 1 599 { for j 1 599 { A[j, i] = A[j + 1, i - 1]; B[i, j] = B[i, j]; } }",
  );
  const options = { passes: "affine-loop-interchange{reverse split-statements}", parameters: { most_variants: 1 } };
  const weighed = (more) => optimized(text, { ...options, ...more }).decisions[0].steps.map(({ step }) => step);
  t.deepEqual(weighed({}), ["reverse"]);
  t.deepEqual(weighed(ruleFile('expected_gain("split", 99).')), ["split"]);
});

const CARRIED_SUMS = kernel(
  { A: "600x600xf64", B: "600xf64" },
  `for i 0 600 { \`%zero = arith.constant 0.0 : f64
    %sum = affine.for %j = 0 to 600 iter_args(%s = %zero) -> f64 {
    %a = affine.load %A[%j, %i] : memref<600x600xf64>
    %next = arith.addf %s, %a : f64
    affine.yield %next : f64 }
    affine.store %sum, %B[%i] : memref<600xf64>\` }`,
);

slow("a rule says which variants a later step extends", (t) => {
  // If each step is tried on the source alone, no step can follow another.
  const rulesDir = editedRules(
    t,
    "enable/agenda.dl",
    /^extended\([^]*/m,
    "extended(R, Step, 0, 0) :- search_round(R, Step, _).\n",
  );
  const stepsUnder = (more) =>
    takenIn(optimized(CARRIED_SUMS, { passes: "affine-loop-interchange{reductions}", ...more }));
  t.deepEqual(stepsUnder({}), ["iter_args to cells", "expand"]);
  t.false(stepsUnder({ rulesDir }).includes("expand"));
  const prepared = proofOf(t, CARRIED_SUMS, 'extended(_, "expand", 1, 1)', "-affine-loop-interchange=reductions");
  t.regex(prepared, /made_variant\(1, 0, \d+\)[^]*prepares\("iter_args to cells"\)/);
});

const SCALED_PRODUCT = kernel(
  { A: "12x12xf64", B: "12x12xf64", C: "12x12xf64" },
  `for i 0 12 { for j 0 12 { for k 0 12 { \`%a = affine.load %A[%i, %k] : memref<12x12xf64>
    %b = affine.load %B[%k, %j] : memref<12x12xf64>
    %c = affine.load %C[%i, %j] : memref<12x12xf64>
    %scaled = arith.divf %a, %three : f64
    %p = arith.mulf %scaled, %b : f64
    %s = arith.addf %c, %p : f64
    affine.store %s, %C[%i, %j] : memref<12x12xf64>\` } } }`,
  { before: "%three = arith.constant 3.0 : f64" },
);

slow("a rule says which values the copy of an operand holds", (t) => {
  const script = "order i, k, j\ntile j 8, k 4 outside i\njam i 2\nvectorize j 4\npack A along i";
  const file = join(temporaryFolder(t), "packed.sched");
  writeFileSync(file, script);
  const proof = proofOf(t, SCALED_PRODUCT, "packed(A), value_to_pack(A, V)", "--schedule", file);
  t.regex(proof, /V = "V\d+" \(%scaled\)[^]*invariant_value\("V\d+" \(%three\)\)/);
  const rulesDir = editedRules(
    t,
    "block/packed-values.dl",
    "fills_bytes(V)",
    'fills_bytes(V), !op(O, _, "arith.divf")',
  );
  const [builtIn, edited] = [{}, { rulesDir }].map(
    (more) => optimized(SCALED_PRODUCT, { schedule: { name: "s", text: script }, ...more }).output,
  );
  const storesQuotient = /(%\S+) = arith\.divf .*\n *affine\.store \1, /;
  t.regex(builtIn, storesQuotient);
  t.notRegex(edited, storesQuotient);
  for (const output of [builtIn, edited]) t.is(changeInResults(SCALED_PRODUCT, output, {}), undefined);
});

slow("a cheap nest gets no variant and no plan", (t) => {
  const stepsAt = (least) => optimized(summedInCell(""), { ...OPTIMIZE, parameters: { least_executions: least } });
  t.true(["expand", "jam"].every((step) => takenIn(stepsAt(64 ** 3)).includes(step)));
  const cheap = stepsAt(64 ** 3 + 1);
  t.deepEqual(takenIn(cheap), []);
  t.false(cheap.decisions[0].steps.some(({ step }) => step === "expand"));
});

const BACKWARD_ROWS = kernel(
  { A: "?xf64", n: "index", m: "index" },
  "for j 0 n { for i 0 m { A[i * n + n - 1 - j] = A[i * n + n - 1 - j] A[i * n + j]; } }",
);

slow("the reading of a flat subscript is proved by integer tests", (t) => {
  const proof = proofOf(
    t,
    BACKWARD_ROWS,
    "within_row(R, A, 0, 1), taken_reading(_, 0, R)",
    "-affine-loop-interchange=delinearize",
  );
  t.regex(proof, /may_borrow\(1\)[^]*@lies_within_row\(0, .*, 0, 0, 1\)[^]*valid_reading\(0\)/);
});

slow("without the rule that lets a part borrow a row, rows that are walked backward stay flat", (t) => {
  const passes = "affine-loop-interchange{delinearize}";
  const rulesDir = editedRules(t, "enable/readings.dl", "may_borrow(1).", "");
  t.deepEqual(orders(BACKWARD_ROWS, { passes }), ["i,j"]);
  t.deepEqual(orders(BACKWARD_ROWS, { passes, rulesDir }), ["j,i"]);
});

test("parameters bound the search for readings", (t) => {
  const under = (parameters) => orders(BACKWARD_ROWS, { passes: "affine-loop-interchange{delinearize}", parameters });
  for (const name of ["most_readings", "most_row_lengths", "most_row_factors"]) {
    t.deepEqual(under({ [name]: 0 }), ["j,i"], name);
    t.deepEqual(under({ [name]: 2 }), ["i,j"], name);
  }
});

const FACTOR = kernel(
  { A: "40x40xf64" },
  `for i 0 40 {
    for j 0 i { for k 0 j { A[i, j] = A[i, k] A[k, j] A[i, j]; } A[i, j] = A[j, j] A[i, j]; }
    for u i 40 { for v 0 i { A[i, u] = A[i, v] A[v, u] A[i, u]; } } }`,
);

slow("the place of a statement in a merged nest is proved from the heights of loops", (t) => {
  const goal = 'loop_name(L, "i"), merged_place(L, S, Height, "after", K)';
  const proof = proofOf(t, FACTOR, goal, "-affine-loop-interchange=guards");
  t.regex(proof, /S = "S1".*Height = 1, K = "S0.L2" \(k\)[^]*loop_height\(/);
});

slow("an edited placement is tested against the dependences", (t) => {
  const passes = "affine-loop-interchange{non-rectangular=force}";
  const edited = (piece, replacement) =>
    optimized(FACTOR, { passes, rulesDir: editedRules(t, "enable/placement.dl", piece, replacement) });
  const [builtIn, last] = [
    optimized(FACTOR, { passes }),
    edited("Rank = count : { runs_along(L, S, _, _) }", "statement(S, Rank)"),
  ];
  const early = edited('merged_place(L, S, Height, "after", K) :-', 'merged_place(L, S, Height, "before", K) :-');
  t.true(takenIn(builtIn).includes("merge"));
  t.not(last.output, builtIn.output);
  // The division would come before the sum that it finishes.
  t.false(takenIn(early).includes("merge"));
  for (const { output } of [builtIn, last, early]) t.is(changeInResults(FACTOR, output, { diagonal: true }), undefined);
});

const DOUBLING = kernel(
  { A: "?x?xf64", B: "?x?xf64", n: "index" },
  "for i 0 n { for j 0 n { A[i, j] = B[i, j] B[i, j]; } }",
);
const emitted = (...flags) => loopwright(["--emit=c", ...flags], { input: DOUBLING }).stdout;

slow("an OpenMP pragma is proved, and goes if its rule does", (t) => {
  t.regex(proofOf(t, DOUBLING, "fork_threshold(L, Least)"), /inferred_fork\("S0.L0" \(i\)\)[^]*worth_forking\(/);
  t.regex(emitted(), /#pragma omp parallel for if/);
  const rulesDir = editedRules(
    t,
    "emit/threads.dl",
    "worth_forking(L, _), holds",
    'worth_forking(L, _), !loop_name(L, "i"), holds',
  );
  t.notRegex(emitted("--rules-dir", rulesDir), /#pragma omp/);
});

slow("restrict is proved, and a rule can withhold it", (t) => {
  t.regex(proofOf(t, DOUBLING, 'restrict_argument("@kernel", 1)'), /!shares_memory\("@kernel", 1, _\)/);
  t.regex(emitted(), /void kernel\(double \*restrict A.* double \*restrict B/);
  const rulesDir = editedRules(t, "emit/restrict.dl", /$/, 'shares_memory("@kernel", 1, "a device").\n');
  t.regex(emitted("--rules-dir", rulesDir), /void kernel\(double \*restrict A.* double \*B/);
});

slow("that an op is not examined is proved, and a rule can drop it from the list", (t) => {
  const input = kernel(
    { A: "8xf64", B: "8xf64" },
    "`memref.copy %A, %B : memref<8xf64> to memref<8xf64>` for i 0 8 { A[i] = 1.0; }",
  );
  const listed = (...flags) =>
    JSON.parse(loopwright(["explain", "--json", ...flags, "-"], { input }).stdout).unexamined;
  t.regex(proofOf(t, input, 'unexamined(Op, "outside loops", "other")'), /!negligible\("memref.copy"\)/);
  t.deepEqual(listed(), [{ op: "memref.copy", count: 1 }]);
  t.is(listed("--rules-dir", editedRules(t, "cost/negligible.dl", /$/, 'negligible("memref.copy").\n')), undefined);
});
