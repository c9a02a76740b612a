/**
 * The test that runs before a region, as steps that each language spells. A step that fails sends the program to the
 * source's loops. Steps compute in 64 bits, and each first bounds what could make it overflow.
 */
import { abs } from "../../presburger/integers.js";
import { variablesOf } from "../../presburger/polynomial.js";
import type { Atom, Atoms } from "./atoms.js";
import { constantOf, idsIn, keyOf, shifted, sum, term, type Form } from "./forms.js";
import type { Given } from "./given.js";
import type { Base } from "./needs.js";
import { unfit } from "./unfit.js";

/** Bytes of memory: from `first` to before `end`, which count in units from the base. */
export interface Stretch {
  readonly base: Base;
  readonly unit: bigint;
  readonly first: Form;
  readonly end: Form;
}

export type Step =
  | { readonly kind: "let"; readonly atom: Atom; readonly operands: readonly Form[] }
  /** The atom is at most so far from zero. */
  | { readonly kind: "small"; readonly atom: Atom; readonly limit: bigint }
  /** One of the forms is at least zero. */
  | { readonly kind: "any"; readonly forms: readonly Form[] }
  /** In one of the cases, all forms are at least zero. */
  | { readonly kind: "cases"; readonly cases: readonly (readonly Form[])[] }
  | { readonly kind: "fact"; readonly test: Given }
  /** One of the products is at least so large. They may be too large for integers. */
  | { readonly kind: "work"; readonly products: readonly (readonly Form[])[]; readonly least: bigint }
  /** The rows from `first` to `last` are equally far apart. This gives the base its address, and the pitch its value. */
  | { readonly kind: "rows"; readonly base: Base; readonly first: Form; readonly last: Form }
  | { readonly kind: "apart"; readonly a: Stretch; readonly b: Stretch };

/** No size, count or stride of a region is further from zero. */
export const GREATEST = 2n ** 31n - 1n;
const FACTOR = 2n ** 29n;
const SUMMAND = 2n ** 44n;
const WORD = 2n ** 63n;

/** What the test cannot know by itself. */
export interface Grounds {
  /** Forms that are all at least zero only if the source makes the load. */
  readonly whenLoaded: (key: string) => readonly Form[];
  readonly rowsOf: (pitch: Atom) => { base: Base; first: Form; last: Form; when: readonly Form[] };
}

export class Test {
  readonly steps: Step[] = [];
  /** How far from zero each atom that is defined so far may be. */
  private readonly reach = new Map<string, bigint>();
  private readonly done = new Set<string>();
  private readonly pending = new Set<string>();

  constructor(
    private readonly atoms: Atoms,
    private readonly grounds: Grounds,
  ) {}

  /** One of the forms must be at least zero. */
  require(...forms: readonly Form[]): void {
    const open = forms.filter((form) => constantOf(form) === undefined);
    if (forms.some((form) => (constantOf(form) ?? -1n) >= 0n)) return;
    if (open.length === 0) unfit("what it would have to assume is never true");
    if (this.isNew(open.map(keyOf).join("|"))) this.add({ kind: "any", forms: open.map((form) => this.safe(form)) });
  }

  add(step: Step): void {
    this.steps.push(step);
  }

  /** Makes it safe to evaluate. */
  given(given: Given): Given {
    for (const key of given.loads ?? []) {
      if (this.done.has(`load ${key}`)) continue;
      if (this.pending.has(key)) unfit(`whether ${given.description} is read depends on its own value`);
      this.pending.add(key);
      for (const form of this.grounds.whenLoaded(key)) this.require(form);
      this.done.add(`load ${key}`);
    }
    for (const form of given.forms ?? [])
      if (keyOf(this.safe(form)) !== keyOf(form)) unfit(`${given.description} is too complex`);
    return given;
  }

  base(base: Base): Base {
    if (base.table) this.define(base.table.pitch);
    else this.given(base.address);
    return base;
  }

  stretch({ base, unit, first, end }: Stretch): Stretch {
    return { base: this.base(base), unit, first: this.safe(first), end: this.safe(end) };
  }

  /** An atom for the form, that is no larger than any size. */
  size(form: Form): Form {
    const safe = this.safe(form);
    if (this.magnitude(safe) > 4n * GREATEST) this.limit(this.atoms.named(safe), GREATEST);
    return safe;
  }

  /** A form of the same value, whose atoms are defined, and that cannot overflow. */
  safe(given: Form): Form {
    let form = given;
    for (const id of idsIn(form)) this.define(this.atoms.get(id));
    while (this.magnitude(form) >= WORD) {
      const [monomial, factor] = [...form].reduce((a, b) =>
        this.magnitude(new Map([b])) > this.magnitude(new Map([a])) ? b : a,
      );
      const ids = variablesOf(monomial).sort((a, b) => Number(this.reachOf(b) - this.reachOf(a)));
      const most = ids.length > 1 || abs(factor) > WORD / SUMMAND / 16n ? FACTOR : SUMMAND;
      if (ids.length > 0 && this.reachOf(ids[0]) > most) this.limit(this.atoms.get(ids[0]), most);
      else if (ids.length > 1) {
        const pair = this.atoms.named(term(ids.slice(0, 2).sort().join(" ")));
        this.define(pair);
        form = sum(sum(form, term(monomial), -factor), term([pair.id, ...ids.slice(2)].sort().join(" ")), factor);
      } else unfit("its subscripts or bounds hold numbers that are too large");
    }
    return form;
  }

  private magnitude(form: Form): bigint {
    return [...form].reduce(
      (all, [monomial, factor]) =>
        all + variablesOf(monomial).reduce((each, id) => each * this.reachOf(id), abs(factor)),
      0n,
    );
  }

  private reachOf(id: string): bigint {
    return this.reach.get(id) ?? WORD;
  }

  private limit(atom: Atom, limit: bigint): void {
    this.define(atom);
    if (this.reachOf(atom.id) <= limit) return;
    this.add({ kind: "small", atom, limit });
    this.reach.set(atom.id, limit);
  }

  private isNew(key: string): boolean {
    return !this.done.has(key) && Boolean(this.done.add(key));
  }

  private define(atom: Atom): void {
    const { id, meaning, varies } = atom;
    if (this.reach.has(id)) return;
    if (varies) unfit(`${atom.name} has no value before the loops`);
    if (meaning.kind === "given") {
      this.given(meaning.given);
      this.add({ kind: "let", atom, operands: [] });
      this.reach.set(id, meaning.high > -meaning.low ? meaning.high : -meaning.low);
    } else if (meaning.kind === "computed") {
      const operands = meaning.operands.map((operand) => this.safe(operand));
      if (meaning.operator === "quotient" || meaning.operator === "remainder") this.require(shifted(operands[1], -1n));
      this.add({ kind: "let", atom, operands });
      this.reach.set(
        id,
        operands.map((operand) => this.magnitude(operand)).reduce((a, b) => (a > b ? a : b)),
      );
    } else {
      const { base, first, last, when } = this.grounds.rowsOf(atom);
      for (const form of when) this.require(form);
      if (base.table) this.base(base.table.base);
      this.add({ kind: "rows", base, first: this.size(first), last: this.size(last) });
      this.reach.set(id, FACTOR);
    }
  }
}
