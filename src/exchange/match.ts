/** Whether a scop that brings a schedule has the statements, domains and accesses of ours. They are compared as sets. */
import type { Span } from "../ir/ir.js";
import { INDEX } from "../ir/types.js";
import { arrayNames, parameterNames } from "../languages/openscop/extensions.js";
import {
  accessesIn,
  iteratorCount,
  relationOf,
  type Relation,
  type Scop,
  type ScopStatement,
} from "../languages/openscop/syntax.js";
import { samplePoint } from "../presburger/bounds.js";
import { constant, type Linear, type System } from "../presburger/linear.js";
import { intersection, withDivisions, without } from "../region/pieces.js";
import { Space } from "../region/space.js";
import { SHARED } from "./describe.js";
import { nameOf, newVariables, outputsOf, systemOf, systemsOf } from "./relations.js";

export interface Mismatch {
  readonly message: string;
  /** In the scop that brings the schedule. */
  readonly span?: Span;
  /** The statement of ours that it is about. */
  readonly statement?: number;
}

/** Its parameters, given ours. They go by their names where those agree, and else by their places. */
export function parametersFor<T>(theirs: Scop, ours: Scop, values: readonly T[]): T[] | undefined {
  const [wanted, known] = [parameterNames(theirs), parameterNames(ours)];
  if (wanted.every((name) => known.includes(name))) return wanted.map((name) => values[known.indexOf(name)]);
  return wanted.length === known.length ? [...values] : undefined;
}

/** A point of the set, as in "i = 0, N = 1". */
export function pointIn(
  pieces: readonly System[],
  forms: readonly Linear[],
  names: readonly string[],
  space: Space,
): string | undefined {
  const points = pieces.map((piece) => samplePoint(withDivisions(piece, space), forms.map(nameOf)));
  const point = points.find(Boolean);
  return point && forms.map((form, at) => `${names[at]} = ${point.get(nameOf(form)) ?? 0n}`).join(", ");
}

export function mismatchOf(
  theirs: Scop,
  ours: Scop,
  iteratorsOf: (statement: number) => readonly string[],
): Mismatch | undefined {
  const space = new Space(new Map(), new Set(), () => false);
  const names = parameterNames(ours);
  const own = names.map(() => space.formOf({ type: INDEX }));
  const given = parametersFor(theirs, ours, own);
  if (theirs.statements.length !== ours.statements.length)
    return {
      message: `it has ${theirs.statements.length} statements, and the region ${ours.statements.length}`,
      span: theirs.span,
    };
  if (!given)
    return {
      message: `its parameters are not the region's, which are ${names.join(", ") || "none"}`,
      span: theirs.context.span,
    };
  const context = systemsOf(ours.context, { outputs: [], parameters: own }, space);
  // Names say more than numbers, if both have them.
  const isNamed = arrayNames(theirs).size > 0 && arrayNames(ours).size > 0;

  function ofStatement(statement: ScopStatement, at: number): Mismatch | undefined {
    const model = ours.statements[at];
    const differ = (what: string, span = statement.span): Mismatch => ({
      message: `statement ${at + 1} ${what}`,
      span,
      statement: at,
    });
    const count = iteratorCount(model);
    if (iteratorCount(statement) !== count)
      return differ(`has ${iteratorCount(statement)} iterators, and the region's ${count}`);
    const inputs = newVariables(count, space);
    const sides = [
      [statement, theirs, given as Linear[]],
      [model, ours, own],
    ] as const;
    const domains = sides.map(([each, , parameters]) =>
      intersection(context, systemsOf(relationOf(each, "DOMAIN"), { outputs: inputs, parameters }, space)),
    );
    for (const [side, verb] of ["has", "lacks"].entries()) {
      const extra = without(domains[side], domains[1 - side], space);
      const point = pointIn(extra, [...inputs, ...own], [...iteratorsOf(at), ...names], space);
      if (extra.length > 0)
        return differ(
          `has another domain${point ? `: it ${verb} the point ${point}` : ""}`,
          relationOf(statement, "DOMAIN")?.span,
        );
    }

    const indices = newVariables(
      Math.max(
        0,
        ...sides.flatMap(([each]) => accessesIn(each).flatMap(({ parts }) => parts.map(({ outputs }) => outputs))),
      ),
      space,
    );
    const accesses = sides.map(([each, scop, parameters]) =>
      accessesIn(each).flatMap((relation) =>
        relation.parts.flatMap((part) => {
          const [number = constant(0n)] = outputsOf(part, { inputs, parameters }, space);
          const array = arrayNames(scop).get(String(number.constant)) ?? `array ${number.constant}`;
          const system = systemOf(
            part,
            { outputs: [number, ...indices.slice(1, part.outputs)], inputs, parameters },
            space,
          );
          const key = `${relation.type === "READ"} ${isNamed ? array : number.constant} ${part.outputs}`;
          return array === SHARED ? [] : { relation, array, key, pieces: intersection(domains[1], [system]) };
        }),
      ),
    );
    const [extra, missing] = accesses.map((all, side) =>
      all.find(
        ({ key, pieces }) =>
          without(
            pieces,
            accesses[1 - side].flatMap((other) => (other.key === key ? other.pieces : [])),
            space,
          ).length > 0,
      ),
    );
    const verbOf = ({ type }: Relation): string => (type === "READ" ? "read" : "write");
    if (extra)
      return differ(
        `${verbOf(extra.relation)}s elements of ${extra.array} that the region's does not`,
        extra.relation.span,
      );
    return missing && differ(`does not ${verbOf(missing.relation)} all of ${missing.array} that the region's does`);
  }

  for (const [at, statement] of theirs.statements.entries()) {
    const mismatch = ofStatement(statement, at);
    if (mismatch) return mismatch;
  }
  return undefined;
}
