/** The edits that write a nest twice, behind a test. */
import test from "ava";
import { optimize } from "#dist/index.js";
import { changeInResults } from "../support/compare.js";
import { edited } from "./support.js";

const DEFAULT = { parameters: {} };
const FLAT = "memref<?xf64>";
const GRID = "memref<?x?xf64>";

const flat = (
  length,
  subscript = "%i * symbol(%ld) + %j",
) => `func.func @kernel(%n: index, %m: index, %ld: index, %A: ${FLAT}, %C: ${FLAT}) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to ${length} {
      affine.for %k = 0 to %n {
        %a = affine.load %A[%i * symbol(%n) + %k] : ${FLAT}
        %b = affine.load %A[%k * symbol(%n) + %i] : ${FLAT}
        %c = affine.load %C[${subscript}] : ${FLAT}
        %p = arith.mulf %a, %c : f64
        %s = arith.subf %p, %b : f64
        affine.store %s, %C[${subscript}] : ${FLAT}
      }
    }
  }
  return
}`;

const callOf = (...args) => ({ args, dims: [400, 900] });

test("flat subscripts that are proved to stay in their rows get vectors, with no test", (t) => {
  for (const subscript of ["%i * symbol(%ld) + %j", "%i * symbol(%ld) + symbol(%ld) - 1 - %j"]) {
    const { taken, output } = edited(t, flat("%ld", subscript), { ...DEFAULT, call: callOf(19, 0, 30) });
    t.true(taken.has("rows"));
    t.notRegex(output, /\* symbol/);
  }
});

test("a leading dimension is tested, and rows that overlap take the source's loops", (t) => {
  const text = flat("%m");
  const { taken, output } = edited(t, text, { ...DEFAULT, call: callOf(19, 30, 33) });
  t.true(taken.has("rows") && taken.has("vectorize"));
  for (const length of [30, 29, 7, 0])
    t.is(changeInResults(text, output, callOf(19, 30, length)), undefined, `${length}`);
});

const guarded = (
  condition,
  stored = "C",
) => `func.func @kernel(%n: index, %beta: f64, %A: ${GRID}, %B: ${GRID}, %C: ${GRID}) {
  affine.for %j = 0 to %n {
    affine.for %l = 0 to %n {
      %t = affine.load %B[%j, %l] : ${GRID}
      %go = arith.cmpf ${condition} : f64
      scf.if %go {
        affine.for %i = 0 to %n {
          %a = affine.load %A[%l, %i] : ${GRID}
          %c = affine.load %${stored}[%j, %i] : ${GRID}
          %p = arith.mulf %t, %a : f64
          %s = arith.addf %c, %p : f64
          affine.store %s, %${stored}[%j, %i] : ${GRID}
        }
      }
    }
  }
  return
}`;

const withBeta = (beta) => ({ args: [26, beta], dims: Array(6).fill(26) });

test("a test on data around a loop is made ahead, and the loops that run where it always holds get tiles", (t) => {
  const text = guarded("ogt, %t, %beta");
  const { taken, output } = edited(t, text, { ...DEFAULT, call: withBeta(0) });
  t.true(["unswitch", "tile", "vectorize"].every((step) => taken.has(step)));
  // The data lie from 0.5 to 1.5, so these fail it sometimes, and always.
  for (const beta of [0.51, 1, 2]) t.is(changeInResults(text, output, withBeta(beta)), undefined, `${beta}`);
});

test("a test that never varies leaves the nest", (t) => {
  const text = guarded("ord, %beta, %beta").replace(
    "%go = arith.cmpf ord, %beta, %beta",
    "%one = arith.constant 1.0 : f64\n%go = arith.cmpf one, %beta, %one",
  );
  const { taken, output } = edited(t, text, { ...DEFAULT, call: withBeta(0) });
  t.true(taken.has("unswitch") && taken.has("vectorize"));
  t.true(output.indexOf("scf.if") < output.indexOf("affine.for"));
  t.is(changeInResults(text, output, withBeta(1)), undefined);
});

test("a branch that holds shallow loops stays, so that the deep ones are written once", (t) => {
  const clearing = `%none = arith.cmpf olt, %beta, %one : f64
    scf.if %none { affine.for %c = 0 to %n { affine.store %beta, %C[%j, %c] : ${GRID} } }
    affine.for %l`;
  const text = guarded("ogt, %t, %beta")
    .replace("affine.for %l", clearing)
    .replace("affine.for %j", "%one = arith.constant 1.0 : f64\naffine.for %j");
  const { taken, output } = edited(t, text, { ...DEFAULT, call: withBeta(0) });
  t.true(taken.has("tile"));
  t.is(output.match(/iter_args.*vector<8xf64>/g).length, 1);
  t.is(changeInResults(text, output, withBeta(1.2)), undefined);
});

test("the loops around a loop in a branch keep their order", (t) => {
  const text = guarded("ogt, %t, %beta").replace("%B[%j, %l]", "%B[%l, %j]");
  const isKept = (rules) =>
    optimize(text, { passes: "affine-loop-optimize{tile=0}", rules }).decisions.at(-1).status === "kept";
  t.true(isKept([]));
  t.false(isKept([{ name: "free.dl", text: 'weight("hidden loop", 1, 0).' }]));
});

test("a test on data that the nest writes stays where it is", (t) => {
  const { taken, declined } = edited(t, guarded("olt, %t, %beta", "B"), { ...DEFAULT, call: withBeta(2) });
  t.false(taken.has("unswitch"));
  t.regex(declined, /unswitch: the test at line 6 reads B, which the loops may change/);
});

test("a while loop that counts down is raised, with its last value", (t) => {
  for (const [predicate, step] of [
    ["sge", 1],
    ["sgt", 1],
    ["sge", 3],
  ]) {
    const text = `func.func @kernel(%n: i32, %low: i32, %A: memref<64xf64>) -> i32 {
      %step = arith.constant ${step} : i32
      %last = scf.while (%next = %n) : (i32) -> i32 {
        %go = arith.cmpi ${predicate}, %next, %low : i32
        scf.condition(%go) %next : i32
      } do {
      ^bb0(%k: i32):
        %at = arith.index_cast %k : i32 to index
        %zero = arith.constant 0 : index
        %a = memref.load %A[%at] : memref<64xf64>
        %b = memref.load %A[%zero] : memref<64xf64>
        %d = arith.subf %a, %b : f64
        memref.store %d, %A[%zero] : memref<64xf64>
        %less = arith.subi %k, %step overflow<nsw> : i32
        scf.yield %less : i32
      }
      return %last : i32
    }`;
    for (const args of [
      [40, 2],
      [5, 5],
      [3, 9],
    ])
      t.notRegex(edited(t, text, { ...DEFAULT, call: { args } }).output, /scf\.while|memref\.load/);
  }
});
