import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { slow } from "../support/suites.js";

const [MATMUL, BLUR] = ["examples/matmul.mlir", "examples/blur.mlir"];
const ask = (edit, ...args) => loopwright(["explain", "-affine-loop-optimize", "--why-not", edit, ...args]);
const nestsFor = (edit, ...args) => JSON.parse(ask(edit, "--json", ...args).stdout).nests;

test("an illegal edit gets its dependence, and two iterations that touch one element", (t) => {
  const [{ whyNot }] = nestsFor("fuse y@4, y@12 shift 1", BLUR);
  t.is(whyNot.edit.verdict, "illegal");
  const [{ dependence, witness }] = whyNot.violations;
  t.like(dependence, { from: { buffer: "tmp", line: 9 }, to: { buffer: "tmp", line: 15 } });
  t.deepEqual([witness.first["y@4"], witness.first["x@5"]], [witness.second["y@12"] + 2, witness.second["x@13"]]);
});

test("a legal edit is priced as a decision that makes the like", (t) => {
  const [{ whyNot }] = nestsFor("jam j 2", MATMUL);
  t.like(whyNot, { edit: { verdict: "legal" }, difference: { cheaper: false } });
  t.true(whyNot.steps.includes("jam"));
});

slow("each line of the pass's own script is said to be made", (t) => {
  const [, ...lines] = loopwright(["schedule", "-affine-loop-optimize", MATMUL]).stdout.trim().split("\n");
  const edits = lines.filter((line) => !line.includes("order"));
  t.true(edits.some((line) => line.includes("pack")));
  for (const line of edits) t.is(nestsFor(line, MATMUL)[0].whyNot.edit.verdict, "made", line);
});

slow("an edit that a user's rule forbids names the rule", (t) => {
  const rules = join(temporaryFolder(t), "scalar.dl");
  writeFileSync(rules, 'violation("scalar j", L) :- vectorized(L, _), loop_name(L, "j").');
  const [{ whyNot }] = nestsFor("vectorize j 4", MATMUL, "--rules", rules);
  t.like(whyNot, { edit: { verdict: "forbidden" }, violations: [{ reason: "scalar j", rule: { line: 1 } }] });
});

slow("a user's violation is quoted, and a built-in one reads on from 'it'", (t) => {
  const rules = join(temporaryFolder(t), "scalar.dl");
  writeFileSync(rules, 'violation("scalar j", L) :- vectorized(L, _), loop_name(L, "j").');
  const said = (...flags) => loopwright(["explain", "--rules", rules, ...flags]).stdout;
  const forbidden = ["-affine-loop-optimize", "--why-not", "vectorize j 4", "examples/matmul.mlir"];
  t.regex(said(...forbidden), /it has the violation "scalar j": loop j/);
  t.regex(said(...forbidden, "--html", "-"), /It has the violation \S+scalar j/);
  t.regex(said("--why-not", "i,j", "examples/wavefront.mlir"), /it reverses a dependence/);
});

slow("lines are judged together, an order as an order, and a stale name gets the nearest", (t) => {
  t.deepEqual(
    nestsFor("fuse y@4, y@12; contract tmp", BLUR).map(({ whyNot }) => whyNot.edit.verdict),
    ["legal", "legal"],
  );
  t.is(ask("order k, i, j", MATMUL).stdout, ask("k,i,j", MATMUL).stdout);
  t.like(nestsFor("coalesce j, i", MATMUL)[0].whyNot.edit, { verdict: "unsupported" });
  t.regex(ask("tile ii 4", MATMUL).stderr, /there is no loop 'ii'; did you mean 'i'\?/);
  t.regex(ask("vectorise j 8", MATMUL).stderr, /no edit is named 'vectorise'; did you mean 'vectorize'\?/);
  t.regex(ask("unroll k 4", MATMUL).stderr, /by a factor as: jam LOOP COPIES/);
});
