/** Rows that give a reason and a subject, with the subject traced to the source. */
import { prove } from "../datalog/prove.js";
import type { Tuple, Value } from "../datalog/values.js";
import { positionsIn } from "../facts/entities.js";
import { adviceFor, preferred } from "../passes/advice.js";
import { PASSES } from "../passes/pipeline.js";
import { walk } from "../ir/ops.js";
import { lineOf } from "../source.js";
import { reportsOf } from "./accesses.js";
import { doubtOf, promiseFor } from "./doubts.js";
import type { Finding } from "./explanation.js";
import { shortPath } from "./places.js";
import { _, type View } from "./view.js";
import { witnessOf } from "./witness.js";

export function violationsOf(view: View): Finding[] {
  const rows = view.match("violation", _, _);
  const findings = rows.map((row) => tracedFinding(view, "violation", row));
  const options = rows.map((row) => optionFor(view, row));
  // An option that lifts one violation is no help while another stays.
  const isCurable = findings.every(({ advice }, index) => options[index] ?? advice);
  // What is proved says more than what is feared.
  const doubted = ({ dependence }: Finding): number => Number(dependence?.doubt !== undefined);
  return distinct(isCurable ? advised(view, findings, options) : findings).sort((a, b) => doubted(a) - doubted(b));
}

export function hindrancesOf(view: View): Finding[] {
  const rows = ["refusal", "obstacle"].flatMap((relation) =>
    view.match(relation, _, _).map((row) => ({ relation, row })),
  );
  const findings = rows.map(({ relation, row }) => tracedFinding(view, relation, row));
  const options = rows.map(({ row }) => optionFor(view, row));
  const otherwise = "change the source, or reorder the loops by hand";
  return distinct(advised(view, findings, options, view.history.suggested)).map((finding) => ({
    ...finding,
    advice: finding.advice ?? otherwise,
  }));
}

/** The option that would do away with a row. */
function optionFor(view: View, [reason, subject]: Tuple): string | undefined {
  const { invocation } = view.history;
  const known = PASSES.get(invocation.pass)?.options ?? {};
  const rows = [...view.match("lifted_by", subject, _), ...view.match("remedy", reason, _)];
  return preferred(
    rows.map(([, name]) => String(name)).filter((name) => Object.hasOwn(known, name)),
    invocation,
  );
}

/** Each finding that has an option gets the same advice, which names all of them. */
function advised(
  view: View,
  findings: readonly Finding[],
  options: readonly (string | undefined)[],
  more: readonly string[] = [],
): Finding[] {
  const advice = adviceFor([...more, ...options.flatMap((option) => option ?? [])], view.history.invocation);
  return findings.map((finding, index) => (options[index] ? { ...finding, advice } : finding));
}

/** The facts that a row's rule reads tell more exactly than its subject what is at fault. */
function tracedFinding(view: View, relation: string, [reason, subject]: Tuple): Finding {
  const proof = prove(view.database, relation, [reason, subject]);
  const rule = proof.position && { file: shortPath(proof.position.source.name), line: lineOf(proof.position) };
  const isCustom =
    relation === "violation" &&
    view.database.program.rules.some(({ rank, position }) => rank > 0 && position === proof.position);
  const finding: Finding = { ...findingOf(view, reason, subject), rule, ...(isCustom && { custom: true }) };
  const premises = proof.children().flatMap((step) => (step.kind === "input" ? [step] : []));
  const [guard, bound, flow] = ["guarded", "bound_reads", "value_flows"].map(
    (name) => premises.find((step) => step.relation === name)?.tuple,
  );
  return {
    ...finding,
    ...(guard && guardBehind(view, guard)),
    ...(bound && { subject: `${view.names.inText(bound[1])} is in a bound of ${finding.subject}` }),
    ...(flow && valueBehind(view, flow)),
    ...dependenceBehind(view, subject),
  };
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
  return {
    reason: String(reason),
    subject: `${named?.kind === "loop" ? "loop " : ""}${view.names.inText(subject)}`,
    line: named?.line,
    advice: promiseFor(view, subject),
  };
}

/** A guarded statement starts on some line, but the line at fault is the guard's. */
function guardBehind(view: View, [statement, name]: Tuple): Partial<Finding> {
  const { domain, ops } = view.model.nest.statements[positionsIn(statement)[0]];
  const around = domain.map(({ op }) => op);
  for (const op of ops) walk(op, (inner) => around.push(inner));
  const guard = around.find((op) => op.name === name);
  return guard ? { subject: guard.name, line: view.names.line(guard) } : {};
}

/** The rows of `depends` that a precedence, or a dependence of the public relations, stands for. */
function dependsRows(view: View, subject: Value): Tuple[] {
  const inStatement = (access: Value, statement: Value): boolean => view.holds("access", access, statement, _);
  return [
    ...view.match("precedence", subject, _, _, _, _).flatMap(([, s, t, vector]) =>
      view
        .match("access", _, s, _)
        .flatMap(([a]) => view.match("depends", a, _, vector, _, _))
        .filter(([, b]) => inStatement(b, t)),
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
  const [dependence] = reportsOf(view, row);
  return {
    subject: `${dependence.from.text} -> ${dependence.to.text}`,
    line: dependence.from.line,
    advice: doubtOf(view, row)?.advice,
    dependence,
    witness: witnessOf(view, row),
  };
}

/** For a row of `value_flows`. */
function valueBehind({ model: { nest }, names }: View, row: Tuple): Partial<Finding> {
  const [[from], [to]] = row.map(positionsIn);
  const flow = nest.flows.find((each) => each.from === from && each.to === to);
  if (!flow) return {};
  const definition = nest.space.definitions.get(flow.value);
  const line = definition ? names.line(definition) : names.lineOfStatement(from);
  const value = { name: flow.value.name ?? "?", line, usedAt: names.lineOfStatement(to) };
  return { value, line, advice: `pass %${value.name} through a buffer that has an element for each iteration` };
}
