/** States what a region's IR takes for granted, asks rules/assume what must be tested, and builds that test. */
import type { Database, Tuple } from "../../datalog/database.js";
import { bytesOf } from "../../region/layout.js";
import { variablesOf } from "../../presburger/polynomial.js";
import type { Atom, Atoms } from "./atoms.js";
import { hullOf, type Buffer } from "./buffers.js";
import {
  constantOf,
  difference,
  distinct,
  isSame,
  keyOf,
  ONE,
  product,
  scaled,
  shifted,
  sum,
  term,
  ZERO,
} from "./forms.js";
import type { Form } from "./forms.js";
import { chainOf, type Base, type Domain, type Need } from "./needs.js";
import type { Ranges } from "./ranges.js";
import { Test, type Grounds, type Stretch } from "./test.js";
import { unfit } from "./unfit.js";

export interface Subject {
  /** The name of the region's function. */
  readonly name: string;
  readonly atoms: Atoms;
  readonly ranges: Ranges;
  readonly buffers: readonly Buffer[];
  readonly needs: readonly Need[];
  /** Those of its loops. */
  readonly domains: readonly Domain[];
}

export type Facts = Readonly<Record<string, readonly Tuple[]>>;

interface Memory extends Stretch {
  readonly isWritten: boolean;
  readonly buffer?: Buffer;
}

const BELOW: Domain = { cases: [[]], isGuarded: false };

export function testFor(subject: Subject, rules: Database): { test: Test; facts: Facts; isAliased: boolean } {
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
  return { test, facts, isAliased: pairs.length + database.rows("tested_rows").length > 0 };
}

function isProved(form: Form, { atoms, ranges }: Subject): boolean {
  return ranges.proves(atoms.linear(form) as Form, BELOW);
}

function memoriesOf({ buffers, needs, atoms, ranges }: Subject): Memory[] {
  const memories = new Map<string, Memory>();
  for (const buffer of buffers) {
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

/** What is not proved, with forms that are at least zero if it holds. */
function claimsOf({ needs, atoms, ranges }: Subject): { claim: string; forms: Form[] }[] {
  return needs.flatMap((need) => {
    if (need.kind !== "holds") return [];
    const { form, domain, claim } = need;
    const linear = atoms.conjuncts(form, true);
    const open = linear?.filter((each) => !ranges.proves(each, domain));
    const forms = open
      ? open.flatMap((each) => ranges.ends("min", each, domain))
      : leastOf(form, domain, atoms, ranges);
    if (forms.some((each) => (constantOf(each) ?? 0n) < 0n)) unfit(`it is read only if ${claim}, which is not so`);
    return forms.length > 0 ? [{ claim, forms }] : [];
  });
}

/** For a sum of sizes times linear forms: those sizes, and the least that the sum can be if none is negative. */
function leastOf(form: Form, domain: Domain, atoms: Atoms, ranges: Ranges): Form[] {
  const parts = new Map<string, Form>();
  for (const [monomial, factor] of form) {
    const [moving, still] = [true, false].map((varies) =>
      variablesOf(monomial)
        .filter((id) => atoms.get(id).varies === varies)
        .join(" "),
    );
    const [size, own] = moving ? [still, moving] : ["", still];
    parts.set(size, sum(parts.get(size) ?? ZERO, term(own), factor));
  }
  let least = ZERO;
  for (const [size, part] of parts) {
    const ends = ranges.ends(
      "min",
      atoms.linear(part) ?? unfit(`${atoms.describe(form)} is not affine in the counters`),
      domain,
    );
    if (ends.length === 0) return [];
    least = sum(least, product(term(size), atoms.computed("min", ends)));
  }
  return [...[...parts.keys()].map((size) => term(size)), least];
}

/** For each dimension, forms of which one is at least zero if a step in it leaves behind all that smaller strides reach. */
function rowConditions({ dimensions }: Buffer, atoms: Atoms): Form[][] {
  const isInside = (a: Form, b: Form): boolean => {
    const [x, y] = [constantOf(a), constantOf(b)];
    const divides =
      a.size === 1 &&
      [...b.keys()].every((monomial) =>
        variablesOf([...a.keys()][0]).every((id) => variablesOf(monomial).includes(id)),
      );
    return x !== undefined ? y === undefined || x < y : divides && y === undefined;
  };
  const conditions = (order: readonly (typeof dimensions)[number][]): Form[] =>
    order.map(({ stride }, dim) =>
      order
        .slice(dim + 1)
        .reduce((room, inner) => difference(room, product(inner.stride, inner.high)), shifted(stride, -1n)),
    );
  const [a, b, ...rest] = dimensions;
  // Either of two unrelated strides may be the greater.
  if (b && !isInside(b.stride, a.stride))
    return [[dimensions, [b, a, ...rest]].map((order) => atoms.computed("min", conditions(order), "room"))];
  return conditions(dimensions).map((form) => [form]);
}

/** For each innermost loop, how far each counter around it runs. */
function workOf({ domains, atoms, ranges }: Subject): Form[][] {
  const innermost = domains.filter(
    (domain) => !domains.some((other) => other !== domain && chainOf(other).includes(domain)),
  );
  const products = innermost.map((domain) =>
    chainOf(domain).flatMap(({ counter }) => {
      if (!counter) return [];
      const own = chainOf(domain).find((each) => each.counter === counter) as Domain;
      // The bounds as they stand are plainer than their shadows.
      const [lower, upper] = [1n, -1n].map((sign) => own.cases[0].filter((form) => form.get(counter.id) === sign));
      const length = lower.length === 1 && upper.length === 1 ? shifted(sum(lower[0], upper[0]), 1n) : undefined;
      const [low, high] = length
        ? [[ONE], ranges.ends("max", length, own.parent ?? BELOW)]
        : (["min", "max"] as const).map((side) => ranges.ends(side, term(counter.id), own));
      return low.length * high.length > 0
        ? [shifted(difference(atoms.computed("max", high), atoms.computed("min", low)), 1n)]
        : [ZERO];
    }),
  );
  const all = [...new Map(products.map((forms) => [forms.map(keyOf).sort().join(), forms])).values()];
  return all.filter(
    (forms) =>
      !all.some(
        (other) => other.length > forms.length && forms.every((form) => other.some((each) => isSame(each, form))),
      ),
  );
}

function testWork(test: Test, products: readonly (readonly Form[])[], least: bigint): void {
  const known = products.map((forms) => constantOf(forms.reduce(product, ONE)));
  if (least <= 0n || known.some((work) => work !== undefined && work >= least)) return;
  const open = products.filter((_, at) => known[at] === undefined);
  if (open.length === 0)
    unfit(`it has under ${least} iterations, too few to gain`, "'--set least_tested_work=0' takes it anyway");
  test.add({ kind: "work", products: open.map((forms) => forms.map((form) => test.safe(form))), least });
}

function groundsOf({ needs, atoms, ranges }: Subject): Grounds {
  return {
    rowsOf: (pitch) => rowsOf(pitch, needs, atoms, ranges),
    whenLoaded(key) {
      const loads = needs.flatMap((need) => (need.kind === "load" && need.key === key ? need : []));
      loads.sort((a, b) => chainOf(a.domain).length - chainOf(b.domain).length);
      for (const { domain } of loads) {
        const forms = ranges.occupancy(domain);
        if (forms?.every((form) => (constantOf(form) ?? 0n) >= 0n)) return forms;
      }
      const what = loads.at(0)?.description ?? "a size";
      return unfit(
        `${what} is read only under a condition, so it cannot be read ahead`,
        "read it into a local variable before the loops",
      );
    },
  };
}

/** The first and the last row of a table that the source reads, and when it is sure to read both. */
function rowsOf(pitch: Atom, needs: readonly Need[], atoms: Atoms, ranges: Ranges): ReturnType<Grounds["rowsOf"]> {
  const rows = needs.flatMap((need) => (need.kind === "row" && need.base.table?.pitch === pitch ? need : []));
  const base: Base = rows[0].base;
  const when: Form[] = [];
  const [first, last] = (["min", "max"] as const).map((side) => {
    const ends = rows.map(({ index, domain }) => ({
      forms: ranges.ends(
        side,
        atoms.linear(index) ?? unfit(`the row ${atoms.describe(index)} of ${base.name} is not affine`),
        domain,
      ),
      when: ranges.occupancy(domain),
    }));
    const end = atoms.computed(
      side,
      ends.flatMap(({ forms }) => forms),
      `${base.name}_${side}_row`,
    );
    const sure = ends.filter((each) => each.when && each.forms.length === 1);
    if (sure.length === 0)
      unfit(
        `the rows of ${base.name} are read only under a condition, so they cannot be looked at ahead`,
        "keep the matrix in one array",
      );
    when.push(...sure.flatMap((each) => each.when ?? []));
    const reached = atoms.computed(
      side,
      sure.flatMap(({ forms }) => forms),
      `${base.name}_${side}_row`,
    );
    when.push(scaled(difference(end, reached), side === "min" ? 1n : -1n));
    return end;
  });
  return { base, first, last, when: distinct(when) };
}
