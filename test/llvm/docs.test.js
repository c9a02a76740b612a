import { delimiter, dirname } from "node:path";
import test from "ava";
import { checkSteps, pagesWithCommands } from "../support/manual.js";
import { tool } from "./support/tools.js";

for (const { page, steps } of pagesWithCommands({ llvm: true })) {
  test(`the commands in ${page}, with those that need LLVM, print what it shows`, (t) => {
    checkSteps(t, steps, { llvm: true, path: dirname(tool("mlir-opt")) + delimiter + process.env.PATH });
  });
}
