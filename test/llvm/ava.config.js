/** The suite that needs LLVM, a C compiler or the corpus. */
export default {
  files: ["test/llvm/**/*.test.js"],
  timeout: "30m",
};
