/** Any `for`, `while` or `do` whose number of iterations is affine, as a loop that counts up by ones. */
import type { Value } from "../../../ir/ir.js";
import type { Atom } from "../../kernel/atoms.js";
import type { Truth } from "../../kernel/conditions.js";
import {
  both,
  constantOf,
  difference,
  distinct,
  exactQuotient,
  fixed,
  isSame,
  ONE,
  product,
  scaled,
  shifted,
  sum,
  term,
  ZERO,
} from "../../kernel/forms.js";
import type { Form } from "../../kernel/forms.js";
import { joined, type Domain, type Need } from "../../kernel/needs.js";
import type { Carried } from "../../kernel/nodes.js";
import { unfit } from "../../kernel/unfit.js";
import { within, type Entity, type Expression, type Loop } from "../syntax.js";
import { evolutionOf, formIn, varying, withForm, type Evolution, type Induction } from "./evolution.js";
import { truthOf } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Datum } from "./values.js";
import { valueOf } from "./variables.js";

/** Each level reads what it holds twice. */
const DEEPEST = 9;

interface Range {
  readonly counter: Atom;
  readonly first: Form;
  /** The counter's value where the test first fails, if that is not before `first`. */
  readonly exit: Form;
  readonly bounds: readonly Form[];
  readonly needs: readonly Need[];
}

export function readLoop(reader: Reader, loop: Loop): void {
  const { builder, setting } = reader;
  const { keyword, init, step, body } = loop;
  const test = loop.test ?? unfit("the loop has no condition", "write it with one, and without break");
  if (reader.depth >= DEEPEST) unfit(`it has over ${DEEPEST} levels of loops`);
  if (init) reader.run(init);
  const passes = (): Truth => truthOf(reader, reader.evaluate(test));
  const iterate = (): Truth => {
    const before = keyword === "do" ? undefined : passing(reader, test);
    reader.depth++;
    reader.run(body);
    reader.depth--;
    if (step) reader.evaluate(step);
    return before ?? passes();
  };
  const evolution = evolutionOf(reader, loop, iterate);
  checkTest(loop, evolution);
  const range = rangeOf(reader, evolution, keyword === "do", setting.quote(test));
  const { counter, first, exit } = range;
  const trips = difference(exit, first);
  const steady: Need = { kind: "all", needs: [...range.needs] };
  const at = ({ entry, start, step, isExact }: Induction, iteration: Form, more: readonly Need[] = []): Datum =>
    withForm(reader, entry, sum(start, product(step, iteration)), isExact, [steady, ...more]);

  const entries = new Map(evolution.changed.map((entity) => [entity, valueOf(reader, entity)]));
  const others = evolution.changed.filter((entity) => !evolution.inductions.some((each) => each.entity === entity));
  const tops = new Map(others.map((entity) => [entity, varying(entity, entries.get(entity) as Datum)]));
  const domain: Domain = {
    parent: builder.domain,
    cases: [range.bounds],
    isGuarded: builder.domain.isGuarded,
    counter,
  };
  const before = reader.variables;
  const { nodes, result: ends } = builder.aside(domain, () =>
    reader.apart(() => {
      for (const [entity, value] of tops) reader.variables.set(entity, value);
      for (const each of evolution.inductions)
        reader.variables.set(each.entity, at(each, difference(term(counter.id), first)));
      steady.needs.push(...iterate().needs);
      return reader.variables;
    }),
  );
  for (const [entity, value] of ends)
    if (!entries.has(entity) && value !== before.get(entity) && (before.has(entity) || !reader.own.has(entity)))
      unfit(`it changes ${entity.name} through a pointer`);
  for (const { entity, start, step } of evolution.inductions) {
    const end = ends.get(entity);
    const expected = sum(start, product(step, shifted(difference(term(counter.id), first), 1n)));
    if (!end || !("needs" in end) || !isSame(formIn(end) ?? term(""), expected))
      unfit(`${entity.name} does not change by the same amount in each iteration`);
    steady.needs.push(...end.needs);
  }
  if (keyword !== "do")
    steady.needs.push(...reader.dryly(passes).needs, ...reader.dryly(() => (leave([]), passes())).needs);

  const carried: Carried[] = [];
  const enough = (least: bigint): Need[] =>
    builder.holds(
      shifted(trips, -least),
      `the loop over ${counter.name} ${least > 0n ? "runs at least once" : "does not start past its end"}`,
    );
  const afterwards = others.map((entity): [Entity, Datum] => {
    const [entry, top, end] = [entries, tops, ends].map((values) => values.get(entity)) as Datum[];
    const result: Value = { name: entity.name, type: "data" in top ? top.data.type : undefined };
    if ("data" in entry && "data" in top && "data" in end)
      carried.push({ initial: entry.data, inside: top.data, next: end.data, result });
    return [entity, formIn(end) ? end : "data" in top ? { ...top, data: result } : top];
  });
  builder.add({
    kind: "loop",
    counter,
    bounds: range.bounds,
    domain,
    needs: [steady],
    carried,
    body: nodes,
    span: builder.span,
  });
  const last = new Map([[counter.id, shifted(exit, -1n)]]);
  for (const [entity, value] of afterwards) {
    const form = formIn(value);
    const isKnown = form && (value.kind === "integer" || value.kind === "pointer");
    const isExact = value.kind !== "integer" || value.isExact;
    reader.variables.set(
      entity,
      isKnown ? withForm(reader, value, builder.atoms.substitute(form, last), isExact, [steady, ...enough(1n)]) : value,
    );
  }
  leave(enough(0n));
  // The test that fails may step a counter too.
  if (keyword !== "do") passes();

  function leave(needs: readonly Need[]): void {
    for (const each of evolution.inductions) reader.variables.set(each.entity, at(each, trips, needs));
  }
}

/** The test, in an iteration that it lets run. So `i > 0 && i--` has stepped `i`. */
function passing(reader: Reader, test: Expression): Truth {
  if (test.kind !== "binary" || test.operator !== "&&") return truthOf(reader, reader.evaluate(test));
  const [first, second] = [passing(reader, test.left), passing(reader, test.right)];
  const isPossible = (forms: readonly Form[]): boolean =>
    forms.every((a) => forms.every((b) => (constantOf(sum(a, b)) ?? 0n) >= 0n));
  const cases = first.cases && second.cases && both(first.cases, second.cases)?.filter(isPossible).map(distinct);
  return { data: second.data, cases, needs: joined(first.needs, second.needs), why: first.why ?? second.why };
}

/** The test runs once more than the body, so it may change only counters. */
function checkTest({ test }: Loop, { inductions }: Evolution): void {
  for (const node of test ? within(test) : []) {
    const target = node.kind === "assign" ? node.left : node.kind === "step" ? node.operand : undefined;
    if (target && !(target.kind === "name" && inductions.some(({ entity }) => entity === target.entity)))
      unfit("the loop's condition assigns to something that is no counter");
  }
}

function rangeOf(reader: Reader, { inductions, test, readBy }: Evolution, testsLast: boolean, quoted: string): Range {
  const { builder } = reader;
  const { atoms } = builder;
  const cases =
    test.cases ??
    unfit(
      test.why ? `a bound in '${quoted}' ${test.why}` : `the condition '${quoted}' depends on data`,
      "read the bound into a local variable before the loops",
    );
  const read = cases.flat().flatMap(readBy);
  const stranger = read.find((entity) => !inductions.some((each) => each.entity === entity));
  if (stranger) unfit(`${stranger.name}, in '${quoted}', does not change by the same amount in each iteration`);
  const lead =
    inductions.find(({ entity, step }) => read.includes(entity) && step.size > 0) ??
    unfit(`no counter changes in '${quoted}'`);

  // The counter is the source's own where that counts up by ones, and its negation where it counts down from another.
  const pace = lead.entry.kind === "integer" ? constantOf(lead.step) : undefined;
  const own = pace === 1n ? lead.start : pace === -1n && atoms.varies(lead.start) ? scaled(lead.start, -1n) : ZERO;
  const counter = atoms.add(lead.entity.name, { kind: "counter" });
  const first = atoms.conjuncts(difference(term(counter.id), own)) ? own : ZERO;
  const iteration = shifted(difference(term(counter.id), first), testsLast ? -1n : 0n);
  const values = new Map(
    inductions.map(({ unknown, start, step }) => [unknown.id, sum(start, product(step, iteration))]),
  );
  const options = cases.map((forms) => forms.map((form) => atoms.substitute(form, values)));
  const atFirst = (form: Form): Form => atoms.substitute(form, new Map([[counter.id, first]]));

  const needs: Need[] = [];
  const isUnequal =
    options.length === 2 &&
    options.every((forms) => forms.length === 1) &&
    constantOf(sum(options[0][0], options[1][0])) === -2n;
  let [forms] = options;
  const rateOf = (form: Form): Form =>
    difference(
      atoms.substitute(form, new Map([[counter.id, ZERO]])),
      atoms.substitute(form, new Map([[counter.id, ONE]])),
    );
  const open = options
    .flat()
    .find((form) => constantOf(rateOf(form)) === undefined && [...rateOf(form).values()][0] > 0n);
  if (open && (isUnequal || (options.length === 1 && forms.length === 1))) {
    // A step that is no constant divides the range before the loops, if neither changes in them.
    const [rate, room] = [rateOf(open), shifted(atFirst(open), 1n)];
    if (atoms.varies(rate) || atoms.varies(room))
      unfit(`the step of ${counter.name} is not a constant, and its range changes in the loops`);
    const claim = `${counter.name} does not start past its end`;
    if (isUnequal)
      needs.push(
        ...builder.holds(scaled(atoms.computed("remainder", [room, rate]), -1n), `${counter.name} meets its end`),
      );
    needs.push(...builder.holds(room, claim));
    forms = [
      shifted(
        difference(
          atoms.computed("quotient", [shifted(sum(room, rate), -1n), rate], `${counter.name}_trips`),
          term(counter.id),
        ),
        -1n,
      ),
    ];
  } else if (isUnequal) {
    forms =
      options.find(([form]) => (form.get(counter.id) ?? 0n) < 0n) ??
      unfit(`the step of ${counter.name} is not a constant`);
    const gap = atFirst(shifted(forms[0], 1n));
    if (!exactQuotient(gap, forms[0].get(counter.id) as bigint))
      unfit(`${counter.name} may step over the end in '${quoted}'`, "test with < and not with !=");
    needs.push(...builder.holds(gap, `${counter.name} does not start past its end`));
  } else if (options.length !== 1) unfit(`the condition '${quoted}' has alternatives`);
  if (testsLast)
    needs.push(
      ...forms.flatMap((form) => builder.holds(atFirst(form), `the condition '${quoted}' would let the loop start`)),
    );

  const upper = forms.flatMap(
    (form) =>
      atoms.conjuncts(form) ??
      unfit(`the condition '${quoted}' is not affine in the counters`, "let the counter step by a constant"),
  );
  const ends = upper.map((form) => {
    const factor = form.get(counter.id) ?? 0n;
    const rest = sum(form, term(counter.id), -factor);
    if (factor >= 0n || atoms.within([rest]).has(counter))
      unfit(`a part of '${quoted}' does not bound ${counter.name}`);
    return atoms.computed("floor", [rest, fixed(-factor)]);
  });
  const lower = atoms.conjuncts(difference(term(counter.id), first)) as Form[];
  const bounds = [...lower, ...ends.map((end) => atoms.linear(difference(end, term(counter.id))) as Form)];
  return { counter, first, exit: shifted(atoms.computed("min", ends), 1n), bounds, needs: joined(needs) };
}
