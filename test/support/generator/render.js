/** Turns a description into a module: the entry function, its arrays and views, and the call that runs it. */
import { writeNodes } from "./control.js";
import { partsOf } from "./indices.js";
import { layOut, memrefType } from "./layout.js";
import { allNodes, indicesOf, writtenRoots } from "./nodes.js";
import { defineHelper, writeLocal } from "./statements.js";
import { TABLE_TYPE, Writer } from "./writer.js";

const COPIED = ["global", "alloc", "alloca"];

/** `{text, call}`. Everything that the program computes ends up in the arguments of its entry function. */
export function render(program) {
  const { arrays, body, symbols } = program;
  const [layouts, written] = [layOut(program), writtenRoots(arrays, body)];
  const context = { out: new Writer(program), program, layouts, written, helpers: new Set(), values: {} };
  const { out } = context;
  const shared = Object.values(layouts).filter(({ storage }) => storage !== "local");
  const parameters = [...shared.flatMap(parametersFor), ...tableOf(program), ...symbolParameters(program)];

  if (program.narrow) for (const name in symbols) out.line(`%${name} = arith.index_cast %${name}_32 : i32 to index`);
  for (const array of shared) (array.view ? writeView : writeStorage)(context, array);
  if (program.outlined) writeOutlined(context, shared);
  else writeNodes(context, body);
  for (const { name, type, storage } of shared.filter((array) => COPIED.includes(array.storage))) {
    out.line(`memref.copy %${name}, %${name}_io : ${type} to ${type}`);
    if (storage === "alloc") out.line(`memref.dealloc %${name} : ${type}`);
  }

  const text = [...context.helpers, functionText("@kernel", parameters, out), ""].join("\n");
  const listed = (field) => parameters.flatMap((parameter) => parameter[field] ?? []);
  return { text, call: { entry: "kernel", args: listed("value"), dims: listed("dims") } };
}

function functionText(name, parameters, out) {
  out.line("return");
  return `func.func ${name}(${parameters.map(({ name, type }) => `%${name}: ${type}`).join(", ")}) {\n${out.text()}\n}`;
}

function parametersFor({ name, type, dims, storage, view }) {
  if (view === "select" || view === "branch") {
    return [
      { name: `${name}_other`, type },
      { name: `${name}_flag`, type: "i1", value: 1 },
    ];
  }
  if (view || storage === "scratch") return [];
  return [{ name: COPIED.includes(storage) ? `${name}_io` : name, type, dims }];
}

function tableOf({ body }) {
  const parts = allNodes(body).flatMap(indicesOf).flatMap(partsOf);
  return parts.some((part) => part[0] === "lookup") ? [{ name: "table", type: TABLE_TYPE }] : [];
}

function symbolParameters({ symbols, narrow }) {
  return Object.entries(symbols).map(([name, value]) =>
    narrow ? { name: `${name}_32`, type: "i32", value } : { name, type: "index", value },
  );
}

function writeStorage(context, { name, type, storage }) {
  const { out, helpers } = context;
  if (storage === "scratch") writeLocal(context, name);
  if (!COPIED.includes(storage)) return;
  if (storage === "global") helpers.add(`memref.global "private" @${name} : ${type} = uninitialized`);
  out.line(`%${name} = ${storage === "global" ? `memref.get_global @${name}` : `memref.${storage}()`} : ${type}`);
  out.line(`memref.copy %${name}_io, %${name} : ${type} to ${type}`);
}

/** A `row` view is taken at each access, and an outlined function is given the array itself for a `same` view. */
const isDefined = ({ outlined }, { view }) => view !== "row" && !(outlined && view === "same");

function writeView(context, view) {
  if (isDefined(context.program, view)) context.out.line(`%${view.name} = ${viewOp(context, view)}`);
}

function viewOp(context, { name, view, of, type, sizes, strides, offset, offsets, steps }) {
  const { out, layouts, program } = context;
  const root = layouts[of];
  const list = (items) => `[${items.join(", ")}]`;
  const dims = root.sizes.map((_, dim) => dim);
  const flat = memrefType(program.element, [root.sizes.reduce((product, size) => product * size, 1)]);
  const collapse = `memref.collapse_shape %${of} [${list(dims)}] : ${root.type} into ${flat}`;
  const types = `${root.type} to ${type}`;
  switch (view) {
    case "same":
      return root.storage === "global" ? `memref.get_global @${of} : ${type}` : `memref.cast %${of} : ${types}`;
    case "cast":
      return `memref.cast %${of} : ${types}`;
    case "subview":
      return `memref.subview %${of}${list(offsets)} ${list(sizes)} ${list(steps)} : ${types}`;
    case "window":
      return `memref.reinterpret_cast %${of} to offset: [${offset}], sizes: ${list(sizes)}, strides: ${list(strides)} : ${types}`;
    case "transpose": {
      const names = dims.map((dim) => `d${dim}`);
      return `memref.transpose %${of} (${names.join(", ")}) -> (${names.toReversed().join(", ")}) : ${types}`;
    }
    case "collapse":
      return collapse;
    case "expand":
      return `memref.expand_shape ${out.value(collapse)} [${list(dims)}] output_shape ${list(sizes)} : ${flat} into ${type}`;
    case "select":
      return `arith.select %${name}_flag, %${of}, %${name}_other : ${type}`;
    case "branch":
      return `scf.if %${name}_flag -> (${type}) { scf.yield %${of} : ${type} } else { scf.yield %${name}_other : ${type} }`;
    case "call":
      defineHelper(context, `same_${of}`, `(%m: ${type}) -> ${type}`, (helper) => helper.line(`return %m : ${type}`));
      return `func.call @same_${of}(%${of}) : (${type}) -> ${type}`;
    default:
      throw new Error(`${view} is no kind of view`);
  }
}

/** The nests go in a function of their own, which sees an array and its views as unrelated arguments. */
function writeOutlined(context, shared) {
  const { program } = context;
  const parameters = [
    ...shared.filter(({ view }) => view !== "row"),
    ...tableOf(program),
    ...symbolParameters({ symbols: program.symbols }),
  ];
  const out = new Writer(program);
  writeNodes({ ...context, out }, program.body);
  context.helpers.add(functionText("private @nests", parameters, out));
  const operands = parameters.map((each) => `%${isDefined(program, each) ? each.name : each.of}`);
  context.out.line(
    `func.call @nests(${operands.join(", ")}) : (${parameters.map(({ type }) => type).join(", ")}) -> ()`,
  );
}
