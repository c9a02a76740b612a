/** Gives a region the scatterings of another scop. The tree that they make passes the test that every schedule does. */
import { positionsIn } from "../facts/entities.js";
import type { Op, Span } from "../ir/ir.js";
import { findingLine, witnessLines } from "../explain/phrases.js";
import { statementBody, parameterNames, timeNames } from "../languages/openscop/extensions.js";
import { relationOf, type Scop } from "../languages/openscop/syntax.js";
import type { NestModel } from "../passes/analysis.js";
import { testRegion, written, type Fault } from "../passes/carry-out.js";
import { atLeast, constant, offset, type Linear, type System } from "../presburger/linear.js";
import { disjoint, intersection, mayHold, piecesOf, without } from "../region/pieces.js";
import { scatter, type Scattered } from "../region/scatter.js";
import { regionOf } from "../region/tree.js";
import { findingOf } from "../script/faults.js";
import { UserError, type Source } from "../source.js";
import type { Tracked } from "./instances.js";
import { parametersFor, pointIn } from "./match.js";
import { WHOLE } from "./regions.js";
import { newVariables, outputCount, systemsOf } from "./relations.js";

/** A scop that brings a schedule, in its file. */
export interface Offer {
  readonly scop: Scop;
  readonly file: Source;
}

/** `model` is that of the region's one loop, whose statements are the offer's. `source` is the region's file. */
export function rescheduled(model: NestModel, ours: Tracked, { scop, file }: Offer, source: Source): readonly Op[] {
  const { nest, accesses } = model;
  const { space } = nest;
  const own = ours.parametersIn(space);
  const parameters = parametersFor(scop, ours.scop, own) as Linear[];
  const scatterings = scop.statements.map((statement) => relationOf(statement, "SCATTERING"));
  const length = Math.max(0, ...scatterings.map(outputCount));
  const [time, otherTime] = [newVariables(length, space), newVariables(length, space)];
  const refuse = (message: string, span: Span | undefined): never => {
    throw new UserError(message, { source: file, offset: (span ?? scop.span)?.start ?? 0 });
  };

  const pieces = nest.statements.flatMap((statement): Scattered[] => {
    const { instance, span } = statement.ops.find((op) => op.instance) ?? {};
    if (!instance) return [];
    const [scattering, domain] = [scatterings[instance.statement], piecesOf(statement, space)];
    const inputs = instance.iterators.map((value) => space.formOf(value));
    const at = (outputs: readonly Linear[]): System[] => systemsOf(scattering, { outputs, inputs, parameters }, space);
    const check = (faults: readonly System[], what: string): void => {
      if (faults.length === 0) return;
      const names = [
        ...statementBody(ours.scop.statements[instance.statement], 0).iterators,
        ...parameterNames(ours.scop),
      ];
      const point = pointIn(faults, [...inputs, ...own], names, space);
      refuse(
        `this scattering gives ${what} to an iteration of statement ${instance.statement + 1}${point ? `: ${point}` : ""}`,
        scattering?.span,
      );
    };
    check(without(domain, at([]), space), "no time");
    const systems = intersection(domain, disjoint(at(time), space)).filter((system) => mayHold(system, space));
    const pairs = intersection(systems, at(otherTime)).filter((system) => mayHold(system, space));
    const later = pairs.flatMap((pair) =>
      time.map((form, dim) => [...pair, atLeast(otherTime[dim], offset(form, 1n))]),
    );
    check(
      later.filter((system) => mayHold(system, space)),
      "two times",
    );
    return systems.map((system) => ({
      statement,
      system,
      span,
      time: [...time, constant(BigInt(instance.statement)), ...inputs],
    }));
  });

  const tree = scatter(pieces, space, { names: timeNames(scop), isForSpeed: true });
  const { ops, fault } = written(
    model,
    testRegion(model, () => ({ ...regionOf(nest, accesses), tree })),
  );
  if (ops) return ops;
  const later = fault.kind === "illegal" ? accesses[positionsIn(fault.row[1])[0]].statement : undefined;
  const instance = later === undefined ? undefined : nest.statements[later].ops.find((op) => op.instance)?.instance;
  return refuse(messageOf(model, fault, source), instance && scatterings[instance.statement]?.span);
}

/** The loops around one statement need no lines to tell them apart, unless two have one name. */
function inLoops<T>(iteration: Readonly<Record<string, T>>): Record<string, T> {
  const own = Object.entries(iteration).filter(([name]) => name !== WHOLE);
  const short = Object.fromEntries(own.map(([name, value]) => [name.split("@")[0], value]));
  return Object.keys(short).length === own.length ? short : Object.fromEntries(own);
}

function messageOf(model: NestModel, fault: Fault, source: Source): string {
  const finding = findingOf({ model, fault }, source);
  const { dependence, witness, advice } = finding;
  if (fault.kind === "unsupported") return `this schedule cannot be made: ${finding.reason}`;
  if (!dependence) return `this schedule cannot be made: it ${findingLine(finding)} of ${source.name}`;
  const shown = witness && {
    ...witness,
    first: inLoops(witness.first),
    second: inLoops(witness.second),
    outcome: "this schedule would run them the other way round",
  };
  return [
    `this schedule is illegal for ${source.name}: it ${findingLine(finding)}`,
    ...(shown ? [witnessLines(dependence, shown).join(" ")] : []),
    ...(dependence.doubt ? [`it is assumed, as ${dependence.doubt}`] : []),
    ...(advice ? [advice] : []),
  ].join("; ");
}
