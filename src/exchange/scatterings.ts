/**
 * Reads a scop's scatterings off the loops that now run its statements. Times take turns: a place among siblings, the
 * variable of a loop, a place in that loop, and so on.
 */
import type { Op } from "../ir/ir.js";
import { mapOf } from "../ir/ops.js";
import { timeNamesExtension } from "../languages/openscop/extensions.js";
import { iteratorCount, relationOf, type Part, type Scop, type ScopStatement } from "../languages/openscop/syntax.js";
import type { Analysis } from "../passes/analysis.js";
import { abs } from "../presburger/integers.js";
import { add, constant, equal, subtract, variable, type Linear, type System } from "../presburger/linear.js";
import { simplify } from "../presburger/project.js";
import { commonDepth, type Loop, type Nest, type Statement } from "../region/nest.js";
import {
  casesOfGreatest,
  intersection,
  Intractable,
  isImplied,
  mayHold,
  piecesOf,
  substituted,
  withDivisions,
  without,
} from "../region/pieces.js";
import type { Space } from "../region/space.js";
import { wholeOf, type Tracked } from "./instances.js";
import { nameOf, newVariables, partOf, systemsOf } from "./relations.js";

/** One copy of a statement of the scop. */
interface Copy extends Pick<Statement, "domain" | "loops"> {
  readonly statement: number;
  readonly iterators: readonly Linear[];
  /** Before each of its loops, and after the last. */
  readonly places: readonly number[];
}

/** These describe the loops of one schedule, and would mislead with another. */
const OF_OLD_LOOPS = new Set(["scatnames", "scatinfos", "loop", "pluto_unroll"]);

export function withScatteringsIn(tracked: Tracked, module: Op, analysis: Analysis): Scop {
  const { scop } = tracked;
  const nest = analysis.nestAt(wholeOf(module, tracked));
  const [copies, parameters] = [copiesIn(nest, tracked.number), tracked.parametersIn(nest.space)];
  const statements = scop.statements.map((statement, at): ScopStatement => {
    const parts = partsFor(
      statement,
      copies.filter((copy) => copy.statement === at),
      parameters,
      nest.space,
    );
    const [domain, others] = [true, false].map((side) =>
      statement.relations.filter(({ type }) => type !== "SCATTERING" && (type === "DOMAIN") === side),
    );
    return { ...statement, relations: [...domain, { type: "SCATTERING", parts }, ...others] };
  });
  const length = Math.max(1, ...copies.map(({ loops }) => 2 * loops.length + 1));
  const names = Array.from({ length }, (_, at) => `c${at + 1}`);
  return {
    ...scop,
    statements,
    extensions: [timeNamesExtension(names), ...scop.extensions.filter(({ tag }) => !OF_OLD_LOOPS.has(tag))],
  };
}

function copiesIn({ statements, space }: Nest, number: number): Copy[] {
  const copies: Copy[] = [];
  for (const { ops, domain, loops: all } of statements)
    for (const { instance } of ops) {
      if (instance?.scop !== number) continue;
      const [loops, last] = [all.slice(1), copies.at(-1)];
      const shared = last ? commonDepth(last.loops, loops) : 0;
      const places = [...loops, undefined].map((_, depth) =>
        !last || depth > shared ? 0 : last.places[depth] + Number(depth === shared),
      );
      const iterators = instance.iterators.map((value) => space.formOf(value));
      copies.push({ statement: instance.statement, iterators, loops, domain: domain.slice(2), places });
    }
  return copies;
}

function partsFor(
  statement: ScopStatement,
  copies: readonly Copy[],
  parameters: readonly Linear[],
  space: Space,
): Part[] {
  const inputs = newVariables(iteratorCount(statement), space);
  const outputs = newVariables(2 * Math.max(0, ...copies.map(({ loops }) => loops.length)) + 1, space);
  const domain = systemsOf(relationOf(statement, "DOMAIN"), { outputs: inputs, parameters }, space);
  const systems = copies.flatMap((copy): System[] => {
    const solved = solvedLoops(copy, inputs, space);
    const forms = new Map(
      copy.loops.map((loop, depth) => [loop.variable, solved.get(loop.variable) ?? outputs[2 * depth + 1]]),
    );
    const times = outputs.flatMap((output, at) => {
      const loop: Loop | undefined = at % 2 === 1 ? copy.loops[at >> 1] : undefined;
      const time = loop
        ? solved.get(loop.variable)
        : constant(BigInt(at % 2 === 0 ? (copy.places.at(at / 2) ?? 0) : 0));
      return time ? equal(space.substitute(time, forms), output) : [];
    });
    const ties = copy.iterators.map((form, at) => equal(form, inputs[at]));
    const pieces = intersection(piecesOf(copy, space), [ties])
      .flatMap((piece) => withoutExtremes([...piece], parameters, space))
      .map((piece) => substituted(piece, forms, space));
    if (solved.size === copy.loops.length && without(domain, pieces, space).length === 0) return [times];
    return pieces.map((piece) => {
      const own = piece.filter((constraint) => !domain.every((each) => isImplied(constraint, each, space)));
      return [...times, ...simplify(own, domain.length === 1 ? withDivisions(domain[0], space) : [])];
    });
  });
  // A statement with no copy never runs. Where that is not for its domain, it gets no time.
  const never = domain.some((piece) => mayHold(piece, space)) ? [equal(constant(1n), constant(0n))] : [];
  const all = systems.length > 0 ? systems : [[equal(constant(0n), outputs[0]), ...never]];
  return all.map((system) => partOf(system, { outputs, inputs, parameters }, space));
}

/** The loops that follow from the statement's iterators, in terms of those. */
function solvedLoops({ loops, iterators }: Copy, inputs: readonly Linear[], space: Space): Map<string, Linear> {
  const solved = new Map<string, Linear>();
  for (let before = -1; solved.size > before;) {
    before = solved.size;
    iterators.forEach((form, at) => {
      const gap = subtract(space.substitute(form, solved), inputs[at]);
      const [name, ...others] = space
        .variation([gap])
        .loops.filter((each) => loops.some((loop) => loop.variable === each));
      const factor = gap.terms.get(name) ?? 0n;
      const value = abs(factor) === 1n && others.length === 0 ? add(variable(name), gap, -factor) : undefined;
      if (value && !space.variation([value]).loops.includes(name)) solved.set(name, value);
    });
  }
  return solved;
}

/** Fused loops may start at the least of some bounds, which is no parameter. Each bound gets the piece where it is. */
function withoutExtremes(piece: System, parameters: readonly Linear[], space: Space): System[] {
  const known = parameters.map(nameOf);
  const expand = (system: System, done: readonly string[]): System[] => {
    const name = withDivisions(system, space)
      .flatMap(({ expr }) => [...expr.terms.keys()])
      .find((each) => /value|nonlinear/.test(space.get(each).kind) && !known.includes(each) && !done.includes(each));
    if (name === undefined) return [system];
    const meaning = space.get(name);
    const op = meaning.kind === "value" ? space.definitions.get(meaning.value) : undefined;
    if (op?.name !== "affine.min" && op?.name !== "affine.max")
      throw new Intractable("has a schedule that is not affine");
    const forms = space.formsOf(mapOf(op, "map"), op.operands);
    return casesOfGreatest(forms, op.name === "affine.max" ? 1n : -1n)
      .map((where, at) => [...system, ...where, equal(variable(name), forms[at])])
      .filter((each) => mayHold(each, space))
      .flatMap((each) => expand(each, [...done, name]));
  };
  return expand(piece, []);
}
