/**
 * Writes the nodes that hold no others. `context` is `{out, program, layouts, written, helpers, values}`: a Writer, the
 * arrays that the program writes, the helper functions needed so far, and each SSA variable's current value.
 */
import { computeFold, rounded } from "./folds.js";
import { memrefType } from "./layout.js";
import { isSetFirst, rootOf } from "./nodes.js";
import { Writer } from "./writer.js";

const isFloat = (element) => element.startsWith("f");

/** `{memref, type, subscripts}` for an element. A `row` view is taken here, since it moves with the loops. */
function locate({ out, layouts, program }, { array, at }) {
  const { view, of, type, sizes, strides, subscripts } = layouts[array];
  if (view !== "row") return { memref: `%${array}`, type, subscripts: subscripts(at) };
  const [first, ...rest] = subscripts(at);
  const rowType = memrefType(program.element, sizes.slice(1), strides.slice(1), "?");
  const lists = [[out.computed(first), ...rest.map(() => 0)], [1, ...sizes.slice(1)], sizes.map(() => 1)];
  const slice = lists.map((list) => `[${list.join(", ")}]`).join(" ");
  return {
    memref: out.value(`memref.subview %${of}${slice} : ${type} to ${rowType}`),
    type: rowType,
    subscripts: rest,
  };
}

const computedList = (out, indices) => indices.map((index) => out.computed(index)).join(", ");

/** The name of the op that does `verb` (load or store) to an element, and the end of its text. */
function access(context, verb, place, vectorType) {
  const { out } = context;
  const { memref, type, subscripts } = locate(context, place);
  const types = vectorType ? `${type}, ${vectorType}` : type;
  return out.isAffine(subscripts)
    ? [`affine.${vectorType ? "vector_" : ""}${verb}`, `${memref}[${out.inline(subscripts)}] : ${types}`]
    : [`${vectorType ? "vector" : "memref"}.${verb}`, `${memref}[${computedList(out, subscripts)}] : ${types}`];
}

function load(context, place, vectorType) {
  if (place.value) return context.values[place.value];
  return context.out.value(access(context, "load", place, vectorType).join(" "));
}

function store(context, value, place, vectorType) {
  const [op, rest] = access(context, "store", place, vectorType);
  context.out.line(`${op} ${value}, ${rest}`);
}

export function writeAssign(context, node) {
  const { out, layouts, program, written } = context;
  const { target, op, lanes, through } = node;
  const { element } = program;
  const isContiguous = (place) => place.array && layouts[place.array].strides.at(-1) === 1;
  const vectorType = lanes && op !== "atomic" && !through && isContiguous(target) && `vector<${lanes}x${element}>`;
  const operands = node.reads.map((place) => {
    const isInput = place.array !== undefined && !written.has(rootOf(program.arrays, place.array));
    if (!vectorType || isContiguous(place)) return { value: load(context, place, vectorType), isInput };
    return { value: out.value(`vector.broadcast ${load(context, place)} : ${element} to ${vectorType}`), isInput };
  });
  const computed = compute(context, node, operands, vectorType || element);
  const stamped = node.stamp ? withStamp(context, computed, node.stamp, vectorType) : computed;
  const value = through ? callThrough(context, through, stamped) : stamped;
  if (target.value) context.values[target.value] = value;
  else if (op === "atomic") atomicAdd(context, value, target);
  else store(context, value, target, vectorType);
}

/** `round` gives a small whole number, and `fold` accumulates the other operands into the first. */
function compute(context, node, operands, type) {
  const { out, program } = context;
  if (node.op === "round") return operands.length > 0 ? rounded(out, operands[0], type) : out.constant(node.salt, type);
  if (node.op === "fold" && operands.length > 0) return computeFold(context, node, operands);
  return (isFloat(program.element) ? computeFloat : computeInteger)(out, node, operands, type);
}

/**
 * `copy` is its first operand, `sum` adds the others to the first, and `product` adds their product to it. Otherwise
 * the operands are mixed, so that no two updates commute. The weights of a mix total less than 1, and what is added
 * is damped unless it is an input, so values stay finite even when they feed back.
 */
function computeFloat(out, { op, salt }, operands, type) {
  const apply = (name, ...values) => out.folded(name, values, type);
  const scaled = (value, factor) => apply("mulf", value, out.constant(factor, type));
  const damped = ({ value, isInput }) => (isInput ? value : scaled(value, -0.013));
  const bounded = ({ value, isInput }) => {
    if (isInput) return value;
    return apply("divf", value, apply("addf", out.value(`math.absf ${value} : ${type}`), out.constant(1, type)));
  };
  const [first, ...rest] = operands;
  if (first && op === "copy") return first.value;
  if (rest.length > 0 && op === "sum") return apply("addf", first.value, ...rest.map(damped));
  if (rest.length > 0 && op === "product") {
    return apply("addf", first.value, apply("mulf", damped(rest[0]), ...rest.slice(1).map(bounded)));
  }
  const firstWeight = op === "atomic" ? 0.013 : 0.83;
  const terms = operands.map(({ value }, i) => scaled(value, i === 0 ? firstWeight : 0.16 / 2 ** i));
  return apply("subf", out.constant(1.5 + salt / 37, type), ...terms);
}

/** Odd weights lose no bits as integers wrap. */
function computeInteger(out, { op, salt }, operands, type) {
  const [first, ...rest] = operands.map(({ value }) => value);
  if (first && op === "copy") return first;
  if (rest.length > 0 && op === "sum") return out.folded("addi", [first, ...rest], type);
  if (rest.length > 0 && op === "product") return out.folded("addi", [first, out.folded("muli", rest, type)], type);
  const terms = operands.map(({ value }, i) => out.folded("muli", [value, out.constant(2 * i + 3, type)], type));
  return out.folded("subi", [out.constant(salt, type), ...terms], type);
}

/** Makes a value depend on the loops' variables, which `stamp` combines. */
function withStamp({ out, program: { element } }, value, stamp, vectorType) {
  const integer = out.value(`arith.index_cast ${out.computed(stamp)} : index to ${isFloat(element) ? "i32" : element}`);
  const scaled = () =>
    out.folded("divf", [out.value(`arith.sitofp ${integer} : i32 to ${element}`), out.constant(97, element)], element);
  const scalar = isFloat(element) ? scaled() : integer;
  const term = vectorType ? out.value(`vector.broadcast ${scalar} : ${element} to ${vectorType}`) : scalar;
  return out.folded(isFloat(element) ? "addf" : "xori", [value, term], vectorType || element);
}

function atomicAdd(context, value, target) {
  const { out, program } = context;
  const { memref, type, subscripts } = locate(context, target);
  const [kind, cell] = [isFloat(program.element) ? "addf" : "addi", `${memref}[${computedList(out, subscripts)}]`];
  out.value(`memref.atomic_rmw ${kind} ${value}, ${cell} : (${program.element}, ${type}) -> ${program.element}`);
}

function mix(out, values, element) {
  const operands = values.map((value) => ({ value }));
  return (isFloat(element) ? computeFloat : computeInteger)(out, { op: "mix", salt: 7 }, operands, element);
}

/** Defines a private function, whose body `write(out)` writes. */
export function defineHelper({ helpers }, name, signature, write) {
  const out = new Writer({ symbols: {} });
  write(out);
  helpers.add(`func.func private @${name}${signature} {\n${out.text()}\n}`);
}

/** Passes a value through a function that is `pure`, or `stateful`: it remembers its last result in a global. */
function callThrough(context, kind, value) {
  const { element } = context.program;
  const cell = memrefType(element, []);
  if (kind === "stateful") {
    context.helpers.add(`memref.global "private" @last : ${cell} = dense<${isFloat(element) ? "1.0" : "1"}>`);
  }
  defineHelper(context, kind, `(%x: ${element}) -> ${element}`, (out) => {
    const last = kind === "stateful" && out.value(`memref.get_global @last : ${cell}`);
    const result = mix(out, last ? ["%x", out.value(`memref.load ${last}[] : ${cell}`)] : ["%x"], element);
    if (last) out.line(`memref.store ${result}, ${last}[] : ${cell}`);
    out.line(`return ${result} : ${element}`);
  });
  return context.out.value(`func.call @${kind}(${value}) : (${element}) -> ${element}`);
}

export function writeEffect(context, { op, reads }) {
  const { out, program } = context;
  if (op === "prefetch") {
    const { memref, type, subscripts } = locate(context, reads[0]);
    const [dialect, list] = out.isAffine(subscripts)
      ? ["affine", out.inline(subscripts)]
      : ["memref", computedList(out, subscripts)];
    return out.line(`${dialect}.prefetch ${memref}[${list}], read, locality<3>, data : ${type}`);
  }
  const cell = memrefType(program.element, [], [], "?");
  const cells = reads.map((place) => cellView(context, place, cell));
  if (op === "copy") return out.line(`memref.copy ${cells.join(", ")} : ${cell} to ${cell}`);
  defineHelper(context, "update", `(%cell: ${cell})`, (helper) => {
    const value = mix(helper, [helper.value(`memref.load %cell[] : ${cell}`)], program.element);
    helper.line(`memref.store ${value}, %cell[] : ${cell}`);
    helper.line("return");
  });
  return out.line(`func.call @update(${cells[0]}) : (${cell}) -> ()`);
}

/** One element as a memref of rank 0. */
function cellView(context, place, cellType) {
  const { out } = context;
  const { memref, type, subscripts } = locate(context, place);
  if (subscripts.length === 0) return out.value(`memref.cast ${memref} : ${type} to ${cellType}`);
  const ones = `[${subscripts.map(() => 1).join(", ")}]`;
  return out.value(
    `memref.subview ${memref}[${computedList(out, subscripts)}] ${ones} ${ones} : ${type} to ${cellType}`,
  );
}

/** Allocates an array of rank 0 or 1 on the stack, and fills it. */
export function writeLocal({ out, layouts, program }, array) {
  const { type, sizes, unfilled } = layouts[array];
  const [one, dialect] = [out.constant(1, program.element), out.lowered ? "memref" : "affine"];
  out.line(`%${array} = memref.alloca() : ${type}`);
  if (sizes.length === 0 && unfilled && isSetFirst(program.arrays, program.body, array)) return undefined;
  if (sizes.length === 0) return out.line(`${dialect}.store ${one}, %${array}[] : ${type}`);
  const cell = out.fresh();
  out.line(`affine.for ${cell} = 0 to ${sizes[0]} {`);
  out.indented(() => out.line(`affine.store ${one}, %${array}[${cell}] : ${type}`));
  return out.line("}");
}

/** A condition that about half of the data meet. */
export function dataCondition(context, place) {
  const { out, program } = context;
  const [value, type] = [load(context, place), program.element];
  if (isFloat(type)) return out.value(`arith.cmpf ogt, ${value}, ${out.constant(0.95, type)} : ${type}`);
  const bit = out.folded("andi", [value, out.constant(2, type)], type);
  return out.value(`arith.cmpi ne, ${bit}, ${out.constant(0, type)} : ${type}`);
}
