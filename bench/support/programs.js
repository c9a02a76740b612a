/** From a kernel and a column of bench/suites.js to an executable. */
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { libraries } from "../../test/llvm/support/execute.js";
import { lower } from "../../test/llvm/support/lower.js";
import { mlirOpt, runProgram, runTool } from "../../test/llvm/support/tools.js";
import { callOf } from "../../test/support/call.js";
import { harnessFor, openBlasHarnessFor } from "./harness.js";

export const COMMAND = fileURLToPath(new URL("../../dist/cli/loopwright.cjs", import.meta.url));
const HERE = fileURLToPath(new URL(".", import.meta.url));

export const CLANG_FLAGS = ["-O3", "-march=native", "-ffp-contract=off"];

export class Builder {
  #folder = mkdtempSync(join(tmpdir(), "loopwright-"));
  #driver = join(this.#folder, "driver.o");
  #hasDriver;
  #built = new Map();
  #keep;

  /** `keep` is a folder for each program's MLIR and assembly. */
  constructor({ keep }) {
    this.#keep = keep;
    if (keep) mkdirSync(keep, { recursive: true });
  }

  dispose() {
    rmSync(this.#folder, { recursive: true });
  }

  /** Resolves to `{name, key, path, threads}`. Programs with one `key` are the same bytes, run on as many threads. */
  async build(kernel, column, variant) {
    const { clang = [], symbolicRows } = column.variants?.[variant] ?? {};
    const name = [kernel.name, column.name, ...(column.variants ? [variant + 1] : [])].join(".");
    if (column.openBlas)
      return { name, ...(await this.#link(name, openBlasHarnessFor(column.openBlas), ["-lopenblas"], 1)) };
    const given = { text: await transform(kernel, column), call: callOf(kernel.text) };
    const informed = column.informed ? withConstantSizes(given) : given;
    const { text, call } = symbolicRows ? withSymbolicRows(informed) : informed;
    const threads = text.includes(".parallel") || column.variants ? (column.threads ?? 1) : 1;
    const recipe = JSON.stringify({ text, call, clang, threads });
    if (!this.#built.has(recipe)) this.#built.set(recipe, this.#compile(name, text, call, clang, threads));
    const { assembly, ...program } = await this.#built.get(recipe);
    if (this.#keep) {
      writeFileSync(join(this.#keep, `${name}.mlir`), text);
      copyFileSync(assembly, join(this.#keep, `${name}.s`));
    }
    return { name, ...program };
  }

  async #compile(name, text, call, flags, threads) {
    const { ir, signatures } = await lower([{ text, entry: call.entry }], { openmp: threads > 1 });
    const assembly = join(this.#folder, `${name}.s`);
    await runTool(
      "clang",
      [...CLANG_FLAGS, ...flags, "-w", "-S", "-x", "ir", "-", "-o", assembly],
      withoutAliasing(ir, call),
    );
    const inputs = [assembly, ...libraries(ir), ...flags.filter((flag) => flag.startsWith("-l"))];
    return { assembly, ...(await this.#link(name, harnessFor(signatures[0], call), inputs, threads)) };
  }

  async #link(name, harness, inputs, threads) {
    await (this.#hasDriver ??= runTool("clang", [...CLANG_FLAGS, "-c", join(HERE, "driver.c"), "-o", this.#driver]));
    const path = join(this.#folder, name);
    const source = ["-x", "c", "-", "-x", "none"];
    await runTool(
      "clang",
      [`-I${HERE}`, ...source, this.#driver, ...inputs, "-lm", "-pthread", "-s", "-o", path],
      harness,
    );
    const bytes = readFileSync(path);
    const used = bytes.includes("__kmpc_") ? threads : 1;
    return { path, threads: used, key: createHash("sha256").update(bytes).update(String(used)).digest("hex") };
  }
}

async function transform(
  { text },
  { command = COMMAND, passes, schedule, target, set = [], rules = [], mlirOpt: peerFlags },
) {
  if (peerFlags) return mlirOpt(text, peerFlags);
  if (passes === undefined) return text;
  const flags = [
    `--pass-pipeline=${passes}`,
    ...(schedule ? [`--schedule=${schedule}`] : []),
    ...(target ? [`--target=${target}`] : []),
    ...set.map((setting) => `--set=${setting}`),
    ...rules.map((file) => `--rules=${file}`),
  ];
  return (await runProgram(process.execPath, [command, ...flags], { input: text })).toString();
}

/** Each integer argument of the entry gives its name to a constant, and stays in the signature unused. */
export function withConstantSizes({ text, call }) {
  const header = headerOf(text, call);
  const scalars = [...header.matchAll(/(%\w+): (index|[if]\d+)\b/g)];
  const sizes = scalars.map(([, name, type], index) => ({ name, type, value: call.args[index] }));
  const integers = sizes.filter(({ type }) => type.startsWith("i"));
  const renamed = integers.reduce((line, { name }) => line.replace(`${name}:`, `${name}_unused:`), header);
  const constants = integers.map(({ name, type, value }) => `    ${name} = arith.constant ${value} : ${type}`);
  return { text: text.replace(header, () => [renamed, ...constants].join("\n")), call };
}

/**
 * Matrices get their row length at run time, as C's variable-length arrays do. Polly recovers two subscripts from
 * `i * n + j`, but takes `i * 900 + j` for one.
 */
export function withSymbolicRows({ text, call }) {
  const known = [...call.dims];
  const shapes = [...headerOf(text, call).matchAll(/memref<((?:[\d?]+x)*)/g)].map(([, shape]) => shape);
  const dims = shapes.flatMap((shape) => [
    ...known.splice(0, shape.split("?").length - 1),
    ...(/^\?x\d+x$/.test(shape) ? [Number(shape.split("x")[1])] : []),
  ]);
  return { text: text.replace(/memref<\?x\d+x(?=[if])/g, "memref<?x?x"), call: { ...call, dims } };
}

export const headerOf = (text, { entry }) => text.split("\n").find((line) => line.includes(`func.func @${entry}(`));

/** C's `restrict` on each buffer. The entry is not inlined, so that the promise stays on its arguments. */
function withoutAliasing(ir, { entry }) {
  const header = new RegExp(`^(define .*@m0_${entry}\\(.*\\)) \\{$`, "m");
  if (!header.test(ir)) throw new Error(`the LLVM IR does not define ${entry}`);
  return ir.replace(header, (_, start) => `${start.replaceAll("ptr %", "ptr noalias %")} noinline {`);
}
