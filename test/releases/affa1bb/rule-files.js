/** The rule and target files of the examples and the docs. Each dictates a `decision`, or that a goal `holds`. */

const ordered = (order) => (t, decision) => t.deepEqual(decision.order, order);
const innermost = (loop) => (t, decision) => t.is(decision.order.at(-1), loop);

function leftAlone(t, { status, reason }) {
  t.is(status, "skipped");
  t.regex(reason, /tuned by hand/);
}

/** A goal: each parameter has this value, and no other. */
const values = (parameters) =>
  Object.entries(parameters)
    .map(([name, value]) => `parameter("${name}", ${value}), 1 = count : { parameter("${name}", _) }`)
    .join(", ");

const [KiB, MiB] = [2 ** 10, 2 ** 20];

export const USES = [
  { rules: "force-order.dl", input: "matmul.mlir", decision: ordered(["k", "i", "j"]) },
  { rules: "force-order.dl", input: "matmul.mlir", passes: "affine-loop-optimize", decision: ordered(["k", "i", "j"]) },
  { rules: "leave-alone.dl", input: "matmul.mlir", decision: leftAlone },
  { rules: "leave-alone.dl", input: "matmul.mlir", passes: "affine-loop-optimize", decision: leftAlone },
  { rules: "keep-k.dl", input: "matmul.mlir", decision: innermost("k") },
  { rules: "stores.dl", input: "transpose.mlir", decision: innermost("i") },
  { rules: "parallelism-first.dl", input: "running-sums.mlir", decision: ordered(["j", "i"]) },
  {
    rules: "carr-mckinley-tseng.dl",
    input: "matmul.mlir",
    // With j innermost: one line of A, a row of B and a row of C, for each i and k.
    holds: `loop_name(J, "j"), loop_cost(J, Bytes), parameter("line_bytes", Line),
      Bytes = (Line + 2 * 1100 * 8) * 1000 * 1200`,
  },
  { rules: "pure-op.dl", input: "activation.mlir", holds: "2 = count : { access(_, _, _) }, !unknown_effect(_)" },
  {
    rules: "own-ops.dl",
    input: "own-ops.mlir",
    holds: `2 = count : { access(_, _, _) }, !unknown_effect(_), distinct_buffers("my_function", "A", "B"),
      reads(Fetch), access_buffer(Fetch, A), buffer_name(A, "A"), writes(Put), access_buffer(Put, B), buffer_name(B, "B")`,
  },
  { rules: "towns.dl", input: "transpose.mlir", holds: 'dead_end("Cork", 2), !dead_end("Bath", _)' },
  { rules: "depots.dl", input: "transpose.mlir", holds: "!town(_)" },
  {
    rules: "language.dl",
    input: "transpose.mlir",
    holds: 'arithmetic(), strings(), aggregates(), !undefined(_), reaches("Ayr", "Cork")',
  },
  {
    rules: "other-cache.dl",
    input: "transpose.mlir",
    holds: values({
      line_bytes: 128,
      page_bytes: 16 * KiB,
      l1_bytes: 128 * KiB,
      l2_bytes: 12 * MiB,
      l3_bytes: 24 * MiB,
      vector_bytes: 16,
    }),
  },
  {
    target: "laptop.dl",
    input: "transpose.mlir",
    holds: values({ line_bytes: 128, page_bytes: 16 * KiB, vector_bytes: 16, vector_registers: 32 }),
  },
  {
    // As `loopwright host` printed it.
    target: "host.dl",
    input: "transpose.mlir",
    holds: values({
      line_bytes: 64,
      page_bytes: 4 * KiB,
      l1_bytes: 32 * KiB,
      l2_bytes: MiB,
      l3_bytes: 32 * MiB,
      vector_bytes: 64,
      vector_registers: 32,
      cores: 2,
    }),
  },
];
