/**
 * Cuts wide vectors into parts of one register each, in two kinds of function. One has a loop that carries such a vector,
 * which gcc would keep in memory. The other has a `math.fma` of vectors: C has no operator for that op, and a compiler's
 * own functions for it take one register.
 */
import { integers } from "../ir/attributes.js";
import { madeFrom, makeOp } from "../ir/build.js";
import { blockWith, opWith, type Block, type Op, type Type, type Value } from "../ir/ir.js";
import { integersOf, isScalar, mapOf, memrefOf, replaceInside, walk } from "../ir/ops.js";
import { elementOf, I32 } from "../ir/types.js";
import { widthOf } from "./prelude.js";

export function inRegisters(op: Op, registerBytes: number): Op {
  if (op.name !== "func.func") return replaceInside(op, (inner) => [inRegisters(inner, registerBytes)]);
  let [widest, isStructured] = [0, true];
  walk(op, ({ name, results, regions }) => {
    for (const result of results) {
      const bytes = result.type?.kind === "vector" ? widthOf(result.type.element) : 0;
      const isCarriedWide = name === "affine.for" && bytes * lengthOf(result) > registerBytes;
      if (isCarriedWide || name === "math.fma") widest = Math.max(widest, bytes);
    }
    isStructured &&= regions.every(({ blocks }) => blocks.length <= 1);
  });
  const lanes = registerBytes / widest;
  return isStructured && Number.isInteger(lanes) && lanes > 1 ? new Cutter(lanes).inside(op) : op;
}

const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

function lengthOf({ type }: Value): number {
  return type?.kind === "vector" && type.shape.length === 1 ? Number(type.shape[0]) : 0;
}

class Cutter {
  private readonly cut = new Map<Value, readonly Value[]>();
  private ops: Op[] = [];

  constructor(private readonly lanes: number) {}

  inside(op: Op): Op {
    return opWith(op, {
      regions: op.regions.map(({ blocks }) => ({ blocks: blocks.map((each) => this.block(each, op)) })),
    });
  }

  private block(block: Block, owner: Op): Block {
    const [outside, isLoop] = [this.ops, owner.name === "affine.for"];
    const args = isLoop ? block.args.flatMap((arg) => this.define(arg)) : block.args;
    const ops: Op[] = [];
    for (const op of block.ops) {
      this.ops = [];
      if (isLoop && op.name === "affine.yield") this.ops.push(opWith(op, { operands: this.allParts(op.operands) }));
      else this.write(op);
      ops.push(...this.ops.map((made) => (made.span ? made : madeFrom(op, made))));
    }
    this.ops = outside;
    return blockWith(block, { args, ops });
  }

  private write(op: Op): void {
    const { name, operands, results } = op;
    if (name === "affine.for") {
      const [lower, upper] = integersOf(op, "operandSegmentSizes").map(Number);
      const all = this.allParts(operands);
      const sizes = integers([lower, upper, all.length - lower - upper], I32);
      const attributes = new Map([...op.attributes, ["operandSegmentSizes", sizes]]);
      const loop = this.inside(op);
      return void this.ops.push({
        ...loop,
        attributes,
        operands: all,
        results: results.flatMap((each) => this.define(each)),
      });
    }
    if (op.foreign || ![...operands, ...results].some((value) => this.isWide(value))) return this.keep(op);
    const [position = -1n] = name === "vector.extract" ? integersOf(op, "static_position") : [];
    if (position >= 0n && position < lengthOf(operands[0]))
      return void this.extract(operands[0], Number(position), results[0]);
    if (name === "vector.from_elements") return this.assemble(results[0], (lane) => operands[lane]);
    if (name === "vector.broadcast" && operands[0].type?.kind !== "vector")
      return void this.ops.push(...this.define(results[0]).map((part) => opWith(op, { results: [part] })));
    if (name === "vector.shuffle") {
      const [mask, first] = [integersOf(op, "mask").map((lane) => Math.max(0, Number(lane))), lengthOf(operands[0])];
      return this.assemble(results[0], (at) =>
        mask[at] < first ? this.extract(operands[0], mask[at]) : this.extract(operands[1], mask[at] - first),
      );
    }
    const isAccess = name === "affine.vector_load" || name === "affine.vector_store";
    const isPlainAccess =
      isAccess &&
      mapOf(op, "map").results.length > 0 &&
      isScalar({ type: memrefOf(operands[1 - results.length])?.element });
    if (!isPlainAccess && !/^(arith\.(?!constant)|math\.)/.test(name)) return this.keep(op);
    const [given, made] = [operands.map((each) => this.partsOf(each)), results.map((each) => this.define(each))];
    for (const part of upTo(Math.max(...[...given, ...made].map(({ length }) => length)))) {
      const pick = (parts: readonly Value[]): Value => parts[part % parts.length];
      this.ops.push({
        ...(isAccess ? shifted(op, part * this.lanes) : op),
        operands: given.map(pick),
        results: made.map(pick),
      });
    }
  }

  /** The op takes and gives whole vectors. */
  private keep(op: Op): void {
    const operands = op.operands.map((value) =>
      this.cut.has(value) ? this.gather({ type: value.type }, (lane) => this.extract(value, lane)) : value,
    );
    const made = this.inside(opWith(op, { operands }));
    this.ops.push(made);
  }

  private isWide(value: Value): boolean {
    return lengthOf(value) > this.lanes && lengthOf(value) % this.lanes === 0;
  }

  private newParts(value: Value): Value[] {
    const type: Type = { kind: "vector", shape: [BigInt(this.lanes)], element: elementOf(value.type as Type) };
    return upTo(lengthOf(value) / this.lanes).map(() => ({ name: value.name, type }));
  }

  private define(value: Value): readonly Value[] {
    if (this.isWide(value)) this.cut.set(value, this.newParts(value));
    return this.cut.get(value) ?? [value];
  }

  private partsOf(value: Value): readonly Value[] {
    if (!this.isWide(value)) return [value];
    return this.cut.get(value) ?? this.filled(this.newParts(value), (lane) => this.extract(value, lane));
  }

  private allParts(values: readonly Value[]): Value[] {
    return values.flatMap((value) => this.partsOf(value));
  }

  private assemble(result: Value, lane: (index: number) => Value): void {
    this.filled(this.define(result), lane);
  }

  private filled(parts: readonly Value[], lane: (index: number) => Value): Value[] {
    return parts.map((part, at) => this.gather(part, (index) => lane(at * this.lanes + index)));
  }

  private gather(result: Value, lane: (index: number) => Value): Value {
    const elements = upTo(lengthOf(result)).map(lane);
    this.ops.push(opWith(makeOp("vector.from_elements", elements), { results: [result] }));
    return result;
  }

  private extract(vector: Value, lane: number, result: Value = { type: elementOf(vector.type as Type) }): Value {
    const part = this.cut.get(vector)?.[Math.floor(lane / this.lanes)];
    const attributes = { static_position: integers([part ? lane % this.lanes : lane]) };
    this.ops.push(opWith(makeOp("vector.extract", [part ?? vector], [], attributes), { results: [result] }));
    return result;
  }
}

/** A vector's load or store, so many elements on. */
function shifted(op: Op, elements: number): Op {
  const map = mapOf(op, "map");
  const right = { kind: "constant", value: BigInt(elements) } as const;
  const results = map.results.map((left, dim) =>
    elements > 0 && dim === map.results.length - 1 ? ({ kind: "add", left, right } as const) : left,
  );
  return opWith(op, { attributes: new Map([...op.attributes, ["map", { kind: "map", map: { ...map, results } }]]) });
}
