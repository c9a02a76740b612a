/** Writes the body of one function: lines, fresh names, constants, and indices in affine or arith form. */
import { partsOf } from "./indices.js";

export const TABLE_TYPE = "memref<16xi32>";

const ARITHMETIC = { "+": "addi", "*": "muli", floordiv: "floordivsi", ceildiv: "ceildivsi" };

export class Writer {
  #lines = [];
  #constants = new Map();
  #count = 0;
  #indent = "  ";
  /** The loops whose variables affine ops may use. */
  affineLoops = new Set();

  constructor({ symbols, lowered }) {
    this.symbols = symbols;
    this.lowered = lowered;
  }

  text() {
    const constants = [...this.#constants].map(([literal, name]) => `  ${name} = arith.constant ${literal}`);
    return [...constants, ...this.#lines].join("\n");
  }

  line(text) {
    this.#lines.push(this.#indent + text);
  }

  indented(write) {
    this.#indent += "  ";
    write();
    this.#indent = this.#indent.slice(2);
  }

  fresh() {
    return `%${this.#count++}`;
  }

  /** Writes an op and returns its result. */
  value(op) {
    const name = this.fresh();
    this.line(`${name} = ${op}`);
    return name;
  }

  constant(number, type) {
    const digits = /^f|xf/.test(type) ? number.toFixed(6) : number;
    const literal = `${type.startsWith("vector") ? `dense<${digits}>` : digits} : ${type}`;
    if (!this.#constants.has(literal)) this.#constants.set(literal, `%c${this.#constants.size}`);
    return this.#constants.get(literal);
  }

  /** Whether affine ops can take these indices. */
  isAffine(indices) {
    const isSymbolic = (index) =>
      partsOf(index).every((part) => (typeof part === "string" ? part in this.symbols : part[0] !== "apply"));
    const isAllowed = (part) => {
      if (typeof part === "string") return part in this.symbols || this.affineLoops.has(part);
      return !["lookup", "arith"].includes(part[0]) && (part[0] !== "*" || isSymbolic(part[1]) || isSymbolic(part[2]));
    };
    return !this.lowered && indices.flatMap(partsOf).every(isAllowed);
  }

  /** Affine indices as the subscripts of affine.load are written. */
  inline(indices) {
    const spell = (value, isSymbol) => (isSymbol ? `symbol(${value})` : value);
    return indices.map((index) => this.#affine(index, spell)).join(", ");
  }

  /** `affine_map<...>(dims)[symbols]` */
  map(indices) {
    const { header, results, operands } = this.#abstracted(indices);
    return `affine_map<${header} -> (${results.join(", ")})>${operands}`;
  }

  set(constraints) {
    const { header, results, operands } = this.#abstracted(constraints.map(({ index }) => index));
    const tests = results.map((result, i) => `${result} ${constraints[i].equality ? "==" : ">="} 0`);
    return `affine_set<${header} : (${tests.join(", ")})>${operands}`;
  }

  #abstracted(indices) {
    const [dims, symbols] = [[], []];
    const spell = (value, isSymbol) => {
      const [list, letter] = isSymbol ? [symbols, "s"] : [dims, "d"];
      if (!list.includes(value)) list.push(value);
      return letter + list.indexOf(value);
    };
    const results = indices.map((index) => this.#affine(index, spell));
    const lists = (left, right) => `(${left.join(", ")})${right.length > 0 ? `[${right.join(", ")}]` : ""}`;
    const header = lists(
      dims.map((_, i) => `d${i}`),
      symbols.map((_, i) => `s${i}`),
    );
    return { header, results, operands: lists(dims, symbols) };
  }

  #affine(index, spell) {
    if (typeof index === "number") return String(index);
    if (typeof index === "string") return spell(`%${index}`, index in this.symbols);
    const [operator, left, right] = index;
    if (operator === "apply") return spell(this.value(`affine.apply ${this.map([left])}`), false);
    const operand = (part) => {
      const text = this.#affine(part, spell);
      return operator !== "+" && Array.isArray(part) && part[0] !== "apply" ? `(${text})` : text;
    };
    if (operator === "+" && typeof right === "number" && right < 0) return `${operand(left)} - ${-right}`;
    return `${operand(left)} ${operator} ${operand(right)}`;
  }

  /** An index as a value, computed by arith ops. */
  computed(index) {
    if (typeof index === "number") return this.constant(index, "index");
    if (typeof index === "string") return `%${index}`;
    const [operator, ...operands] = index;
    if (operator === "lookup") {
      const entry = this.value(`memref.load %table[${this.computed(["mod", operands[0], 16])}] : ${TABLE_TYPE}`);
      return this.value(`arith.index_cast ${entry} : i32 to index`);
    }
    const [left, right] = operands.map((operand) => this.computed(operand));
    if (operator === "apply" || operator === "arith") return left;
    if (operator !== "mod") return this.value(`arith.${ARITHMETIC[operator]} ${left}, ${right} : index`);
    const remainder = this.value(`arith.remsi ${left}, ${right} : index`);
    const isNegative = this.value(`arith.cmpi slt, ${remainder}, ${this.constant(0, "index")} : index`);
    const raised = this.value(`arith.addi ${remainder}, ${right} : index`);
    return this.value(`arith.select ${isNegative}, ${raised}, ${remainder} : index`);
  }

  /** The values joined by a binary arith op. */
  folded(op, values, type) {
    return values.reduce((left, right) => this.value(`arith.${op} ${left}, ${right} : ${type}`));
  }
}
