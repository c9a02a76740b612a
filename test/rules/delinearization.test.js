import test from "ava";
import { changeInResults, checkTransform } from "../support/compare.js";
import { loopwright } from "../support/command.js";
import { EAGER } from "../support/eager.js";
import { kernel, optimized, orders, models } from "../support/kernel.js";
import { enough, long, scaled, slow } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const DELINEARIZE = { passes: "affine-loop-interchange{delinearize}" };
const CALL = { args: [5, 4], dims: [400, 400] };

const flat = (body, options) => kernel({ A: "?xf64", B: "?xf64", n: "index", m: "index" }, body, options);
const raw = (...lines) => `\`${lines.join("\n")}\``;

/** `A[%at] -= B[%at]`, by memref ops. */
const UPDATE = [
  "%a = memref.load %A[%at] : memref<?xf64>",
  "%b = memref.load %B[%at] : memref<?xf64>",
  "%c = arith.subf %b, %a : f64",
  "memref.store %c, %A[%at] : memref<?xf64>",
];

const PROVED = {
  "whole rows": flat("for j 0 n { for i 0 m { A[i * n + j] = A[i * n + j] B[i * n + j]; } }"),
  offsets: flat("for j 1 n { for i 0 m { A[(i + 1) * n + j] = A[i * n + j - 1] A[(i + 1) * n + j - 1]; } }"),
  "part of each row": flat("for j 0 (n - 1) { for i 0 m { A[i * n + j] = A[i * n + j + 1] B[i * n + j]; } }"),
  "rows with a halo": flat(
    "for j 0 n { for i 0 m { A[i * (n + 2) + j + 1] = A[i * (n + 2) + j] A[i * (n + 2) + j + 2]; } }",
  ),
  "rows walked backward": flat("for j 0 n { for i 0 m { A[i * n + n - 1 - j] = A[i * n + n - 1 - j] A[i * n + j]; } }"),
  "pairs of elements": flat(
    "for j 0 n { for i 0 m { A[(i * n + j) * 2] = A[(i * n + j) * 2 + 1] A[(i * n + j) * 2]; } }",
  ),
  "a common base": flat("for j 0 n { for i 0 m { A[m + i * n + j] = A[m + i * n + j] B[i * n + j]; } }"),
  "arith ops": flat(
    `for j 0 n { for i 0 m { ${raw("%row = arith.muli %n, %i : index", "%at = arith.addi %row, %j : index", ...UPDATE)} } }`,
  ),
};

for (const [name, text] of Object.entries(PROVED)) {
  test(`delinearize reads ${name}, and keeps the result`, (t) => {
    t.deepEqual(orders(text), ["j,i"]);
    t.deepEqual(orders(text, DELINEARIZE), ["i,j"]);
    t.is(changeInResults(text, optimized(text, DELINEARIZE).output, CALL), undefined);
  });
}

test("several levels are read, and ordered by their strides", (t) => {
  const planes = [
    "%p = arith.muli %i, %nm : index",
    "%r = arith.muli %j, %m : index",
    "%q = arith.addi %p, %r : index",
    "%at = arith.addi %q, %k : index",
  ];
  const texts = [
    flat(
      "for k 0 m { for j 0 n { for i 0 n { A[(i * n + j) * m + k] = A[(i * n + j) * m + k] B[(i * n + j) * m + k]; } } }",
    ),
    flat(`for k 0 m { for j 0 n { for i 0 n { ${raw(...planes, ...UPDATE)} } } }`, {
      before: "%nm = arith.muli %n, %m : index",
    }),
  ];
  const shaped = kernel(
    { A: "?x?x?xf64", B: "?x?x?xf64", n: "index", m: "index" },
    "for k 0 m { for j 0 n { for i 0 n { A[i, j, k] = A[i, j, k] B[i, j, k]; } } }",
  );
  const stridesIn = (text) =>
    models(text, { enabled: ["delinearize"] })[0]
      .database.rows("stride")
      .map(String)
      .sort();
  for (const text of texts) {
    t.deepEqual(stridesIn(text), stridesIn(shaped));
    t.deepEqual(orders(text, DELINEARIZE), orders(shaped));
    t.is(changeInResults(text, optimized(text, DELINEARIZE).output, CALL), undefined);
  }
});

const NEAR_MISSES = {
  "a bound past the row": flat("for j 0 (n + 1) { for i 0 m { A[i * n + j] = A[i * n + j] B[i * n + j + i]; } }"),
  "a bound of another size": flat("for j 0 n { for i 0 m { A[i * m + j] = A[i * m + j] B[i * n + j]; } }"),
  "a read before the row": flat("for j 0 n { for i 1 m { A[i * n + j] = A[i * n + j - 1] B[i * n + j]; } }"),
  "a read past the row": flat("for j 0 n { for i 0 m { A[i * n + j] = A[i * n + j + 1] B[i * n + j]; } }"),
  "two lengths": flat("for j 0 m { for i 0 m { A[i * n + j] = A[i * m + j] B[i * n + j]; } }"),
  "a real dependence": flat("for j 1 n { for i 0 m { A[i * n + j] = A[(i + 1) * n + j - 1] B[i * n + j]; } }"),
};

for (const [name, text] of Object.entries(NEAR_MISSES)) {
  test(`delinearize keeps the order for ${name}`, (t) => {
    t.truthy(changeInResults(text, text.replace(/(affine.for %j .*)(\s+)(affine.for %i .*)/, "$3$2$1"), CALL));
    t.deepEqual(orders(text, { ...DELINEARIZE, ...EAGER[0] }), ["j,i"]);
  });
}

test("nests that differ only inside a product are judged apart", (t) => {
  const nest = (row) => `for j 1 n { for i 1 m { A[i * n + j] = A[(i ${row} 1) * n + j - 1] B[i * n + j]; } }`;
  const text = flat(`${nest("-")} ${nest("+")}`);
  t.deepEqual(orders(text, DELINEARIZE), ["i,j", "j,i"]);
  t.is(changeInResults(text, optimized(text, DELINEARIZE).output, CALL), undefined);
});

test("strides and reuse are those of the array with two subscripts", (t) => {
  const body = (at) =>
    `for j 1 n { for i 0 m { B[${at("i", "j")}] = A[${at("i", "j")}] A[${at("(i + 1)", "j - 1")}]; } }`;
  const [{ database: split }] = models(flat(body((i, j) => `${i} * n + ${j}`)), { enabled: ["delinearize"] });
  const [{ database: shaped }] = models(
    kernel(
      { A: "?x?xf64", B: "?x?xf64", n: "index", m: "index" },
      body((i, j) => `${i}, ${j}`),
    ),
  );
  for (const name of ["stride", "group_spatial"]) {
    t.deepEqual(split.rows(name).map(String).sort(), shaped.rows(name).map(String).sort());
    t.true(split.rows(name).length > 0);
  }
  t.deepEqual(
    split.rows("taken_step").map(([step]) => step),
    ["delinearize"],
  );
});

slow("explain names the option where it would help, and query proves the conclusion", (t) => {
  const explained = (input, ...flags) => loopwright(["explain", ...flags], { input }).stdout;
  t.regex(explained(PROVED["whole rows"]), /'delinearize=1'/);
  t.notRegex(explained(NEAR_MISSES["a bound past the row"]), /delinearize/);
  t.deepEqual(explained(NEAR_MISSES["a real dependence"]).match(/'.*delinearize.*'/g), ["'delinearize=1 reverse=1'"]);
  t.notRegex(explained(NEAR_MISSES["a real dependence"], "-affine-loop-interchange=delinearize"), /not affine/);
  const goal = ["query", "-affine-loop-interchange=delinearize", "--proof", "-", "delinearized(M)"];
  t.regex(loopwright(goal, { input: PROVED["whole rows"] }).stdout, /has_rows[^]*row_length/);
});

long("random flat arrays keep their results", (t) => {
  const transform = transformer("affine-loop-interchange{delinearize guards non-rectangular}", {
    files: EAGER[0].rules,
  });
  const { changed, failure } = checkTransform(transform, {
    count: scaled(300),
    features: { flatArrays: true, scf: false },
  });
  t.is(failure, undefined);
  t.true(changed > enough(30), `only ${changed} were changed`);
});
