import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { changeInResults } from "../support/compare.js";
import { CASES } from "../support/raise-cases.js";
import { narrowProgram, raised } from "../support/raising.js";
import { enough, long, scaled, slow } from "../support/suites.js";

const EXAMPLE = "examples/column-sums-scf.mlir";

for (const { name, text, calls, left: expected } of CASES) {
  test(`${name}: ${expected.length > 0 ? "stays, with its reason" : "is raised"}`, (t) => {
    const { output, left } = raised(text);
    t.is(left.length, expected.length, JSON.stringify(left));
    expected.forEach((pattern, at) => t.regex(left[at].reason, pattern));
    const fault = text.split("\n").findIndex((line) => line.endsWith("// fault")) + 1;
    if (fault > 0) t.is(left[0].faultLine, fault);
    if (expected.length === 0) t.notRegex(output, /scf\./);
    t.is(raised(output).output, output);
    const preserved = raised(text, { preserveSource: true }).output;
    for (const call of calls)
      for (const after of [output, preserved]) t.is(changeInResults(text, after, call), undefined);
  });
}

long("random i8 arithmetic keeps its results, whether it wraps or not", (t) => {
  const outputs = Array.from({ length: scaled(150) }, (_, seed) => {
    const text = narrowProgram(seed);
    const { output, left } = raised(text);
    for (const n of [-128, 5, 127]) t.is(changeInResults(text, output, { args: [n] }), undefined, text);
    for (const { faultLine } of left) t.true(faultLine > 0, text);
    return output;
  });
  for (const op of ["affine.if", "scf.if", "affine.load", "memref.load", "scf.for", "floordiv"])
    t.true(outputs.filter((output) => output.includes(op)).length >= enough(10), op);
});

test("an unsigned loop is raised only between bounds that are not negative", (t) => {
  const reasons = (upper) =>
    raised(`func.func @f() {
      %0 = arith.constant 0 : i8
      %1 = arith.constant 1 : i8
      %upper = arith.constant ${upper} : i8
      scf.for unsigned %i = %0 to %upper step %1 : i8 {}
      return
    }`).left.map(({ reason }) => reason);
  t.deepEqual(reasons(100), []);
  t.regex(reasons(200)[0], /not negative/);
});

test("nothing is raised in a region of an unknown op", (t) => {
  const text = `func.func @f(%n: index) {
    %c1 = arith.constant 1 : index
    "some.region"() ({
      scf.for %i = %c1 to %n step %c1 {}
      "some.end"() : () -> ()
    }) : () -> ()
    return
  }`;
  const { output, left } = raised(text, { preserveSource: true });
  t.is(output, text);
  t.regex(left[0].reason, /some\.region/);
});

test("the option raises before interchange, and leaves no index arithmetic", (t) => {
  const text = readFileSync(EXAMPLE, "utf8");
  const { output, decisions, left } = raised(text, { pipeline: "affine-raise,affine-loop-interchange{raise=1}" });
  t.deepEqual(decisions[0].order, ["i", "j"]);
  t.is(left.length, 1);
  t.notRegex(output, /scf\.|arith\.subi|constant \d+ :/);
  t.is(raised(text, { pipeline: "affine-loop-interchange{raise=1}" }).output, output);
  t.deepEqual(raised(text, { pipeline: "affine-loop-optimize{raise=0}" }).decisions, []);
});

slow("plain explain names the option", (t) => {
  t.regex(loopwright(["explain", EXAMPLE]).stdout, /line 6 .*raise=1/);
  const { nests, raising } = JSON.parse(loopwright(["explain", "--json", "--at", "9", EXAMPLE]).stdout);
  t.deepEqual(nests, []);
  t.like(raising, [{ op: "scf.for", line: 6, status: "skipped", option: "raise" }]);
});

slow("remarks, JSON, the page and queries tell what stays", (t) => {
  const run = (command, ...args) => loopwright([...command, "-affine-loop-optimize", EXAMPLE, ...args]);
  t.regex(run([], "--remarks").stderr, /:21:5: remark: memref.store stays: .*%k.*line 19/);
  const { raising } = JSON.parse(run(["explain"], "--json").stdout);
  t.like(raising.at(-1), { op: "memref.store", function: "column_sums", line: 21, faultLine: 19 });
  const page = join(temporaryFolder(t), "page.html");
  t.is(run(["explain"], "--html", page).status, 0);
  t.regex(readFileSync(page, "utf8"), /loaded from memory/);
  t.regex(run(["query"], "unraised(S, Why, Line)", "--proof").stdout, /raise\/reasons\.dl/);
});
