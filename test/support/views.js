/** A nest that writes through views, and what the rules say when an edit puts another buffer in it. */
import { rewriteOps } from "#dist/edits/storage/editor.js";
import { bufferId } from "#dist/facts/entities.js";
import { bodyOf } from "#dist/ir/ops.js";
import { read } from "#dist/ir/read.js";
import { Analysis } from "#dist/passes/analysis.js";

const [GRID, CELL] = ["memref<8x16xf64>", "memref<f64, strided<[], offset: ?>>"];

/** Through its view, the second statement writes what the first reads in the next `j`. */
export const THROUGH_VIEWS = `func.func @f(%A: ${GRID}, %C: ${GRID}, %one: memref<f64>) {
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

/** How many buffers may overlap `replace(A)`, once it stands for `A`. The module's facts are taken before. */
export function overlapsAfter(replace, rules) {
  const source = { name: "f.mlir", text: THROUGH_VIEWS };
  const { module } = read(source);
  const analysis = new Analysis(rules.database, module, source);
  const [func] = bodyOf(module).ops;
  const [A] = bodyOf(func).args;
  const buffer = replace(A);
  const withBuffer = (op) =>
    op.operands.includes(A) ? [{ ...op, operands: op.operands.with(op.operands.indexOf(A), buffer) }] : undefined;
  const [loop] = bodyOf(rewriteOps(func, withBuffer)).ops;
  const { database, buffers } = analysis.model(analysis.nestAt(loop), "f");
  return database.match("may_alias", [bufferId(buffers.indexOf(buffer)), undefined]).length;
}

export const unknownView = ({ type }) => ({ name: "view", type });
