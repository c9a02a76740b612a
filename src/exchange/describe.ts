/** A region of the IR as a scop: its parameters, and each statement's domain, accesses and text. It has no scatterings yet. */
import { rewriteOps } from "../edits/storage/editor.js";
import { accessId } from "../facts/entities.js";
import { opWith, type Op, type Value } from "../ir/ir.js";
import { addDefinitions, memrefOf, originalOf } from "../ir/ops.js";
import { arraysExtension, bodyExtension } from "../languages/openscop/extensions.js";
import type { AccessType, Relation, ScopStatement } from "../languages/openscop/syntax.js";
import type { NestModel } from "../passes/analysis.js";
import { add, atLeast, constant, equal, offset, variable, type Linear, type System } from "../presburger/linear.js";
import type { Access } from "../region/accesses.js";
import type { Statement } from "../region/nest.js";
import { Intractable, piecesOf } from "../region/pieces.js";
import type { Space } from "../region/space.js";
import { statementText } from "./c-text.js";
import type { Tracked } from "./instances.js";
import { Identifiers } from "./names.js";
import { newVariables, partOf } from "./relations.js";

/** OpenScop takes two arrays to be apart. Accesses that may meet otherwise than their subscripts say all touch this one too. */
export const SHARED = "shared_memory";

export interface Described extends Tracked {
  /** The region's one loop, with an instance on each statement. */
  readonly whole: Op;
}

/** `model` is that of the region's one loop. With `mayOverlap`, all the buffers that it is given may share memory. */
export function describe(model: NestModel, number: number, mayOverlap: boolean): Described {
  const { nest, accesses, database } = model;
  const { space } = nest;
  if (nest.flows.length > 0) throw new Intractable("makes a buffer in one statement that another uses");
  const statements = nest.statements.filter(({ ops }) => ops.length > 0);
  // The first loop is the region's own, and the first two conditions are its bounds.
  const domains = statements.map(({ domain, loops }) =>
    piecesOf({ domain: domain.slice(2), loops: loops.slice(1) }, space),
  );
  const bounds = domains.flat(2).map(({ expr }) => expr);
  if (!bounds.every((form) => space.isAffine(form))) throw new Intractable("has a bound or a guard that is not affine");
  const subscripts = accesses.flatMap(({ subscripts = [] }) =>
    subscripts.map(({ form }) => form).filter((form) => space.isAffine(form)),
  );
  const invariants = invariantsIn([...bounds, ...subscripts], space);
  const parameters = invariants.map(variable);

  const identifiers = new Identifiers([SHARED]);
  const parameterNames = new Map(invariants.map((name) => [name, identifiers.fresh(hintFor(name, space))]));
  const names = new Map<Value, string>();
  // A size may be used as a number too. A reader gives those two as arguments of one name.
  const sizeNamed = ({ name, type }: Value): string | undefined =>
    type?.kind === "integer" && name !== undefined
      ? parameterNames.get(invariants.find((each) => hintFor(each, space) === name) ?? "")
      : undefined;
  const ofValue = (value: Value): string =>
    names.get(value) ?? sizeNamed(value) ?? (names.set(value, identifiers.fresh(value.name)).get(value) as string);
  const arrays = [...model.buffers.map(ofValue), SHARED];
  const holds = (relation: string, access: Access): boolean =>
    database.match(relation, [accessId(accesses.indexOf(access))]).length > 0;

  function relationsOf(access: Access, { ops }: Statement, inputs: readonly Linear[]): Relation[] {
    const { buffer, op } = access;
    const isUnknown = holds("unknown_effect", access);
    const [reads, writes] = ["reads", "writes"].map((relation) => isUnknown || holds(relation, access));
    const on = (
      array: string,
      ranges: readonly (Access["subscripts"] & object)[number][] | undefined,
      rank: number,
      isSure: boolean,
    ): Relation[] => {
      const [own, ...outputs] = newVariables(rank + 1, space);
      const rows = (ranges ?? []).flatMap(({ form, width }, dim): System =>
        !space.isAffine(form)
          ? []
          : width === 1n
            ? [equal(form, outputs[dim])]
            : [atLeast(outputs[dim], form), atLeast(offset(form, width - 1n), outputs[dim])],
      );
      const system = [equal(constant(BigInt(arrays.indexOf(array) + 1)), own), ...rows];
      const parts = [partOf(system, { outputs: [own, ...outputs], inputs, parameters }, space)];
      const types: AccessType[] = [
        ...(reads ? ["READ" as const] : []),
        ...(writes ? [isSure ? ("WRITE" as const) : ("MAY_WRITE" as const)] : []),
      ];
      return types.map((type) => ({ type, parts }));
    };
    const isSure = ops.includes(op) && access.subscripts?.every(({ form }) => space.isAffine(form)) === true;
    const isShared =
      holds("meets_unseen", access) ||
      (mayOverlap && buffer !== undefined && !space.definitions.has(originalOf(buffer)));
    return [
      ...(buffer ? on(ofValue(buffer), access.subscripts, memrefOf(buffer)?.shape.length ?? 0, isSure) : []),
      ...(isShared ? on(SHARED, [], 0, false) : []),
    ];
  }

  // Outside values get their names first, so that no iterator hides one.
  for (const statement of statements)
    statementText(statement, nest, accesses, { ofVariable: String, ofValue, locals: identifiers.inner() });
  const described = statements.map((statement, at): ScopStatement => {
    const [loops, locals] = [statement.loops.slice(1), identifiers.inner()];
    const iterators = new Map(loops.map((loop) => [loop.variable, locals.fresh(loop.value.name)]));
    const inputs = loops.map((loop) => variable(loop.variable));
    // A statement that never runs still has a domain.
    const pieces = domains[at].length > 0 ? domains[at] : [[atLeast(constant(0n), constant(1n))]];
    const touched = accesses.flatMap((access) =>
      access.statement === statement.position ? relationsOf(access, statement, inputs) : [],
    );
    const ofVariable = (name: string): string | undefined => iterators.get(name) ?? parameterNames.get(name);
    const text =
      statementText(statement, nest, accesses, { ofVariable, ofValue, locals }) ??
      `S${at + 1}(${[...iterators.values()].join(", ")});`;
    return {
      span: statement.ops.findLast(({ span }) => span)?.span,
      relations: [
        { type: "DOMAIN", parts: pieces.map((piece) => partOf(piece, { outputs: inputs, parameters }, space)) },
        ...new Map(
          touched.map((relation) => [`${relation.type} ${relation.parts[0].rows.join(";")}`, relation]),
        ).values(),
      ],
      extensions: [bodyExtension({ iterators: [...iterators.values()], text })],
    };
  });

  const marked = new Map(
    statements.map(({ ops, loops }, statement) => [
      ops.findLast(({ results }) => !nest.floating.has(results[0])),
      { scop: number, statement, iterators: loops.slice(1).map(({ value }) => value) },
    ]),
  );
  return {
    number,
    whole: rewriteOps(nest.op, (op, done) =>
      marked.has(op) ? [opWith(done, { instance: marked.get(op) })] : undefined,
    ),
    scop: {
      language: "C",
      span: nest.op.span,
      context: { type: "CONTEXT", parts: [partOf([], { outputs: [], parameters }, space)] },
      parameters: invariants.length > 0 ? [...parameterNames.values()] : undefined,
      statements: described,
      extensions: [arraysExtension(arrays)],
    },
    parametersIn(other) {
      addDefinitions(other.definitions, nest.op);
      return parameters.map((form) => translated(form, space, other));
    },
  };
}

function invariantsIn(forms: readonly Linear[], space: Space): string[] {
  const all = [...forms, ...space.divisionsIn(forms).map(({ expr }) => expr)].flatMap(({ terms }) => [...terms.keys()]);
  return [...new Set(all)].filter((name) => space.get(name).invariant && space.get(name).kind !== "division");
}

/** Front ends cast a size to an index, and only the size has a name. */
function hintFor(name: string, space: Space): string | undefined {
  const meaning = space.get(name);
  if (meaning.kind !== "value") return "product";
  const op = space.definitions.get(meaning.value);
  return (op?.name === "arith.index_cast" ? op.operands[0] : meaning.value).name;
}

/** A form of invariants, in the space of a nest that has been made of this one. */
function translated({ terms, constant: start }: Linear, space: Space, other: Space): Linear {
  const of = (name: string): Linear => {
    const meaning = space.get(name);
    if (meaning.kind === "division") return other.divide(translated(meaning.numerator, space, other), meaning.divisor);
    if (meaning.kind === "nonlinear")
      return other.combine(
        meaning.operator,
        translated(meaning.left, space, other),
        translated(meaning.right, space, other),
      );
    const copy = [...other.variables].find(
      ([, each]) => each.kind === "value" && originalOf(each.value) === originalOf(meaning.value),
    );
    return copy ? variable(copy[0]) : other.formOf(meaning.value);
  };
  return [...terms].reduce((sum, [name, factor]) => add(sum, of(name), factor), constant(start));
}
