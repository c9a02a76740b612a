/** The C that joins a kernel to driver.c. Calls are described in test/support/call.js. */
import { arrayFor, nameOf, placementOf } from "../../test/support/call.js";

const C_TYPES = { f32: "float", f64: "double", index: "int64_t" };

/** `signature` is what test/llvm/support/lower.js gives. */
export function harnessFor({ symbol, inputs, results }, call) {
  if (results.length > 0) throw new Error("a kernel must leave its results in its buffers");
  const [args, dims, buffers] = [[...call.args], [...call.dims], []];
  const passed = inputs.map((type) => {
    if (type.kind !== "memref") return { type: C_TYPES[nameOf(type)] ?? `int${type.bits}_t`, value: args.shift() };
    const shape = type.shape.map((size) => Number(size ?? dims.shift()));
    const { offset, sizes, strides, length } = placementOf(type, shape);
    const code = arrayFor(type.element).BYTES_PER_ELEMENT * (type.element.kind === "float" ? -1 : 1);
    const diagonal = call.diagonal && sizes.length === 2 ? [Math.min(...sizes), strides[0] + strides[1]] : [0, 0];
    const data = `(int64_t)buffers[${buffers.push(`{${[code, length, ...diagonal]}}`) - 1}].data`;
    return { type: "void *", value: `(int64_t[]){${[data, data, offset, ...sizes, ...strides]}}` };
  });
  return `#include "driver.h"
Buffer buffers[] = {${buffers}};
const int buffer_count = ${buffers.length};
void ${symbol}(${passed.map(({ type }) => type)});
void call(void) { ${symbol}(${passed.map(({ value }) => value)}); }
`;
}

/** The same, with OpenBLAS in the place of the kernel `C += A B`, of square f64 matrices. */
export function openBlasHarnessFor(size) {
  const matrices = [0, 1, 2].map((at) => `buffers[${at}].data, ${size}`);
  return `#include <cblas.h>
#include "driver.h"
Buffer buffers[] = {${matrices.map(() => `{-8, ${size ** 2}}`)}};
const int buffer_count = 3;
void call(void) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ${[size, size, size]}, 1, ${matrices[0]}, ${matrices[1]}, 1, ${matrices[2]});
}
`;
}
