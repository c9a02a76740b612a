/** The commands by which LLVM's tools make a program of MLIR, as docs/mlir.md has users do. */

const LOWERING = [
  "convert-vector-to-scf{full-unroll=true}",
  "expand-strided-metadata",
  "lower-affine",
  "convert-scf-to-openmp",
  "func.func(convert-math-to-llvm)",
  "convert-math-to-libm",
  "convert-vector-to-llvm",
  "finalize-memref-to-llvm",
  "convert-scf-to-cf",
  "convert-to-llvm",
  "reconcile-unrealized-casts",
];

/** From `PATH.mlir` and the `others` to the executable `PATH`. */
export function llvmCommands(path: string, others: readonly string[]): string[][] {
  return [
    ["mlir-opt", `-pass-pipeline=builtin.module(${LOWERING.join()})`, `${path}.mlir`, "-o", `${path}-lowered.mlir`],
    ["mlir-translate", "-mlir-to-llvmir", `${path}-lowered.mlir`, "-o", `${path}.ll`],
    ["clang", "-O3", "-march=native", "-ffp-contract=off", "-w", `${path}.ll`, ...others, "-o", path],
  ];
}
