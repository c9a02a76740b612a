/**
 * Allocation and access. A memref is `{buffer, offset, sizes, strides}`, and a buffer is `{name, data, live}`, with
 * a typed array for `data`, and the `placement` of the memref that it was made for.
 */
import { atomicKindOf } from "#dist/ir/dialects/kinds.js";
import { arrayFor, placementOf } from "../call.js";
import { combinerOf, opOfKind } from "./arithmetic.js";
import { compileMap, reader } from "./maps.js";
import { bitsOf, constantElements, wrap } from "./numbers.js";

const unchanged = (value) => value;

/** Converts between values and the elements of a typed array. */
export function codecOf(type) {
  if (type.bits === 1) return { decode: (cell) => (cell & 1 ? -1 : 0), encode: (value) => value & 1 };
  if (type.kind !== "float" && bitsOf(type) === 64) return { decode: (cell) => wrap(64, cell), encode: BigInt };
  return { decode: unchanged, encode: unchanged };
}

/** The address of each element, in row-major order. */
export function addressesOf({ offset, sizes, strides }) {
  let addresses = [offset];
  sizes.forEach((size, dim) => {
    const longer = [];
    for (const start of addresses) for (let i = 0; i < size; i++) longer.push(start + i * strides[dim]);
    addresses = longer;
  });
  return addresses;
}

function allocate(type, sizes, name) {
  const { length, ...placement } = placementOf(type, sizes);
  const garbage = type.element.kind === "float" ? NaN : codecOf(type.element).encode(0x5a5a5a5a);
  const data = new (arrayFor(type.element))(length).fill(garbage);
  return { buffer: { name, data, live: true, placement }, ...placement };
}

function allocation(op, scope) {
  const [{ type, name = op.name }, slots] = [op.results[0], scope.slots(op.operands)];
  const extents = type.shape.map((size) => (size === undefined ? reader(slots.shift()) : () => Number(size)));
  return scope.define(op, (frame) => {
    const sizes = extents.map((extent) => extent(frame));
    if (sizes.some((size) => size < 0)) throw scope.fault(op, `cannot allocate sizes [${sizes.join(", ")}]`);
    const memref = allocate(type, sizes, name);
    if (op.name === "memref.alloc") scope.machine.heap.add(memref.buffer);
    else scope.machine.stack.push(memref.buffer);
    return memref;
  });
}

function dealloc(op, scope) {
  const slot = scope.slot(op.operands[0]);
  return (frame) => {
    const { buffer } = frame[slot];
    if (!scope.machine.heap.delete(buffer)) throw scope.fault(op, `%${buffer.name} is not a live memref.alloc`);
    buffer.live = false;
  };
}

function getGlobal(op, scope) {
  const [{ type }, [name], { globals, symbols }] = [op.results[0], op.attributes.get("name").path, scope.machine];
  if (!globals.has(name)) {
    const memref = allocate(type, type.shape.map(Number), name);
    const [{ data }, initial] = [memref.buffer, symbols.get(name).attributes.get("initial_value")];
    if (initial && initial.kind !== "unit") {
      data.set(constantElements(initial, type.element, data.length).map(codecOf(type.element).encode));
    }
    globals.set(name, memref);
  }
  const memref = globals.get(name);
  return scope.define(op, () => memref);
}

/** Functions that read and write one cell of a buffer on behalf of an op: checked, converted and traced. */
function cellsOf(op, scope, element, slot) {
  const [{ decode, encode }, trace] = [codecOf(element), scope.tracer(op)];
  const check = (frame, buffer, address, write) => {
    if (!buffer.live) throw scope.fault(op, `%${buffer.name} is used after it was freed`);
    if (!(address >= 0 && address < buffer.data.length) && !scope.machine.options.unchecked) {
      throw scope.fault(op, `cell ${address} is out of bounds of %${buffer.name}, which has ${buffer.data.length}`);
    }
    trace?.(frame, { buffer, address, write, memref: frame[slot] });
  };
  return {
    get(frame, buffer, address) {
      check(frame, buffer, address, false);
      return decode(buffer.data[address] ?? encode(0));
    },
    set(frame, buffer, address, value) {
      check(frame, buffer, address, true);
      buffer.data[address] = encode(value);
    },
  };
}

/**
 * For an op whose memref is the operand at `position`, with its indices after it: the memref's slot, its cells, and
 * `locate(frame)`, the address of the first element of a block of this shape.
 */
function accessOf(op, scope, position, shape = []) {
  const [slot, ...slots] = scope.slots(op.operands.slice(position));
  const map = op.attributes.get("map")?.map;
  const indices = map ? compileMap(map, slots) : slots.map(reader);
  const widths = indices.map((_, dim) => shape[dim - indices.length + shape.length] ?? 1);
  const locate = (frame) => {
    const { buffer, offset, sizes, strides } = frame[slot];
    let address = offset;
    for (let dim = 0; dim < indices.length; dim++) {
      const index = indices[dim](frame);
      if ((index < 0 || index > sizes[dim] - widths[dim]) && !scope.machine.options.unchecked) {
        const at = indices.map((each) => each(frame)).join(", ");
        throw scope.fault(op, `[${at}] is out of bounds of %${buffer.name}, seen as ${sizes.join("x")}`);
      }
      address += index * strides[dim];
    }
    return address;
  };
  return { slot, locate, ...cellsOf(op, scope, op.operands[position].type.element, slot) };
}

function load(op, scope) {
  const [{ slot, locate, get }, result] = [accessOf(op, scope, 0), scope.slot(op.results[0])];
  return (frame) => (frame[result] = get(frame, frame[slot].buffer, locate(frame)));
}

function store(op, scope) {
  const [{ slot, locate, set }, value] = [accessOf(op, scope, 1), scope.slot(op.operands[0])];
  return (frame) => set(frame, frame[slot].buffer, locate(frame), frame[value]);
}

function vectorAccessOf(op, scope, position, type) {
  const sizes = type.shape.map(Number);
  const access = accessOf(op, scope, position, sizes);
  const addresses = (frame) => {
    const strides = frame[access.slot].strides.slice(-sizes.length);
    if (sizes.at(-1) > 1 && strides.at(-1) !== 1) throw scope.fault(op, "the elements of a vector are not contiguous");
    return addressesOf({ offset: access.locate(frame), sizes, strides: strides.length > 0 ? strides : [1] });
  };
  return { ...access, addresses };
}

function vectorLoad(op, scope) {
  const { slot, addresses, get } = vectorAccessOf(op, scope, 0, op.results[0].type);
  return scope.define(op, (frame) => addresses(frame).map((address) => get(frame, frame[slot].buffer, address)));
}

function vectorStore(op, scope) {
  const [{ slot, addresses, set }, value] = [
    vectorAccessOf(op, scope, 1, op.operands[0].type),
    scope.slot(op.operands[0]),
  ];
  return (frame) => addresses(frame).forEach((address, i) => set(frame, frame[slot].buffer, address, frame[value][i]));
}

function copy(op, scope) {
  const [[from, to], { get, set }] = [scope.slots(op.operands), cellsOf(op, scope, op.operands[0].type.element)];
  return (frame) => {
    const [source, target] = [frame[from], frame[to]];
    if (String(source.sizes) !== String(target.sizes)) throw scope.fault(op, "the two shapes differ");
    const values = addressesOf(source).map((address) => get(frame, source.buffer, address));
    addressesOf(target).forEach((address, i) => set(frame, target.buffer, address, values[i]));
  };
}

/** Replaces an element by `update(frame, its value)`. The op's result is the old value. */
function atomic(op, scope, position, update) {
  const { slot, locate, get, set } = accessOf(op, scope, position);
  return scope.define(op, (frame) => {
    const [{ buffer }, address] = [frame[slot], locate(frame)];
    const old = get(frame, buffer, address);
    set(frame, buffer, address, update(frame, old));
    return old;
  });
}

function atomicOfKind(op, scope) {
  const combine = combinerOf(opOfKind(atomicKindOf(op)), op.results[0].type);
  const operand = scope.slot(op.operands[0]);
  return atomic(op, scope, 1, (frame, old) => combine(old, frame[operand]));
}

function atomicOfRegion(op, scope) {
  const body = scope.region(op.regions[0]);
  return atomic(op, scope, 0, (frame, old) => body(frame, [old])[0]);
}

/** A prefetch is only a hint, and may be out of bounds. */
const prefetch = () => () => undefined;

export const MEMORY_OPS = {
  "memref.alloc": allocation,
  "memref.alloca": allocation,
  "memref.dealloc": dealloc,
  "memref.get_global": getGlobal,
  "memref.load": load,
  "affine.load": load,
  "memref.store": store,
  "affine.store": store,
  "vector.load": vectorLoad,
  "affine.vector_load": vectorLoad,
  "vector.store": vectorStore,
  "affine.vector_store": vectorStore,
  "memref.copy": copy,
  "memref.atomic_rmw": atomicOfKind,
  "memref.generic_atomic_rmw": atomicOfRegion,
  "memref.prefetch": prefetch,
  "affine.prefetch": prefetch,
};
