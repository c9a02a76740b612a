/**
 * Runs MLIR without LLVM, by compiling the IR to closures. Calls are described in call.js and outcomes in outcome.js.
 * Results have the bits that LLVM gives, except that exp, log, pow and the trigonometric functions are JavaScript's.
 */
import { read } from "#dist/ir/read.js";
import { argumentsOf, arrayFor, callOf, entryOf } from "./call.js";
import { Machine } from "./interpreter/machine.js";
import { addressesOf, codecOf } from "./interpreter/memory.js";

export { callOf };
export { Fault } from "./interpreter/fault.js";

export const parse = (text) => read({ name: "input.mlir", text });

/**
 * Runs a call in a module, given as text or as a Unit, and returns `{buffers, results, leaks}`. `leaks` names what
 * memref.alloc made that was neither freed nor returned. Throws a Fault where the program's behaviour is undefined.
 * Fresh memory holds NaNs, or a pattern of bits. The options are:
 *
 * - `onAccess({op, memref, buffer, address, write, loops})`, called for each element read or written. `buffer` is one
 *   object, with a `name`, for all views of an allocation, and `address` counts elements from its start. `loops`
 *   has `{op, variable, value}` for each induction variable around the access, outermost first, callers' included;
 * - `reverseParallel`, which runs the iterations of parallel loops last to first, so that a race changes the outcome;
 * - `unchecked`, under which an access out of bounds is traced like any other, and reads 0 or writes nothing;
 * - `maxIterations`, the number of loop iterations past which the program is taken not to end.
 */
export function run(textOrUnit, call = {}, options = {}) {
  const unit = typeof textOrUnit === "string" ? parse(textOrUnit) : textOrUnit;
  const machine = new Machine(unit, options);
  const entry = machine.functionNamed(entryOf(call));
  const inputs = argumentsOf(entry.type.inputs, call);
  const values = entry.invoke(inputs.map((input, i) => valueOf(input, entry.parameters[i].name ?? `arg${i}`)));
  const returned = values.map((value) => value.buffer);
  return {
    buffers: inputs.filter(({ type }) => type.kind === "memref").map(({ data }) => data),
    results: values.map((value, i) => arrayOf(value, entry.type.results[i])),
    leaks: [...machine.heap].filter((buffer) => !returned.includes(buffer)).map(({ name }) => name),
  };
}

function valueOf({ type, data, offset, sizes, strides }, name) {
  if (type.kind !== "memref") return codecOf(type).decode(data[0]);
  return { buffer: { name, data, live: true, placement: { offset, sizes, strides } }, offset, sizes, strides };
}

function arrayOf(value, type) {
  if (type.kind !== "memref") return arrayFor(type).of(codecOf(type).encode(value));
  return arrayFor(type.element).from(addressesOf(value), (address) => value.buffer.data[address]);
}
