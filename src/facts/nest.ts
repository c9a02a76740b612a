/** A nest as the facts of rules/schema/nest.dl and rules/memory/doubts.dl. */
import type { Layer } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import type { Op, Value } from "../ir/ir.js";
import { originalOf } from "../ir/ops.js";
import { variable } from "../presburger/linear.js";
import type { Nest } from "../region/nest.js";
import { formKey, type Variable } from "../region/space.js";
import { lineOf, type Source } from "../source.js";
import { addAccesses } from "./accesses.js";
import { accessKeys, directionsFunctor } from "./directions.js";
import { accessId, bufferId, loopId, opId, placed, type Entities } from "./entities.js";
import { addLoops } from "./loops.js";
import { numberingOf, opFacts } from "./ops.js";
import { rowFacts } from "./rows.js";
import { FactTable } from "./table.js";

export interface Setting {
  readonly source: Source;
  /** The name of the function around the nest. */
  readonly function: string;
  readonly idOf: (buffer: Value) => string | undefined;
}

export interface NestFacts {
  readonly layer: Layer;
  /** All that the functors read beyond the facts `part`. Nests that agree in both get the same answers from them. */
  readonly geometry: string;
}

export function lineOfOp(source: Source, op: Op): number {
  return lineOf({ source, offset: op.span?.start ?? 0 });
}

/** The rows of `stands_for`. */
export function linksOf(buffers: readonly Value[], idOf: Setting["idOf"]): Tuple[] {
  return buffers.map((buffer, index) => [
    bufferId(index),
    idOf(buffer) ?? (originalOf(buffer).isFresh ? bufferId(index) : "unseen"),
  ]);
}

export function nestFacts(entities: Entities, setting: Setting): NestFacts {
  const { nest, accesses, buffers } = entities;
  const facts = new FactTable();
  addLoops(facts, nest);
  addAccesses(facts, entities);
  for (const row of linksOf(buffers, setting.idOf)) facts.add("stands_for", ...row);

  const forLoops = (describe: (op: Op, value: Value) => string | number) => (): Tuple[] =>
    nest.statements.flatMap(({ loops }, statement) =>
      loops.map(({ op, value }, depth) => [loopId(statement, depth), describe(op, value)]),
    );
  const names = {
    loop_name: forLoops((_, value) => value.name ?? ""),
    loop_function: forLoops(() => setting.function),
    loop_line: forLoops((op) => lineOfOp(setting.source, op)),
    access_line: (): Tuple[] => accesses.map(({ op }, index) => [accessId(index), lineOfOp(setting.source, op)]),
    op_line: (): Tuple[] =>
      [...numberingOf(nest).ops].map(([op, number]) => [opId(number), lineOfOp(setting.source, op)]),
    buffer_name: (): Tuple[] => buffers.map(({ name }, index) => [bufferId(index), name ?? ""]),
  };
  const doubts = {
    no_subscripts: (): Tuple[] =>
      accesses.flatMap(({ buffer, subscripts }, index) => (buffer && !subscripts ? [[accessId(index)]] : [])),
    opaque_subscript: (): Tuple[] =>
      accesses.flatMap(({ subscripts }, index) =>
        (subscripts ?? [])
          .flatMap(({ form }) => [...form.terms.keys()])
          .filter((name) => !nest.space.isAffine(variable(name)))
          .map((name) => [accessId(index), name]),
      ),
  };
  const pragmas = {
    bound_defined_inside: (): Tuple[] =>
      nest.statements.flatMap(({ loops }, statement) =>
        loops.flatMap(({ op }, depth) =>
          op.operands
            .slice(0, op.operands.length - op.results.length)
            .map((value) => [loopId(statement, depth), nest.depths.get(value) ?? 0]),
        ),
      ),
  };
  const rows = rowFacts(entities);
  const keys = accessKeys(entities);
  return {
    layer: {
      facts: { ...facts.rows, ...placed(entities, names), ...doubts, ...pragmas, ...opFacts(entities), ...rows.facts },
      functors: { directions: directionsFunctor(entities, keys), ...rows.functors },
    },
    geometry: `${keys.join()};${domainsKey(nest)}`,
  };
}

function domainsKey({ statements, space }: Nest): string {
  const meaningKey = (meaning: Variable): string =>
    meaning.kind === "division" ? `${formKey(meaning.numerator)}/${meaning.divisor}` : `${meaning.invariant}`;
  const domains = statements.map(({ domain, loops }) => {
    const conditions = domain.map(({ constraints, negated }) =>
      negated ? "" : constraints.map(({ expr, equality }) => formKey(expr) + (equality ? "=" : "")).join(),
    );
    return `${conditions.join()}:${loops.map(({ variable, step, lower }) => `${variable}+${step}*${lower.length}`).join()}`;
  });
  return `${domains.join(";")};${[...space.variables.values()].map(meaningKey).join()}`;
}
