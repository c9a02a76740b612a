import test from "ava";
import { rewriteOps } from "#dist/edits/storage/editor.js";
import { bufferId } from "#dist/facts/entities.js";
import { optimize } from "#dist/index.js";
import { allocation } from "#dist/ir/build.js";
import { bodyOf } from "#dist/ir/ops.js";
import { read } from "#dist/ir/read.js";
import { Analysis } from "#dist/passes/analysis.js";
import { loadRules } from "#dist/passes/rules.js";

const [GRID, CELL] = ["memref<8x16xf64>", "memref<f64, strided<[], offset: ?>>"];

/** Through its view, the second statement writes what the first reads in the next `j`. */
const TEXT = `func.func @f(%A: ${GRID}, %C: ${GRID}, %one: memref<f64>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 12 {
      %c = affine.load %C[%i, %j] : ${GRID}
      affine.store %c, %A[%i, %j] : ${GRID}
      affine.for %k = 1 to 3 {
        %at = arith.addi %j, %k : index
        %cell = memref.subview %C[%i, %at] [1, 1] [1, 1] : ${GRID} to ${CELL}
        memref.copy %one, %cell : memref<f64> to ${CELL}
      }
    }
  }
  return
}`;

const messagesOf = (text) =>
  optimize(TEXT, { schedule: { name: "s", text: `function f\n${text}` } }).diagnostics.map(({ message }) => message);

test("a view that an earlier edit has copied still overlaps its buffer", (t) => {
  t.deepEqual(messagesOf("time-tile i 1 window 4"), []);
  t.regex(messagesOf("time-tile i 1 window 4\norder j, k, i").join(), /illegal/);
});

test("a buffer that the module's facts lack may overlap any other, unless an edit has allocated it", (t) => {
  const source = { name: "f.mlir", text: TEXT };
  const { module } = read(source);
  const analysis = new Analysis(loadRules({ files: [], parameters: {} }).database, module, source);
  const [func] = bodyOf(module).ops;
  const [A] = bodyOf(func).args;
  const overlapsOf = (buffer) => {
    const [loop] = bodyOf(rewriteOps(func, withOperand(A, buffer))).ops;
    const { database, buffers } = analysis.model(analysis.nestAt(loop), "f");
    return database.match("may_alias", [bufferId(buffers.indexOf(buffer)), undefined]).length;
  };
  t.is(overlapsOf(A), 0);
  t.is(overlapsOf(allocation("fresh", A.type.element, A.type.shape).results[0]), 0);
  t.is(overlapsOf({ name: "view", type: A.type }), 3);
});

function withOperand(old, value) {
  return (op) =>
    op.operands.includes(old) ? [{ ...op, operands: op.operands.with(op.operands.indexOf(old), value) }] : undefined;
}
