import test from "ava";
import { optimize } from "#dist/index.js";
import { kernel, optimized, ruleFile } from "../support/kernel.js";
import { slow } from "../support/suites.js";

const A = { A: "900x900xf64" };
const TYPE = "memref<900x900xf64>";
const repeat = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join(" ");
const columns = (body) => `for j 0 900 { for i 0 900 { ${body} }}`;

const deep = (loops) =>
  `${repeat(loops - 2, (n) => `for t${n} 0 2 {`)} ${columns("A[i, j] = 1.0;")} ${"}".repeat(loops - 2)}`;
const loads = (count) => columns(repeat(count, (n) => `\`%x${n} = affine.load %A[%i, %j] : ${TYPE}\``));

for (const [reason, body] of [
  [/^it is more than 32 loops deep$/, deep(33)],
  [/^it has more than 500 statements$/, `for t 0 2 { ${repeat(501, (n) => `for k${n} 0 4 { }`)} }`],
  [/^it has more than 2000 accesses$/, loads(2001)],
  [/^it is past the work limit/, columns(repeat(1000, (n) => `A[i + ${n}, j] = 1.0;`))],
]) {
  const declare = reason.source.includes("work limit") ? slow : test;
  declare(`a nest past a limit is left whole: ${reason.source}`, (t) => {
    const text = kernel(A, body);
    const { output, decisions } = optimized(text, { preserveSource: true });
    t.is(output, text);
    t.like(decisions, [{ status: "skipped" }]);
    t.regex(decisions[0].reason, reason);
  });
}

slow("a nest as deep as the limit is reordered", (t) => {
  t.like(optimized(kernel(A, deep(32))).decisions, [{ status: "changed" }]);
});

test("an access through too many casts still meets the accesses of its buffer", (t) => {
  const casts = repeat(300, (n) => `\`%c${n} = memref.cast ${n ? `%c${n - 1}` : "%A"} : ${TYPE} to ${TYPE}\``);
  const statusOf = (source) => {
    const body = `\`%x = affine.load ${source}[%i + 1, %j - 1] : ${TYPE}\` \`affine.store %x, %c299[%i, %j] : ${TYPE}\``;
    const nest = `for j 1 900 { for i 0 899 { ${body} }}`;
    return optimized(kernel({ ...A, B: A.A }, `${casts} ${nest}`)).decisions[0].status;
  };
  t.deepEqual(["%A", "%c299", "%B"].map(statusOf), ["kept", "kept", "changed"]);
});

test("equal nests in the chunks of a file are each judged by their own module", (t) => {
  const caller = kernel(A, columns("A[i, j] = 1.0; `func.call @f() : () -> ()`"));
  const chunks = ["func.func @f() { return }", "func.func private @f()"].map((callee) => `${caller}\n${callee}\n`);
  const statuses = (text) => optimize(text, { splitInputFile: true }).decisions.map(({ status }) => status);
  const alone = chunks.flatMap(statuses);
  t.deepEqual(alone, ["changed", "skipped"]);
  t.deepEqual(statuses([...chunks, ...chunks].join("// -----\n")), [...alone, ...alone]);
});

slow("a rule of a user's that is past the work limit does no harm where nothing reads it", (t) => {
  const rules = `.decl endless(loop: Loop, n: number)
    endless(L, N) :- outermost(L), N = range(0, 4000000).
    charge("endless", L, N) :- loop_name(_, "special"), endless(L, N).
    weight("endless", 0, 1).`;
  const nest = (outer) => kernel({ A: "900x900xf64" }, `for ${outer} 0 900 { for i 0 900 { A[i, ${outer}] = 1.0; }}`);
  t.like(optimize(nest("j"), ruleFile(rules)).decisions, [{ order: ["i", "j"] }]);
  t.regex(optimize(nest("special"), ruleFile(rules)).diagnostics[0].message, /did not finish/);
});

slow("a chain of thousands of calls is followed to its end", (t) => {
  const link = (at) => `func.func @f${at}() { func.call @f${at + 1}() : () -> ()\nreturn }\n`;
  const orderWith = (last) => {
    const after = `${repeat(3000, link)} func.func private @f3000() ${last}`;
    return optimized(kernel(A, columns("`func.call @f0() : () -> ()` A[i, j] = 1.0;"), { after })).decisions[0].order;
  };
  t.deepEqual(orderWith("{ return }"), ["i", "j"]);
  t.deepEqual(orderWith(""), ["j", "i"]);
});
