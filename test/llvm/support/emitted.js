/** Runs the C that Loopwright writes, on the inputs of test/support/call.js, so that it can be held to LLVM. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { emitC } from "#dist/emit/emit.js";
import { assemble, flatten, slotsOf } from "#dist/emit/slots.js";
import { symbolName, Symbols } from "#dist/emit/symbols.js";
import { signatureOf } from "#dist/ir/dialects/builtin.js";
import { read } from "#dist/ir/read.js";
import { loadRules } from "#dist/passes/rules.js";
import { argumentsOf, arrayFor, entryOf } from "../../support/call.js";
import { runProgram, tool } from "./tools.js";

export const COMPILERS = { gcc: () => "gcc", clang: () => tool("clang") };

const { database } = loadRules({ files: [], parameters: { least_forked_ops: 0 }, stages: true });

const MAIN = `#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
void *lw_take(int64_t bytes) {
  void *data = malloc(bytes + 1);
  if (fread(data, 1, bytes, stdin) != (size_t)bytes) abort();
  return data;
}
void lw_give(const void *data, int64_t bytes) { fwrite(data, 1, bytes, stdout); }`;

function unitOf({ text, call }, number) {
  const source = { name: "test.mlir", text };
  const { module } = read(source, { start: 0, end: text.length });
  const entry = new Symbols(module).all.find((op) => symbolName(op) === entryOf(call));
  const { text: c, names, prelude } = emitC(module, source, database, { entry });
  const { inputs, results } = signatureOf(entry.attributes);
  const args = argumentsOf(inputs, call);
  const lines = args.map(({ data }, at) => `void *lw_a${at} = lw_take(${data.byteLength});`);
  const passed = args.flatMap(({ type, offset, sizes, strides }, at) =>
    type.kind === "memref"
      ? flatten(type, { base: `lw_a${at}`, offset, sizes, strides })
      : `*(${prelude.type(type)} *)lw_a${at}`,
  );
  const slots = results.map((type, at) =>
    slotsOf(type, prelude).map((slot) => ({ ...slot, name: `lw_r${at}${slot.suffix}` })),
  );
  const all = slots.flat();
  lines.push(...all.map(({ type, name }) => `${type} ${name};`));
  if (all.length > 1) passed.push(...all.map(({ name }) => `&${name}`));
  lines.push(`${all.length === 1 ? `${all[0].name} = ` : ""}${names.get(entry)}(${passed.join(", ")});`);
  const give = (count, element) => `lw_give(&(int64_t){${count}}, 8); ${element}`;
  const buffers = args.filter(({ type }) => type.kind === "memref");
  for (const arg of buffers)
    lines.push(give(arg.data.length, `lw_give(lw_a${args.indexOf(arg)}, ${arg.data.byteLength});`));
  results.forEach((type, at) => {
    const parts = slots[at].map(({ name }) => name);
    if (type.kind !== "memref") return lines.push(give(1, `lw_give(&${parts[0]}, sizeof ${parts[0]});`));
    const { base, offset, sizes, strides } = assemble(type, parts);
    const loops = sizes.map((size, dim) => `for (int64_t i${dim} = 0; i${dim} < ${size}; i${dim}++)`).join(" ");
    const index = [offset, ...strides.map((stride, dim) => `i${dim} * (${stride})`)].join(" + ");
    lines.push(give([1, ...sizes].join(" * "), `${loops} lw_give(${base} + ${index}, sizeof *${base});`));
  });
  const harness = `void *lw_take(int64_t); void lw_give(const void *, int64_t);\nvoid lw_run${number}(void) {\n${lines.join("\n")}\n}`;
  return { c: `${c}\n${harness}\n`, args, buffers, results };
}

/** Resolves to the outcome of each `{text, call}`. Warnings about anything that C99 forbids are errors. */
export async function executeAsC(programs, { compiler, flags = ["-O1"] }) {
  const units = programs.map(unitOf);
  const folder = await mkdtemp(join(tmpdir(), "loopwright-"));
  try {
    const calls = units.map((_, number) => `void lw_run${number}(void); lw_run${number}();`);
    const texts = [...units.map(({ c }) => c), `${MAIN}\nint main(void) {\n${calls.join("\n")}\n}\n`];
    const files = texts.map((_, number) => join(folder, `${number}.c`));
    await Promise.all(files.map((file, number) => writeFile(file, texts[number])));
    const path = join(folder, "kernels");
    await runProgram(COMPILERS[compiler](), ["-std=c99", "-pedantic-errors", ...flags, ...files, "-lm", "-o", path]);
    const input = Buffer.concat(units.flatMap(({ args }) => args.map(({ data }) => Buffer.from(data.buffer))));
    const env = { OMP_NUM_THREADS: "2", OMP_WAIT_POLICY: "passive" };
    const reply = await runProgram(path, [], { input, env });
    let end = reply.byteOffset;
    const next = (type) => {
      const [array, start] = [arrayFor(type.element ?? type), end + 8];
      end = start + Number(reply.readBigInt64LE(end - reply.byteOffset)) * array.BYTES_PER_ELEMENT;
      return new array(reply.buffer.slice(start, end));
    };
    return units.map(({ buffers, results }) => ({
      buffers: buffers.map(({ type }) => next(type)),
      results: results.map(next),
    }));
  } finally {
    await rm(folder, { recursive: true });
  }
}
