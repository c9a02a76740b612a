import test from "ava";
import { optimize } from "#dist/index.js";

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
