/**
 * What a run leaves behind, from the interpreter or from LLVM: `{buffers, results}`, with one typed array for each
 * memref argument and one for each result. A memref result is its elements, in row-major order.
 */
import { createHash } from "node:crypto";

const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

/**
 * Says where two outcomes first differ, or is undefined if they have the same bits. All NaNs count as one value,
 * since neither MLIR nor LLVM defines which of them an operation gives.
 */
export function difference(expected, actual) {
  for (const part of ["buffers", "results"]) {
    const [left, right] = [expected[part], actual[part]];
    if (left.length !== right.length) return `${left.length} ${part} became ${right.length}`;
    for (const [position, array] of left.entries()) {
      const found = arrayDifference(array, right[position]);
      if (found) return `${part}[${position}]${found}`;
    }
  }
  return undefined;
}

function arrayDifference(left, right) {
  const describe = (array) => `${array.constructor.name}(${array.length})`;
  if (describe(left) !== describe(right)) return `: ${describe(left)} became ${describe(right)}`;
  if (bytesOf(left).equals(bytesOf(right))) return undefined;
  const cell = left.findIndex((value, i) => !Object.is(value, right[i]));
  const show = (value) => (Object.is(value, -0) ? "-0" : String(value));
  return cell < 0 ? undefined : `[${cell}]: ${show(left[cell])} became ${show(right[cell])}`;
}

/** A short string that is equal for two outcomes when `difference` finds none. */
export function digest({ buffers, results }) {
  const hash = createHash("sha256");
  for (const array of [...buffers, ...results]) {
    const canonical = array.includes(NaN) ? array.map((value) => (Number.isNaN(value) ? NaN : value)) : array;
    hash.update(`${array.constructor.name} ${array.length}`).update(bytesOf(canonical));
  }
  return hash.digest("hex").slice(0, 32);
}

/** Whether no value is infinite or NaN. Such values absorb differences, so outcomes that hold them prove less. */
export function isFiniteOutcome({ buffers, results }) {
  return [...buffers, ...results].every((array) => array.every((value) => Number.isFinite(Number(value))));
}
