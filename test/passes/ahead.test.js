// Starting nests ahead of their turn, as a run with a solver thread does, changes nothing that a user sees.
import test from "ava";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { run } from "#dist/passes/run.js";
import { solveHere } from "#dist/select/decide.js";
import { differentNests } from "../../bench/support/tool-inputs.js";
import { kernel } from "../support/kernel.js";

const A = { A: "900x900xf64", B: "900x900xf64" };
const columns = (j, i) => `for ${j} 0 900 { for ${i} 0 900 { A[${i}, ${j}] = 1.0; }}`;

/** What a run reports, and the most problems that were open at once. */
function seen(text, isBehind, files = []) {
  let [open, mostOpen] = [0, 0];
  const solver = (problem) => {
    mostOpen = Math.max(mostOpen, ++open);
    return () => (open--, solveHere(problem)());
  };
  const decisions = [];
  const result = run({
    source: { name: "input.mlir", text },
    passes: parsePipeline("affine-loop-interchange"),
    rules: () => loadRules({ files, parameters: {} }),
    assistant: isBehind && { solver, isBehind },
    record: ({ decision }) => decisions.push(decision),
  });
  return { report: { ...result, decisions }, mostOpen };
}

test("many nests, some of them repeated, get the same decisions however far the solver is behind", (t) => {
  const text = differentNests(80);
  const both = `module {${text}}\nmodule {${text}}`;
  const plain = seen(both).report;
  t.is(plain.decisions.length, 160);
  let calls = 0;
  for (const isBehind of [() => true, () => calls++ % 7 < 4]) {
    const { report, mostOpen } = seen(both, isBehind);
    t.deepEqual(report, plain);
    t.true(mostOpen > 2 && mostOpen < 80, `${mostOpen} were open`);
  }
});

test("a nest that was started before a nest inside it changed keeps that change", (t) => {
  const holder = `for p 0 900 { for q 0 900 { B[q, p] = 2.0; \`scf.execute_region {\` ${columns("m", "n")} \`scf.yield }\` }}`;
  const text = kernel(A, `${columns("j", "i")} ${holder}`);
  const { report } = seen(text, () => true);
  t.like(report.decisions, [{ order: ["i", "j"] }, { order: ["n", "m"] }, { loops: ["p", "q"] }]);
  t.deepEqual(report, seen(text).report);
});

test("a mistake in a rule that a later nest meets comes after the decisions of the nests before", (t) => {
  const files = [{ name: "mine.dl", text: 'charge(Name, L, 1) :- loop_name(L, Name), Name = "m", innermost(L).' }];
  const text = kernel(A, `${columns("j", "i")} for m 0 800 { for n 0 800 { B[n, m] = 1.0; }}`);
  const { report } = seen(text, () => true, files);
  t.like(report, { decisions: [{ order: ["i", "j"] }], diagnostics: [{ location: { file: "mine.dl" } }] });
  t.deepEqual(report, seen(text, undefined, files).report);
});
