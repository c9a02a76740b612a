/** Between the matrices of OpenScop and systems of constraints. */
import { INDEX } from "../ir/types.js";
import type { Part, Relation } from "../languages/openscop/syntax.js";
import { add, constant, variable, type Linear, type System } from "../presburger/linear.js";
import { simplify } from "../presburger/project.js";
import { withoutDivision } from "../region/domain.js";
import { pinned, withoutLocals } from "../region/pieces.js";
import type { Space } from "../region/space.js";

/** What a relation's columns stand for. An output that has no form here may be anything. */
export interface Columns {
  readonly outputs: readonly Linear[];
  readonly inputs?: readonly Linear[];
  readonly parameters: readonly Linear[];
}

export const nameOf = ({ terms }: Linear): string => [...terms.keys()][0];

export function newVariables(length: number, space: Space): Linear[] {
  return Array.from({ length }, () => variable(space.addLoop({ type: INDEX })));
}

export function systemOf(part: Part, { outputs, inputs = [], parameters }: Columns, space: Space): System {
  const [open, locals] = [part.outputs - outputs.length, part.locals].map((count) => newVariables(count, space));
  const columns = [...outputs.slice(0, part.outputs), ...open, ...inputs, ...locals, ...parameters, constant(1n)];
  const rows = part.rows.map(([kind, ...factors]) => ({
    equality: kind === 0n,
    expr: factors.reduce((sum, factor, at) => (factor === 0n ? sum : add(sum, columns[at], factor)), constant(0n)),
  }));
  // A short vector of times ends in zeros.
  const zeros = outputs.slice(part.outputs).map((expr) => ({ expr, equality: true }));
  return withoutLocals([...rows, ...zeros], [...open, ...locals].map(nameOf), space);
}

/** A relation that is left out holds everywhere. */
export function systemsOf(relation: Relation | undefined, columns: Columns, space: Space): System[] {
  return (
    relation?.parts.map((part) => systemOf(part, columns, space)) ?? [
      columns.inputs ? columns.outputs.map((expr) => ({ expr, equality: true })) : [],
    ]
  );
}

export function outputCount(relation: Relation | undefined): number {
  return Math.max(0, ...(relation?.parts ?? []).map(({ outputs }) => outputs));
}

/** For each output, its value, if the part gives it just one. */
export function outputsOf(part: Part, columns: Omit<Columns, "outputs">, space: Space): (Linear | undefined)[] {
  const outputs = newVariables(part.outputs, space);
  const [names, system] = [outputs.map(nameOf), systemOf(part, { ...columns, outputs }, space)];
  const isKnown = (name: string): boolean => !space.get(name).loops.some((loop) => names.includes(loop));
  return names.map((name) => pinned(name, system, isKnown, space));
}

/** Each column is one variable. All other variables become locals. */
export function partOf(given: System, { outputs, inputs = [], parameters }: Columns, space: Space): Part {
  // Many tools take no locals.
  const system = given.map((constraint) =>
    constraint.equality ? constraint : withoutDivision(constraint, space, true),
  );
  const all = [...system, ...simplify(space.divisionsIn(system.map(({ expr }) => expr)), system)];
  const [own, last] = [[...outputs, ...inputs].map(nameOf), parameters.map(nameOf)];
  const used = new Set(all.flatMap(({ expr }) => [...expr.terms.keys()]));
  const locals = [...used].filter((name) => !own.includes(name) && !last.includes(name));
  const columns = [...own, ...locals, ...last];
  return {
    outputs: outputs.length,
    inputs: inputs.length,
    locals: locals.length,
    parameters: parameters.length,
    rows: all.map(({ expr, equality }) => [
      equality ? 0n : 1n,
      ...columns.map((name) => expr.terms.get(name) ?? 0n),
      expr.constant,
    ]),
  };
}
