/**
 * A region's optimized loops as an internal procedure. Its dummies have explicit shapes, so the compiler knows them to
 * be contiguous and distinct. It leaves `done` false, and has done nothing, if it gets no scratch memory.
 */
import { opWith, type MemrefType, type Op, type Type, type Value } from "../../../ir/ir.js";
import { addDefinitions, bodyOf, countUses, walk } from "../../../ir/ops.js";
import { INDEX } from "../../../ir/types.js";
import { constantOf, fixed, idsIn, ONE, product, shifted, sum, term, ZERO, type Form } from "../../kernel/forms.js";
import type { Given } from "../../kernel/given.js";
import type { Argument } from "../../kernel/kernel.js";
import { OWN_PART, scratchOf } from "../../kernel/scratch.js";
import { unfit } from "../../kernel/unfit.js";
import type { Bounds, Variable } from "../lower/values.js";
import type { Found } from "../regions.js";
import { Body, type Place } from "./body.js";
import type { Habits } from "./habits.js";
import { primary } from "./operations.js";
import { StatementWriter } from "./statements.js";
import { intrinsicsIn, isLogical, typeName } from "./text.js";

export interface Procedure {
  readonly lines: readonly string[];
  /** What is passed for each dummy before those for results, and the last one, `done`. */
  readonly actuals: readonly ({ readonly form: Form } | { readonly given: Given })[];
  readonly resultTypes: readonly string[];
}

interface Dummy {
  readonly name: string;
  readonly type: string;
  readonly shape?: () => string;
  readonly actual: Procedure["actuals"][number];
}

/** The parts of threads are so many elements apart at least, and so share no line of a cache. */
const PADDING = 64n;
const MOST_ON_STACK = 64n;
const NAMES_IN_A_LINE = 40;

const offsetOf = (subscripts: readonly Form[], strides: readonly Form[], origin: Form): Form =>
  subscripts.reduce((all, form, dim) => sum(all, product(form, strides[dim])), origin);

export function procedureFor(func: Op, name: string, { kernel, surface, isPure }: Found, habits: Habits): Procedure {
  const { prologue, threaded, body: ops } = scratchOf(func);
  const { args } = bodyOf(func);
  const whole = opWith(func, { regions: [{ blocks: [{ args, ops: [...prologue, ...ops] }] }] });
  const [uses, viewed] = [countUses(whole), new Set<Value>()];
  walk(whole, ({ name, operands }) => name === "memref.reinterpret_cast" && viewed.add(operands[0]));
  walk(whole, ({ name, operands, results }) => name === OWN_PART && viewed.has(results[0]) && viewed.add(operands[0]));
  const defined = new Set(kernel.steps.flatMap((step) => (step.kind === "let" ? step.atom.id : [])));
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

  function takeBuffer(value: Value, { buffer, origin, strides, sizes }: Argument & { kind: "buffer" }): void {
    const { base, dimensions, isDeclared, isWritten } = buffer;
    const { type } = surface.variables.get(base.address.key) as Variable;
    const { lower, extents } = surface.bounds.get(base.address.key) as Bounds;
    const array = body.names.fresh(base.name);
    const dummy = {
      name: array,
      type: `${type.base}(${type.bytes}), intent(${isWritten ? "inout" : "in"})`,
      actual: { given: base.address },
    };
    const { shape } = value.type as MemrefType;
    const place = {
      array,
      sizes: sizes.map((size, dim) => (shape[dim] ? fixed(shape[dim]) : size)),
      logicalKind: type.base === "logical" && type.bytes !== 4 ? type.bytes : undefined,
    };
    if (!isDeclared || viewed.has(value)) {
      const flat = (offset: Form): string => `${array}(${body.spell(sum(origin, offset))})`;
      others.push({ ...dummy, shape: () => "(0:*)" });
      return void body.places.set(value, {
        ...place,
        flat,
        element: (subscripts) => flat(offsetOf(subscripts, strides, ZERO)),
      });
    }
    const firsts = lower.map((form) => (idsIn(form).every((id) => defined.has(id)) ? form : ONE));
    const bounds = (): string[] =>
      firsts.map((first, dim) => {
        const last = dim === firsts.length - 1 ? "*" : body.spell(shifted(sum(first, extents[dim] as Form), -1n));
        return constantOf(first) === 1n ? last : `${body.spell(first)}:${last}`;
      });
    others.push({ ...dummy, shape: () => `(${bounds().join(",")})` });
    const element = (subscripts: readonly Form[]): string =>
      `${array}(${subscripts
        .map((form, dim) => sum(form, dimensions[dim].start))
        .reverse()
        .map((form, dim) => body.spell(sum(form, firsts[dim])))
        .join(",")})`;
    body.places.set(value, { ...place, element });
  }

  const [team, thread] = [body.names.fresh("team"), body.names.fresh("omp_get_thread_num")];
  const parts = new Map<Value, (part: Form) => Place>();

  function allocate(op: Op): boolean {
    const [result] = op.results;
    if (op.name === OWN_PART) {
      const own = body.variable("part", INDEX);
      body.line(`${own} = 1`);
      if (!isPure) body.line(`!$ ${own} = ${thread}() + 1`);
      body.places.set(result, (parts.get(op.operands[0]) as (part: Form) => Place)(body.term(own)));
    }
    if (!/^memref\.alloca?$/.test(op.name)) return op.name === OWN_PART;
    if (!uses.has(result)) return true;
    const { shape, element: cell } = result.type as MemrefType;
    const dynamic = op.operands.map((operand) => body.formOf(operand));
    const own = shape.map((size) => (size === undefined ? (dynamic.shift() as Form) : fixed(size)));
    const isShared = threaded.has(op);
    const count = constantOf(own.reduce(product, ONE)) ?? Infinity;
    if (count === 1n && !isShared) {
      const array = body.variable(result.name, cell);
      body.places.set(result, { array, sizes: own, element: () => array });
      return true;
    }
    const isSmall = count <= MOST_ON_STACK && !isShared;
    if (op.name !== "memref.alloc" && !isSmall) unfit("it needs a large array on the stack");
    const isFlat = viewed.has(result) || isShared;
    const strides = own.map((_, dim) => own.slice(dim + 1).reduce(product, ONE));
    const extents = isFlat
      ? [shifted(own.reduce(product, ONE), isShared ? PADDING : 0n), ...(isShared ? [body.term(team)] : [])]
      : own.toReversed();
    const [type, spelled] = [
      isLogical(cell) ? "logical(1)" : typeName(cell),
      extents.map((extent) => body.spell(extent)),
    ];
    const array = body.variable(
      result.name ?? "scratch",
      isSmall ? type : `${type}, allocatable`,
      `(${(isSmall ? spelled : spelled.map(() => ":")).join()})`,
    );
    if (!isSmall) body.line(`allocate (${array}(${spelled.join()}), stat=${status})`);
    if (!isSmall) body.line(`if (${status} /= 0) return`);
    const at = (subscripts: readonly Form[], ...more: readonly Form[]): string =>
      `${array}(${[...subscripts.map((form) => shifted(form, 1n)), ...more].map((form) => body.spell(form)).join(",")})`;
    const placeFor = (...part: readonly Form[]): Place => ({
      array,
      sizes: own,
      logicalKind: isLogical(cell) ? 1 : undefined,
      flat: isFlat ? (offset) => at([offset], ...part) : undefined,
      element: (subscripts) =>
        isFlat ? at([offsetOf(subscripts, strides, ZERO)], ...part) : at(subscripts.toReversed()),
    });
    parts.set(result, placeFor);
    body.places.set(result, placeFor());
    return true;
  }

  args.forEach((value, at) => {
    const argument = kernel.args[at];
    if (argument.kind === "buffer") return takeBuffer(value, argument);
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
  return { lines, actuals: dummies.map(({ actual }) => actual), resultTypes: results.map(({ type }) => type) };
}

/** The types stand in the order in which they first appear, so sizes come before the arrays that they bound. */
export function declarationsOf(variables: readonly { readonly type: string; readonly text: string }[]): string[] {
  return [...new Set(variables.map(({ type }) => type))].flatMap((type) => {
    const texts = variables.filter((each) => each.type === type).map(({ text }) => text);
    const starts = texts.flatMap((_, at) => (at % NAMES_IN_A_LINE === 0 ? at : []));
    return starts.map((at) => `${type} :: ${texts.slice(at, at + NAMES_IN_A_LINE).join(", ")}`);
  });
}
