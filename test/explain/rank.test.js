import test from "ava";
import { explain } from "#dist/explain/explain.js";
import { renderPage } from "#dist/explain/page/page.js";
import { loopwright } from "../support/command.js";
import { kernel } from "../support/kernel.js";
import { slow } from "../support/suites.js";
import { accounted, explained } from "./support.js";

const input = `func.func private @g(memref<99xf64>)
func.func @f(%A: memref<99xf64>, %B: memref<900x900xf64>, %t: tensor<4xf32>) {
  %z = arith.constant 0.0 : f64
  affine.for %i = 0 to 99 { affine.store %z, %A[%i] : memref<99xf64> }
  affine.for %i = 0 to 900 { affine.for %j = 0 to 900 { affine.store %z, %B[%j, %i] : memref<900x900xf64> } }
  affine.for %i = 0 to 90 { affine.for %j = 0 to 90 { func.call @g(%A) : (memref<99xf64>) -> ()
    affine.store %z, %B[%j, %i] : memref<900x900xf64> } }
  linalg.fill ins(%z : f64) outs(%A : memref<99xf64>)
  %c = math.cos %t : tensor<4xf32>
  %m = memref.alloc() : memref<9xf64>
  func.call @g(%A) : (memref<99xf64>) -> ()
  return
}`;
const json = (...flags) => JSON.parse(loopwright(["explain", "--json", ...flags], { input }).stdout);

slow("--rank orders changed, skipped and single loops by their shares, and the default order stays", (t) => {
  const [plain, ranked] = [json(), json("--rank")];
  t.like(plain.nests, [{ line: 4 }, { line: 5 }, { line: 6 }]);
  t.like(ranked.nests, [{ status: "changed" }, { status: "skipped" }, { reason: "it has a single loop" }]);
  t.true(ranked.nests.every(({ share }) => share > 0));
  t.true(Math.abs(ranked.nests.reduce((sum, { share }) => sum + share, 0) - 1) < 1e-9);
  t.deepEqual(plain.unexamined, [
    { op: "func.call @g", count: 2 },
    { op: "linalg.fill", count: 1 },
    { op: "math.cos", count: 1 },
  ]);
  t.like(json("--at", "4").nests, [{ cycles: plain.nests[0].cycles, share: undefined }]);
});

slow("text, remarks and the page rank alike, and name what was not examined", (t) => {
  const text = loopwright(["explain", "--rank"], { input }).stdout;
  t.regex(text, /^<stdin>: not examined: 2 func.call @g, .*\d% +line 5 .*\d% +line 6 .*\d% +line 4 /s);
  const { stderr } = loopwright(["-affine-loop-interchange", "--remarks", "--rank"], { input });
  t.regex(stderr, /^<stdin>:5:3: remark: 9\d.\d% of the .*\n<stdin>:6:.*\n<stdin>:4:.*\n.*not examined: 2 func.call/);
  const page = loopwright(["explain", "--rank", "--html", "-"], { input }).stdout;
  t.regex(page, />5<\/a><\/td><td>9\d.\d%.*>6<\/a>.*>4<\/a>.*Not examined.*linalg.fill<\/code><\/td><td>1</s);
  t.regex(loopwright(["-affine-loop-interchange", "--rank"], { input }).stderr, /--rank goes with --remarks/);
});

test("the estimate is tier 1 in cycles, without the terms that steer", (t) => {
  const text = kernel({ A: "99xf64" }, "for i 0 99 { A[i] = A[i]; }");
  const cycles = (rules) => explained(text, { rules })[0].cycles;
  const charged = (term, tier) => `charge("${term}", S, 1000) :- statement(S, _). weight("${term}", ${tier}, 7).`;
  const base = cycles();
  t.is(Math.round(cycles(charged("mine", 1)) - base), 700);
  t.is(cycles(charged("mine", 2)), base);
  t.is(cycles(charged("slow gather", 1)), base);
});

test("a page that cannot list all nests keeps the costliest, and explains it in full", (t) => {
  const { histories, source } = accounted(input);
  const [single, changed] = histories.map((history) => ({ history, explanation: explain(history, source) }));
  const others = Array.from({ length: 1100 }, (_, index) => ({
    ...single,
    explanation: { ...single.explanation, status: "changed", reason: `number ${index}` },
  }));
  const last = { ...changed, explanation: { ...changed.explanation, status: "kept" } };
  t.regex(renderPage([...others, last], source), /<a href="#nest-1100">5<\/a>.*And 101 more, with less/s);
});
