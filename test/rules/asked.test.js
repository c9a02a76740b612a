import test from "ava";
import { loadRules } from "#dist/passes/rules.js";
import { kernel } from "../support/kernel.js";
import { about, asking, nestDatabase } from "../support/tiles.js";

const { database: RULES } = loadRules({ files: [], parameters: {} });
const OPEN = "?x?xf64";
const nest = (body) => kernel({ n: "index", A: OPEN, B: OPEN, C: OPEN }, body);
const databaseOf = (text, facts) => nestDatabase(RULES, text, facts);

const PRODUCT = "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }";
const square = (body) => `for i 1 n { for j 1 n { ${body} } }`;

test("a tile is judged with every option off, and reads no cost", (t) => {
  const database = databaseOf(nest(PRODUCT), asking({ rows: 0, stream: 2, lanes: 1 }));
  const rows = (relation) => about(database, relation, "T");
  t.deepEqual(rows("unfit"), []);
  t.deepEqual(rows("has_kernel"), ["S0"]);
  t.deepEqual(rows("steady"), ["A0", "A1"]);
  t.deepEqual(rows("held"), ["A2", "A3"]);
  t.deepEqual(rows("transposed"), []);
  t.deepEqual(rows("narrow_lanes"), ["2"]);
  t.deepEqual(rows("packable"), ["A0,rows,S0.L1", "A1,lanes,S0.L0"]);
  for (const name of ["trips", "stride"])
    t.is(database.tables[database.program.relations.get(name).id], undefined, name);
});

for (const [body, depths, reason, statements] of [
  [square("A[i, j] = A[i, j - 1];"), { lanes: 1 }, /^S0.L1 carries the dependence from A1 at line 5 to A0 at line 4$/],
  [square("A[i, j] = A[i - 1, j + 1];"), { rows: 0, stream: 1 }, /A1 at line 5 to A0 at line 4 runs backward in S0.L1/],
  ["for i 0 n { for j 0 n step 2 { A[i, j] = B[i, j]; } }", { lanes: 1 }, /S0.L1 has a step/],
  ["for i 0 n { for j 0 (2 * i) { A[i, j] = B[i, j]; } }", { stream: 0, lanes: 1 }, /a multiple of S0.L0/],
  ["for i 0 n { for j 0 (i floordiv 2) { A[i, j] = B[i, j]; } }", { lanes: 1 }, /a condition that divides/],
  [square("A[i, j] = B[i, j]; `%e = math.exp %v0 : f64`"), { lanes: 1 }, /^math.exp at line 6 has no form for vectors/],
  [square("A[i, j] = B[i, j];"), { rows: 1, lanes: 1 }, /cannot be both/],
  [square('A[i, j] = B[i, j]; `"my.op"() : () -> ()`'), { lanes: 1 }, /is unknown|my.op at line 6 has an effect/],
  [
    "for i 0 n { A[i, 0] = B[i, 0]; for j 0 n { C[i, j] = B[i, j]; } }",
    { lanes: 0 },
    /do not have all their loops in common/,
    ["S0", "S1"],
  ],
]) {
  test(`a tile is unfit: ${reason.source}`, (t) => {
    const reasons = about(databaseOf(nest(body), asking(depths, statements)), "unfit", "T");
    t.not(reasons.length, 0);
    for (const each of reasons) t.regex(each, reason);
  });
}

test("every plan that is on offer is fit when it is asked for, and gets the same kernels", (t) => {
  const enabled = ["tile", "jam", "vectorize"].map((option) => [option]);
  let plans = 0;
  for (const body of [
    PRODUCT,
    "for i 0 n { for j 0 n { for k (i + 1) n { B[i, j] = A[k, i] B[k, j] B[i, j]; } } }",
    square("A[i, j] = A[i, j - 1] B[j, i];"),
  ]) {
    const offers = databaseOf(nest(body), { enabled, forced: enabled });
    for (const [plan] of offers.rows("has_kernel")) {
      const depths = Object.fromEntries(
        offers.match("role_depth", [plan, undefined, undefined]).map((row) => row.slice(1)),
      );
      const asked = databaseOf(nest(body), { enabled, ...asking(depths) });
      t.deepEqual(about(asked, "unfit", "T"), []);
      for (const relation of ["has_kernel", "steady", "held", "packable"])
        t.deepEqual(about(asked, relation, "T"), about(offers, relation, plan), `${plan} ${relation}`);
      plans++;
    }
  }
  t.true(plans > 10);
});
