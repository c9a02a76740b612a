/** Takes modules to LLVM IR with LLVM's tools alone, so that nothing of the product stands in its own oracle. */
import { mlirOpt, runTool } from "./tools.js";

const SEPARATOR = "\n// -----\n";

/**
 * Lowers `[{text, entry}]` to one LLVM module. Resolves to `{ir, signatures}`, where each signature is
 * `{symbol, inputs, results}`: the entry function's C interface and its types.
 */
export async function lower(modules, { openmp }) {
  const flags = ["-split-input-file", "-mlir-print-op-generic", "-mlir-print-local-scope"];
  const generic = await mlirOpt(modules.map(({ text }) => text).join(SEPARATOR), flags);
  const bodies = generic.split(SEPARATOR).map((module, number) => prefixSymbols(bodyOf(module), `m${number}_`));
  if (bodies.length !== modules.length) throw new Error("a text to execute must be one module, with no `// -----`");
  const signatures = modules.map(({ entry }, number) => signatureOf(bodies[number], `m${number}_`, entry));
  const lowered = await mlirOpt(bodies.join("\n"), [`-pass-pipeline=builtin.module(${passes(openmp).join(",")})`]);
  return { ir: await runTool("mlir-translate", ["-mlir-to-llvmir"], lowered), signatures };
}

function passes(openmp) {
  return [
    "func.func(llvm-request-c-wrappers)",
    "convert-vector-to-scf{full-unroll=true}",
    "expand-strided-metadata",
    "lower-affine",
    ...(openmp ? ["convert-scf-to-openmp"] : []),
    // What LLVM has no intrinsic for is left to the C library.
    "func.func(convert-math-to-llvm)",
    "convert-math-to-libm",
    "convert-vector-to-llvm",
    // Before the loops become branches: the OpenMP lowering leaves a memref.alloca_scope, which allows only one block.
    "finalize-memref-to-llvm",
    "convert-scf-to-cf",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
  ];
}

const bodyOf = (module) => module.trim().split("\n").slice(1, -1).join("\n");

/** Renames what a module defines, so that it clashes neither with other modules nor with the C library. */
function prefixSymbols(body, prefix) {
  const defined = new Set([...body.matchAll(/sym_name = "([^"]+)"(?!.*\(\{\n\s*\}\))/g)].map(([, name]) => name));
  return body.replace(/(sym_name = "|@"?)([\w$.-]+)/g, (all, mark, name) =>
    defined.has(name) ? mark + prefix + name : all,
  );
}

function signatureOf(body, prefix, entry) {
  const header = body.split("\n").find((line) => line.includes(`sym_name = "${prefix}${entry}"`));
  const match = /function_type = \((.*?)\) -> (?:\((.*?)\)|(.*?)), \w+(?: =|,)/.exec(header ?? "");
  if (!match) throw new Error(`the module defines no function @${entry}`);
  return {
    symbol: `_mlir_ciface_${prefix}${entry}`,
    inputs: typesOf(match[1]),
    results: typesOf(match[2] ?? match[3]),
  };
}

function typesOf(list) {
  return (list.match(/\w+(?:<(?:[^<>]|<[^<>]*>)*>)?/g) ?? []).map(typeOf);
}

function typeOf(text) {
  if (text === "index") return { kind: "index" };
  if (/^[if]\d+$/.test(text)) return { kind: text[0] === "i" ? "integer" : "float", name: text, bits: +text.slice(1) };
  const memref = /^memref<((?:[\d?]+x)*)(\w+)(?:, strided<\[(.*)\](?:, offset: (.*))?>)?>$/.exec(text);
  if (!memref) throw new Error(`cannot pass a value of type ${text} in or out of a call`);
  const [, shape, element, strides, offset = "0"] = memref;
  const extents = (words) => (words.match(/-?\d+|\?/g) ?? []).map((word) => (word === "?" ? undefined : BigInt(word)));
  const layout =
    strides === undefined
      ? { kind: "identity" }
      : { kind: "strided", strides: extents(strides), offset: extents(offset)[0] };
  return { kind: "memref", shape: extents(shape), element: typeOf(element), layout };
}
