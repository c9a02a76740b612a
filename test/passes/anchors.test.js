import test from "ava";
import { optimize } from "#dist/index.js";
import { kernel, optimized } from "../support/kernel.js";

const nest = (name) => kernel({ A: "900x900xf64" }, "for j 0 900 { for i 0 900 { A[i, j] = 1.0; }}", { name });
const TEXT = `${nest("host")}\nmodule @inner {\n${nest("nested")}}\ngpu.module @device {\n${nest("kernel")}}`;

for (const [anchors, expected] of [
  ["PASS", ["host", "nested", "kernel"]],
  ["builtin.module(PASS)", ["host", "nested", "kernel"]],
  ["builtin.module(func.func(PASS))", ["host"]],
  ["func.func(PASS)", ["host"]],
  ["builtin.module(builtin.module(func.func(PASS)))", ["nested"]],
  ["builtin.module(gpu.module(PASS))", ["kernel"]],
  ["builtin.module(any(func.func(PASS)))", ["nested", "kernel"]],
  ["builtin.module(gpu.module(gpu.func(PASS)))", []],
]) {
  test(`${anchors} changes and reports the nests of ${expected.join(", ") || "no function"}`, (t) => {
    const passes = anchors.replace("PASS", "affine-loop-interchange");
    const { output, decisions } = optimized(TEXT, { passes, preserveSource: true });
    const changed = [...output.matchAll(/@(\w+)\(.*\s+affine\.for %i/g)].map(([, name]) => name);
    t.deepEqual([changed, decisions.map((each) => each.function)], [expected, expected]);
  });
}

test("a caller outside the anchors still counts", (t) => {
  const type = "memref<900x900xf64>";
  const callee = kernel(
    { A: "900x900xf64", B: "900x900xf64" },
    "for j 1 899 { for i 0 899 { A[i, j] = B[i + 1, j - 1]; }}",
  );
  const caller = `func.func @caller(%a: ${type}) { my.launch @device::@kernel(%a, %a)\nreturn }`;
  const options = { passes: "builtin.module(gpu.module(affine-loop-interchange))" };
  t.like(optimized(`gpu.module @device {\n${callee}}`, options).decisions, [{ status: "changed" }]);
  t.like(optimized(`gpu.module @device {\n${callee}}\n${caller}`, options).decisions, [{ status: "kept" }]);
});

test("an anchor that is misspelled, or is not isolated, is an error", (t) => {
  for (const anchor of ["func.fnuc", "func", "affine.for"]) {
    const { diagnostics } = optimize(TEXT, { passes: `builtin.module(${anchor}(affine-loop-interchange))` });
    t.regex(diagnostics[0].message, /cannot be anchored/);
  }
});
