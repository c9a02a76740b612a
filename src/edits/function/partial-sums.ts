/**
 * Keeps a total in each lane of a vector. The loop as it was runs what whole vectors leave over.
 *
 *     for j in [0, 10) { s += A[j] }      v = 0; for j in [0, 8) step 4 { v += A[j..] }; s += v[0] + v[2] + (v[1] + v[3])
 *                                         for j in [8, 10) { s += A[j] }
 */
import { integers } from "../../ir/attributes.js";
import { affineFor, affineIf, affineLoad, affineStore, madeFrom, makeOp, region } from "../../ir/build.js";
import { fastmathOf, fastmathWith } from "../../ir/dialects/parts.js";
import { opWith, type Op, type Type, type Value } from "../../ir/ir.js";
import { bodyOf, copyOf } from "../../ir/ops.js";
import { add, offset, subtract, type Linear } from "../../presburger/linear.js";
import { elementOf, isAffineAccess } from "../../region/accesses.js";
import { initialValues } from "../../region/extract.js";
import { carriedBy, computationOf } from "../../region/function/computation.js";
import type { Counter, Sites } from "../../region/function/sites.js";
import { applyForms } from "../../region/maps.js";
import { reading } from "../storage/editor.js";
import { Constants } from "./constants.js";
import { Patch } from "./patch.js";

/** For each kind of total, the op that combines two, and the value that changes none. */
const COMBINERS: Readonly<Record<string, readonly [name: string, identity: number]>> = {
  sum: ["arith.addf", -0],
  product: ["arith.mulf", 1],
  min: ["arith.minimumf", Infinity],
  max: ["arith.maximumf", -Infinity],
  "min of numbers": ["arith.minnumf", NaN],
  "max of numbers": ["arith.maxnumf", NaN],
};

/** A row of `row_total`. */
export interface Total {
  readonly start: number;
  readonly end: number;
  readonly kind: string;
}

export interface Row {
  readonly loop: Counter;
  readonly lanes: bigint;
  readonly totals: readonly Total[];
}

export function partialSums(sites: Sites, rows: readonly Row[]): Op {
  const patch = new Patch(sites);
  for (const row of rows) patch.replace(row.loop.site, () => new RowWriter(sites, row).write());
  return patch.apply();
}

/** A partial total may start as an infinity or a NaN, of which such flags would make poison. */
function forAllValues(op: Op): Op {
  const flags = fastmathOf(op).filter((flag) => flag !== "nnan" && flag !== "ninf");
  const others = [...op.attributes].filter(([name]) => name !== "fastmath");
  return opWith(op, { attributes: new Map([...others, ...Object.entries(fastmathWith(flags))]) });
}

class RowWriter {
  private ops: Op[] = [];
  private readonly source: Op;

  constructor(
    private readonly sites: Sites,
    private readonly row: Row,
  ) {
    this.source = row.loop.op;
  }

  write(): Op[] {
    const { source, sites, row } = this;
    const [{ space }, { loop, lanes }] = [sites, row];
    const [[first], [end]] = [loop.lower, loop.upper];
    const length = subtract(end, first);
    const isKnown = length.terms.size === 0;
    if (isKnown && length.constant < lanes) return [source];
    const middle = add(first, space.divide(length, lanes), lanes);

    const [whole, totals] = this.block(() => this.wholeVectors(first, middle));
    const rest = (initial: readonly Value[]): Op => {
      const lower = applyForms(space, isKnown ? [middle] : [first, middle]);
      const range = { lower, upper: applyForms(space, [end]), step: 1n };
      return opWith(madeFrom(source, affineFor(range, source.regions[0], initial)), { results: source.results });
    };
    if (isKnown && length.constant % lanes === 0n) {
      const renamed = new Map(totals.map((total, at) => [total, source.results[at]]));
      return whole.map((op) => opWith(op, { results: op.results.map((result) => renamed.get(result) ?? result) }));
    }
    if (isKnown) return [...whole, rest(totals)];
    // An empty row does not touch its total.
    const initial = initialValues(source);
    const guard: Op = opWith(madeFrom(source, affineIf(applyForms(space, [offset(length, -lanes)]), [false], [], [])), {
      regions: [region([], whole, totals), initial.length > 0 ? region([], [], initial) : { blocks: [] }],
      results: source.results.map(copyOf),
    });
    return [guard, rest(guard.results)];
  }

  /** Gives the new values of the `iter_args`. */
  private wholeVectors(first: Linear, end: Linear): Value[] {
    const { source, sites, row } = this;
    const { ops } = computationOf(source);
    // The `iter_args` in their order, and then the totals in memory.
    const totals = row.totals.toSorted((a, b) => (a.start < 0 && b.start < 0 ? b.start - a.start : a.start - b.start));
    const starts = totals.map(({ start }) => (start < 0 ? carriedBy(source)[-1 - start] : ops[start].results[0]));
    const constants = new Constants();
    const identities = totals.map(({ kind }, at) => constants.real(COMBINERS[kind][1], starts[at].type as Type));
    for (const op of constants.ops) this.emit(op);
    const initial = identities.map((value) => this.spread(value));

    const counter = copyOf(row.loop.value);
    const args = initial.map(({ type }): Value => ({ name: "partial", type }));
    const values = new Map([[row.loop.value, counter], ...starts.map((start, at) => [start, args[at]] as const)]);
    const skipped = new Set(totals.flatMap(({ start, end: last }) => [ops[start], ops[last]]));
    const [body] = this.block(() => {
      for (const op of bodyOf(source).ops.slice(0, -1)) if (!skipped.has(op)) this.widen(op, values);
    });
    const ends = totals.map(({ start, end: last }) => ops[last].operands[start < 0 ? -1 - start : 0]);
    const range = { lower: applyForms(sites.space, [first]), upper: applyForms(sites.space, [end]), step: row.lanes };
    const yielded = ends.map((value) => values.get(value) ?? value);
    const loop = affineFor(range, region([counter, ...args], body, yielded), initial);
    this.emit(loop);

    return totals.flatMap(({ start, kind }, at) => {
      const [name] = COMBINERS[kind];
      const found = this.combined(loop.results[at], name, starts[at].type as Type);
      const added = (before: Value): Value => this.emit(makeOp(name, [before, found], [found.type]));
      if (start < 0) return added(initialValues(source)[-1 - start]);
      const { memref, forms } = elementOf(ops[start], sites.space);
      const element = applyForms(sites.space, forms);
      this.emit(affineStore(added(this.emit(affineLoad(memref, element))), memref, element));
      return [];
    });
  }

  /** What is the same in all lanes stays a scalar. */
  private widen(op: Op, values: Map<Value, Value>): void {
    const { space } = this.sites;
    const valueOf = (value: Value): Value => values.get(value) ?? value;
    if (isAffineAccess(op)) {
      const { memref, forms } = elementOf(op, space);
      const element = applyForms(space, forms, valueOf);
      const moves = space.variation(forms).loops.includes(this.row.loop.variable);
      const made =
        op.results.length > 0
          ? affineLoad(memref, element, moves ? this.vectorOf(op.results[0]) : undefined)
          : affineStore(this.spread(valueOf(op.operands[0])), memref, element, "affine.vector_store");
      this.ops.push(madeFrom(op, made));
      if (op.results.length > 0) values.set(op.results[0], made.results[0]);
    } else if (op.name !== "affine.apply") {
      const { operands } = reading(op, values);
      const isWide = operands.some(({ type }) => type?.kind === "vector");
      const results = op.results.map((old) => (isWide ? { name: old.name, type: this.vectorOf(old) } : copyOf(old)));
      const spread = isWide ? operands.map((each) => this.spread(each)) : operands;
      this.ops.push(opWith(forAllValues(op), { operands: spread, results }));
      op.results.forEach((old, at) => values.set(old, results[at]));
    }
  }

  /** Half by half, so that every compiler gives the same bits. */
  private combined(vector: Value, name: string, element: Type): Value {
    for (let lanes = Number(this.row.lanes) / 2; lanes > 1; lanes /= 2) {
      const type: Type = { kind: "vector", shape: [BigInt(lanes)], element };
      const halves = [0, lanes].map((from) => {
        const mask = integers(Array.from({ length: lanes }, (_, lane) => from + lane));
        return this.emit(makeOp("vector.shuffle", [vector, vector], [type], { mask }));
      });
      vector = this.emit(makeOp(name, halves, [type]));
    }
    const pair = [0, 1].map((lane) =>
      this.emit(makeOp("vector.extract", [vector], [element], { static_position: integers([lane]) })),
    );
    return this.emit(makeOp(name, pair, [element]));
  }

  private spread(value: Value): Value {
    return value.type?.kind === "vector"
      ? value
      : this.emit(makeOp("vector.broadcast", [value], [this.vectorOf(value)]));
  }

  private vectorOf({ type }: Value): Type | undefined {
    return type && { kind: "vector", shape: [this.row.lanes], element: type };
  }

  private emit(op: Op): Value {
    this.ops.push(madeFrom(this.source, op));
    return op.results[0];
  }

  private block<T>(write: () => T): [Op[], T] {
    const outside = this.ops;
    const inside = (this.ops = []);
    const result = write();
    this.ops = outside;
    return [inside, result];
  }
}
