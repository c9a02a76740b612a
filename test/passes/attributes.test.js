import test from "ava";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized, orders } from "../support/kernel.js";

const M = "8x8xf64";
const BUFFERS = { A: M, B: M, C: M };
const FORCED = "affine-loop-optimize{jam-factor=2 vector-width=2 fuse=force}";

const PROGRAMS = {
  "a load that is repeated": kernel(BUFFERS, "for j 0 8 { for i 0 8 { C[i, j] = A[i, j] A[i, j]; }}"),
  "two nests that can be fused": kernel(BUFFERS, "for i 0 8 { B[0, i] = A[0, i]; } for i 0 8 { C[0, i] = B[0, i]; }"),
  "loops to raise": `func.func @kernel(%A: memref<${M}>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c7 = arith.constant 7 : index
    scf.for %j = %c0 to %c7 step %c1 {
      scf.for %i = %c0 to %c7 step %c1 {
        %next = arith.addi %j, %c1 : index
        %a = memref.load %A[%i, %next] : memref<${M}>
        memref.store %a, %A[%i, %j] : memref<${M}>
      }
    }
    return
  }`,
};

/** The text once for each loop, access and arithmetic op, with an attribute on that one. */
function annotated(text) {
  const places = [
    ...text.matchAll(/(?<=(?:load|store|addi|subf|mulf) .*)(?= : )|(?<=^ *\})(?=\s+(?:\}|affine|return))/gm),
  ];
  return places.map(({ index }) => `${text.slice(0, index)} {my.mark = 7}${text.slice(index)}`);
}

for (const [name, text] of Object.entries(PROGRAMS)) {
  test(`no attribute on any op of ${name} is dropped`, (t) => {
    const statuses = annotated(text).map((marked) => {
      const { output, decisions } = optimized(marked, { passes: FORCED });
      t.regex(output, /my\.mark = 7/, marked);
      t.is(changeInResults(marked, output, {}), undefined);
      return decisions[0].status;
    });
    t.true(statuses.includes("changed"));
  });
}

test("each copy of a load has its attribute", (t) => {
  const text = kernel(BUFFERS, "for j 0 8 { for i 0 8 { C[i, j] = A[i, j]; }}");
  t.regex(optimized(text, { passes: FORCED }).output, /affine\.vector_load/);
  const { output } = optimized(text.replace("%A[%i, %j]", "$& {my.mark}"), { passes: FORCED });
  for (const load of output.match(/load %arg0.*/g)) t.regex(load, /my\.mark/);
});

test("loops are not fused if one would lose its attribute", (t) => {
  const wide = "64x100000xf64";
  const fusing = (attributes) => {
    const first = "for i 0 64 { for j 0 100000 { B[i, j] = A[i, j]; }}";
    const second = `for i 0 64 { for j 0 100000 { C[i, j] = B[i, j]; } \`} ${attributes}\``;
    const text = kernel({ A: wide, B: wide, C: wide }, `${first} ${second}`);
    const { output, decisions } = optimized(text, { passes: "affine-loop-optimize{fuse=force}" });
    return { output, ...decisions[0].steps.find(({ step }) => step === "fuse") };
  };
  t.true(fusing("").taken);
  const { output, reason } = fusing("{my.mark}");
  t.regex(output, /my\.mark/);
  t.regex(reason, /would lose the attribute 'my\.mark'/);
});

test("a loop that becomes parallel keeps its attribute", (t) => {
  const text = kernel(
    { A: "2000x2000xf64" },
    "for i 0 2000 { for j 0 2000 { A[i, j] = A[i, j] A[i, j]; } `} {my.mark}`",
  );
  const { output } = optimized(text, { passes: "affine-loop-optimize{threads=2}" });
  t.regex(output, /^( +)affine\.parallel[^]*^\1\} \{my\.mark\}/m);
});

test("a nest stays as it is, and says why, if its new form has no op for an attribute", (t) => {
  const text = kernel(
    { A: "500x500xf64" },
    "for j 0 500 { for i 0 500 { `affine.if affine_set<(d) : (d >= 0)>(%i) {` A[i, j] = 1.0; `} {my.mark}` }}",
  );
  const { output, decisions } = optimized(text, { passes: "affine-loop-interchange{guards}" });
  t.like(decisions[0], { status: "skipped", reason: "it would lose the attribute 'my.mark'" });
  t.regex(output, /my\.mark/);
});

test("an op with a property that is not known may do anything", (t) => {
  const negating = (property) =>
    kernel(
      { A: "500x500xf64" },
      `for j 0 500 { for i 0 500 { \`%a = affine.load %A[%i, %j] : memref<500x500xf64>
      %b = "arith.negf"(%a) <{${property}}> : (f64) -> f64
      affine.store %b, %A[%i, %j] : memref<500x500xf64>\` }}`,
    );
  t.deepEqual(orders(negating("fastmath = #arith.fastmath<none>")), ["i,j"]);
  t.deepEqual(orders(negating("traps = true")), ["j,i"]);
});

test("a load with a hint that the affine dialect lacks is not raised", (t) => {
  const text = PROGRAMS["loops to raise"].replace("%next] :", "%next] invariant(true) :");
  t.regex(optimized(text, { passes: FORCED }).output, /memref\.load .* invariant\(true\)/);
});
