import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { sampled, slow } from "../support/suites.js";

const MATMUL = "examples/matmul.mlir";
const input = [MATMUL, "examples/wavefront.mlir"].map((path) => readFileSync(path, "utf8")).join("");
const json = (args, options) => JSON.parse(loopwright([...args, "--json"], options).stdout).nests;

slow("a file of many nests opens with a summary, and --at picks one by any of its lines", (t) => {
  t.regex(loopwright(["explain"], { input }).stdout, /^<stdin>: 2 nests: 1 changed, 1 kept, 0 skipped/);
  const nests = json(["explain", "--at", "22"], { input });
  t.is(nests.length, 1);
  t.like(nests[0], { function: "wavefront", line: 19, status: "kept", loops: ["j", "i"], order: ["j", "i"] });
});

test("--why-not sets a legal order's costs beside the chosen one's", (t) => {
  const { stdout } = loopwright(["explain", "--why-not", "j,i,k"], { input });
  t.regex(stdout, /It is legal\.\n +chosen +asked\n +i, k, j +j, i, k\n/);
  t.notRegex(stdout, /wavefront/);
});

slow("the reason for a forced stage is its option", (t) => {
  const [{ reason }] = json(["explain", "-affine-loop-optimize=tile=force", MATMUL]);
  t.regex(reason, /: an option forces it$/);
});

for (const [index, [args, message]] of [
  [["explain", "--at", "1"], /holds line 1; the nearest starts at line 3/],
  [["explain", "--at", "x"], /--at takes a line number/],
  [["explain", "--why-not", "i,i"], /two or more different loop names/],
  [["explain", "--why-not", "i,z"], /no statement stands in the loops i,z; there are i,j,k/],
  [["explain", "--why-not", "k,j,i", "--set", "movable_loops=2"], /the rules offer no such choice/],
  [["explain", "--why-not", "i; k, j"], /the loops of one statement/],
  [["query", "innermost(L)", MATMUL], /the file comes before the goal/],
  [["query", "-", "innermost"], /each column of innermost\(loop: Loop\)/],
  [["query", "-", "innermots(L)"], /<goal>:1:1: error: .*did you mean 'innermost'/],
].entries()) {
  sampled(index, 4)(`${args.join(" ")} is an error that says what is wrong`, (t) => {
    const { status, stdout, stderr } = loopwright(args, { input });
    t.deepEqual([status, stdout], [1, ""]);
    t.regex(stderr, message);
  });
}

slow("--remarks gives one located line a nest, and leaves the output alone", (t) => {
  const { stdout, stderr } = loopwright(["-affine-loop-interchange", "--remarks"], { input });
  t.is(stdout, loopwright(["-affine-loop-interchange"], { input }).stdout);
  t.regex(
    stderr,
    /^<stdin>:3:3: remark: changed \(i, j, k\) to \(i, k, j\).*\n<stdin>:19:3: remark: kept.*line 23 -> .*\n$/,
  );
});

test("a query sees the chosen decision, with names beside ids", (t) => {
  t.deepEqual(json(["query", MATMUL, "innermost(L)"])[0].answers, [{ values: { L: "S0.L1" }, names: { L: "j" } }]);
});

slow("a buffer that is named like an id is not taken for one", (t) => {
  const options = { input: readFileSync(MATMUL, "utf8").replaceAll("%A", "%A1") };
  const [{ names, proof }] = json(["query", "-", 'buffer_name("M0", N)', "--proof"], options)[0].answers;
  t.deepEqual([names, proof[0].text], [{}, 'buffer_name("M0" (A1), "A1")']);
});

test("a proof cites the line of each rule, and opens aggregates down to facts", (t) => {
  const [{ proof }] = json(["query", MATMUL, 'stride("A1", "S0.L2", Bytes)', "--proof"])[0].answers;
  const flat = (step) => [step, ...step.children.flatMap(flat)];
  const steps = proof.flatMap(flat);
  for (const { text, file, line } of steps.filter(({ kind }) => kind === "derived")) {
    t.true(readFileSync(file, "utf8").split("\n")[line - 1].includes(text.split("(")[0]), text);
  }
  t.true(steps.some(({ kind }) => kind === "member"));
  t.true(steps.some(({ kind, text }) => kind === "input" && text === 'subscript("A1" (B[k, j]), 0, "S0.L2" (k), 1)'));
});

slow("a goal with no answer gives the condition that failed", (t) => {
  const { status, stdout } = loopwright(["query", MATMUL, 'loop_name(L, "k"), innermost(L)']);
  t.is(status, 0);
  t.regex(stdout, /no answer[^]*fails at !outside\("S0.L2" \(k\), _\) +\[rules\/order\/choices.dl:\d+\]/);
});

slow("a goal that reads no nest is answered once", (t) => {
  t.is(loopwright(["query", "-", 'parameter("cores", N)', "--set", "cores=7"], { input }).stdout, "N = 7\n");
});

slow("a rule base that lacks the inner relations which explain reads still gets an explanation", (t) => {
  const folder = temporaryFolder(t);
  cpSync("rules", folder, { recursive: true });
  const names = /\b(remedy|depends|precedence|named_dependence|ill_formed)\(/g;
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".dl"));
  for (const path of files.map((name) => join(folder, name))) {
    writeFileSync(path, readFileSync(path, "utf8").replace(names, "my_$1("));
  }
  const { status, stdout } = loopwright(["explain", "--rules-dir", folder], { input });
  t.is(status, 0);
  t.regex(stdout, /chosen +i, k, j[^]*Costs/);
  t.notRegex(stdout, /Dependences|is illegal/);
  const asked = loopwright(["explain", "--rules-dir", folder, "--why-not", "i,j", "examples/wavefront.mlir"]);
  t.regex(asked.stdout, /reverses a dependence: the statement at line 5/);
});

slow("--why-not takes an order as explain prints it, or with spaces", (t) => {
  for (const order of ["(k, j, i)", "k j i"])
    t.is(json(["explain", MATMUL, "--why-not", order])[0].whyNot.label, "k, j, i");
});

slow("a goal may start with Prolog's prompt", (t) => {
  t.deepEqual(json(["query", MATMUL, "?- innermost(L)."])[0].answers[0].names, { L: "j" });
});

slow("a name in the place of an id gets a warning, in a goal and in a rule", (t) => {
  t.regex(loopwright(["query", MATMUL, 'access_buffer(A, "B")']).stderr, /:1:18: warning: .*buffer_name\(M, "B"\)/);
  t.is(loopwright(["query", MATMUL, 'innermost("S0.L1"), access_buffer(_, "M0")']).stderr, "");
  const path = join(temporaryFolder(t), "mine.dl");
  writeFileSync(path, 'charge("k", 0, 1) :- !innermost("k").\nweight("k", 0, 1).');
  t.regex(loopwright(["explain", MATMUL, "--rules", path]).stderr, /mine.dl:1:33: warning: .*loop_name\(L, "k"\)/);
});

slow("in JSON, a goal with no answer has its failures", (t) => {
  t.like(json(["query", MATMUL, 'loop_name(L, "z")']), [{ answers: [], failures: [{ kind: "failed" }] }]);
});

slow("a query reads doubts, and gets no warning for a relation that is not public", (t) => {
  const { stdout, stderr } = loopwright(["query", "examples/activation.mlir", "doubt(_, Reason)"]);
  t.regex(stdout, /Reason = "unknown effect"/);
  t.is(stderr, "");
});

slow("a remark says when the dependence in the way is only assumed", (t) => {
  const input = `func.func @scatter(%A: memref<1000x1000xf64>, %H: memref<1000xf64>) {
    affine.for %j = 0 to 1000 { affine.for %i = 0 to 1000 {
      %x = affine.load %A[%i, %j] : memref<1000x1000xf64>
      %n = arith.fptoui %x : f64 to i32
      %at = arith.index_cast %n : i32 to index
      memref.store %x, %H[%at] : memref<1000xf64>
    } }
    return
  }`;
  t.regex(loopwright(["-affine-loop-interchange", "--remarks"], { input }).stderr, /as the subscript .* is not affine/);
});
