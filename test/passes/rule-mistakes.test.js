import { readFileSync } from "node:fs";
import test from "ava";
import { optimize } from "#dist/index.js";
import { ruleFile } from "../support/kernel.js";
import { slow } from "../support/suites.js";

const INPUT = ["matmul", "activation"].map((name) => readFileSync(`examples/${name}.mlir`, "utf8")).join("");
const CHARGE = 'charge("mine", L, 1) :- innermost(L)';
const WEIGHT = 'weight("mine", 0, 1).';

/** `^` marks the place of the only diagnostic. */
const reports = test.macro({
  title: (_, marked) => `reports ${JSON.stringify(marked)}`,
  exec(t, marked, expected) {
    const { diagnostics } = optimize(INPUT, ruleFile(marked.replace("^", "")));
    const before = marked.split("^")[0].split("\n");
    t.is(diagnostics.length, 1, JSON.stringify(diagnostics));
    t.regex(`${diagnostics[0].severity}: ${diagnostics[0].message}`, expected);
    t.like(diagnostics[0].location, { file: "mine.dl", line: before.length, column: before.at(-1).length + 1 });
  },
});

test(reports, `${CHARGE}^\n${WEIGHT}`, /error: expected .*'\.'/);
test(reports, `${CHARGE}^ // "why\r\n\r\n/* more */ ${WEIGHT}`, /error: expected .*'\.'/);
test(reports, `${CHARGE}^\n.decl other(l: Loop)`, /error: expected .*'\.'/);
test(reports, 'pure("a//b")^\n\n', /error: expected .*'\.'/);
test(reports, `${CHARGE} ^outermost(L).`, /error: expected ','/);
test(reports, 'refusal("no", L) :- ^loop_nam(L, "k").', /error: .*did you mean 'loop_name'/);
test(reports, "^innermost(L) :- loop(L, _, _).", /error: 'innermost' is sealed/);
test(reports, ".override ^violation", /error: 'violation' is not replaceable/);
test(
  reports,
  'charge(^"mine", L, 1) :- innermost(L). weight("mien", 0, 1).',
  /error: .*no weight; did you mean 'mien'/,
);
test(reports, `${CHARGE}. ${WEIGHT}\n^weight("mine", 1, 1).`, /error: .*twice/);
test(reports, 'parameter("cores", 2) :- ^innermost(_).', /error: .*depends on itself/);
test(reports, 'refusal("no", L) :- ^innermost(L).', /error: .*cannot depend on a choice/);
test(reports, '^parameter("cores", 0).', /error: .*at least 1/);
slow(reports, '.decl n(n: number) n(0). ^n(X + 1) :- n(X). refusal("no", X) :- n(X).', /error: .*did not finish/);

test(reports, `${CHARGE}. ${WEIGHT} weight(^"mien", 0, 2).`, /warning: no rule charges .*did you mean 'mine'/);
test(reports, 'parameter(^"line_byte", 32).', /warning: no rule reads .*did you mean 'line_bytes'/);
test(reports, 'refusal("no", N) :- parameter(^"core", N).', /warning: .*has no value; did you mean 'cores'/);
test(reports, 'refusal("no", L) :- loop_name(L, ^"%k").', /warning: the input has no loop named "%k"; it has i, j, k/);
test(reports, 'refusal("no", L) :- loop_function(L, ^"@matmul").', /warning: .*did you mean 'matmul'/);
test(reports, 'distinct_buffers("matmul", "A", ^"%B").', /warning: .*no buffer .*did you mean 'B'/);
test(reports, 'pure(^"nn.gleu").', /warning: .*no op .*did you mean 'nn.gelu'/);
test(reports, ".decl ^stride(n: number) stride(1).", /warning: this hides the public relation 'stride'/);
test(reports, 'refusal("no", L) :- ^movable(L). refusal("nor", L) :- movable(L).', /warning: 'movable' is not public/);

test(reports, '^pure("affine.store").', /error: .*'affine.store' is pure and also writes memory/);
slow(reports, '^pure("memref.load").', /error: .*reads memory/);
slow(reports, '^pure("memref.alloc").', /error: .*allocates/);
slow(reports, '^pure_dialect("vector").', /error: .*'vector\.\w+' is pure/);
slow(reports, '^views("affine.store").', /error: .*writes memory/);
slow(reports, '^views("memref.load").', /error: .*what it loads/);
slow(reports, '^allocates("memref.get_global").', /error: .*allocates/);
slow(reports, '^allocates("memref.reshape").', /error: .*gives a view/);
slow(reports, '^pure("my.put"). writes_operand("my.put", 0).', /error: .*writes memory/);

test("a promise that is false only of this module is refused too", (t) => {
  const { output, diagnostics } = optimize(INPUT, ruleFile("pure(Op) :- used_by(_, Op, _)."));
  t.is(output, undefined);
  t.regex(diagnostics.at(-1).message, /promise cannot hold/);
});

test("a file that declares a public name keeps its own meaning of it", (t) => {
  const text = '.decl innermost(name: symbol) innermost("k"). refusal("has it", L) :- innermost(N), loop_name(L, N).';
  t.like(optimize(INPUT, ruleFile(text)).decisions, [{ reason: "it has it", pass: "affine-loop-interchange" }]);
});

test("a setting is never lost to a file's own 'parameter'", (t) => {
  const options = { ...ruleFile(".decl parameter(name: symbol, value: number)"), parameters: { cores: 2 } };
  t.like(optimize(INPUT, options).diagnostics, [{ severity: "error", location: { file: "mine.dl" } }]);
});

test("a file that serves other inputs too gets no warning", (t) => {
  const text = 'pure("nn.gelu"). pure("nn.relu"). refusal("no", L) :- loop_function(L, "convolution").';
  t.deepEqual(optimize(INPUT, ruleFile(text)).diagnostics, []);
});

test("a loop name counts in any chunk of a split file", (t) => {
  const text = INPUT.replace("// Applies", "// -----\n//");
  const options = { ...ruleFile('refusal("no", L) :- loop_name(L, "k").'), splitInputFile: true };
  t.deepEqual(optimize(text, options).diagnostics, []);
});

test("a parameter that only a user's rule reads can be set", (t) => {
  const rules = ruleFile('parameter("off", 0). refusal("is off", L) :- parameter("off", 1), loop(L, _, _).');
  const reasons = (parameters) => optimize(INPUT, { ...rules, parameters }).decisions.map(({ reason }) => reason);
  t.false(reasons({}).includes("it is off"));
  t.deepEqual(reasons({ off: 1 }), ["it is off", "it is off"]);
});

test("rules that forbid every order leave the nest, and name their violation", (t) => {
  const { decisions, diagnostics } = optimize(INPUT, ruleFile('violation("has k", L) :- loop_name(L, "k").'));
  t.like(decisions[0], { status: "skipped", order: ["i", "j", "k"] });
  t.like(diagnostics, [{ severity: "warning", location: { line: 3 } }]);
  t.regex(diagnostics[0].message, /forbid every order.*"has k"/);
});
