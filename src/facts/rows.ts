/** The facts of rules/enable/delinearization.dl and rules/cost/rows.dl. They are found when a rule first reads one. */
import type { Layer } from "../datalog/database.js";
import type { Linear } from "../presburger/linear.js";
import { partsOf, splitsOf, type Part } from "../region/rows.js";
import { formKey } from "../region/space.js";
import { motionOf } from "./accesses.js";
import { accessId, bufferId, loopId, type Entities } from "./entities.js";
import { lazily, type FactTable } from "./table.js";

const RELATIONS = ["row_length", "part", "within_row", "part_pattern", "part_offset", "part_change"];

export function rowFacts(entities: Entities): Layer["facts"] {
  return lazily(RELATIONS, (facts) => addRows(facts, entities));
}

function addRows(facts: FactTable, entities: Entities): void {
  const { nest, accesses, buffers } = entities;
  const patterns = new Map<string, number>();
  for (const [buffer, dimensions] of splitsOf(nest, accesses)) {
    const id = bufferId(buffers.indexOf(buffer));
    dimensions.forEach(({ lengths }, dim) => {
      lengths.forEach((length, level) => facts.add("row_length", id, dim, level, sizesIn(length)));
    });
    accesses.forEach((access, position) => {
      if (!dimensions[0].parts.has(access)) return;
      dimensions.forEach(({ parts }, dim) => {
        parts.get(access)?.forEach((part, level) => addPart(facts, entities, position, [dim, level], part));
      });
      const pattern = `${id} ${partsOf(dimensions, access)
        .map(({ form }) => formKey({ ...form, constant: 0n }))
        .join()}`;
      // The numbers of `access_pattern` come before these.
      if (!patterns.has(pattern)) patterns.set(pattern, accesses.length + patterns.size);
      facts.add("part_pattern", accessId(position), patterns.get(pattern) ?? 0);
    });
  }
}

function sizesIn({ terms }: Linear): bigint {
  return [...terms.values()].reduce((total, factor) => (factor > 0n ? total + factor : total), 0n) || 1n;
}

function addPart(
  facts: FactTable,
  { nest, accesses }: Entities,
  position: number,
  place: readonly [number, number],
  { form, fits }: Part,
): void {
  const [id, { statement }] = [accessId(position), accesses[position]];
  // The form is all that `directions` reads beyond the geometry. As a fact, it is in the key of a remembered judgement.
  facts.add("part", id, ...place, formKey(form));
  if (fits) facts.add("within_row", id, ...place);
  if (form.constant !== 0n) facts.add("part_offset", id, ...place, form.constant);
  nest.statements[statement].loops.forEach((loop, depth) => {
    const motion = motionOf(form, loop, nest.space);
    if (motion)
      facts.add("part_change", id, ...place, loopId(statement, depth), "change" in motion ? motion.change : 1n);
  });
}
