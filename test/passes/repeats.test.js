/** A run that writes no report spares the rules a nest that repeats another. It must still decide as one that does. */
import test from "ava";
import { optimize } from "#dist/index.js";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { run } from "#dist/passes/run.js";
import { slow } from "../support/suites.js";

const TYPE = "memref<300x300xf64>";
const PASSES = "affine-loop-optimize";

const byColumns = (from, to, [i, j] = ["i", "j"], last = "%last") => `
  affine.for %${j} = 0 to ${last} {
    affine.for %${i} = 0 to 300 {
      %x = affine.load %${from}[%${i}, %${j}] : ${TYPE}
      affine.store %x, %${to}[%${i}, %${j}] : ${TYPE}
    }
  }`;

const program = (...nests) => `
func.func private @any() -> ${TYPE}
func.func @f(%A: ${TYPE}, %B: ${TYPE}) {
  %last = arith.constant 300 : index
  %one = arith.constant 1 : index
  %P = func.call @any() : () -> ${TYPE}
  %Q = func.call @any() : () -> ${TYPE}
  %M = memref.alloc() : ${TYPE}
  ${nests.join("")}
  return
}`;

/** The first nest is left, and the second, which looks the same, is not. */
function check(t, text, rule) {
  const files = rule ? [{ name: "mine.dl", text: rule }] : [];
  const { output, decisions } = optimize(text, { passes: PASSES, rules: files });
  t.deepEqual(
    decisions.map(({ status }) => status === "changed"),
    [false, true],
  );
  const rules = () => loadRules({ files, parameters: {} });
  t.is(run({ source: { name: "<input>", text }, passes: parsePipeline(PASSES), rules }).output, output);
}

test("equal nests on buffers that overlap otherwise", (t) => {
  const passed = (nest) =>
    `func.func @g(%P: ${TYPE}, %Q: ${TYPE}) { %last = arith.constant 300 : index ${nest} return }`;
  const caller = `func.func @h(%A: ${TYPE}) { func.call @g(%A, %A) : (${TYPE}, ${TYPE}) -> () return }`;
  check(t, [passed(byColumns("P", "Q")), caller, program(byColumns("A", "B"))].join("\n"));
});

test("nests that differ only in a constant from outside", (t) => {
  check(t, program(byColumns("A", "B", undefined, "%one"), byColumns("A", "B")));
});

slow("equal nests that a rule tells apart by a name", (t) => {
  const text = program(byColumns("A", "B", ["row", "column"]), byColumns("A", "B"));
  check(t, text, 'refusal("is mine", L) :- loop_name(L, "row").');
});

slow("equal nests that a promise tells apart by a name", (t) => {
  const more = `%R = func.call @any() : () -> ${TYPE}`;
  check(t, program(more, byColumns("P", "Q"), byColumns("P", "R")), 'distinct_buffers("f", "P", "R").');
});
