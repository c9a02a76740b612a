/** Finds the strides of a buffer's dimensions in the offsets of its accesses, and divides the offsets by them. */
import { abs, floorDiv, gcd } from "../../presburger/integers.js";
import { variablesOf } from "../../presburger/polynomial.js";
import type { Atoms } from "./atoms.js";
import {
  constantOf,
  contentOf,
  difference,
  distinct,
  exactQuotient,
  fixed,
  isSame,
  ONE,
  product,
  scaled,
  shifted,
} from "./forms.js";
import { sum, term, ZERO, type Form } from "./forms.js";
import type { Access, Domain } from "./needs.js";
import type { Ranges } from "./ranges.js";
import { unfit } from "./unfit.js";

export interface Division {
  /** The greatest first. The last is 1. */
  readonly strides: readonly Form[];
  /** For each access, a linear form for each stride. */
  readonly subscripts: readonly (readonly Form[])[];
}

/** A constant factor of a counter is taken for the length of a row from `leastRow` up. */
export function divide(accesses: readonly Access[], atoms: Atoms, ranges: Ranges, leastRow: bigint): Division {
  const rates = accesses.map(({ offset }) => ratesIn(offset, atoms));
  const declared = distinct(accesses.flatMap((access) => access.declared));
  const moving = rates.flatMap((each) => [...each].flatMap(([id, rate]) => (id ? [rate] : [])));
  const found = openStrides([declared, moving].map((forms) => forms.filter((form) => constantOf(form) === undefined)));
  // Rows of `3 * n` that are reached at `0`, `n` and `2 * n` are three rows of `n`.
  const apart = rates.flatMap((each) => [...difference(each.get("") ?? ZERO, rates[0].get("") ?? ZERO)]);
  const open = found.map((stride) => {
    const [[monomial, factor], ...more] = stride;
    const offsets = apart.flatMap(([own, amount]) => (own === monomial && more.length === 0 ? amount : []));
    return offsets.length > 0 ? term(monomial, offsets.reduce(gcd, factor)) : stride;
  });
  const parts = rates.map((each, at) =>
    borrowing(byOpenStrides(each, open, atoms), open, accesses[at].domain, atoms, ranges),
  );

  const rests = parts.map((each) => each[open.length]);
  const lengths = fixedStrides(rests, declared, atoms, leastRow);
  const split = (chosen: readonly bigint[]): Form[][] =>
    rests.map((rest, at) => byFixedStrides(rest, chosen, accesses[at].domain, ranges));
  const fits = (chosen: readonly bigint[]): boolean =>
    split(chosen).every((forms, at) =>
      chosen.every((stride, dim) => {
        const { min, max } = ranges.limits(forms[dim + 1], accesses[at].domain);
        return min === undefined || max === undefined || (max - min) * (chosen[dim + 1] ?? 1n) < stride;
      }),
    );
  const kept = lengths.reduceRight<bigint[]>(
    (inner, stride) => (fits([stride, ...inner]) ? [stride, ...inner] : inner),
    [],
  );
  return {
    strides: [...open, ...kept.map(fixed), ONE],
    subscripts: split(kept).map((forms, at) => [...parts[at].slice(0, -1), ...forms]),
  };
}

/** For each atom that varies, what it is multiplied by. The rest is under "". */
function ratesIn(offset: Form, atoms: Atoms): Map<string, Form> {
  const rates = new Map<string, Form>();
  for (const [monomial, factor] of offset) {
    const ids = variablesOf(monomial);
    const [id = "", other] = ids.filter((each) => atoms.get(each).varies);
    if (other || (id && !atoms.linear(term(id))))
      unfit(`the subscript ${atoms.describe(offset)} is not affine in the counters`);
    rates.set(id, sum(rates.get(id) ?? ZERO, term(ids.filter((each) => each !== id).join(" ")), factor));
  }
  return rates;
}

/** The term of the highest degree. */
function leadOf(form: Form): [string, bigint] {
  return [...form].reduce((a, b) =>
    b[0].length > a[0].length || (b[0].length === a[0].length && b[0] < a[0]) ? b : a,
  );
}

const degreeOf = (form: Form): number => variablesOf(leadOf(form)[0]).length;
const primitive = (form: Form): Form => exactQuotient(form, contentOf(form)) as Form;

/** The plainest forms of which all the candidates are sums, but for constants. Earlier groups have the first say. */
function openStrides(groups: readonly (readonly Form[])[]): Form[] {
  const strides: Form[] = [];
  for (const given of groups.flatMap((forms) => forms.toSorted((a, b) => a.size - b.size))) {
    const form = leadOf(given)[1] < 0n ? scaled(given, -1n) : given;
    const alike = strides.findIndex((stride) => isSame(primitive(stride), primitive(form)));
    if (alike >= 0) strides[alike] = scaled(primitive(form), gcd(contentOf(form), contentOf(strides[alike])));
    else if (!combination(form, strides)) strides.push(form);
  }
  return strides.sort((a, b) => degreeOf(b) - degreeOf(a));
}

/** A whole factor for each stride, and last the constant that is left. */
function combination(form: Form, strides: readonly Form[]): bigint[] | undefined {
  const byLikeness = (a: Form, b: Form): number =>
    Number(isSame(primitive(b), primitive(form))) - Number(isSame(primitive(a), primitive(form))) ||
    degreeOf(b) - degreeOf(a) ||
    b.size - a.size;
  const factors = strides.map(() => 0n);
  let rest = form;
  for (const stride of form.size > 0 ? strides.toSorted(byLikeness) : []) {
    const [monomial, factor] = leadOf(stride);
    const own = rest.get(monomial) ?? 0n;
    if (own % factor !== 0n) continue;
    factors[strides.indexOf(stride)] = own / factor;
    rest = sum(rest, stride, -own / factor);
  }
  const left = constantOf(rest);
  return left === undefined ? undefined : [...factors, left];
}

function byOpenStrides(rates: ReadonlyMap<string, Form>, strides: readonly Form[], atoms: Atoms): Form[] {
  const parts = [...strides, ONE].map(() => ZERO);
  for (const [id, rate] of rates) {
    if (!id) continue;
    const factors =
      combination(rate, strides) ??
      unfit(`its subscripts have rows of several lengths, one of them ${atoms.describe(rate)}`);
    factors.forEach((factor, dim) => (parts[dim] = sum(parts[dim], term(id), factor)));
  }
  let rest = rates.get("") ?? ZERO;
  strides.forEach((stride, dim) => {
    const [lead, factor] = leadOf(stride);
    for (const [monomial, own] of [...rest]) {
      const others = without(variablesOf(monomial), variablesOf(lead));
      if (!others || own % factor !== 0n) continue;
      const rows = term(others.join(" "), own / factor);
      parts[dim] = sum(parts[dim], rows);
      rest = sum(rest, product(rows, stride), -1n);
    }
  });
  parts[strides.length] = sum(parts[strides.length], rest);
  return parts.map((part) => atoms.linear(part) as Form);
}

function without(ids: readonly string[], factors: readonly string[]): readonly string[] | undefined {
  return factors.reduce<readonly string[] | undefined>(
    (left, id) => (left?.includes(id) ? left.toSpliced(left.indexOf(id), 1) : undefined),
    ids,
  );
}

/** `i * n + n - 1 - j` is in row `i`, and not before the start of row `i + 1`. */
function borrowing(parts: Form[], strides: readonly Form[], domain: Domain, atoms: Atoms, ranges: Ranges): Form[] {
  const last = strides.length - 1;
  const { max } = last >= 0 ? ranges.limits(parts[last + 1], domain) : {};
  if (max === undefined || max >= 0n) return parts;
  return [
    ...parts.slice(0, last),
    shifted(parts[last], -1n),
    sum(parts[last + 1], atoms.linear(strides[last]) as Form),
  ];
}

/** The greatest first. Each divides the one before. */
function fixedStrides(rests: readonly Form[], declared: readonly Form[], atoms: Atoms, leastRow: bigint): bigint[] {
  const factors = rests.flatMap((rest) =>
    [...rest].flatMap(([id, factor]) => (id && atoms.get(id).varies ? abs(factor) : [])),
  );
  const uses = (value: bigint): number => factors.filter((factor) => factor % value === 0n).length;
  const guessed = factors.filter((factor) => factor >= leastRow).sort((a, b) => uses(b) - uses(a) || Number(a - b));
  const strides: bigint[] = [];
  for (const stride of [...declared.flatMap((form) => constantOf(form) ?? []), ...guessed]) {
    // A small multiple of a stride is a step over several rows.
    const isNew = (other: bigint): boolean =>
      stride > other
        ? stride % other === 0n && (stride >= 4n * other || declared.length > 0)
        : stride < other && other % stride === 0n;
    const isDeclared = declared.some((form) => constantOf(form) === stride);
    if (stride > 1n && strides.every(isNew) && (isDeclared || declared.length === 0)) strides.push(stride);
  }
  return strides.sort((a, b) => Number(b - a));
}

function byFixedStrides(form: Form, strides: readonly bigint[], domain: Domain, ranges: Ranges): Form[] {
  const parts: Form[] = [];
  let rest = form;
  for (const stride of strides) {
    const nearest = (value: bigint): bigint => floorDiv(2n * value + stride, 2n * stride);
    // A factor that is one or two off a stride walks a diagonal.
    const rowsIn = (factor: bigint): bigint =>
      abs(factor - nearest(factor) * stride) <= (stride > 8n ? 2n : 0n) ? nearest(factor) : 0n;
    const rows = [...rest].reduce((all, [id, factor]) => (id ? sum(all, term(id), rowsIn(factor)) : all), ZERO);
    rest = sum(rest, rows, -stride);
    const { min, max } = ranges.limits(rest, domain);
    const inside =
      min !== undefined && max !== undefined
        ? (min + max) / 2n
        : min !== undefined
          ? min + stride / 4n
          : max !== undefined
            ? max - stride / 4n
            : undefined;
    const whole = inside === undefined ? nearest(rest.get("") ?? 0n) : floorDiv(inside, stride);
    parts.push(shifted(rows, whole));
    rest = shifted(rest, -whole * stride);
  }
  return [...parts, rest];
}
