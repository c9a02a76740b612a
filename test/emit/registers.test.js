import test from "ava";
import { emitC } from "#dist/emit/emit.js";
import { read } from "#dist/ir/read.js";
import { loadRules } from "#dist/passes/rules.js";

const SUMS = `func.func @sums(%A: memref<100x32xf32>, %S: memref<32xf32>) {
  %first = affine.vector_load %S[0] : memref<32xf32>, vector<32xf32>
  %last = affine.for %i = 0 to 100 iter_args(%sum = %first) -> (vector<32xf32>) {
    %a = affine.vector_load %A[%i, 0] : memref<100x32xf32>, vector<32xf32>
    %next = arith.addf %sum, %a : vector<32xf32>
    affine.yield %next : vector<32xf32>
  }
  affine.vector_store %last, %S[0] : memref<32xf32>, vector<32xf32>
  return
}`;

function lanesUnder(bytes) {
  const { database } = loadRules({ files: [], parameters: { vector_bytes: bytes } });
  const { module, source } = read({ name: "in.mlir", text: SUMS });
  return [...new Set(emitC(module, source, database).text.match(/(?<=lw_floatx)\d+/g))].map(Number);
}

test("a loop carries no vector that is wider than a register", (t) => {
  t.deepEqual([16, 32, 64, 128].map(lanesUnder), [[4], [8], [16], [32]]);
});
