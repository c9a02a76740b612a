/** Each question about a nest has an answer with a proof, and an edit of its rules changes what happens to the nest. */
import test from "ava";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized, orders } from "../support/kernel.js";
import { editedRules, proofOf } from "../support/questions.js";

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

test("a new row among the combiners makes a new kind of reduction", (t) => {
  // Shifting by a and then by b is shifting by b and then by a.
  const [text, passes] = [columnTotal("arith.shrui"), "affine-loop-interchange{reductions}"];
  const rows = 'combiner("arith.shrui", "shift", "integer"). total_operand("arith.shrui", 0).\n';
  const rulesDir = editedRules(t, "enable/reductions.dl", /$/, rows);
  t.deepEqual(orders(text, { passes }), ["i,j"]);
  t.deepEqual(orders(text, { passes, rulesDir }), ["j,i"]);
  t.is(changeInResults(text, optimized(text, { passes, rulesDir }).output, {}), undefined);
});
