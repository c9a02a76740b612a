/**
 * The facts of rules/enable/readings.dl, and those of rules/cost/rows.dl about the readings that it takes. They are
 * found when a rule first reads one.
 */
import type { Layer } from "../datalog/database.js";
import type { Linear } from "../presburger/linear.js";
import type { Access, Subscript } from "../region/accesses.js";
import { liesWithin, partOf, readingsOf, type Limits, type Reading } from "../region/rows.js";
import { formKey } from "../region/space.js";
import { motionOf } from "./accesses.js";
import { accessId, bufferId, loopId, positionsIn, type Entities } from "./entities.js";
import { lazily, type FactTable } from "./table.js";

export function rowFacts(entities: Entities): Layer {
  const { nest, accesses } = entities;
  return {
    facts: {
      ...lazily(["row_reading", "reading_length", "reading_part", "opaque_part"], (facts) =>
        addReadings(facts, entities),
      ),
      ...lazily(["part_pattern", "part_offset", "part_change"], (facts) => addParts(facts, entities)),
    },
    functors: {
      lies_within_row: (number, id, level, lent, borrowed) => {
        const [reading, access] = [readingsIn(entities)[Number(number)], accesses[positionsIn(id)[0]]];
        const part = partOf(reading, access, Number(level), BigInt(lent), BigInt(borrowed));
        return liesWithin(nest, access, part, reading.lengths[Number(level)]);
      },
    },
  };
}

/** By dimension, and then innermost first. */
type Parts = readonly (readonly Subscript[])[];

const readings = new WeakMap<readonly Access[], readonly Reading[]>();
const taken = new WeakMap<readonly Access[], ReadonlyMap<Access, Parts>>();

function readingsIn({ nest, accesses, concluded }: Entities): readonly Reading[] {
  const most = (parameter: string): number =>
    Number(concluded("parameter").find(([name]) => name === parameter)?.[1] ?? 0);
  const limits = (): Limits => ({
    lengths: most("most_row_lengths"),
    factors: most("most_row_factors"),
    readings: most("most_readings"),
  });
  if (!readings.has(accesses)) readings.set(accesses, readingsOf(nest, accesses, limits));
  return readings.get(accesses) ?? [];
}

/** The parts of an access as the subscripts of an array that had those rows. Nothing, if the rules take no reading of it. */
export function subscriptsByRows(entities: Entities, access: Access): Subscript[] | undefined {
  return takenParts(entities)
    .get(access)
    ?.flatMap((parts) => parts.toReversed());
}

function takenParts(entities: Entities): ReadonlyMap<Access, Parts> {
  const { accesses, concluded } = entities;
  const known = taken.get(accesses);
  if (known) return known;
  const all = readingsIn(entities);
  const found = new Map<Access, Subscript[][]>();
  if (all.length > 0) {
    const borrowed = new Map(concluded("within_row").map((row) => [row.slice(0, 3).join(), BigInt(row[3])]));
    for (const [, , number] of concluded("taken_reading").toSorted((a, b) => Number(a[1]) - Number(b[1]))) {
      const reading = all[Number(number)];
      accesses.forEach((access, position) => {
        const rowsAt = (level: number): bigint => borrowed.get([number, accessId(position), level].join()) ?? 0n;
        const parts = reading.parts
          .get(access)
          ?.map((_, level) => partOf(reading, access, level, rowsAt(level - 1), rowsAt(level)));
        if (parts) found.set(access, [...(found.get(access) ?? []), parts]);
      });
    }
  }
  const whole = new Map([...found].filter(([{ subscripts }, dimensions]) => dimensions.length === subscripts?.length));
  taken.set(accesses, whole);
  return whole;
}

/** The forms are all that the functors read beyond the geometry. As facts, they are in the key of a remembered solution. */
function addReadings(facts: FactTable, entities: Entities): void {
  const { nest, accesses, buffers } = entities;
  readingsIn(entities).forEach(({ buffer, dim, lengths, parts }, number) => {
    facts.add("row_reading", number, bufferId(buffers.indexOf(buffer)), dim);
    lengths.forEach((length, level) => facts.add("reading_length", number, level, sizesIn(length), formKey(length)));
    accesses.forEach((access, position) =>
      parts.get(access)?.forEach((form, level) => {
        facts.add("reading_part", number, accessId(position), level, formKey(form));
        if (!nest.space.isAffine(form)) facts.add("opaque_part", number, accessId(position), level);
      }),
    );
  });
}

function sizesIn({ terms }: Linear): bigint {
  return [...terms.values()].reduce((total, factor) => (factor > 0n ? total + factor : total), 0n) || 1n;
}

function addParts(facts: FactTable, entities: Entities): void {
  const { nest, accesses, buffers } = entities;
  const patterns = new Map<string, number>();
  accesses.forEach((access, position) => {
    const [id, dimensions] = [accessId(position), takenParts(entities).get(access)];
    if (!dimensions || !access.buffer) return;
    dimensions.forEach((parts, dim) =>
      parts.forEach(({ form }, level) => {
        if (form.constant !== 0n) facts.add("part_offset", id, dim, level, form.constant);
        nest.statements[access.statement].loops.forEach((loop, depth) => {
          const motion = motionOf(form, loop, nest.space);
          if (motion)
            facts.add(
              "part_change",
              id,
              dim,
              level,
              loopId(access.statement, depth),
              "change" in motion ? motion.change : 1n,
            );
        });
      }),
    );
    const forms = dimensions.flat().map(({ form }) => formKey({ ...form, constant: 0n }));
    const pattern = `${buffers.indexOf(access.buffer)} ${forms.join()}`;
    // The numbers of `access_pattern` come before these.
    if (!patterns.has(pattern)) patterns.set(pattern, accesses.length + patterns.size);
    facts.add("part_pattern", id, patterns.get(pattern) ?? 0);
  });
}
