/** The C that joins one function to the driver: it makes the arguments, calls the function, and shows what it left. */
import type { CFile } from "../emit/emit.js";
import { bitsOf, lanesOf, paddedLanes, widthOf, type Prelude } from "../emit/prelude.js";
import { assemble, flatten, slotsOf, type Memref } from "../emit/slots.js";
import { isExternal, symbolName } from "../emit/symbols.js";
import { declaration, dot, literal } from "../emit/text.js";
import { signatureOf } from "../ir/dialects/builtin.js";
import { required } from "../ir/attributes.js";
import type { Op, Type } from "../ir/ir.js";
import { elementOf } from "../ir/types.js";
import type { Argument, Buffer } from "./call.js";
import { INTERFACE } from "./driver.js";

export interface Program {
  readonly text: string;
  readonly isThreaded: boolean;
  /** What each output that the driver counts is called in the source. */
  readonly outputs: readonly string[];
  /** More flags for the compiler. */
  readonly flags?: readonly string[];
  /** Present if `text` is Fortran: the extension of its file, and the harness, which is a file of its own. */
  readonly fortran?: { readonly extension: string; readonly harness: string };
  /** Present if `text` is MLIR, for LLVM's tools to lower: the harness, in C. */
  readonly mlir?: { readonly harness: string };
}

/** The lines of each of the driver's callbacks, and of what stands before them. */
type Parts = Record<"data" | "prepare" | "reset" | "see_memory" | "see_results", string[]>;

function typeCode(type: Type): number {
  const element = elementOf(type);
  return bitsOf(element) === 1 ? 0 : widthOf(element) * (element.kind === "float" ? -1 : 1);
}

function scalarsIn(type: Type): bigint {
  return type.kind === "vector" ? BigInt(paddedLanes(lanesOf(type))) : 1n;
}

/** A matrix gets a heavy diagonal, so that solvers stay finite. */
function heavyDiagonal({ type, offset, sizes, strides, length }: Buffer, name: string): string[] {
  if (type.element.kind !== "float" || sizes.length !== 2) return [];
  const size = sizes[0] < sizes[1] ? sizes[0] : sizes[1];
  const at = `${offset} + i * ${strides[0] + strides[1]}`;
  return [`for (int64_t i = 0; i < ${size} && ${at} < ${length}; i++) ${name}[${at}] += ${2n * size};`];
}

export class Harness {
  readonly parts: Parts = { data: [], prepare: [], reset: [], see_memory: [], see_results: [] };
  readonly outputs: string[] = [];

  constructor(private readonly prelude: Prelude) {}

  /** The expressions that are passed for it. */
  argument(arg: Argument, position: number): string[] {
    if (arg.kind === "scalar")
      return [typeof arg.number === "bigint" ? literal(arg.number) : arg.number.toExponential()];
    return flatten(arg.type, this.buffer(arg, position));
  }

  buffer(arg: Buffer, position: number): Memref {
    const { type, length } = arg;
    const [name, count] = [`lw_argument${position}`, length * scalarsIn(type.element)];
    this.parts.data.push(`static ${this.prelude.cell(type.element)} *${name};`);
    this.parts.prepare.push(`${name} = lw_map(sizeof *${name} * ${length});`);
    const fill = `lw_fill((void *)${name}, ${count}, ${typeCode(type.element)}, ${position + 1});`;
    this.parts.reset.push(fill, ...heavyDiagonal(arg, name));
    this.parts.see_memory.push(this.see(`%${arg.value.name}`, name, count, type.element));
    return {
      base: name,
      offset: literal(arg.offset),
      sizes: arg.sizes.map(literal),
      strides: arg.strides.map(literal),
    };
  }

  /** Each call starts from the initial value. */
  global(op: Op, name: string): void {
    const { type } = required(op.attributes, "type", "type");
    const [saved, element] = [`lw_saved${this.outputs.length}`, type.kind === "memref" ? type.element : type];
    this.parts.data.push(`static void *${saved};`);
    this.parts.prepare.push(`${saved} = __builtin_memcpy(lw_map(sizeof ${name}), (void *)${name}, sizeof ${name});`);
    this.parts.reset.push(`__builtin_memcpy((void *)${name}, ${saved}, sizeof ${name});`);
    const count = `sizeof ${name} / ${widthOf(elementOf(element))}`;
    this.parts.see_memory.push(this.see(`@${symbolName(op)}`, name, count, element));
  }

  /** The variables that receive it. */
  result(type: Type, position: number): string[] {
    const names = slotsOf(type, this.prelude).map((slot) => {
      const name = `lw_result${position}${slot.suffix}`;
      this.parts.data.push(`static ${declaration(slot.type, name)};`);
      return name;
    });
    const label = `result ${position}`;
    if (type.kind !== "memref") {
      this.parts.see_results.push(this.see(label, `&${names[0]}`, type.kind === "vector" ? lanesOf(type) : 1, type));
      return names;
    }
    const { base, offset, sizes, strides } = assemble(type, names);
    const loops = sizes.map((size, dim) => `for (int64_t i${dim} = 0; i${dim} < ${size}; i${dim}++) `);
    const indices = sizes.map((_, dim) => `i${dim}`);
    const element = `&${base}[${dot(offset, indices, strides)}]`;
    this.parts.see_results.push(loops.join("") + this.see(label, element, scalarsIn(type.element), type.element));
    return names;
  }

  private see(label: string, address: string, count: bigint | number | string, type: Type): string {
    return `lw_see(${this.outputs.push(label) - 1}, (const void *)${address}, ${count}, ${typeCode(type)});`;
  }
}

/** Starting the threads is no part of a call's time. */
const COUNT_THREADS = ["int count = 0;", "#pragma omp parallel reduction(+ : count)", "count++;", "return count;"];

/** All that the driver calls. */
export function callbacksOf({ data, ...callbacks }: Parts, call: readonly string[], isThreaded: boolean): string {
  const define = (head: string, lines: readonly string[]): string => `${[`${head}(void) {`, ...lines].join("\n  ")}\n}`;
  const functions = [
    ...Object.entries({ ...callbacks, call }).map(([name, lines]) => define(`void lw_${name}`, lines)),
    define("int lw_threads", isThreaded ? COUNT_THREADS : ["return 1;"]),
  ];
  return `${[INTERFACE, ...data, ...functions].join("\n")}\n`;
}

/** `globals` names those that are compared, since a pass may add its own. */
export function programOf(file: CFile, entry: Op, args: readonly Argument[], globals: ReadonlySet<string>): Program {
  const harness = new Harness(file.prelude);
  const passed = args.flatMap((arg, position) => harness.argument(arg, position));
  for (const [op, name] of file.names) {
    const isMutable = op.name === "memref.global" && !op.attributes.has("constant") && !isExternal(op);
    if (isMutable && globals.has(symbolName(op))) harness.global(op, name);
  }
  const received = signatureOf(entry.attributes).results.flatMap((type, position) => harness.result(type, position));
  if (received.length > 1) passed.push(...received.map((name) => `&${name}`));
  const isThreaded = /^\s*#pragma omp/m.test(file.text);
  const call = [
    // Through a volatile pointer, the compiler cannot fit the function to these arguments.
    `__typeof__(${file.names.get(entry)}) *volatile lw_entry = ${file.names.get(entry)};`,
    `${received.length === 1 ? `${received[0]} = ` : ""}lw_entry(${passed.join(", ")});`,
  ];
  return {
    text: `${file.text}\n${callbacksOf(harness.parts, call, isThreaded)}`,
    isThreaded,
    outputs: harness.outputs,
    // MLIR's ops set no errno and raise no trap. A compiler that kept both would leave loops scalar that LLVM does not.
    flags: ["-fno-math-errno", "-fno-trapping-math"],
  };
}
