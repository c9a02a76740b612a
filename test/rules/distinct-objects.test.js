import test from "ava";
import { changeInResults } from "../support/compare.js";
import { EAGER } from "../support/eager.js";
import { kernel, optimized, orders } from "../support/kernel.js";
import { slow } from "../support/suites.js";

const M = "8x8xf64";
const T = `memref<${M}>`;
const BUFFERS = { A: M, B: M, X: M, Y: M };
const COPY = "A[i, j] = B[i + 1, j - 1];";
const NEST = `for j 1 7 { for i 0 7 { ${COPY} }}`;
const MAY_ALIAS = { ...EAGER[0], parameters: { arguments_may_alias: 1 } };

const distinct = (results, operands = "%X, %Y") => `${results} = memref.distinct_objects ${operands} : ${T}, ${T}`;
const same = (result, operand) => `${result} = memref.cast ${operand} : ${T} to ${T}`;
const after = (...lines) => kernel(BUFFERS, NEST, { before: lines.join("\n") });

test("the results are distinct, even where arguments may alias", (t) => {
  const text = after(distinct("%A, %B"));
  for (const options of [EAGER[0], MAY_ALIAS]) {
    t.deepEqual(orders(text, options), ["i,j"]);
    t.is(changeInResults(text, optimized(text, options).output, {}), undefined);
  }
});

slow("a result is a view of its own operand, and of no other", (t) => {
  t.deepEqual(orders(after(distinct("%A, %other"), same("%B", "%X")), EAGER[0]), ["j,i"]);
  t.deepEqual(orders(after(distinct("%A, %other"), same("%B", "%Y")), EAGER[0]), ["i,j"]);
  t.deepEqual(orders(after(distinct("%A, %other"), same("%B", "%Y")), MAY_ALIAS), ["j,i"]);
});

const UNPROMISED = {
  "results of two ops": after(distinct("%A, %p"), distinct("%q, %B", "%Y, %X")),
  "two views of one result": after(distinct("%A, %p"), `%B = memref.transpose %A (i, j) -> (i, j) : ${T} to ${T}`),
  "a select of either result": after(
    distinct("%A, %p"),
    "%t = arith.constant true",
    `%B = arith.select %t, %A, %p : ${T}`,
  ),
  "a view that may reach beyond its result": after(
    distinct("%A, %p"),
    `%B = memref.reinterpret_cast %p to offset: [0], sizes: [8, 8], strides: [8, 1] : ${T} to ${T}`,
  ),
  "results that trade places from one iteration to the next": kernel(
    BUFFERS,
    `for j 1 7 { for i 0 7 { \`%t = arith.cmpi slt, %i, %j : index
    %p = arith.select %t, %X, %Y : ${T}
    %q = arith.select %t, %Y, %X : ${T}
    ${distinct("%A, %B", "%p, %q")}\` ${COPY} }}`,
  ),
};

for (const [name, text] of Object.entries(UNPROMISED)) {
  test(`nothing is promised of ${name}`, (t) => t.deepEqual(orders(text, MAY_ALIAS), ["j,i"]));
}
