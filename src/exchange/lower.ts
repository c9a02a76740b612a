/**
 * A scop as a function of the IR, whose loops are those of its scatterings. A body is only text, so a statement stands in
 * for it: that loads what it reads, adds it all up, and stores the sum to what it writes.
 */
import { NO_SUBSCRIPTS } from "../edits/storage/cells.js";
import { generate } from "../generate/generate.js";
import { number as numberAttribute } from "../ir/attributes.js";
import { affineApply, affineLoad, affineStore, makeOp } from "../ir/build.js";
import { opWith, type Op, type Span, type Type, type Value } from "../ir/ir.js";
import { memrefOf } from "../ir/ops.js";
import { F64, INDEX } from "../ir/types.js";
import { functionOf } from "../languages/kernel/function.js";
import { arrayNames, statementBody, parameterNames, timeNames } from "../languages/openscop/extensions.js";
import { accessesIn, relationOf, type Scop, type ScopStatement } from "../languages/openscop/syntax.js";
import { variable, type Linear } from "../presburger/linear.js";
import { applyForms } from "../region/maps.js";
import type { Loop, Statement } from "../region/nest.js";
import { disjoint, intersection, Intractable } from "../region/pieces.js";
import { scatter, type Scattered } from "../region/scatter.js";
import { Space } from "../region/space.js";
import type { Tracked } from "./instances.js";
import { nameOf, newVariables, outputCount, outputsOf, systemsOf } from "./relations.js";

export interface Lowered extends Tracked {
  readonly func: Op;
  /** Present if a loop has no end. The loop runs up to this argument. */
  readonly endless?: Value;
}

/** A subscript that is absent may be any. */
interface Touch {
  readonly array: string;
  readonly subscripts: readonly (Linear | undefined)[];
  readonly isWrite: boolean;
  readonly span?: Span;
}

const memref = (name: string, rank: number, element: Type = F64): Value => ({
  name,
  type: { kind: "memref", shape: Array<undefined>(rank).fill(undefined), element, layout: { kind: "identity" } },
});

export function lower(scop: Scop, number: number, name: string): Lowered {
  const space = new Space(new Map(), new Set(), () => false);
  const sizes: Value[] = parameterNames(scop).map((own) => ({ name: own, type: INDEX }));
  const [endless, anywhere] = [{ name: "endless", type: INDEX }, memref("anywhere", 0, INDEX)];
  const symbolFor = (value: Value): Linear => (space.symbols.add(nameOf(space.formOf(value))), space.formOf(value));
  const parameters = sizes.map(symbolFor);
  const context = systemsOf(scop.context, { outputs: [], parameters }, space);

  const loops = scop.statements.map((statement, at) =>
    statementBody(statement, at + 1).iterators.map((own): Loop => {
      const value = { name: own, type: INDEX };
      return {
        variable: space.addLoop(value),
        value,
        op: makeOp("affine.for", []),
        lower: [],
        upper: [],
        step: 1n,
        parallel: false,
      };
    }),
  );
  const inputs = loops.map((own) => own.map((loop) => variable(loop.variable)));
  const touches = scop.statements.map((statement, at) => touchesOf(statement, at, inputs[at], parameters, space));
  const [names, ranks] = [arrayNames(scop), new Map<string, number>()];
  for (const { array, subscripts } of touches.flat())
    ranks.set(array, Math.max(subscripts.length, ranks.get(array) ?? 0));
  const arrays = new Map(
    [...ranks].map(([array, rank]) => [array, memref(names.get(array) ?? array.replace(/^(?=[-\d])/, "A"), rank)]),
  );

  const time = newVariables(
    Math.max(0, ...scop.statements.map((each) => outputCount(relationOf(each, "SCATTERING")))),
    space,
  );
  const statements = scop.statements.map((statement, position): Statement => {
    const ops = opsFor(touches[position], arrays, anywhere, space).map((op) =>
      opWith(op, { span: op.span ?? statement.span }),
    );
    const instance = { scop: number, statement: position, iterators: loops[position].map(({ value }) => value) };
    return {
      position,
      ops: ops.with(-1, opWith(ops[ops.length - 1], { instance })),
      loops: loops[position],
      domain: [],
    };
  });
  const pieces = scop.statements.flatMap((statement, at): Scattered[] => {
    const domain = systemsOf(relationOf(statement, "DOMAIN"), { outputs: inputs[at], parameters }, space);
    const times = systemsOf(
      relationOf(statement, "SCATTERING"),
      { outputs: time, inputs: inputs[at], parameters },
      space,
    );
    const systems = intersection(disjoint(intersection(context, domain), space), disjoint(times, space));
    return systems.map((system) => ({ statement: statements[at], system, time, span: statement.span }));
  });

  const used = new Set<Value>();
  const endOfEndless = (): Linear => (used.add(endless), symbolFor(endless));
  const tree = scatter(pieces, space, { names: timeNames(scop), isForSpeed: false, endOfEndless });
  const ops = generate(
    { op: makeOp("affine.for", []), space, statements, floating: new Map(), flows: [], depths: new Map() },
    tree,
  );
  if (!ops) throw new Intractable("has bounds that are too hard to derive, or that pass 64 bits");
  if (statements.some(({ ops }) => ops.some(({ operands }) => operands.includes(anywhere)))) used.add(anywhere);
  const span = scop.span ?? { start: 0, end: 0 };
  return {
    number,
    scop,
    func: opWith(functionOf(name, [...sizes, ...used, ...arrays.values()], ops, [], span), { span }),
    endless: used.has(endless) ? endless : undefined,
    parametersIn: (other) => sizes.map((value) => other.formOf(value)),
  };
}

/** A statement that writes nothing gets an array of its own, since only a store keeps it in its loops. */
function touchesOf(
  statement: ScopStatement,
  at: number,
  inputs: readonly Linear[],
  parameters: readonly Linear[],
  space: Space,
): Touch[] {
  const touches = accessesIn(statement).flatMap(({ type, parts, span }) =>
    parts.map((part): Touch => {
      const [array, ...subscripts] = outputsOf(part, { inputs, parameters }, space);
      if (!array || array.terms.size > 0) throw new Intractable("has an access that names no one array");
      return { array: String(array.constant), subscripts, isWrite: type !== "READ", span };
    }),
  );
  const writes = touches.filter(({ isWrite }) => isWrite).length;
  const own = { array: `S${at + 1}`, subscripts: inputs, isWrite: writes === 0 };
  // Several stores are one statement only if they share a value that it has loaded.
  return writes === 0 || (writes > 1 && writes === touches.length) ? [...touches, own] : touches;
}

function opsFor(touches: readonly Touch[], arrays: ReadonlyMap<string, Value>, anywhere: Value, space: Space): Op[] {
  const ops: Op[] = [];
  const emit = (op: Op, span?: Span): Value => ops[ops.push(opWith(op, { span })) - 1].results[0];
  const access = ({ array, subscripts, span }: Touch, stored?: Value): Value => {
    const buffer = arrays.get(array) as Value;
    const forms = (memrefOf(buffer)?.shape ?? []).map((_, dim) => subscripts.at(dim));
    if (forms.every((form) => form !== undefined)) {
      const at = applyForms(space, forms);
      return emit(stored ? affineStore(stored, buffer, at) : affineLoad(buffer, at), span);
    }
    const indices = forms.map((form) =>
      emit(form ? affineApply(applyForms(space, [form])) : affineLoad(anywhere, NO_SUBSCRIPTS)),
    );
    return emit(
      stored
        ? makeOp("memref.store", [stored, buffer, ...indices])
        : makeOp("memref.load", [buffer, ...indices], [F64]),
      span,
    );
  };
  const loaded = touches.filter(({ isWrite }) => !isWrite).map((touch) => access(touch));
  const sum =
    loaded.length > 0
      ? loaded.reduce((a, b) => emit(makeOp("arith.addf", [a, b], [F64])))
      : emit(makeOp("arith.constant", [], [F64], { value: numberAttribute("0.0") }));
  for (const touch of touches) if (touch.isWrite) access(touch, sum);
  return ops;
}
