/** The ways from a kernel in MLIR to machine code that the regret suite is timed under. */
import { dirname, join } from "node:path";
import { emitC } from "#dist/emit/emit.js";
import { read } from "#dist/ir/read.js";
import { loadRules } from "#dist/passes/rules.js";
import { lower } from "../../test/llvm/support/lower.js";
import { runProgram, tool } from "../../test/llvm/support/tools.js";

const COMMON = ["-O3", "-ffp-contract=off"];
const SHARED = ["-shared", "-fPIC"];

/** `mlir-opt` lowers the kernels, and clang compiles its LLVM IR. Nothing tells it that buffers are distinct. */
function throughLlvm(...own) {
  const flags = [...COMMON, ...own];
  return {
    command: ["clang", ...flags].join(" "),
    takes: "descriptors",
    sourceOf: (texts) => texts,
    async compile(texts, threads, library) {
      const modules = texts.map((text) => ({ text, entry: "kernel" }));
      const { ir, signatures } = await lower(modules, { openmp: threads > 1 });
      const folder = join(dirname(tool("clang")), "..", "lib");
      const openmp = threads > 1 ? [`-L${folder}`, `-Wl,-rpath,${folder}`, "-lomp"] : [];
      const args = [...flags, ...SHARED, "-Wno-override-module", "-o", library, "-x", "ir", "-", ...openmp];
      await runProgram(tool("clang"), args, { input: ir });
      return signatures.map(({ symbol }) => symbol);
    },
  };
}

const { database } = loadRules({ files: [], parameters: {} });

function cOf(texts) {
  const text = texts.map((each, index) => each.replace("@kernel", `@kernel${index}`)).join("\n");
  const { module, source } = read({ name: "orders.mlir", text });
  return emitC(module, source, database, { threads: "declared" }).text;
}

/** The kernels as `--emit=c` writes them, with `restrict` pointers. */
function throughC(compiler, ...own) {
  const flags = [...COMMON, ...own];
  return {
    command: [compiler, ...flags, "-x c"].join(" "),
    takes: "pointers",
    sourceOf: cOf,
    async compile(texts, threads, library) {
      const input = cOf(texts);
      const openmp = threads > 1 ? ["-fopenmp"] : [];
      const path = compiler === "clang" ? tool("clang") : compiler;
      await runProgram(path, [...flags, ...SHARED, ...openmp, "-o", library, "-x", "c", "-"], { input });
      return texts.map((_, index) => `kernel${index}`);
    },
  };
}

export const TOOLCHAINS = {
  clang: throughC("clang", "-march=native"),
  "clang-avx2": throughC("clang", "-march=x86-64-v3"),
  gcc: throughC("gcc", "-march=native", "-fno-loop-interchange"),
  "mlir-opt": throughLlvm("-march=native"),
};
