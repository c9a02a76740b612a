import test from "ava";
import { checkSteps, firstMissing, pagesWithCommands, stepsOf } from "../support/manual.js";
import { slow } from "../support/suites.js";

const IN_FIRST_SUITE = ["README.md", "docs/scripts.md"];

for (const { page, steps } of pagesWithCommands({ llvm: false })) {
  const declare = IN_FIRST_SUITE.includes(page) ? test : slow;
  declare(`the commands in ${page} print what it shows`, (t) => checkSteps(t, steps, { llvm: false }));
}

test("shown lines may differ in figures and spacing, but not in words, order or other numbers", (t) => {
  const output = "nest on line 3\n  misses    1,200    7.5M\n  swap  [rules/cost/changes.dl:8]\n";
  t.is(firstMissing(["nest ... 3", "...", "misses  9  80k", "swap [rules/cost/changes.dl:11]"], output), undefined);
  for (const line of ["nest on line 4", "hits  9  80k", "misses  9", "nest on"])
    t.is(firstMissing([line], output), line);
  t.is(firstMissing(["swap ...", "nest ..."], output), "nest ...");
});

test("a page fails on a wrong line or exit code, and leaves commands that need LLVM to the second suite", async (t) => {
  const passes = async (info, session) => {
    const steps = stepsOf(`\`\`\`${info}\n$ npx loopwright --version\n\`\`\`\n`.replace("--version", session));
    const always = stepsOf("```console\n$ true\n```\n");
    const attempt = await t.try((tt) => checkSteps(tt, [...always, ...steps], { llvm: false }));
    attempt.discard();
    return attempt.passed;
  };
  t.true(await passes("console", "absent.mlir\n... error: cannot read ..."));
  t.false(await passes("console", "absent.mlir"));
  t.false(await passes("console", "examples/matmul.mlir\nno such line"));
  t.true(await passes("console llvm", "absent.mlir"));
});
