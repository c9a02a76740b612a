import test from "ava";
import { optimize } from "#dist/index.js";
import { kernel, optimized, orders, ruleFile } from "../support/kernel.js";

const A = { A: "900x900xf64" };
const COLUMNS = "for j 0 900 { for i 0 900 { A[i, j] = 1.0; }}";
const YES = "`%yes = arith.constant true`";
const IF = "`affine.if affine_set<(d0) : (d0 - 5 >= 0)>(%j) {`";

test("the library gives the text, and a decision for each nest", (t) => {
  const { output, decisions, diagnostics } = optimize(kernel(A, `${COLUMNS} for k 0 9 { A[k, k] = 2.0; }`));
  t.regex(output, /^module \{/);
  t.deepEqual(diagnostics, []);
  t.like(decisions, [
    { function: "kernel", line: 2, status: "changed", loops: ["j", "i"], order: ["i", "j"] },
    { function: "kernel", line: 8, status: "kept", reason: "it has a single loop", loops: ["k"], order: ["k"] },
  ]);
});

for (const [what, text, options, message] of [
  ["input", "func.func @f(", { fileName: "mine.mlir" }, /expected|never closed|unclosed/i],
  ["pass", "", { passes: "cse" }, /no pass or flag named 'cse'/],
  ["rule", "", ruleFile("violation(1)."), /violation/],
  ["parameter", "", { parameters: { cores: 1.5 } }, /whole number/],
]) {
  test(`a bad ${what} gives the library's caller a diagnostic and no output`, (t) => {
    const { output, diagnostics } = optimize(text, options);
    t.is(output, undefined);
    t.like(diagnostics, [{ severity: "error" }]);
    t.regex(diagnostics[0].message, message);
  });
}

for (const [reason, body] of [
  ["it holds a guard", `for j 0 900 { ${IF} for i 0 900 { A[i, j] = 1.0; } } }`],
  ["it holds a guard", `${YES} for j 0 900 { for i 0 900 { \`scf.if %yes {\` A[i, j] = 1.0; } }}`],
  ["it is not rectangular", "for j 0 900 { for i 0 (j) { A[i, j] = 1.0; }}"],
]) {
  test(`a nest is left whole because ${reason}: ${body}`, (t) => {
    const text = kernel(A, body);
    const { output, decisions } = optimized(text, { preserveSource: true });
    t.is(output, text);
    t.like(decisions, [{ status: "skipped", reason }]);
  });
}

for (const [what, opening] of [
  ["an scf.if", `${YES} \`scf.if %yes {\``],
  ["an affine.if", "`affine.if affine_set<() : (1 >= 0)>() {`"],
  ["an scf.for", "`%c = arith.constant 4 : index\nscf.for %t = %c to %c step %c {`"],
  ["an op of another dialect", "`mine.region {`"],
]) {
  test(`a nest inside ${what} is reordered`, (t) => {
    t.deepEqual(orders(kernel(A, `${opening} ${COLUMNS} }`)), ["i,j"]);
  });
}

test("loops that share a name are told apart by their lines", (t) => {
  const text = kernel(A, "for j 0 900 { for i 0 400 { A[i, j] = 1.0; } for i 400 900 { A[i, j] = 2.0; }}");
  t.deepEqual(orders(text), ["i@3,j", "i@7,j"]);
});

test("a parallel loop stays parallel when it moves", (t) => {
  const { output } = optimized(kernel(A, "pfor j 0 900 { for i 1 900 { A[i, j] = A[i - 1, j]; }}"));
  t.regex(output, /affine.for %arg1 = 1 to 900 \{\s+affine.parallel \(%arg2\) = \(0\) to \(900\)/);
});

test("attributes and locations stay with their loops", (t) => {
  const { output } = optimized(
    kernel(A, 'for j 0 900 { for i 0 800 { A[i, j] = 1.0; `} {mine.tag}\n} loc("here":1:2)`'),
    { preserveSource: true },
  );
  t.regex(output, /%i = 0 to 800 \{\s+affine.for %j[^}]*\} loc\("here":1:2\)\s+\} \{mine.tag\}/);
});

test("nests that differ only in names get different answers from a rule that reads names", (t) => {
  const text = kernel(A, `${COLUMNS} ${COLUMNS.replace(/\bi\b/g, "k")}`);
  const rules = ruleFile(
    'charge("keep k inside", L, 1) :- loop_name(L, "k"), !innermost(L). weight("keep k inside", 0, 1).',
  );
  t.deepEqual(orders(text, rules), ["i,j", "j,k"]);
});

test("nests that differ only in what their buffers are views of get different answers", (t) => {
  const view = (name, of) =>
    `%${name} = memref.reinterpret_cast %${of} to offset: [0], sizes: [900, 900], strides: [900, 1] : memref<${A.A}> to memref<${A.A}>`;
  const nest = (from) => `for j 1 899 { for i 0 899 { A[i, j] = ${from}[i + 1, j - 1]; }}`;
  const text = kernel({ ...A, B: A.A, U: A.A, V: A.A }, nest("U") + nest("V"), {
    before: `${view("U", "B")}\n${view("V", "A")}`,
  });
  t.deepEqual(orders(text), ["i,j", "j,i"]);
});

test("in a very deep nest, the inner loops are still reordered", (t) => {
  const outer = Array.from({ length: 22 }, (_, depth) => `for t${depth} 0 2 {`).join(" ");
  const [order] = orders(kernel(A, `${outer} ${COLUMNS} ${"}".repeat(22)}`));
  t.true(order.indexOf("i") < order.indexOf("j"), order);
});

test("a call of the library that breaks its types says what is wrong", (t) => {
  t.throws(() => optimize(Buffer.from("")), { instanceOf: TypeError, message: /as a string/ });
  t.throws(() => optimize("", { passes: ["a"] }), {
    instanceOf: TypeError,
    message: /'passes' must be of type string/,
  });
  t.throws(() => optimize("", { preserveSorce: true }), { instanceOf: TypeError, message: /preserveSource/ });
});

test("with the source preserved, a comment at the end of a body stays below the last op", (t) => {
  const text = kernel(A, "for i 0 900 { for j 0 900 { A[j, i] = 1.0; `// last` } }");
  t.regex(
    optimized(text, { preserveSource: true }).output,
    /affine.for %j.*affine.for %i.*affine.store[^}]*\/\/ last\s*\}\s*\}/s,
  );
});

test("reading a tensor, which is a value, holds no loop in place", (t) => {
  const body = "`%x = tensor.extract %T[%i] : tensor<900xf64>` `affine.store %x, %A[%j, %i] : memref<900x900xf64>`";
  const text = kernel(A, `for i 0 900 { for j 0 900 { ${body} } }`).replace("(%A", "(%T: tensor<900xf64>, %A");
  t.deepEqual(orders(text), ["j,i"]);
});
