import { readdirSync, readFileSync } from "node:fs";
import test from "ava";
import { named } from "#dist/datalog/program.js";
import { loadRules, readSource } from "#dist/passes/rules.js";
import { atomsIn } from "#dist/passes/rules/mistakes.js";
import { checkTransform } from "../support/compare.js";
import { kernel, optimized, orders, permutations, models } from "../support/kernel.js";
import { long, scaled, some } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const source = (name) => readSource(`examples/${name}.dl`);
const using = (name) => ({ rules: [source(name)] });
const loaded = (name) => loadRules({ files: [source(name)], parameters: {} });
const input = (name) => readFileSync(`examples/${name}.mlir`, "utf8");
const loops = (order, size) => order.map((name) => `for ${name} 0 ${size} {`).join(" ");

const SQUARE = "500x500xf64";
const product = (order, options) =>
  kernel({ A: SQUARE, B: SQUARE, C: SQUARE }, `${loops(order, 500)} C[i, j] = A[i, k] B[k, j] C[i, j]; }}}`, options);

for (const file of readdirSync("examples").filter((name) => name.endsWith(".dl"))) {
  const name = file.slice(0, -".dl".length);

  test(`${file} loads with no warning, and uses only public relations`, (t) => {
    const { database, warnings } = loaded(name);
    const { rules, declarations } = database.program;
    const used = rules.flatMap(({ rank, head, alternatives }) => (rank > 0 ? [head, ...atomsIn(alternatives)] : []));
    const unstable = used
      .map(({ relation }) => named(declarations, relation))
      .filter((each) => each.rank === 0 && !each.public);
    t.deepEqual(warnings, []);
    t.not(used.length, 0);
    t.deepEqual(
      unstable.map((each) => each.name),
      [],
    );
  });

  long(`${file} keeps the results of random nests`, (t) => {
    const transform = transformer("affine-loop-interchange", { files: [source(name)] });
    t.is(checkTransform(transform, { count: scaled(30) }).failure, undefined);
  });
}

long("force-order gives its order from any other", (t) => {
  for (const order of some(permutations(["i", "j", "k"])))
    t.deepEqual(orders(product(order), using("force-order")), ["k,i,j"]);
});

test("force-order yields to a dependence, and says so", (t) => {
  const { decisions, diagnostics } = optimized(input("wavefront"), using("force-order"));
  t.like(decisions, [{ status: "skipped", order: ["j", "i"] }]);
  t.true(diagnostics.some(({ message }) => /forbid every order.*is not in the order k, i, j/.test(message)));
});

test("leave-alone spares one function, and not its twin", (t) => {
  const text = ["twin", "matmul"].map((name) => product(["j", "k", "i"], { name })).join("\n");
  const [twin, spared] = optimized(text, using("leave-alone")).decisions;
  t.is(twin.status, "changed");
  t.like(spared, { status: "skipped", reason: "it is in a function that was tuned by hand", order: ["j", "k", "i"] });
});

test("parallelism-first buys an outer parallel loop with a strided inner one", (t) => {
  const text = kernel({ A: SQUARE }, "for i 1 500 { for j 0 500 { A[i, j] = A[i - 1, j]; }}");
  t.deepEqual(orders(text), ["i,j"]);
  t.deepEqual(orders(text, using("parallelism-first")), ["j,i"]);
});

test("other-cache has neighbours share a line that do not on the built-in machine", (t) => {
  const text = kernel({ A: "500x12xf64" }, "for j 0 12 { for i 0 500 { A[i, j] = 1.0; }}");
  const sharing = (rules) => {
    const [{ database }] = models(text, { rules });
    return database.rows("self_spatial").map(([, loop]) => database.match("loop_name", [loop, undefined])[0][1]);
  };
  t.deepEqual(sharing(undefined), ["j"]);
  t.deepEqual(sharing(loaded("other-cache")).sort(), ["i", "j"]);
});

test("pure-op frees the loops around the op", (t) => {
  t.like(optimized(input("activation")).decisions, [{ status: "skipped", order: ["j", "i"] }]);
  t.deepEqual(orders(input("activation"), using("pure-op")), ["i,j"]);
});

function loopCosts(text) {
  const [{ database }] = models(text, { rules: loaded("carr-mckinley-tseng") });
  const [[, line]] = database.match("parameter", ["line_bytes", undefined]);
  const { name } = database.program.scope.relations.get("loop_cost");
  const nameOf = (loop) => database.match("loop_name", [loop, undefined])[0][1];
  const lines = Object.fromEntries(database.rows(name).map(([loop, bytes]) => [nameOf(loop), bytes / line]));
  return { lines, elementsInLine: line / 8, database };
}

long("carr-mckinley-tseng counts a product's lines by the paper's formula, and sorts its loops by them", (t) => {
  const { lines, elementsInLine } = loopCosts(product(["i", "j", "k"]));
  const [invariant, consecutive, other] = [500 ** 2, 500 ** 3 / elementsInLine, 500 ** 3];
  t.deepEqual(lines, { i: 2 * other + invariant, k: other + consecutive + invariant, j: 2 * consecutive + invariant });
  for (const order of some(permutations(["i", "j", "k"]))) {
    t.deepEqual(orders(product(order), using("carr-mckinley-tseng")), ["i,k,j"]);
  }
});

test("carr-mckinley-tseng leaves no built-in term in force", (t) => {
  const text = product(["j", "k", "i"]);
  const terms = new Set(
    loopCosts(text)
      .database.rows("charge")
      .map(([term]) => term),
  );
  t.deepEqual([...terms].sort(), ["loop cost", "out of memory order"]);
});

test("carr-mckinley-tseng changes nothing where its costs tie, and distributes where that pays", (t) => {
  const tie = kernel({ A: SQUARE, B: SQUARE }, "for j 0 500 { for i 0 500 { A[i, j] = B[j, i]; }}");
  t.like(optimized(tie, using("carr-mckinley-tseng")).decisions, [{ status: "kept" }]);
  t.deepEqual(orders(input("column-sums"), using("carr-mckinley-tseng")), ["column", "row,column"]);
});
