/** From a kernel and a column of bench/polybench.js to an executable. */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { callOf, compile } from "../../test/llvm/support/execute.js";
import { mlirOpt, runProgram, runTool } from "../../test/llvm/support/tools.js";

const COMMAND = fileURLToPath(new URL("../../dist/cli/loopwright.cjs", import.meta.url));

export const CLANG_FLAGS = ["-O3", "-march=native", "-ffp-contract=off"];

/** Resolves to `{name, key, run, dispose}`. Programs with one `key` are the same bytes, called in the same way. */
export async function build(kernel, column, variant, keep) {
  const { clang = [], symbolicRows } = column.variants?.[variant] ?? {};
  const name = [kernel.name, column.name, ...(column.variants ? [variant + 1] : [])].join(".");
  const flags = [...CLANG_FLAGS, ...clang];
  const given = { text: await transform(kernel, column), call: callOf(kernel.text) };
  const informed = column.informed ? withConstantSizes(given) : given;
  const { text, call } = symbolicRows ? withSymbolicRows(informed) : informed;
  if (keep) {
    mkdirSync(keep, { recursive: true });
    writeFileSync(join(keep, `${name}.mlir`), text);
  }
  const editIr = column.informed ? (ir) => withoutAliasing(ir, call) : undefined;
  const { path, source, run, dispose } = await compile(text, call, { flags, threads: column.threads, editIr });
  if (keep) await runTool("clang", [...flags, "-w", "-S", source, "-o", join(keep, `${name}.s`)]);
  const bytes = readFileSync(path);
  const threads = bytes.includes("__kmpc_") ? column.threads : 1;
  const key = createHash("sha256").update(bytes).update(JSON.stringify({ call, threads })).digest("hex");
  return { name, key, run, dispose };
}

async function transform(
  { path, text },
  { command = COMMAND, passes, target, set = [], rules = [], mlirOpt: peerFlags },
) {
  if (peerFlags) return mlirOpt(text, peerFlags);
  if (passes === undefined) return text;
  const flags = [
    `--pass-pipeline=${passes}`,
    ...(target ? [`--target=${target}`] : []),
    ...set.map((setting) => `--set=${setting}`),
    ...rules.map((file) => `--rules=${file}`),
  ];
  return (await runProgram(process.execPath, [command, ...flags, path])).toString();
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

const headerOf = (text, { entry }) => text.split("\n").find((line) => line.includes(`func.func @${entry}(`));

/** C's `restrict` on each buffer. The entry is not inlined, so that the promise stays on its arguments. */
function withoutAliasing(ir, { entry }) {
  const header = new RegExp(`^(define .*@m0_${entry}\\(.*\\)) \\{$`, "m");
  if (!header.test(ir)) throw new Error(`the LLVM IR does not define ${entry}`);
  return ir.replace(header, (_, start) => `${start.replaceAll("ptr %", "ptr noalias %")} noinline {`);
}
