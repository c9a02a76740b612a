/** Rows that give a reason and a subject, with the subject traced to the source. */
import { prove } from "../datalog/prove.js";
import type { Tuple, Value } from "../datalog/values.js";
import { loopAt, positionsIn, statementId } from "../facts/entities.js";
import { PASSES } from "../passes/pipeline.js";
import { walk } from "../schedule/ops.js";
import { dependenceOf, doubtOf, promiseFor } from "./accesses.js";
import type { Finding } from "./explanation.js";
import { placeOf } from "./places.js";
import { _, type View } from "./view.js";
import { witnessOf } from "./witness.js";

export function violationsOf(view: View): Finding[] {
  const findings = view.match("violation", _, _).map(([reason, subject]) => ({
    ...findingOf(view, reason, subject),
    ...(dependenceBehind(view, subject) ?? valueBehind(view, reason, subject)),
  }));
  // What is proved says more than what is feared.
  const doubted = ({ dependence }: Finding): number => Number(dependence?.doubt !== undefined);
  return distinct(findings).sort((a, b) => doubted(a) - doubted(b));
}

export function hindrancesOf(view: View): Finding[] {
  const rows = [...view.match("refusal", _, _), ...view.match("obstacle", _, _)];
  return distinct(
    rows.map(([reason, subject]) => {
      const finding = findingOf(view, reason, subject);
      return { ...finding, ...guardBehind(view, subject), advice: finding.advice ?? ruleBehind(view, reason) };
    }),
  );
}

export function assumptionsOf(view: View): Finding[] {
  return distinct(view.match("assumption", _, _).map(([text, subject]) => findingOf(view, text, subject)));
}

/** Each statement has its own copy of a loop, and the copies read alike. */
function distinct(findings: readonly Finding[]): Finding[] {
  return [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
}

function findingOf(view: View, reason: Value, subject: Value): Finding {
  const named = view.names.of(subject);
  const option = view
    .match("remedy", reason, _)
    .flatMap(([, name]) =>
      [...PASSES]
        .filter(([, { options }]) => Object.hasOwn(options, String(name)))
        .map(([pass]) => `-${pass}='${name}=1'`),
    );
  return {
    reason: view.names.inText(reason),
    subject: `${named?.kind === "loop" ? "loop " : ""}${view.names.inText(subject)}`,
    line: named?.line,
    advice: option.length > 0 ? `run with ${option[0]}` : promiseFor(view, subject),
  };
}

/** With no option to turn on, the user can still change the source, or the rule. */
function ruleBehind(view: View, reason: Value): string | undefined {
  const rule = view.database.program.rules.find(
    ({ head: { relation, terms } }) =>
      ["refusal", "obstacle"].includes(relation) && terms[0]?.kind === "constant" && terms[0].value === reason,
  );
  return rule && `reorder the loops by hand, or see the rule at ${placeOf(rule.position)}`;
}

/** A guarded statement starts on some line, but the line at fault is the guard's. */
function guardBehind(view: View, subject: Value): Partial<Finding> {
  const name = view.match("guarded", subject, _).at(0)?.[1];
  if (name === undefined) return {};
  const { domain, ops } = view.study.nest.statements[positionsIn(subject)[0]];
  const around = domain.map(({ op }) => op);
  for (const op of ops) walk(op, (inner) => around.push(inner));
  const guard = around.find((op) => op.name === name);
  return guard ? { subject: guard.name, line: view.names.line(guard) } : {};
}

/** The rows of `depends` that a precedence, or a dependence of the public relations, stands for. */
function dependsRows(view: View, subject: Value): Tuple[] {
  const inStatement = (access: Value, statement: Value): boolean => view.holds("access", access, statement, _);
  return [
    ...view
      .match("precedence", subject, _, _, _, _)
      .flatMap(([, s, t, vector]) =>
        view.match("depends", _, _, vector, _, _).filter(([a, b]) => inStatement(a, s) && inStatement(b, t)),
      ),
    ...view
      .match("named_dependence", subject, _, _, _)
      .flatMap(([, a, b, vector]) => view.match("depends", a, b, vector, _, _)),
  ];
}

function dependenceBehind(view: View, subject: Value): Partial<Finding> | undefined {
  const rows = dependsRows(view, subject);
  const row = rows.find((each) => !doubtOf(view, each)) ?? rows.at(0);
  if (!row) return undefined;
  const dependence = dependenceOf(view, row);
  return {
    subject: `${dependence.from.text} -> ${dependence.to.text}`,
    line: dependence.from.line,
    advice: doubtOf(view, row)?.advice,
    dependence,
    witness: witnessOf(view, row),
  };
}

/** The SSA value that a violation is about, if its proof rests on one. */
function valueBehind(view: View, reason: Value, subject: Value): Partial<Finding> {
  if (view.names.of(subject)?.kind !== "loop") return {};
  const { nest } = view.study;
  const premises = prove(view.database, "violation", [reason, subject]).children();
  const flow = nest.flows.find(({ from, to }) =>
    premises.some(
      (step) =>
        step.kind === "input" &&
        step.relation === "value_flows" &&
        step.tuple.join() === [from, to].map(statementId).join(),
    ),
  );
  if (!flow) return {};
  const definition =
    nest.space.definitions.get(flow.value) ?? nest.statements[flow.from].loops[loopAt(subject).depth].op;
  const value = {
    name: flow.value.name ?? "?",
    line: view.names.line(definition),
    usedAt: view.names.lineOfStatement(flow.to),
  };
  return { value, line: value.line, advice: `keep %${value.name} in a buffer, with an element for each iteration` };
}
