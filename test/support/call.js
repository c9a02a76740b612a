/**
 * How a function is called in a test, the same for the interpreter and for LLVM. A call is plain data:
 *
 *     {entry: "kernel", args: [800, 1.5], dims: [800], diagonal: false}
 *
 * `args` are the scalar arguments and `dims` each `?` in the shapes of the memref arguments, in order. With
 * `diagonal`, matrices are made diagonally dominant, so that solvers stay finite. Every field may be left out.
 */

const DEFAULT_EXTENT = 37;

const ARRAYS = {
  f32: Float32Array,
  f64: Float64Array,
  i1: Int8Array,
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  index: BigInt64Array,
};

/**
 * The call that a file's `ENTRY:`, `ARGS:` and `DIMS:` comments ask for. With `size`, larger integers among them
 * shrink to a little over `size`; equal ones stay equal and the others keep their order.
 */
export function callOf(text, { size = Infinity } = {}) {
  const header = (name) => new RegExp(`^//\\s*${name}:(.*)`, "m").exec(text)?.[1].trim().split(/\s+/) ?? [];
  const [args, dims] = [header("ARGS"), header("DIMS")];
  const isLarge = (word) => /^\d+$/.test(word) && Number(word) > size;
  const large = [...new Set([...args, ...dims].filter(isLarge).map(Number))].sort((a, b) => a - b);
  const valueOf = (word) => (isLarge(word) ? Math.min(+word, size + 3 * large.indexOf(+word)) : Number(word));
  return {
    entry: header("ENTRY")[0] ?? "kernel",
    args: args.map(valueOf),
    dims: dims.map(valueOf),
    // The files that state their sizes are the numerical kernels, among them the solvers.
    diagonal: dims.length > 0,
  };
}

export const entryOf = (call) => call.entry ?? "kernel";

export const nameOf = (scalarType) => scalarType.name ?? scalarType.kind;

/** The typed array that holds elements of a scalar type. */
export function arrayFor(type) {
  const array = ARRAYS[nameOf(type)];
  if (!array) throw new Error(`cannot pass a value of type ${type.text ?? nameOf(type)} in or out of a call`);
  return array;
}

export function rowMajorStrides(sizes) {
  return sizes.map((_, dim) => sizes.slice(dim + 1).reduce((product, size) => product * size, 1));
}

/** Where the elements of a fresh memref lie in a buffer of `length` cells. Unknown strides are row-major. */
export function placementOf({ layout }, sizes) {
  if (layout.kind !== "identity" && layout.kind !== "strided") throw new Error("only strided layouts can be run");
  const strides = rowMajorStrides(sizes).map((dense, dim) => Number(layout.strides?.[dim] ?? dense));
  const offset = Number(layout.offset ?? 0);
  const last = sizes.reduce((sum, size, dim) => sum + (size - 1) * Math.max(strides[dim], 0), offset);
  return { offset, sizes, strides, length: sizes.includes(0) ? 0 : last + 1 };
}

/**
 * The arguments of a call to a function that takes `types`. Each is `{type, data}`, where `data` is a fresh typed
 * array, of one element for a scalar. A memref also has its placement.
 */
export function argumentsOf(types, call) {
  const [args, dims] = [[...(call.args ?? [])], [...(call.dims ?? [])]];
  const values = types.map((type, position) => {
    if (type.kind !== "memref") return { type, data: scalarData(type, args.shift()) };
    const sizes = type.shape.map((size) => Number(size ?? dims.shift() ?? DEFAULT_EXTENT));
    const placement = placementOf(type, sizes);
    const data = filled(type.element, placement.length, position);
    if (call.diagonal && type.element.kind === "float" && sizes.length === 2) raiseDiagonal(data, placement);
    return { type, data, ...placement };
  });
  if (args.length + dims.length > 0) throw new Error("the call has more args or dims than the function takes");
  return values;
}

function scalarData(type, value) {
  if (value === undefined) throw new Error("the call has fewer args than the function takes");
  const array = arrayFor(type);
  return array.of(array === BigInt64Array ? BigInt(value) : Number(value));
}

/** Floats in [0.5, 1.5) that use the whole mantissa, or integers from 0 to 7. */
function filled(element, length, seed) {
  const data = new (arrayFor(element))(length);
  let state = Math.imul(seed + 1, 0x9e3779b9);
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 9;
  };
  if (data instanceof Float64Array) for (let i = 0; i < length; i++) data[i] = 0.5 + next() / (2 ** 23 + 1);
  else if (data instanceof Float32Array) for (let i = 0; i < length; i++) data[i] = 0.5 + next() / (2 ** 23 + 1);
  else if (data instanceof BigInt64Array) for (let i = 0; i < length; i++) data[i] = BigInt(next() & 7);
  else for (let i = 0; i < length; i++) data[i] = next() & (element.bits === 1 ? 1 : 7);
  return data;
}

function raiseDiagonal(data, { offset, sizes, strides }) {
  const size = Math.min(...sizes);
  for (let i = 0; i < size; i++) data[offset + i * (strides[0] + strides[1])] += 2 * size;
}
