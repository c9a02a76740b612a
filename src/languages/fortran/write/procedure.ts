/**
 * A region's optimized loops as an internal procedure. Its dummies have explicit shapes, so the compiler knows them to
 * be contiguous and distinct. It leaves `done` false, and has done nothing, if it gets no scratch memory.
 */
import { opWith, type Op, type Type, type Value } from "../../../ir/ir.js";
import { addDefinitions, bodyOf, countUses, walk } from "../../../ir/ops.js";
import { term } from "../../kernel/forms.js";
import { OWN_PART, scratchOf } from "../../kernel/scratch.js";
import type { Found } from "../regions.js";
import { Body } from "./body.js";
import { arrayDummy, type Dummy } from "./dummies.js";
import type { Habits } from "./habits.js";
import { primary } from "./operations.js";
import { allocatorFor } from "./scratch.js";
import { StatementWriter } from "./statements.js";
import { intrinsicsIn, typeName } from "./text.js";

export interface Procedure {
  readonly name: string;
  readonly lines: readonly string[];
  /** What is passed for each dummy before those for results, and the last one, `done`. */
  readonly actuals: readonly Dummy["actual"][];
  readonly resultTypes: readonly string[];
}

const NAMES_IN_A_LINE = 40;

export function procedureFor(func: Op, name: string, region: Found, habits: Habits): Procedure {
  const { kernel, isPure } = region;
  const { prologue, threaded, body: ops } = scratchOf(func);
  const { args } = bodyOf(func);
  const whole = opWith(func, { regions: [{ blocks: [{ args, ops: [...prologue, ...ops] }] }] });
  const [uses, viewed] = [countUses(whole), new Set<Value>()];
  walk(whole, ({ name, operands }) => name === "memref.reinterpret_cast" && viewed.add(operands[0]));
  walk(whole, ({ name, operands, results }) => name === OWN_PART && viewed.has(results[0]) && viewed.add(operands[0]));
  const [sizes, others] = [new Map<string, Dummy>(), [] as Dummy[]];
  const body: Body = new Body((id) => {
    if (!sizes.has(id))
      sizes.set(id, {
        name: body.names.fresh(kernel.atoms.get(id).name),
        type: "integer(8), intent(in)",
        actual: { form: term(id) },
      });
    return (sizes.get(id) as Dummy).name;
  });
  body.names.fresh(name);
  const [done, status] = [body.names.fresh("done"), body.names.fresh("status")];

  const [team, thread] = [body.names.fresh("team"), body.names.fresh("omp_get_thread_num")];
  const allocate = allocatorFor(body, { uses, viewed, threaded, isPure }, { status, team, thread });

  args.forEach((value, at) => {
    const argument = kernel.args[at];
    if (argument.kind === "buffer")
      return void others.push(arrayDummy(body, region, value, argument, viewed.has(value)));
    if (argument.kind === "index") return body.setForm(value, argument.form);
    const own = body.names.fresh(value.name ?? "v");
    others.push({ name: own, type: `${typeName(value.type as Type)}, intent(in)`, actual: { given: argument.given } });
    body.setTexts(value, [primary(own)]);
  });
  body.line(`${done} = .false.`);
  if (threaded.size > 0) body.line(`${team} = 1`);
  if (threaded.size > 0 && !isPure) body.line(`!$ ${team} = omp_get_max_threads()`);
  const returned = new StatementWriter({
    body,
    uses,
    definitions: addDefinitions(new Map(), whole),
    habits,
    mayFork: !isPure,
    allocate,
  }).block(bodyOf(whole));
  const results = returned.map((value) => ({
    name: body.names.fresh(`${value.name ?? "result"}_out`),
    type: typeName(value.type as Type),
  }));
  results.forEach((result, at) => body.line(`${result.name} = ${body.lane(returned[at]).text}`));
  body.line(`${done} = .true.`);

  const wordsOf = (lines: readonly string[]): Set<string> => new Set(lines.flatMap((line) => line.match(/\w+/g) ?? []));
  const words = wordsOf(body.lines);
  const used = others
    .filter((dummy) => words.has(dummy.name))
    .map((dummy) => ({ ...dummy, text: dummy.name + (dummy.shape?.() ?? "") }));
  for (const word of wordsOf(used.map(({ text }) => text))) words.add(word);
  const dummies = [
    ...[...sizes.values()].filter((dummy) => words.has(dummy.name)).map((dummy) => ({ ...dummy, text: dummy.name })),
    ...used,
  ];
  const variables = [
    ...dummies,
    ...results.map((result) => ({ type: `${result.type}, intent(out)`, text: result.name })),
    { type: "logical, intent(out)", text: done },
    ...[...body.declared].flatMap(([own, { type, shape }]) => (words.has(own) ? { type, text: own + shape } : [])),
    ...[status, team].flatMap((own) => (words.has(own) ? { type: "integer", text: own } : [])),
  ];
  const hasThreads = body.lines.some((line) => line.includes("!$"));
  const intrinsics = intrinsicsIn(body.lines);
  const lines = [
    `${hasThreads ? "" : "pure "}subroutine ${name}(${[...dummies, ...results]
      .map((each) => each.name)
      .concat(done)
      .join(", ")})`,
    ...(words.has(thread) ? [`  !$ use omp_lib, only: omp_get_max_threads, ${thread}`] : []),
    "  implicit none",
    ...(intrinsics.length > 0 ? [`  intrinsic :: ${intrinsics.join(", ")}`] : []),
    ...declarationsOf(variables).map((line) => `  ${line}`),
    ...body.lines,
    `end subroutine ${name}`,
  ];
  return { name, lines, actuals: dummies.map(({ actual }) => actual), resultTypes: results.map(({ type }) => type) };
}

/** The types stand in the order in which they first appear, so sizes come before the arrays that they bound. */
export function declarationsOf(variables: readonly { readonly type: string; readonly text: string }[]): string[] {
  return [...new Set(variables.map(({ type }) => type))].flatMap((type) => {
    const texts = variables.filter((each) => each.type === type).map(({ text }) => text);
    const starts = texts.flatMap((_, at) => (at % NAMES_IN_A_LINE === 0 ? at : []));
    return starts.map((at) => `${type} :: ${texts.slice(at, at + NAMES_IN_A_LINE).join(", ")}`);
  });
}
