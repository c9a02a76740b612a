/** Calls of the command that need no compiler. Those with `--json` give recorded/fields.json. */

const PIPELINE = "--pass-pipeline=builtin.module(func.func(affine-loop-interchange))";

/** The first call exports `base`. */
const RULE_FLAGS = ["--rules-dir", "base", "--target", "laptop.dl", "--set", "cores=3"];

const IGNORED = ["-allow-unregistered-dialect", "-verify-diagnostics", "-verify-each", "-mlir-disable-threading"];

export const CALLS = [
  {
    title: "rules --export writes a rule base",
    args: ["rules", "--export", "base", "--force"],
    files: ["base/main.dl", "base/optimize.dl"],
    expect: (t, { files }) => t.deepEqual(Object.keys(files), ["base/main.dl", "base/optimize.dl"]),
  },
  {
    title: "rules NAME shows a parameter, and --set overrules --rules and --target",
    args: ["rules", "line_bytes", ...RULE_FLAGS, "--rules", "other-cache.dl", "--set", "line_bytes=256"],
    expect: (t, { stdout }) => t.regex(stdout, /line_bytes\s+256/),
  },
  {
    title: "a pass writes to -o, keeps the source's text, and gives remarks",
    args: [
      ...["-affine-loop-interchange", "matmul.mlir", "-o", "out.mlir", "-preserve-source", "--remarks=true"],
      ...["--rules", "force-order.dl", ...RULE_FLAGS, ...IGNORED],
    ],
    files: ["out.mlir"],
    expect(t, { stdout, stderr, files }) {
      t.is(stdout, "");
      t.regex(stderr, /^matmul\.mlir:3:3: remark: /m);
      t.regex(files["out.mlir"], /^\/\/ C \+= A \* B[^]*for %k[^]*for %i[^]*for %j/);
    },
  },
  {
    title: "--split-input-file goes on after a part of standard input that fails, and the exit code is 1",
    args: [PIPELINE, "--split-input-file", "-"],
    input: "}\n// -----\nfunc.func private @second()\n",
    status: 1,
    expect(t, { stdout, stderr }) {
      t.regex(stderr, /:1:1: error: /);
      t.regex(stdout, /@second/);
    },
  },
  {
    title: "--emit=c writes C to --output",
    args: ["transpose.mlir", "--emit=c", "--output", "out.c"],
    files: ["out.c"],
    expect: (t, { files }) => t.regex(files["out.c"], /void \w*transpose\w*\(/),
  },
  {
    title: "with no pass and no file, standard input is printed",
    args: ["--emit=mlir", "--remarks=false"],
    input: "func.func private @f()",
    expect: (t, { stdout }) => t.regex(stdout, /func\.func private @f\(\)/),
  },
  {
    title: "an error has its place and the exit code 1, and makes no -o file",
    args: ["-affine-loop-interchange", "matmul.mlir", "--rules", "typo.dl", "-o", "failed.mlir"],
    status: 1,
    files: ["failed.mlir"],
    expect(t, { stderr, files }) {
      t.regex(stderr, /^typo\.dl:1:26: error: /);
      t.deepEqual(files, {});
    },
  },
  {
    title: "an unknown flag has the exit code 1",
    args: ["--no-such-flag"],
    status: 1,
    expect: (t, { stderr }) => t.regex(stderr, /error: /),
  },
  ...["-V", "--version"].map((flag) => ({
    title: `${flag} prints the version`,
    args: [flag],
    expect: (t, { stdout }) => t.regex(stdout, /^\d+\.\d+\.\d+/),
  })),
  ...["-h", "--help"].map((flag) => ({
    title: `${flag} prints the usage`,
    args: [flag],
    expect: (t, { stdout }) => t.regex(stdout, /-affine-loop-interchange/),
  })),
  {
    title: "host prints a target",
    args: ["host"],
    expect: (t, { stdout }) => t.regex(stdout, /^parameter\("line_bytes", \d+\)\.$/m),
  },
  {
    title: "explain --html writes a page for the nest --at a line",
    args: [
      "explain",
      "bounded.mlir",
      "--html",
      "page.html",
      "--at",
      "3",
      PIPELINE,
      "--split-input-file",
      ...RULE_FLAGS,
    ],
    files: ["page.html"],
    expect: (t, { files }) => t.regex(files["page.html"], /^<!doctype html>[^]*triangle/i),
  },
  {
    title: "explain --json gives candidates, dependences and findings",
    args: ["explain", "findings.mlir", "--rules", "prices.dl", "--why-not", "j,i", "--json"],
    expect(t, { json: { nests, raising } }) {
      const [free, blocked, parted, tied, , triangle] = nests;
      t.like(free, { pass: "affine-loop-interchange", function: "free", line: 2, status: "changed" });
      t.like(free, { loops: ["j", "i"], order: ["i", "j"], overruled: { label: "j, i", orders: [["j", "i"]] } });
      t.like(free.source.difference, { tier: 0, term: "i inside", cheaper: false });
      t.like(
        free.chosen.terms.find(({ term }) => term === "i outside"),
        { tier: 1, amount: 1, weight: 10, cost: 10 },
      );
      t.like(free.accesses[0], { text: "A[j, i]", buffer: "A", line: 4, effect: "write", statement: 0 });
      t.like(free.accesses[0].loops[1], { loop: "i", stride: 8, reuse: ["self-spatial"] });
      t.like(blocked, { status: "kept", statements: [{ line: 12, parallel: ["j"] }] });
      t.like(blocked.whyNot.violations[0].dependence, { kind: "flow", loops: ["i", "j"], direction: ["<", ">"] });
      t.like(parted.distribution.cuts[0], { loop: "i", line: 22 });
      t.like(tied.whyNot.violations[0].value, { name: "x", line: 29, usedAt: 31 });
      t.is(triangle.status, "skipped");
      t.like(raising[0], { op: "scf.for", function: "unraised", line: 56, status: "skipped", option: "raise" });
    },
  },
  {
    title: "explain --json gives the steps of -affine-loop-optimize, and what is raised",
    args: [
      ...["explain", "-affine-loop-optimize=skew=force fuse=force tile=0 jam=0 vectorize=0", "steps.mlir"],
      ...["--rules", "prices.dl", "--json"],
    ],
    expect(t, { json: { nests, raising } }) {
      t.like(nests[0], { pass: "affine-loop-optimize", variant: { steps: ["skew"], source: [["j", "i"]] } });
      t.like(raising[0], { line: 31, status: "raised" });
      t.like(raising.at(-1), { op: "memref.store", line: 46, status: "skipped", faultLine: 44 });
    },
  },
  {
    title: "explain --json gives the loop that threads would share, and their barriers",
    args: ["explain", "matmul.mlir", "--rules", "force-order.dl", "--json"],
    expect: (t, { json }) =>
      t.like(json.nests[0].statements[0], { parallel: ["i", "j"], threaded: "i", barriers: 1200 }),
  },
  {
    title: "query --json gives values, names and proofs, and a large integer as a string",
    args: [
      ...["query", "-affine-loop-interchange=skew=force", "steps.mlir", "--at", "3", "--proof", "--json"],
      ...["--rules", "towns.dl", "--target", "host", 'loop_name(L, "j"), dead_end(T, N), Large = 1 bshl 60'],
    ],
    expect(t, { json: { nests } }) {
      t.is(nests.length, 1);
      t.like(nests[0], { function: "wavefront", line: 3, after: ["skew"] });
      t.like(nests[0].answers[0], { values: { T: "Cork", N: 2, Large: "1152921504606846976" }, names: { L: "j" } });
      const step = nests[0].answers[0].proof.find(({ text }) => text.startsWith("dead_end"));
      t.like(step, { kind: "derived", file: "towns.dl", line: 13 });
    },
  },
  {
    title: "query --json gives the failures of a goal with no answer, and the exit code 0",
    args: [
      ...["query", "transpose.mlir", 'dead_end("Bath", _)', "--rules", "towns.dl", "--json"],
      ...[PIPELINE, "--split-input-file", ...RULE_FLAGS],
    ],
    expect(t, { json: { nests } }) {
      t.deepEqual(nests[0].answers, []);
      t.is(nests[0].failures.length, 1);
    },
  },
];
