/** Calls of `measure`, which needs a C compiler. Those with `--json` give recorded/measure-fields.json. */

/** prices.dl moves i inside in each function of sized.mlir. */
const MEASURE = ["measure", "sized.mlir", "--rules", "prices.dl", "--runs", "1"];

const env = { CC: "gcc", CFLAGS: "-O1" };

export const CALLS = [
  {
    title: "rules --export writes a rule base for measure",
    args: ["rules", "--export", "base"],
    files: ["base/main.dl"],
    expect: (t, { files }) => t.deepEqual(Object.keys(files), ["base/main.dl"]),
  },
  {
    title: "measure --json times both versions and all orders, as CC and CFLAGS compile them",
    args: [
      ...[
        ...MEASURE,
        "--function",
        "sized",
        "--size",
        "n=50,A=60x60",
        "--time-limit",
        "20",
        "--all-orders",
        "--at",
        "2",
      ],
      ...["--pass-pipeline", "affine-loop-interchange", "--split-input-file=false", "--json"],
      ...["--rules-dir", "base", "--target", "laptop.dl", "--set", "cores=3"],
    ],
    env,
    expect(t, { json: { functions } }) {
      t.is(functions.length, 1);
      const [{ compiler, sizes, source, verdict, rankings }] = functions;
      t.like(functions[0], { function: "sized", timeLimit: 20, transformed: { results: "same", threads: 1 } });
      t.regex(compiler, /^gcc -O1/);
      t.true(sizes.includes("n=50"));
      t.is(source.results, "reference");
      t.is(source.seconds.length, 1);
      t.regex(verdict.kind, /^(faster|slower|unclear)$/);
      t.like(rankings[0], { line: 2, isComplete: true });
      t.like(rankings[0].orders[0], { order: "j, i", rank: 1, isChosen: true, isSource: false });
    },
  },
  {
    title: "measure has the exit code 1 if the results differ",
    args: [...MEASURE, "--function", "total", "-affine-loop-interchange=reassociate", "--json"],
    env,
    status: 1,
    expect: (t, { json }) => t.is(json.functions[0].transformed.results, "different"),
  },
  {
    title: "measure runs parallel loops on OMP_NUM_THREADS threads",
    args: [...MEASURE, "--function", "threaded", "--json"],
    env: { ...env, OMP_NUM_THREADS: "3" },
    expect: (t, { json }) => t.is(json.functions[0].source.threads, 3),
  },
  {
    title: "measure gives notes on a function that no pass changes",
    args: ["measure", "wavefront.mlir", "--json"],
    env,
    expect: (t, { json }) => t.like(json.functions[0], { function: "wavefront", transformed: undefined }),
  },
  {
    title: "measure links with LDFLAGS",
    args: [...MEASURE, "--function", "sized", "--size", "50"],
    env: { ...env, LDFLAGS: "-lno_such_library" },
    status: 1,
    expect: (t, { stderr }) => t.regex(stderr, /no_such_library/),
  },
];
