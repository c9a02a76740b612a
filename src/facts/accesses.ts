/** The accesses and buffers of a nest as facts. */
import type { Value } from "../ir/ir.js";
import type { Linear } from "../presburger/linear.js";
import type { Access } from "../region/accesses.js";
import { bytesOf, stridesOf } from "../region/layout.js";
import type { Loop, Nest } from "../region/nest.js";
import { effectName, memrefOf } from "../ir/ops.js";
import { formKey, type Space } from "../region/space.js";
import { accessId, bufferId, loopId, statementId, type Entities } from "./entities.js";
import type { FactTable } from "./table.js";

export function addAccesses(facts: FactTable, { nest, accesses, buffers }: Entities): void {
  buffers.forEach((buffer, index) => addBuffer(facts, nest, buffer, bufferId(index)));
  const positions = new Map(buffers.map((buffer, index) => [buffer, index]));
  const patterns = new Map<string, number>();
  accesses.forEach((access, position) => {
    const id = accessId(position);
    facts.add("access", id, statementId(access.statement), effectName(access.op));
    facts.add("access_position", id, position);
    if (!access.buffer) return;
    const buffer = bufferId(positions.get(access.buffer) ?? 0);
    facts.add("access_buffer", id, buffer);
    facts.add("access_operand", id, access.operand);
    const width = access.subscripts?.at(-1)?.width ?? 1n;
    if (width > 1n) facts.add("access_width", id, width);
    const pattern = `${buffer} ${access.subscripts?.map(({ form }) => formKey({ ...form, constant: 0n })).join()}`;
    if (!patterns.has(pattern)) patterns.set(pattern, patterns.size);
    facts.add("access_pattern", id, patterns.get(pattern) ?? 0);
    addSubscripts(facts, nest, access, id);
  });
}

function addBuffer(facts: FactTable, nest: Nest, buffer: Value, id: string): void {
  const depth = nest.depths.get(buffer);
  if (depth !== undefined && !nest.space.variation([nest.space.formOf(buffer)]).invariant)
    facts.add("defined_inside", id, depth);
  const type = memrefOf(buffer);
  if (!type) return;
  facts.add("shape", id, type.shape.length, bytesOf(type.element));
  const strides = stridesOf(type);
  type.shape.forEach((size, dim) => {
    if (size !== undefined) facts.add("dimension_size", id, dim, size);
    if (strides?.[dim] !== undefined) facts.add("dimension_stride", id, dim, strides[dim]);
  });
}

function addSubscripts(
  facts: FactTable,
  { space, statements }: Nest,
  { subscripts, statement }: Access,
  id: string,
): void {
  subscripts?.forEach(({ form }, dim) => {
    if (form.constant !== 0n) facts.add("subscript_offset", id, dim, form.constant);
  });
  statements[statement].loops.forEach((loop, depth) => {
    const loopName = loopId(statement, depth);
    const motions = subscripts?.map(({ form }) => motionOf(form, loop, space)) ?? [];
    motions.forEach((motion, dim) => {
      if (motion?.kind === "jumps") facts.add("subscript_jumps", id, dim, loopName);
      else if (motion) facts.add("subscript", id, dim, loopName, motion.change);
    });
    // `A[i floordiv 4, i mod 4]` neither lingers nor wraps: only a loop's sole motion counts as uneven.
    const moving = motions.filter((motion) => motion !== undefined);
    if (moving.length === 1 && "iterations" in moving[0])
      facts.add(`subscript_${moving[0].kind}`, id, loopName, moving[0].iterations);
  });
}

type Motion =
  | { readonly kind: "jumps" }
  | { readonly kind: "steps"; readonly change: bigint }
  | { readonly kind: "wraps" | "lingers"; readonly change: bigint; readonly iterations: bigint };

export function motionOf(form: Linear, loop: Loop, space: Space): Motion | undefined {
  const direct = (form.terms.get(loop.variable) ?? 0n) * loop.step;
  const through: [string, bigint][] = [];
  form.terms.forEach((factor, name) => {
    if (name !== loop.variable && space.get(name).loops.includes(loop.variable)) through.push([name, factor]);
  });
  if (through.length === 0) return direct === 0n ? undefined : { kind: "steps", change: direct };
  const [[name, factor]] = through;
  const quotient = space.get(name);
  if (through.length > 1 || quotient.kind !== "division") return { kind: "jumps" };
  const inner = (quotient.numerator.terms.get(loop.variable) ?? 0n) * loop.step;
  if (inner === 0n) return { kind: "jumps" };
  const iterations = quotient.divisor / (inner < 0n ? -inner : inner);
  const average = direct * quotient.divisor + factor * inner;
  if (iterations > 1n && average === 0n) return { kind: "wraps", change: direct, iterations };
  if (iterations > 1n && direct === 0n) return { kind: "lingers", change: factor, iterations };
  return { kind: "steps", change: average / quotient.divisor || direct || factor };
}
