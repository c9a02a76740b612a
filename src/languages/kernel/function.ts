/** Writes the nodes of a region as a `func.func` of the affine dialect. */
import { combine, constant } from "../../ir/affine.js";
import { integer } from "../../ir/attributes.js";
import { affineApply, affineFor, affineIf, affineLoad, affineStore, allocation, deallocation } from "../../ir/build.js";
import { makeOp, region, type Applied } from "../../ir/build.js";
import { opWith, type AffineExpr, type MemrefType, type Op, type Region, type Span, type Value } from "../../ir/ir.js";
import { INDEX } from "../../ir/types.js";
import { abs } from "../../presburger/integers.js";
import { variablesOf } from "../../presburger/polynomial.js";
import type { Atom, Atoms } from "./atoms.js";
import { isOwned, type Buffer } from "./buffers.js";
import type { Builder } from "./builder.js";
import { fixed, ONE, scaled, shifted, sum, term, ZERO, type Form } from "./forms.js";
import type { Access } from "./needs.js";
import type { Node } from "./nodes.js";
import { unfit } from "./unfit.js";

export class FunctionWriter {
  /** The atoms that the ops read, and that do not vary. */
  readonly symbols = new Set<Atom>();
  private readonly atoms: Atoms;
  private readonly places = new Map<Access, { buffer: Value; subscripts: readonly Form[] }>();
  private readonly indices = new Map<Value, Value>();

  constructor(
    private readonly builder: Builder,
    private readonly buffers: readonly Buffer[],
  ) {
    this.atoms = builder.atoms;
    for (const { value, subscripts } of buffers)
      for (const [access, forms] of subscripts) this.places.set(access, { buffer: value, subscripts: forms });
  }

  /** With the temporaries that the region owns around them. */
  body(nodes: readonly Node[], span: Span): Op[] {
    const owned = this.buffers.filter(({ base }) => isOwned(base));
    const placed = (op: Op): Op => opWith(op, { span: { start: span.start - 1, end: span.start } });
    const before = owned.flatMap((buffer) => this.allocate(buffer)).map(placed);
    return [...before, ...this.ops(nodes), ...owned.map(({ value }) => placed(deallocation(value)))];
  }

  private allocate({ base, value, element, dimensions }: Buffer): Op[] {
    const { shape } = value.type as MemrefType;
    const sizes = shape.map((size, dim) =>
      size
        ? fixed(size)
        : term(
            this.atoms.named(
              this.atoms.computed("max", [shifted(dimensions[dim].high, 1n), ONE]),
              `${base.name}_size${dim}`,
            ).id,
          ),
    );
    const open = sizes.flatMap((size, dim) => (shape[dim] ? [] : this.apply([size]).operands));
    const made = opWith(allocation(base.name, element, shape, open), { results: [value] });
    if (base.kind !== "zeros") return [made];
    const counters = sizes.map((_, dim) => this.atoms.add(`${base.name}_${dim}`, { kind: "counter" }));
    const store = affineStore(this.builder.constant(0, element), value, this.apply(counters.map(({ id }) => term(id))));
    const fill = counters.reduceRight(
      (inner, counter, dim) =>
        affineFor(
          { lower: this.apply([ZERO]), upper: this.apply([sizes[dim]]), step: 1n },
          region([counter.value], [inner]),
        ),
      store,
    );
    return [made, fill];
  }

  private ops(nodes: readonly Node[]): Op[] {
    return nodes.flatMap((node) => this.opsOf(node).map((op) => opWith(op, { span: node.span })));
  }

  private opsOf(node: Node): Op[] {
    switch (node.kind) {
      case "op":
        return [opWith(node.op, { operands: node.op.operands.map((value) => this.indices.get(value) ?? value) })];
      case "index": {
        const ops: Op[] = [];
        this.indices.set(node.result, this.index(node.form, ops));
        return ops;
      }
      case "load":
      case "store": {
        const { buffer, subscripts } = this.places.get(node.access) as { buffer: Value; subscripts: Form[] };
        const at = this.apply(subscripts);
        return [
          node.kind === "load"
            ? opWith(affineLoad(buffer, at), { results: [node.result] })
            : affineStore(node.value, buffer, at),
        ];
      }
      case "loop": {
        const { counter, bounds, carried } = node;
        const side = (sign: bigint): Applied => {
          const own = bounds.filter((form) => (form.get(counter.id) ?? 0n) * sign > 0n);
          return this.apply(
            own.map((form) => {
              const factor = form.get(counter.id) as bigint;
              const most = this.atoms.computed("floor", [sum(form, term(counter.id), -factor), fixed(abs(factor))]);
              return sign > 0n ? scaled(most, -1n) : shifted(most, 1n);
            }),
          );
        };
        const nexts = carried.map(({ next }) => next);
        const yielded = opWith(makeOp("affine.yield", nexts), { span: node.body.at(-1)?.span });
        const body = {
          blocks: [
            { args: [counter.value, ...carried.map(({ inside }) => inside)], ops: [...this.ops(node.body), yielded] },
          ],
        };
        const loop = affineFor(
          { lower: side(1n), upper: side(-1n), step: 1n },
          body,
          carried.map(({ initial }) => initial),
        );
        return [opWith(loop, { results: carried.map(({ result }) => result) })];
      }
      case "if": {
        const { guard, merged } = node;
        const [then, otherwise] = [this.ops(node.then), this.ops(node.otherwise)];
        if (guard) {
          const [first, second] = guard.isSwapped ? [otherwise, then] : [then, otherwise];
          return [
            affineIf(
              this.apply(guard.forms),
              guard.forms.map(() => false),
              first,
              second,
            ),
          ];
        }
        const branch = (ops: readonly Op[], side: "then" | "otherwise"): Region => {
          const yielded = makeOp(
            "scf.yield",
            merged.map((each) => each[side]),
          );
          return {
            blocks: side === "then" || ops.length + merged.length > 0 ? [{ args: [], ops: [...ops, yielded] }] : [],
          };
        };
        const regions = [branch(then, "then"), branch(otherwise, "otherwise")];
        return [opWith(makeOp("scf.if", [node.condition]), { regions, results: merged.map(({ result }) => result) })];
      }
    }
  }

  /** The form need not be affine. */
  private index(form: Form, ops: Op[]): Value {
    const add = (op: Op): Value => ops[ops.push(op) - 1].results[0];
    const linear = this.atoms.linear(form);
    if (linear) {
      const applied = this.apply([linear]);
      const { kind } = applied.map.results[0];
      return kind === "dim" || kind === "symbol" ? applied.operands[0] : add(affineApply(applied));
    }
    const fold = (name: string, values: readonly Value[]): Value =>
      values.reduce((a, b) => add(makeOp(name, [a, b], [INDEX])));
    const ofAtom = (id: string): Value => {
      const { meaning } = this.atoms.get(id);
      if (meaning.kind !== "computed" || this.atoms.linear(term(id))) return this.index(term(id), ops);
      return fold(
        `arith.${meaning.operator}si`,
        meaning.operands.map((operand) => this.index(operand, ops)),
      );
    };
    const terms = [...form].map(([monomial, factor]) => {
      const scale =
        factor === 1n && monomial
          ? []
          : [add(makeOp("arith.constant", [], [INDEX], { value: integer(factor, INDEX) }))];
      return fold("arith.muli", [...variablesOf(monomial).map(ofAtom), ...scale]);
    });
    return fold("arith.addi", terms);
  }

  private apply(forms: readonly Form[]): Applied {
    const [dims, symbols]: Value[][] = [[], []];
    const ofAtom = (atom: Atom): AffineExpr => {
      const { meaning, varies, value } = atom;
      const isDivision = meaning.kind === "computed" && meaning.operator === "floor";
      // A division by a constant stays in the map, where the optimizer knows what it means.
      if (isDivision) return combine("floordiv", ofForm(meaning.operands[0]), ofForm(meaning.operands[1]));
      if (!varies) this.symbols.add(atom);
      const list = varies ? dims : symbols;
      return {
        kind: varies ? "dim" : "symbol",
        position: list.includes(value) ? list.indexOf(value) : list.push(value) - 1,
      };
    };
    const ofForm = (form: Form): AffineExpr => {
      const linear = this.atoms.linear(form) ?? unfit(`${this.atoms.describe(form)} is not affine in the counters`);
      return [...linear].reduce(
        (all, [id, factor]) =>
          combine("add", all, id ? combine("mul", ofAtom(this.atoms.get(id)), constant(factor)) : constant(factor)),
        constant(0n),
      );
    };
    const results = forms.map(ofForm);
    return { map: { dims: dims.length, symbols: symbols.length, results }, operands: [...dims, ...symbols] };
  }
}

export function functionOf(
  name: string,
  args: readonly Value[],
  ops: readonly Op[],
  results: readonly Value[],
  span: Span,
): Op {
  const [inputs, outputs] = [args, results].map((values) => values.flatMap(({ type }) => type ?? []));
  const op = makeOp("func.func", [], [], {
    sym_name: { kind: "string", value: name },
    function_type: { kind: "type", type: { kind: "function", inputs, results: outputs } },
  });
  const regions = [{ blocks: [{ args, ops: [...ops, makeOp("func.return", results)] }] }];
  return opWith(op, { regions, span: { start: span.start - 2, end: span.end } });
}

export function moduleOf(functions: readonly Op[]): Op {
  return opWith(makeOp("builtin.module", []), { regions: [{ blocks: [{ args: [], ops: functions }] }] });
}
