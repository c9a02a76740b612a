/** The suite that needs LLVM, a C compiler or the corpus, and that runs the long tests at their full length. */
import { readdirSync, readFileSync } from "node:fs";

const withLongTests = readdirSync("test", { recursive: true })
  .map((name) => `test/${name}`)
  .filter((file) => file.endsWith(".test.js") && readFileSync(file, "utf8").includes('/suites.js"'));

export default {
  files: ["test/llvm/**/*.test.js", ...withLongTests],
  environmentVariables: { LOOPWRIGHT_TEST_SUITE: "second" },
  timeout: "30m",
};
