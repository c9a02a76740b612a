/** States what a region's IR takes for granted, asks rules/assume what must be tested, and builds that test. */
import type { Database, Tuple } from "../../datalog/database.js";
import { bytesOf } from "../../region/layout.js";
import { hullOf, type Buffer } from "./buffers.js";
import { constantOf, keyOf, shifted } from "./forms.js";
import { Test, type Stretch } from "./test.js";
import type { Subject } from "./subject.js";
import { claimsOf, isProved, rowConditions } from "./claims.js";
import { groundsOf, rowsOf } from "./read-ahead.js";
import { testWork, workOf } from "./work.js";

/** What the test rules out: that buffers or their rows overlap; or only rows, by subscripts past their declared bounds. */
export type Overlap = "possible" | "past bounds" | "none";

export type Facts = Readonly<Record<string, readonly Tuple[]>>;

interface Memory extends Stretch {
  readonly isWritten: boolean;
  readonly buffer?: Buffer;
}

export function testFor(subject: Subject, rules: Database): { test: Test; facts: Facts; overlap: Overlap } {
  const { name, atoms, needs } = subject;
  const memories = memoriesOf(subject);
  const claims = claimsOf(subject);
  const facts: Facts = {
    region_memory: memories.map(({ base, isWritten }, at) => [
      name,
      at,
      base.address.description,
      base.kind,
      base.whole,
      base.field ?? "",
      Number(isWritten),
    ]),
    memory_rows: memories.flatMap(({ buffer }, at) =>
      buffer && rowConditions(buffer, atoms).some((any) => !any.some((form) => isProved(form, subject)))
        ? [[name, at]]
        : [],
    ),
    memory_table: memories.flatMap(({ base }, at) => (base.table ? [[name, at]] : [])),
    memory_unchanging: memories.flatMap(({ buffer, isWritten }, at) => (buffer || isWritten ? [] : [[name, at]])),
    open_claim: [
      ...new Set(claims.map(({ claim }) => claim)),
      ...needs.flatMap((need) => (need.kind === "fact" ? need.test.description : [])),
    ].map((claim) => [name, claim]),
    open_work: workOf(subject).some((forms) => forms.some((form) => constantOf(form) === undefined)) ? [[name]] : [],
  };
  const database = rules.extend({ facts });
  const test = new Test(atoms, groundsOf(subject));

  const [[least]] = database.rows("least_region_work");
  testWork(test, workOf(subject), BigInt(least));
  for (const need of needs) if (need.kind === "fact") test.add({ kind: "fact", test: test.given(need.test) });
  for (const { forms } of claims) for (const form of forms) test.require(form);
  for (const { buffer } of memories)
    for (const { stride } of buffer?.dimensions ?? []) if (!isProved(stride, subject)) test.require(stride);
  for (const [, at] of database.rows("tested_rows"))
    for (const any of rowConditions(memories[Number(at)].buffer as Buffer, atoms)) test.require(...any);
  const pairs = database.rows("tested_apart").map(([, a, b]) => [Number(a), Number(b)]);
  for (const [a, b] of pairs.sort((x, y) => x[0] - y[0] || x[1] - y[1]))
    test.add({ kind: "apart", a: test.stretch(memories[a]), b: test.stretch(memories[b]) });
  const rows = database.rows("tested_rows").map(([, at]) => memories[Number(at)].buffer as Buffer);
  const isPossible = pairs.length > 0 || rows.some(({ isDeclared }) => !isDeclared);
  return { test, facts, overlap: isPossible ? "possible" : rows.length > 0 ? "past bounds" : "none" };
}

function memoriesOf({ buffers, needs, atoms, ranges }: Subject): Memory[] {
  const memories = new Map<string, Memory>();
  for (const buffer of buffers.filter(({ base }) => !base.isMade)) {
    const [first, end] = hullOf(buffer);
    memories.set(String(memories.size), {
      base: buffer.base,
      unit: bytesOf(buffer.element),
      first,
      end,
      isWritten: buffer.isWritten,
      buffer,
    });
  }
  for (const need of needs) {
    if (need.kind === "watch") {
      const key = `${need.base.address.key} ${keyOf(need.offset)}`;
      const isWritten = need.isWritten || Boolean(memories.get(key)?.isWritten);
      memories.set(key, {
        base: need.base,
        unit: 1n,
        first: need.offset,
        end: shifted(need.offset, need.bytes),
        isWritten,
      });
    } else if (need.kind === "row" && need.base.table) {
      const { base, bytes } = need.base.table;
      const { first, last } = rowsOf(need.base.table.pitch, needs, atoms, ranges);
      memories.set(`${base.address.key} rows`, { base, unit: bytes, first, end: shifted(last, 1n), isWritten: false });
    }
  }
  return [...memories.values()];
}
