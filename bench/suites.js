/** What bench/run.js times: suites of kernels, and a column for each way to compile them. */
import { basename } from "node:path";
import { corpusFiles } from "../test/llvm/support/tools.js";

const mllvm = (...options) => options.flatMap((option) => ["-mllvm", `-polly${option}`]);

/** Neither is always the faster. Only in the second does Polly recognize matrix products, and pack their operands. */
const polly = (...more) => [
  { clang: [...mllvm("", "-vectorizer=stripmine"), ...more] },
  { clang: [...mllvm("", "-position=early"), ...more], symbolicRows: true },
];

const PRODUCT_SIZE = 2048;

/**
 * - `passes`, `target`, `set`, `rules`: Loopwright's pipeline and flags. Such a column must give the base's results;
 * - `inexact`: its results need only be close to those;
 * - `mlirOpt`: flags of mlir-opt;
 * - `informed`: sizes are constants;
 * - `variants`: the fastest counts. Each has more flags for `clang`, and may ask for `symbolicRows`;
 * - `threads`: how many OpenMP threads run;
 * - `xla`, `openBlas`: another program stands for the kernel.
 */
export const COLUMNS = {
  base: { title: "Untransformed" },
  ours: { title: "Loopwright", passes: "affine-loop-optimize" },
  host: { title: "For the host", passes: "affine-loop-optimize", target: "host" },
  "ours-par": { title: "2 threads", passes: "affine-loop-optimize{threads=2}", threads: 2 },
  fast: { title: "fast-math, host", passes: "affine-loop-optimize{fast-math}", target: "host", inexact: true },
  interchange: { title: "Interchange alone", passes: "affine-loop-interchange" },
  "mlir-opt": {
    title: "mlir-opt",
    mlirOpt: ["-affine-loop-fusion", "-affine-loop-tile=tile-size=32", "-affine-scalrep"],
  },
  "mlir-fuse": { title: "mlir-opt's fusion", mlirOpt: ["-affine-loop-fusion", "-affine-scalrep"] },
  polly: { title: "Polly", informed: true, variants: polly() },
  "polly-par": {
    title: "Polly, 2 threads",
    informed: true,
    variants: polly(...mllvm("-parallel", "-omp-backend=LLVM"), "-lomp"),
    threads: 2,
  },
  informed: { title: "Untransformed, constant sizes", informed: true },
  xla: { title: "XLA, one core", xla: true },
  openblas: { title: "OpenBLAS, one thread", openBlas: PRODUCT_SIZE, inexact: true },
};

const filesIn = (folder) => corpusFiles(folder).map((file) => ({ ...file, name: basename(file.name, ".mlir") }));

function product() {
  const matrix = `memref<${PRODUCT_SIZE}x${PRODUCT_SIZE}xf64>`;
  const text = `func.func @kernel(%A: ${matrix}, %B: ${matrix}, %C: ${matrix}) {
    ${[..."ikj"].map((name) => `affine.for %${name} = 0 to ${PRODUCT_SIZE} {`).join("\n")}
      %a = affine.load %A[%i, %k] : ${matrix}
      %b = affine.load %B[%k, %j] : ${matrix}
      %c = affine.load %C[%i, %j] : ${matrix}
      %p = arith.mulf %a, %b : f64
      %s = arith.addf %c, %p : f64
      affine.store %s, %C[%i, %j] : ${matrix}
    } } }
    return
  }`;
  return [{ name: `product-${PRODUCT_SIZE}`, text }];
}

/**
 * - `columns`: those that run unless others are named;
 * - `seconds`: a program's kernel is called again while its calls fit in this time;
 * - `rounds`: how often the programs of a kernel take turns. One whose first call passes `seconds` has no second turn;
 * - `ratios`: pairs of columns whose speeds are compared below the table;
 * - `hasFamilies`: a kernel's name starts with its family.
 */
export const SUITES = {
  beyond: {
    title: "Beyond PolyBench",
    kernels: () => filesIn("beyond"),
    columns: ["ours", "host", "ours-par", "fast", "polly", "mlir-fuse", "xla"],
    seconds: 0.5,
    ratios: [
      ["ours-par", "ours"],
      ["fast", "xla"],
    ],
    hasFamilies: true,
    hasChart: true,
  },
  polybench: {
    title: "PolyBench",
    kernels: () => filesIn("polybench"),
    columns: ["ours", "ours-par", "interchange", "mlir-opt", "polly"],
    seconds: 1.5,
    ratios: [["ours-par", "ours"]],
    hasChart: true,
  },
  chains: {
    title: "Chains",
    kernels: () => filesIn("missed").filter(({ name }) => name.startsWith("fuse-")),
    columns: ["ours", "mlir-fuse"],
    seconds: 0.3,
    rounds: 3,
    ratios: [["ours", "mlir-fuse"]],
  },
  product: {
    title: "A large product",
    kernels: product,
    columns: ["ours", "host", "fast", "openblas"],
    seconds: 1.2,
    rounds: 4,
    ratios: [["fast", "openblas"]],
  },
};
