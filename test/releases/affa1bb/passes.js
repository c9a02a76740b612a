/** The options whose effect no cost model can decline. */

const writes = (pattern) => (t, result) => t.regex(result.output, pattern);

const takes = (wanted) => (t, result) => {
  const taken = result.decisions.flatMap(({ steps = [] }) => steps.filter((each) => each.taken));
  t.true(taken.some(({ step }) => step === wanted));
};

const judges = (name) => (t, result) =>
  t.regex(result.decisions.find((decision) => decision.function === name).status, /^(changed|kept)$/);

export const USES = [
  { passes: "affine-raise", input: "column-sums-scf.mlir", expect: writes(/affine\.for/) },
  { passes: "affine-loop-interchange{raise}", input: "column-sums-scf.mlir", expect: writes(/affine\.for/) },
  { passes: "affine-loop-interchange{non-rectangular}", input: "bounded.mlir", expect: judges("triangle") },
  { passes: "affine-loop-interchange{guards}", input: "bounded.mlir", expect: judges("guarded") },
  { passes: "affine-loop-interchange{reductions=force}", input: "dot-products.mlir", expect: takes("expand") },
  { passes: "affine-loop-interchange{reverse=force}", input: "wavefront.mlir", expect: takes("reverse") },
  { passes: "affine-loop-interchange{skew=force}", input: "wavefront.mlir", expect: takes("skew") },
  {
    passes: "affine-loop-optimize{tile-size=48 jam=0 vectorize=0}",
    input: "transpose.mlir",
    expect: writes(/step 48/),
  },
  {
    passes: "affine-loop-optimize{jam-factor=5 tile=0 vectorize=0}",
    input: "transpose.mlir",
    expect: writes(/step 5\b/),
  },
  { passes: "affine-loop-optimize{vector-width=2}", input: "running-sums.mlir", expect: writes(/vector<2xf64>/) },
  {
    passes: "affine-loop-optimize{time-tile-size=4 tile=0 jam=0 vectorize=0}",
    input: "stencil.mlir",
    expect: takes("time-tile"),
  },
];
