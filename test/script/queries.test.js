import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { editedRules, proofOf } from "../support/questions.js";
import { BLUR, JACOBI, program, scheduled, STAGES } from "./support.js";

test("queries see what a script has done", (t) => {
  const [input, script] = ["blur.mlir", "blur.sched"].map((name) => join(temporaryFolder(t), name));
  writeFileSync(input, BLUR);
  writeFileSync(script, "fuse y, v\ncontract T\n");
  const ask = (goal) => loopwright(["query", "--schedule", script, input, goal]).stdout;
  t.regex(ask("contracted(M)"), /\bT\b/);
  t.regex(ask("taken_step(Step, Why)"), /line 1 of the script says 'fuse y, v'/);
});

function scriptFlags(t, text) {
  const script = join(temporaryFolder(t), "lines.sched");
  writeFileSync(script, text);
  return ["--schedule", script];
}

test("a shift that a line leaves open is the pass's, and follows an edit of its rule", (t) => {
  const proof = proofOf(t, STAGES, "line_shift(1, N)", ...scriptFlags(t, "fuse i, j"));
  t.regex(proof, /N = 2[^]*sweep_shift\(0, 1, 2\)[^]*@ahead_by\(/);
  const rulesDir = editedRules(
    t,
    "fuse/shifts.dl",
    "held_back(First, J, Shift + N)",
    "held_back(First, J, Shift + N + 1)",
  );
  const [two, three] = [2, 3].map((shift) => scheduled(STAGES, `fuse i, j shift ${shift}`).output);
  t.not(two, three);
  t.is(scheduled(STAGES, "fuse i, j").output, two);
  t.is(scheduled(STAGES, "fuse i, j", { rulesDir }).output, three);
});

test("loops that one strip holds need no shift", (t) => {
  const text = program("for i 0 8 { B[i, 0] = A[i, 0]; } for j 0 8 { C[j, 0] = B[j + 2, 0]; }");
  t.regex(proofOf(t, text, "line_shift(1, N)", ...scriptFlags(t, "fuse i, j strip 8")), /N = 0/);
});

test("a skew that a line leaves open is the least legal one, and follows an edit of its rule", (t) => {
  const line = "time-tile t 4 window 2";
  t.regex(proofOf(t, JACOBI, "line_skew(N)", ...scriptFlags(t, line)), /N = 2[^]*too_little_skew\(1\)/);
  const [one, two, three] = [1, 2, 3].map((skew) => scheduled(JACOBI, `${line} skew ${skew}`).output);
  t.is(one, undefined);
  t.not(two, three);
  t.is(scheduled(JACOBI, line).output, two);
  const rulesDir = editedRules(t, "fuse/script-shifts.dl", /$/, "too_little_skew(2) :- asked_skew().\n");
  t.is(scheduled(JACOBI, line, { rulesDir }).output, three);
});
