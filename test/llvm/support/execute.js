/**
 * Runs MLIR natively, through mlir-opt and clang. Calls are described in test/support/call.js, and outcomes in
 * test/support/outcome.js. The options are:
 *
 * - `threads`: above 1, `affine.parallel` runs on that many OpenMP threads;
 * - `flags`: clang's optimization flags, `-O3 -march=native` by default. Contraction is always off;
 * - `editIr`: a function from the lowered LLVM IR to the text that clang gets;
 * - `repeat`: how often each call runs, on fresh inputs. An outcome's `seconds` has the time of each run.
 */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { argumentsOf, arrayFor, callOf, entryOf, nameOf } from "../../support/call.js";
import { lower } from "./lower.js";
import { runProgram, runTool, tool } from "./tools.js";

export { callOf };
export { difference, digest, isFiniteOutcome } from "../../support/outcome.js";

const DRIVER = fileURLToPath(new URL("driver.c", import.meta.url));

/** Compiles a module, runs one call and resolves to its outcome. */
export async function execute(text, call = callOf(text), options = {}) {
  const [outcome] = await executeAll([{ text, call }], options);
  return outcome;
}

/** Resolves to the outcome of each `{text, call}`. They share one executable, which is far faster than one each. */
export async function executeAll(programs, options = {}) {
  const executable = await build(programs, options);
  try {
    return await runCalls(executable, programs, options);
  } finally {
    await executable.dispose();
  }
}

/**
 * Resolves to `{path, source, run, dispose}`. `run({call, repeat, threads})` resolves to an outcome; what it leaves out is as
 * given here. `dispose()` deletes the executable at `path`, and its LLVM IR at `source`.
 */
export async function compile(text, call = callOf(text), options = {}) {
  const executable = await build([{ text, call }], options);
  const run = async (changes = {}) => {
    if (changes.threads > 1 && !(options.threads > 1)) throw new Error("compile with `threads` to run on threads");
    const [outcome] = await runCalls(executable, [{ call: changes.call ?? call }], { ...options, ...changes });
    return outcome;
  };
  return { path: executable.path, source: executable.source, run, dispose: executable.dispose };
}

async function build(programs, { threads = 1, flags = ["-O3", "-march=native"], editIr = (ir) => ir }) {
  const modules = programs.map(({ text, call }) => ({ text, entry: entryOf(call) }));
  const { ir, signatures } = await lower(modules, { openmp: threads > 1 });
  const folder = await mkdtemp(join(tmpdir(), "loopwright-"));
  const [source, path] = [join(folder, "kernels.ll"), join(folder, "kernels")];
  const dispose = () => rm(folder, { recursive: true });
  try {
    await writeFile(source, editIr(ir));
    await writeFile(join(folder, "kernels.h"), kernelTable(signatures));
    const inputs = [source, DRIVER, `-I${folder}`, ...libraries(ir)];
    await runTool("clang", [...flags, "-ffp-contract=off", "-Wno-override-module", ...inputs, "-o", path]);
  } catch (error) {
    await dispose();
    throw error;
  }
  return { path, source, signatures, dispose };
}

/** The flags that link what the LLVM IR calls. */
export function libraries(ir) {
  const folder = join(dirname(tool("clang")), "..", "lib");
  return [
    ...["-lm", "-pthread", `-L${folder}`, `-Wl,-rpath,${folder}`],
    ...(ir.includes("@__kmpc_") ? ["-lomp"] : []),
    ...(ir.includes("@memrefCopy") ? ["-l:libmlir_c_runner_utils.so.22.1"] : []),
  ];
}

function cTypeOf(type) {
  if (type.kind === "memref") return `struct { int64_t words[${3 + 2 * type.shape.length}]; }`;
  return { f32: "float", f64: "double", i1: "_Bool", index: "int64_t" }[nameOf(type)] ?? `int${type.bits}_t`;
}

/** The C that calls each entry function and writes its results. */
function kernelTable(signatures) {
  const rows = signatures.map((_, number) => `{call${number}, write${number}}`);
  return `${signatures.map(kernelFunctions).join("\n")}\nstatic const Kernel kernels[] = {${rows.join(", ")}};\n`;
}

function kernelFunctions({ symbol, inputs, results }, number) {
  const record = `results${number}`;
  const parameters = inputs.map((type) => (type.kind === "memref" ? "void *" : cTypeOf(type)));
  const actuals = inputs.map((type, i) => (type.kind === "memref" ? `a[${i}]` : `*(${cTypeOf(type)} *)a[${i}]`));
  // MLIR's C interface returns a lone scalar, and writes any other results through a leading pointer.
  const direct = results.length === 1 && results[0].kind !== "memref";
  if (results.length > 0 && !direct) {
    parameters.unshift("void *");
    actuals.unshift(`&${record}`);
  }
  const writes = results.map((type, i) =>
    type.kind === "memref"
      ? `write_memref(&${record}.r${i}, ${type.shape.length}, ${arrayFor(type.element).BYTES_PER_ELEMENT});`
      : `write_blob(&${record}.r${i}, sizeof ${record}.r${i});`,
  );
  return `
    static struct { ${results.map((type, i) => `${cTypeOf(type)} r${i};`).join(" ")} } ${record};
    ${direct ? cTypeOf(results[0]) : "void"} entry${number}(${parameters.join(", ")}) __asm__("${symbol}");
    static void call${number}(void **a) { ${direct ? `${record}.r0 = ` : ""}entry${number}(${actuals.join(", ")}); }
    static void write${number}(void) { ${writes.join(" ")} }`;
}

const words = (values) => Buffer.from(BigInt64Array.from(values, BigInt).buffer);
const blob = (bytes) => [words([bytes.length]), bytes];

async function runCalls({ path, signatures }, programs, { threads = 1, repeat = 1 }) {
  const requests = programs.flatMap(({ call }, number) => {
    const values = argumentsOf(signatures[number].inputs, call);
    const blobs = values.flatMap(({ type, data, offset, sizes, strides }) => [
      ...blob(words(type.kind === "memref" ? [offset, ...sizes, ...strides] : [])),
      ...blob(Buffer.from(data.buffer)),
    ]);
    return [words([number, repeat, values.length]), ...blobs];
  });
  const env = { OMP_NUM_THREADS: String(threads), OMP_STACKSIZE: "256M" };
  const nextBlob = blobReader(await runProgram(path, [], { input: Buffer.concat(requests), env }));
  const nextArray = (type) => new (arrayFor(type.element ?? type))(nextBlob());
  return signatures.map(({ inputs, results }) => ({
    seconds: [...new Float64Array(nextBlob())],
    buffers: inputs.filter((type) => type.kind === "memref").map(nextArray),
    results: results.map(nextArray),
  }));
}

function blobReader(reply) {
  let end = 0;
  return () => {
    const start = end + 8;
    end = start + Number(reply.readBigInt64LE(end));
    return reply.buffer.slice(reply.byteOffset + start, reply.byteOffset + end);
  };
}
