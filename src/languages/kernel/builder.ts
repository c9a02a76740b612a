/** Collects the nodes of a region, and knows the iterations in which the next one runs. */
import { integer, number } from "../../ir/attributes.js";
import { makeOp } from "../../ir/build.js";
import { opWith, type Attribute, type Op, type Span, type Type, type Value } from "../../ir/ir.js";
import { INDEX } from "../../ir/types.js";
import { Atoms } from "./atoms.js";
import { constantOf, type Form } from "./forms.js";
import type { Given } from "./given.js";
import type { Access, Domain, Need } from "./needs.js";
import type { Node } from "./nodes.js";
import { unfit } from "./unfit.js";

/** Each level of loops reads its body twice, so the steps of reading are limited. */
const MOST_STEPS = 200_000;

/** A value of the program that the region takes as an argument. */
export interface Input {
  readonly value: Value;
  readonly given: Given;
  readonly needs: readonly Need[];
}

export class Builder {
  readonly inputs = new Map<string, Input>();
  /** They stand at the top of the function. */
  readonly constants = new Map<string, Op>();
  nodes: Node[] = [];
  domain: Domain = { cases: [[]], isGuarded: false };
  span: Span = { start: 0, end: 0 };
  private steps = 0;

  constructor(readonly atoms = new Atoms()) {}

  step(): void {
    if (++this.steps > MOST_STEPS) unfit("it is too large to analyze", "split it into smaller nests");
  }

  add(node: Node): void {
    this.step();
    this.nodes.push(node);
  }

  op(name: string, operands: readonly Value[], type: Type, attributes: Record<string, Attribute> = {}): Value {
    const op = makeOp(name, operands, [type], attributes);
    this.add({ kind: "op", op, span: this.span });
    return op.results[0];
  }

  select(condition: Value, then: Value, otherwise: Value, result: Value): void {
    const op = opWith(makeOp("arith.select", [condition, then, otherwise]), { results: [result] });
    this.add({ kind: "op", op, span: this.span });
  }

  constant(value: bigint | number, type: Type): Value {
    const attribute =
      type.kind === "float" ? floatAttribute(Number(value), type) : integerAttribute(BigInt(value), type);
    const key = `${"name" in type ? type.name : ""} ${attribute.kind === "float" ? attribute.text : BigInt(value)}`;
    const op = this.constants.get(key) ?? makeOp("arith.constant", [], [type], { value: attribute });
    this.constants.set(key, op);
    return op.results[0];
  }

  isConstant(value: Value): boolean {
    return [...this.constants.values()].some(({ results }) => results[0] === value);
  }

  input(name: string, type: Type, given: Given, needs: readonly Need[] = []): Value {
    const input = this.inputs.get(given.key) ?? { value: { name, type }, given, needs };
    this.inputs.set(given.key, input);
    return input.value;
  }

  /** The low bits of a form. */
  valueOf(form: Form, needs: readonly Need[], type: Type): Value {
    const known = constantOf(form);
    if (known !== undefined && needs.length === 0) return this.constant(known, type);
    const result: Value = { type: INDEX };
    this.add({ kind: "index", form, needs, result, span: this.span });
    return this.op("arith.index_cast", [result], type);
  }

  load(access: Access): Value {
    const result: Value = { type: access.element };
    this.add({ kind: "load", access, result, span: this.span });
    return result;
  }

  store(access: Access, value: Value): void {
    this.add({ kind: "store", access, value, span: this.span });
  }

  /** That the form is at least zero, in each iteration that gets here. */
  holds(form: Form, claim: string): Need[] {
    return (constantOf(form) ?? -1n) >= 0n ? [] : [{ kind: "holds", form, domain: this.domain, claim }];
  }

  /** The nodes that `write` adds are not added here, but returned. */
  aside<T>(domain: Domain, write: () => T): { nodes: Node[]; result: T } {
    const outer = { nodes: this.nodes, domain: this.domain, span: this.span };
    Object.assign(this, { nodes: [], domain });
    try {
      return { result: write(), nodes: this.nodes };
    } finally {
      Object.assign(this, outer);
    }
  }
}

/** A literal's value in 32 bits. Nothing, if it is halfway between two floats, since it may have been rounded to there. */
export function singleOf(value: number): number | undefined {
  const [nearest, other] = [Math.fround(value), 2 * value - Math.fround(value)];
  return nearest !== value && Number.isFinite(nearest) && Math.fround(other) === other ? undefined : nearest;
}

function integerAttribute(value: bigint, type: Type): Attribute {
  const bits = "bits" in type ? type.bits : 64;
  return integer(bits === 1 ? value : BigInt.asIntN(bits, value), type);
}

function floatAttribute(value: number, type: Type & { bits: number }): Attribute {
  const view = new DataView(new ArrayBuffer(8));
  if (type.bits === 32) view.setFloat32(4, value);
  else view.setFloat64(0, value);
  return number(`0x${view.getBigUint64(0).toString(16)}`, type);
}
