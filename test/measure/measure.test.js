import { readFileSync } from "node:fs";
import test from "ava";
import { read } from "#dist/ir/read.js";
import { parseSizes, spellSizes } from "#dist/measure/call.js";
import { verdictOf } from "#dist/measure/findings.js";
import { entriesOf, Subject } from "#dist/measure/subject.js";
import { loadRules } from "#dist/passes/rules.js";
import { loopwright, temporaryFolder } from "../support/command.js";
import { sampled, slow } from "../support/suites.js";

const { database } = loadRules({ files: [], parameters: {}, stages: true });

function argumentsOf(text, ...sizes) {
  const source = { name: "test.mlir", text };
  const { module } = read(source, { start: 0, end: text.length });
  const [entry] = entriesOf(module, undefined, source);
  return new Subject(entry, module, source, database).argumentsFor(parseSizes(sizes));
}

const sweep = (type, subscripts, { loop = "0 to %n", guard = "0 == 0" } = {}) => `
  func.func @f(%A: memref<${type}>, %n: index, %x: f64) {
    affine.for %j = ${loop} {
      affine.for %i = 0 to %n {
        affine.if affine_set<(i, j) : (${guard})>(%i, %j) {
          affine.store %x, %A[${subscripts}] : memref<${type}>
        }
      }
    }
    return
  }`;

test("sizes that are not given are the largest that stay in bounds, and shapes fit the accesses", (t) => {
  const sizes = (...args) => spellSizes(argumentsOf(...args)).join();
  t.is(sizes(sweep("?x?xf64", "%i + 2, %j * 3")), "A=1002x2998,n=1000,x=1.5");
  t.is(sizes(sweep("?x50xf64", "%i, %j + 1")), "A=49x50,n=49,x=1.5");
  t.is(sizes(sweep("?x?xf64", "%i, %j"), "7"), "A=7x7,n=7,x=1.5");
  t.is(sizes(sweep("?x?xf64", "%i, %j"), "A=20x30,%x=-2"), "A=20x30,n=20,x=-2");
});

test("a flat buffer covers products of sizes, also where it is used in ways not seen", (t) => {
  const flat = sweep("?xf64", "(%i + 1) * symbol(%n) + %j");
  t.is(spellSizes(argumentsOf(flat, "7"))[0], `A=${7 * 7 + 6 + 1}`);
  const freed = flat.replace("return", "memref.dealloc %A : memref<?xf64>\nreturn");
  t.is(spellSizes(argumentsOf(freed, "7"))[0], "A=56");
  const hoisted = sweep("?xf64", "%i * symbol(%area) + %j").replace("{", "{ %area = arith.muli %n, %n : index");
  t.is(spellSizes(argumentsOf(hoisted, "7"))[0], `A=${6 * 49 + 6 + 1}`);
  t.throws(() => argumentsOf(flat, "7", "A=55"), { message: /reaches index 55 / });
});

const SCF = "examples/column-sums-scf.mlir";

test("scf loops are measured, with shapes that fit their accesses", (t) => {
  t.deepEqual(spellSizes(argumentsOf(readFileSync(SCF, "utf8"), "20")), ["A=19x1000", "m=20", "n=20"]);
});

slow("with nothing to compare, it names what would do more, and says why there are no orders", (t) => {
  t.regex(loopwright(["measure", SCF]).stdout, /-affine-loop-interchange='raise=1'.*\n-affine-loop-optimize/);
  const { stdout } = loopwright(["measure", "--all-orders"], { input: sweep("?x?xf64", "%i, %j") });
  t.regex(stdout, /line 3 has no table of orders, since it holds a guard/);
  t.notRegex(stdout, /raise/);
});

test("rows past the last that is reached take no memory", (t) => {
  t.is(argumentsOf(sweep("1000000x10xf64", "%i mod 2, %j"))[0].length, 20n);
});

test("a call is refused exactly if some iteration is out of bounds", (t) => {
  const forms = {
    "%i + %j": (i, j) => i + j,
    "%i - %j + 3": (i, j) => i - j + 3,
    "(%i * 5) floordiv 2": (i) => Math.floor((i * 5) / 2),
    "(%j - 4) mod 9": (_, j) => (j + 5) % 9,
  };
  const guards = { "0 == 0": () => true, "i - j >= 0": (i, j) => i >= j, "i + j - 4 == 0": (i, j) => i + j === 4 };
  const upTo = (end) => Array.from({ length: end }, (_, index) => index);
  for (const [form, index] of Object.entries(forms)) {
    for (const [guard, holds] of Object.entries(guards)) {
      for (const n of [2, 4, 5, 7]) {
        const isOutside = (i, j) => j % 3 === 1 && holds(i, j) && !upTo(8).includes(index(i, j));
        const call = () => argumentsOf(sweep("8xf64", form, { loop: "1 to %n step 3", guard }), String(n));
        const expected = upTo(n).some((i) => upTo(n).some((j) => isOutside(i, j)));
        if (expected) t.throws(call, { message: /out of bounds/ }, `${form}, ${guard}, ${n}`);
        else t.notThrows(call, `${form}, ${guard}, ${n}`);
      }
    }
  }
});

test("bounds are checked in a function that is called, with its caller's sizes", (t) => {
  const text = `${sweep("?x9xf64", "%i, %j")}
    func.func @main(%B: memref<?x9xf64>, %m: index, %y: f64) {
      func.call @f(%B, %m, %y) : (memref<?x9xf64>, index, f64) -> ()
      return
    }`;
  t.deepEqual(spellSizes(argumentsOf(text)), ["B=9x9", "m=9", "y=1.5"]);
  t.throws(() => argumentsOf(text, "m=10"), { message: /at %j = 9, %i = 0 it reaches index 9 in dimension 1 of %B/ });
});

test("a verdict is clear only where the runs lie apart", (t) => {
  const kindOf = (before, after) => verdictOf({ seconds: before }, { seconds: after }, 30).kind;
  t.is(kindOf([11, 11, 12, 12, 13], [9, 9, 10, 10, 10]), "faster");
  t.is(kindOf([9, 9, 10, 10, 10], [11, 11, 12, 12, 13]), "slower");
  t.is(kindOf([8, 11, 12, 13, 14], [7, 9, 10, 12, 15]), "unclear");
  t.is(kindOf([101, 101, 101, 101], [100, 100, 100, 100]), "unclear");
  t.is(kindOf([11], [10]), "unclear");
  t.is(kindOf([], []), "unknown");
  t.deepEqual(verdictOf({ seconds: [] }, { seconds: [5] }, 30), { kind: "faster", speedup: 6, isBound: true });
});

test("on a busy machine the verdict is unclear, unless the gain dwarfs the noise", (t) => {
  const verdict = (before, after, delay) => verdictOf({ seconds: before, delay }, { seconds: after }, 30);
  const steady = [1, 1, 1, 1.01, 1.02];
  const noisy = { kind: "unclear", isNoisy: true };
  t.like(verdict([1.1, 2, 4.56, 7, 10.9], steady), { ...noisy, speedup: 4.56 });
  t.like(verdict([4, 4.2, 4.56, 5, 13.8], steady), noisy);
  t.like(verdict(steady, [1.1, 2, 4.56, 7, 10.9]), noisy);
  t.like(verdict([2], [1], 2), noisy);
  t.is(verdict([2], [1], 1).kind, "faster");
  t.is(verdict([10, 10, 11, 11, 18], steady).kind, "faster");
  t.is(verdict([...Array(19).fill(2), 9], steady).kind, "faster");
  t.like(verdict([], [29]), { kind: "unclear", isBound: true });
});

const STRIDED = sweep("?x50xf64", "%i, %j").replace(/affine\.if.*\n(.*)\n.*/, "$1");

slow("with no compiler it says so, and with nothing to compare it needs none", (t) => {
  const env = { PATH: temporaryFolder(t) };
  const absent = loopwright(["measure"], { input: STRIDED, env });
  t.is(absent.status, 1);
  t.regex(absent.stderr, /error: measure needs a C compiler, and none of cc, clang, gcc is on the PATH/);
  t.regex(loopwright(["measure"], { input: STRIDED, env: { ...env, CC: "nocc" } }).stderr, /CC names 'nocc'/);
  const kept = loopwright(["measure"], { input: STRIDED.replace("%i, %j", "%j, %i"), env });
  t.is(kept.status, 0);
  t.regex(kept.stdout, /^@f: the passes leave it as it is/);
});

for (const [index, [flags, message]] of [
  ["--size big", /--size takes a whole number/],
  ["--size nn=4", /'nn', which is no argument/],
  ["--size m=4", /did you mean 'n'/],
  ["--size m=0.5", /did you mean 'x'/],
  ["--size m=4x50", /did you mean 'A'/],
  ["--size n=1.5", /%n takes a whole number/],
  ["--size x=many", /%x takes a number/],
  ["--size A=4x4", /%A takes a shape that fits its type's \?x50/],
  ["--size n=51", /^<stdin>:5:19: error: @f is not run, since this is out of bounds/],
  ["--function g", /defines no function 'g'/],
  ["--runs 0", /--runs takes/],
  ["--time-limit soon", /--time-limit takes/],
  ["--at 3", /--at picks a nest for --all-orders/],
].entries()) {
  sampled(index, 8)(`measure ${flags} is refused`, (t) => {
    const { status, stderr } = loopwright(["measure", ...flags.split(" ")], { input: STRIDED });
    t.is(status, 1);
    t.regex(stderr, message);
  });
}
