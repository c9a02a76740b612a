/** A region of a source language, ready for the passes: a function, the test before it, and how to call it. */
import type { Database } from "../../datalog/database.js";
import type { MemrefType, Op, Span, Value } from "../../ir/ir.js";
import { walk } from "../../ir/ops.js";
import { type Overlap, testFor, type Facts } from "./assumptions.js";
import type { Atoms } from "./atoms.js";
import { buffersOf, isOwned, type Buffer } from "./buffers.js";
import type { Builder } from "./builder.js";
import { shifted, term, type Form } from "./forms.js";
import { functionOf, FunctionWriter } from "./function.js";
import type { Given } from "./given.js";
import { needsIn, type Need } from "./needs.js";
import { allNodes, depthOf, pruned, type Node } from "./nodes.js";
import { Ranges } from "./ranges.js";
import type { Step } from "./test.js";
import { unfit } from "./unfit.js";

/** More buffers than this would take too many tests of overlap. */
const MOST_BUFFERS = 48;
const MOST_NODES = 6000;

/** A variable of the program that the region changes, and that is read afterwards. */
export type Result<Target> = {
  readonly target: Target;
  readonly needs: readonly Need[];
  /** Another thread may write it while the region, for lack of any need to, does not. So its old value is not stored back. */
  readonly isShared?: boolean;
} & ({ readonly value: Value } | { readonly form: Form; readonly from?: Given });

export type Argument =
  | { readonly kind: "index"; readonly form: Form }
  | { readonly kind: "input"; readonly given: Given }
  /** `sizes` and `strides` have a form for each dimension. */
  | {
      readonly kind: "buffer";
      readonly buffer: Buffer;
      readonly origin: Form;
      readonly sizes: readonly Form[];
      readonly strides: readonly Form[];
    };

export interface Kernel<Target> {
  readonly name: string;
  readonly func: Op;
  readonly atoms: Atoms;
  readonly steps: readonly Step[];
  readonly args: readonly Argument[];
  readonly buffers: readonly Buffer[];
  /** Those that have a value are the function's results, in order. */
  readonly results: readonly Result<Target>[];
  readonly facts: Facts;
  readonly overlap: Overlap;
}

export interface KernelParts<Target> {
  readonly builder: Builder;
  readonly nodes: readonly Node[];
  readonly results: readonly Result<Target>[];
  readonly needs: readonly Need[];
  readonly span: Span;
  readonly depth: number;
}

/** What the builder holds, without all that nothing needs. `needs` are for the region as a whole. */
export function kernelPartsOf<Target>(
  builder: Builder,
  results: readonly Result<Target>[],
  needs: readonly Need[],
  span: Span,
): KernelParts<Target> {
  const live = new Set(results.flatMap((result) => ("value" in result ? result.value : [])));
  const nodes = pruned(builder.nodes, live);
  const inputs = [...builder.inputs.values()].filter(({ value }) => live.has(value));
  const own = allNodes(nodes).flatMap((node) =>
    "access" in node ? node.access.needs : "needs" in node ? node.needs : [],
  );
  const all = needsIn([...needs, ...own, ...[...inputs, ...results].flatMap((each) => each.needs)]);
  return { builder, nodes, results, needs: [...all], span, depth: depthOf(nodes) };
}

export function kernelOf<Target>(name: string, parts: KernelParts<Target>, rules: Database): Kernel<Target> {
  const { builder, nodes, needs, span } = parts;
  const { atoms } = builder;
  const [ranges, all] = [new Ranges(atoms), allNodes(nodes)];
  if (all.length > MOST_NODES) unfit(`it has over ${MOST_NODES} operations`, "split it into smaller nests");
  const [[, leastRow]] = rules.match("parameter", ["least_fixed_row", undefined]);
  const buffers = buffersOf(
    all.filter((node) => "access" in node),
    atoms,
    ranges,
    BigInt(leastRow),
  );
  if (buffers.length > MOST_BUFFERS) unfit(`it uses over ${MOST_BUFFERS} arrays`, "split it into smaller nests");
  const domains = all.flatMap((node) => (node.kind === "loop" ? node.domain : []));
  const { test, facts, overlap } = testFor({ name, atoms, ranges, buffers, needs, domains }, rules);

  const writer = new FunctionWriter(builder, buffers);
  const ops = writer.body(nodes, span);
  const returned = parts.results.flatMap((result) => ("value" in result ? result.value : []));
  const used = new Set(returned);
  for (const op of ops) walk(op, ({ operands }) => operands.forEach((operand) => used.add(operand)));
  const constants = [...builder.constants.values()].filter(({ results }) => used.has(results[0]));

  const args = new Map<Value, Argument>();
  for (const atom of [...writer.symbols].sort((a, b) => (a.id < b.id ? -1 : 1)))
    args.set(atom.value, { kind: "index", form: test.size(term(atom.id)) });
  for (const { value, given } of builder.inputs.values())
    if (used.has(value)) args.set(value, { kind: "input", given: test.given(given) });
  for (const buffer of buffers.filter(({ base }) => !isOwned(base))) {
    const { base, origin, dimensions, value } = buffer;
    test.base(base);
    const { shape } = value.type as MemrefType;
    const sizes = dimensions.map(({ high }, dim) => (shape[dim] ? high : test.size(shifted(high, 1n))));
    args.set(value, {
      kind: "buffer",
      buffer,
      origin: test.safe(origin),
      sizes,
      strides: dimensions.map(({ stride }) => test.size(stride)),
    });
  }
  const results = parts.results.map((result) =>
    "form" in result
      ? { ...result, from: result.from && test.given(result.from), form: test.safe(result.form) }
      : result,
  );
  const func = functionOf(name, [...args.keys()], [...constants, ...ops], returned, span);
  return { name, func, atoms, steps: test.steps, args: [...args.values()], buffers, results, facts, overlap };
}
