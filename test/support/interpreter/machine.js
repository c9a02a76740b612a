/**
 * The state of one run, and the compiler of functions. Each SSA value has a slot in its function's frame, an array.
 * An op compiles, by `OPS[name](op, scope)`, to a step: a function that reads and writes a frame.
 */
import { ARITHMETIC_OPS } from "./arithmetic.js";
import { CONTROL_OPS } from "./control.js";
import { Fault } from "./fault.js";
import { MEMORY_OPS } from "./memory.js";
import { VECTOR_OPS } from "./vectors.js";
import { VIEW_OPS } from "./views.js";

const OPS = { ...ARITHMETIC_OPS, ...CONTROL_OPS, ...MEMORY_OPS, ...VECTOR_OPS, ...VIEW_OPS };

export class Machine {
  /** The live buffers from memref.alloc, and those from memref.alloca, oldest first. */
  heap = new Set();
  stack = [];
  globals = new Map();
  callerLoops = [];
  #functions = new Map();

  constructor(unit, options) {
    this.unit = unit;
    this.options = options;
    this.iterationsLeft = options.maxIterations ?? 1e9;
    const ops = unit.module.regions[0].blocks[0]?.ops ?? [];
    this.symbols = new Map(ops.map((op) => [op.attributes.get("sym_name")?.value, op]));
  }

  /** `{type, parameters, invoke(values)}` */
  functionNamed(name) {
    if (!this.#functions.has(name)) {
      const op = this.symbols.get(name);
      if (!op?.regions[0]?.blocks.length) throw new Error(`the module defines no function @${name}`);
      const scope = new Scope(this);
      const body = scope.region(op.regions[0]);
      this.#functions.set(name, {
        type: op.attributes.get("function_type").type,
        parameters: op.regions[0].blocks[0].args,
        invoke: (values) => this.withStackScope(() => body(scope.newFrame(), values)),
      });
    }
    return this.#functions.get(name);
  }

  /** Runs `action`, and frees what it put on the stack. */
  withStackScope(action) {
    const depth = this.stack.length;
    const results = action();
    for (const buffer of this.stack.splice(depth)) buffer.live = false;
    return results;
  }
}

/** What the ops of one function are compiled in. */
class Scope {
  #slots = new Map();
  #visible = new Set();
  #loops = [];

  constructor(machine) {
    this.machine = machine;
  }

  slot(value) {
    if (!this.#slots.has(value)) this.#slots.set(value, this.#slots.size);
    return this.#slots.get(value);
  }

  slots(values) {
    return values.map((value) => this.slot(value));
  }

  newFrame() {
    return new Array(this.#slots.size).fill(undefined);
  }

  /** The step that sets an op's result to `compute(frame)`. */
  define(op, compute) {
    const slot = this.slot(op.results[0]);
    return (frame) => (frame[slot] = compute(frame));
  }

  defineAll(op, compute) {
    const slots = this.slots(op.results);
    return (frame) => assign(frame, slots, compute(frame));
  }

  /** A function that takes a frame and a region's arguments, runs it, and returns its terminator's operands. */
  region({ blocks }) {
    if (blocks.length === 0) return () => [];
    if (blocks.length > 1) throw new Error("the interpreter cannot run a region of several blocks");
    const [{ args, ops }] = blocks;
    for (const arg of args) this.#visible.add(arg);
    const steps = ops.slice(0, -1).map((op) => this.#compile(op));
    this.#checkOperands(ops.at(-1));
    for (const value of [...args, ...ops.flatMap((op) => op.results)]) this.#visible.delete(value);
    const [inputs, outputs] = [this.slots(args), this.slots(ops.at(-1).operands)];
    return (frame, values) => {
      assign(frame, inputs, values);
      for (let i = 0; i < steps.length; i++) steps[i](frame);
      return outputs.map((slot) => frame[slot]);
    };
  }

  #compile(op) {
    const compile = OPS[op.name];
    // Custom syntax that the reader does not know has no attributes, and may have its operands in another order.
    if (!compile || (op.foreign && op.operands.length > 0)) throw new Error(`the interpreter cannot run ${op.name}`);
    if (op.isAmbiguous || op.attributes.get("roundingmode")?.value) {
      throw new Error(`the interpreter cannot run ${op.name} with these attributes`);
    }
    this.#checkOperands(op);
    const step = compile(op, this);
    for (const result of op.results) this.#visible.add(result);
    return step;
  }

  /** A rewrite can misplace a definition, and the frame would then serve a stale value. */
  #checkOperands(op) {
    const stray = op.operands.find((operand) => !this.#visible.has(operand));
    if (stray) throw this.fault(op, `%${stray.name ?? "?"} is used where it is not defined`);
  }

  /** The region of a loop whose first `count` arguments are induction variables. */
  loopBody(op, count) {
    const outer = this.#loops;
    const variables = op.regions[0].blocks[0].args.slice(0, count);
    this.#loops = [...outer, ...variables.map((variable) => ({ op, variable, slot: this.slot(variable) }))];
    const body = this.region(op.regions[0]);
    this.#loops = outer;
    return body;
  }

  /** A function from a frame to the loops around the op that is being compiled. */
  enclosingLoops() {
    const loops = this.#loops;
    return (frame) => [
      ...this.machine.callerLoops,
      ...loops.map(({ op, variable, slot }) => ({ op, variable, value: frame[slot] })),
    ];
  }

  tracer(op) {
    const [{ onAccess }, loopsIn] = [this.machine.options, this.enclosingLoops()];
    return onAccess && ((frame, touch) => onAccess({ op, ...touch, loops: loopsIn(frame) }));
  }

  countIteration(op) {
    if (--this.machine.iterationsLeft < 0) throw this.fault(op, "the program has used up its iterations");
  }

  fault(op, message) {
    const line = op.span && this.machine.unit.source.text.slice(0, op.span.start).split("\n").length;
    return new Fault(`${op.name}${line ? ` at line ${line}` : ""}: ${message}`);
  }
}

function assign(frame, slots, values) {
  for (let i = 0; i < slots.length; i++) frame[slots[i]] = values[i];
}
