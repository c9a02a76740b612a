/** The package's releases/affa1bb.json.gz is what `loopwright rules --export` wrote, as gzipped JSON from path to text. */

/** A user's edits, by the file at whose end they stand. */
export const ADDITIONS = {
  "order/choices.dl": `
violation("has k inside", K) :- loop_name(K, "k"), !outermost(K).
violation("has j outside", J) :- loop_name(J, "j"), loop_function(J, "matmul"), !innermost(J).
`,
  "cost/changes.dl": `
assumption("is edited", L) :- loop_name(L, "k").
`,
};

const hasOrder = (t, { decisions }) => t.like(decisions[0], { status: "changed", order: ["k", "i", "j"] });

const taken = ({ decisions }) => decisions.flatMap(({ steps = [] }) => steps.filter((each) => each.taken));
const takes =
  (...wanted) =>
  (t, result) =>
    t.deepEqual(
      wanted.filter((name) => !taken(result).some(({ step }) => step === name)),
      [],
    );

/** Between them they reach each stage of the base: ordering, raising, enabling steps, blocks and fusion. */
export const USES = [
  { passes: "affine-loop-interchange", input: "matmul.mlir", expect: hasOrder },
  { passes: "affine-loop-optimize", input: "matmul.mlir", expect: hasOrder },
  {
    passes: "affine-loop-optimize{vector-width=2 tile-size=32}",
    input: "column-sums-scf.mlir",
    expect: takes("vectorize", "tile"),
  },
  {
    passes: "affine-loop-optimize{skew=force fuse=force tile=0 jam=0 vectorize=0}",
    input: "steps.mlir",
    expect: takes("skew", "fuse"),
  },
];

export const CALL = {
  args: ["explain", "matmul.mlir", "--why-not", "i,k,j", "--json"],
  expect(t, { nests: [{ order, whyNot, assumptions }] }) {
    t.deepEqual(order, ["k", "i", "j"]);
    t.is(whyNot.violations[0].reason, "has k inside");
    t.true(assumptions.some(({ reason }) => reason === "is edited"));
  },
};
