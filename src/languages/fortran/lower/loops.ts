/** Loops, of the source and of array statements, and what scalars hold in and after them. */
import type { Value } from "../../../ir/ir.js";
import type { Atom } from "../../kernel/atoms.js";
import {
  constantOf,
  difference,
  fixed,
  isSame,
  ONE,
  product,
  scaled,
  shifted,
  sum,
  term,
  ZERO,
  type Form,
} from "../../kernel/forms.js";
import { chainOf, joined, type Domain, type Need } from "../../kernel/needs.js";
import type { Carried } from "../../kernel/nodes.js";
import { unfit } from "../../kernel/unfit.js";
import type { Counting, Expression } from "../syntax.js";
import { fromForm } from "./numbers.js";
import type { Reader } from "./reader.js";
import { valueOf } from "./scalars.js";
import type { Scalar } from "./values.js";

const DEEPEST = 9;

/** The values from `from` to `to`, `step` apart. */
export interface Range {
  readonly from: Form;
  readonly to: Form;
  readonly step: Form;
  readonly needs: readonly Need[];
}

export interface Loop {
  readonly name: string;
  readonly range: Range;
  /** The keys of the scalars that the body may assign. */
  readonly changed?: readonly string[];
  /** Of those, the integers that it may step. It is rehearsed, to see whether it does so evenly. */
  readonly stepped?: readonly string[];
  /** It is given the value of the loop's variable, and how many iterations have gone before. */
  readonly body: (value: Form, iteration: Form) => void;
}

/** An integer expression as a form. `what` names it in a message. */
export function formOf(reader: Reader, expression: Expression, what: string): { form: Form; needs: readonly Need[] } {
  const elements = reader.elementsOf(expression);
  if (elements.shape.length > 0 || elements.type.base !== "integer") unfit(`${what} is no integer scalar`);
  const { form, needs, why = "is not affine" } = elements.at([]);
  return { form: form ?? unfit(`${what} ${why}`), needs };
}

export function rangeOf(reader: Reader, { from, to, step }: Counting, name: string): Range {
  const [first, last, pace] = [from, to, step].map((each) =>
    each ? formOf(reader, each, `a bound of ${name}`) : { form: ONE, needs: [] },
  );
  return { from: first.form, to: last.form, step: pace.form, needs: joined(first.needs, last.needs, pace.needs) };
}

/** How many values it has, or a negative number if none. A step that is no constant is tested to be positive. */
export function lengthOf({ builder }: Reader, { from, to, step }: Omit<Range, "needs">): Form {
  const { atoms } = builder;
  const pace = constantOf(step);
  if (pace === 0n) unfit("it has a step of zero");
  const [span, size] = pace !== undefined && pace < 0n ? [difference(from, to), -pace] : [difference(to, from), pace];
  if (size === 1n) return shifted(span, 1n);
  if (size !== undefined && (atoms.linear(span) ?? unfit(`${atoms.describe(span)} is not affine in the counters`)))
    return shifted(atoms.computed("floor", [span, fixed(size)]), 1n);
  if (atoms.varies(step) || atoms.varies(span)) unfit("a step is not a constant, and its range changes in the loops");
  return atoms.computed("quotient", [sum(span, step), step]);
}

/** Gives the value of the variable after the loop. The counter is the source's own where that counts up by ones. */
export function addLoop(reader: Reader, { name, range, changed = [], stepped = [], body }: Loop): Form {
  const { builder } = reader;
  const { atoms } = builder;
  if (chainOf(builder.domain).filter(({ counter }) => counter).length >= DEEPEST)
    unfit(`it has over ${DEEPEST} levels of loops`);
  const { from, step } = range;
  const counter = atoms.add(name, { kind: "counter" });
  const pace = constantOf(step);
  const first = pace === 1n ? from : pace === -1n && atoms.varies(from) ? scaled(from, -1n) : ZERO;
  const [trips, iteration] = [lengthOf(reader, range), difference(term(counter.id), first)];
  const bounds = [iteration, shifted(difference(trips, iteration), -1n)].flatMap(
    (form) => atoms.conjuncts(form) ?? unfit(`the bounds of ${name} are not affine in the counters`),
  );
  const domain: Domain = { parent: builder.domain, cases: [bounds], isGuarded: builder.domain.isGuarded, counter };
  const iterate = (): Map<string, Scalar> => (body(sum(from, product(step, iteration)), iteration), reader.values);
  const entries = new Map(changed.map((key) => [key, valueOf(reader, key)]));
  const tops = new Map([...entries].map(([key, entry]) => [key, varying(reader, key, entry)]));
  const inLoop = (values: ReadonlyMap<string, Scalar>): ReturnType<typeof builder.aside<Map<string, Scalar>>> =>
    builder.aside(domain, () => reader.using({ values: new Map([...reader.values, ...tops, ...values]) }, iterate));

  const steady: Need = { kind: "all", needs: [...range.needs] };
  const steps = stepsOf(
    reader,
    new Map([...entries].filter(([key, { form }]) => form && stepped.includes(key))),
    counter,
    (values) => inLoop(values).result,
  );
  const after = (key: string, count: Form): Scalar => {
    const { form, needs, type } = entries.get(key) as Scalar;
    return fromForm(reader, sum(form as Form, product(steps.get(key) as Form, count)), joined(needs, [steady]), type);
  };
  const { nodes, result: ends } = builder.aside(domain, () =>
    reader.using({ values: new Map([...reader.values, ...tops]) }, () => {
      for (const key of steps.keys()) reader.values.set(key, after(key, iteration));
      return iterate();
    }),
  );

  const carried: Carried[] = [];
  const afterwards = [...entries].map(([key, entry]): [string, Scalar, Scalar] => {
    const [top, end] = [tops.get(key), ends.get(key)] as Scalar[];
    const result: Value = { name: top.data.name, type: top.data.type };
    if (steps.has(key)) steady.needs.push(...end.needs);
    else carried.push({ initial: entry.data, inside: top.data, next: end.data, result });
    return [key, { ...top, data: result }, end];
  });
  builder.add({ kind: "loop", counter, bounds, domain, needs: [steady], carried, body: nodes, span: builder.span });
  const count = atoms.computed("max", [trips, ZERO]);
  const last = new Map([[counter.id, shifted(sum(first, trips), -1n)]]);
  const runs = builder.holds(shifted(trips, -1n), `the loop over ${name} runs at least once`);
  for (const [key, value, { form, needs, type }] of afterwards) {
    const known =
      form && !steps.has(key) && fromForm(reader, atoms.substitute(form, last), joined(needs, [steady], runs), type);
    reader.values.set(key, steps.has(key) ? after(key, count) : known || value);
  }
  return sum(from, product(step, count));
}

/** What a scalar holds at the top of an iteration. */
function varying({ variables }: Reader, key: string, { type, data }: Scalar): Scalar {
  const name = variables.get(key)?.base.name ?? data.name;
  return {
    type,
    data: { name, type: data.type },
    needs: [],
    why: `depends on ${name}, which does not change by the same amount in each iteration`,
  };
}

/** Rehearses the body with an unknown for each of these integers. One that ends as its unknown plus something steady is a counter. */
function stepsOf(
  reader: Reader,
  entries: ReadonlyMap<string, Scalar>,
  counter: Atom,
  rehearse: (values: ReadonlyMap<string, Scalar>) => ReadonlyMap<string, Scalar>,
): Map<string, Form> {
  if (entries.size === 0) return new Map();
  const { atoms } = reader.builder;
  const unknowns = new Map(
    [...entries.keys()].map((key) => [key, atoms.add(reader.variables.get(key)?.base.name ?? "", { kind: "unknown" })]),
  );
  const needs = reader.needs.length;
  const ends = rehearse(
    new Map(
      [...entries].map(([key, entry]) => [key, { ...entry, form: term((unknowns.get(key) as Atom).id), needs: [] }]),
    ),
  );
  // What it has assumed of unknowns means nothing.
  reader.needs.push(...reader.needs.splice(needs).filter(({ kind }) => kind !== "holds"));
  const moving = [counter, ...unknowns.values()];
  return new Map(
    [...unknowns].flatMap(([key, { id }]) => {
      const end = ends.get(key)?.form;
      const step = end && difference(end, term(id));
      return step && !moving.some((atom) => atoms.within([step]).has(atom)) ? [[key, step] as const] : [];
    }),
  );
}

/** Is thrown where an element is computed in one way if the form is at least zero, and else in another. */
export class Cut extends Error {
  constructor(readonly form: Form) {
    super("no loop is there to cut");
  }
}

/** Loops over a shape, with the first dimension innermost. A loop is cut in two wherever its body asks for that. */
export function eachPoint(
  reader: Reader,
  shape: readonly Form[],
  body: (point: readonly Form[]) => void,
  changed: readonly string[] = [],
  point: readonly Form[] = [],
): void {
  if (shape.length === 0) return body(point);
  const { builder } = reader;
  const taken = new Set([
    ...reader.assigned,
    ...chainOf(builder.domain).map(({ counter }) => counter?.name.toLowerCase()),
  ]);
  const name = [..."ijklmpqrs"].filter((each) => !taken.has(each))[shape.length - 1] ?? `i${shape.length}`;

  function over(from: Form, to: Form): void {
    const inner = (value: Form, counters: readonly string[] = []): void =>
      reader.using(
        {
          known: [...reader.known, difference(value, from), difference(to, value)],
          cuttable: [...reader.cuttable, ...counters],
        },
        () => eachPoint(reader, shape.slice(0, -1), body, changed, [value, ...point]),
      );
    if (isSame(from, to)) return inner(from);
    const own: { counter?: Form } = {};
    const needs = reader.needs.length;
    try {
      addLoop(reader, {
        name,
        range: { from, to, step: ONE, needs: [] },
        changed,
        body: (value) => inner((own.counter = value), [...value.keys()]),
      });
    } catch (error) {
      const [id] = own.counter?.keys() ?? [];
      const factor = error instanceof Cut ? (error.form.get(id) ?? 0n) : 0n;
      if (!(error instanceof Cut) || factor * factor !== 1n) throw error;
      reader.needs.push(...reader.needs.splice(needs).filter(({ kind }) => kind !== "holds"));
      const rest = sum(error.form, term(id), -factor);
      const cut = factor > 0n ? scaled(rest, -1n) : shifted(rest, 1n);
      for (const room of [difference(cut, from), shifted(difference(to, cut), 1n)])
        reader.needs.push(...builder.holds(room, "the arrays are longer than their shifts"));
      over(from, shifted(cut, -1n));
      over(cut, to);
    }
  }

  over(ONE, shape[shape.length - 1]);
}
