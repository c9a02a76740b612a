/** The answers to a goal in each nest, under the decision that was made for it. */
import { renderOutline, type Outline } from "../datalog/outline.js";
import { named, type Conjunction } from "../datalog/program.js";
import { proveAnswer, whyMissing } from "../datalog/prove.js";
import { query, type Answer, type Goal } from "../datalog/query.js";
import { renderValue } from "../datalog/render.js";
import type { Value } from "../datalog/values.js";
import type { Account } from "../passes/account.js";
import type { Source } from "../source.js";
import { indented, joined } from "./layout.js";
import { glossOf, outlineOf } from "./proofs.js";
import { View } from "./view.js";

export interface AnswerReport {
  readonly values: Readonly<Record<string, Value>>;
  /** For each variable whose value is an id, what that stands for. */
  readonly names: Readonly<Record<string, string>>;
  readonly proof?: readonly Outline[];
}

export interface NestAnswers {
  readonly function: string;
  readonly line: number;
  /** The enabling steps that were taken. The answers are about the nest that they leave. */
  readonly after?: readonly string[];
  readonly answers: readonly AnswerReport[];
  /** If no nest has an answer: the conditions that fail. */
  readonly failures?: readonly Outline[];
}

export interface Answers {
  readonly nests: readonly NestAnswers[];
  /** The goal reads nothing that differs from nest to nest, such as a weight. */
  readonly alike: boolean;
}

const WHOLE_PROOF = { depth: 64, steps: 1000 };
/** The goal's condition, the row that is missing, where each rule for it fails, and what holds instead. */
const FIRST_FAILURES = { depth: 3 };
const MOST_FAILED_NESTS = 3;

export function answer(goal: Goal, accounts: readonly Account[], source: Source, withProofs: boolean): Answers {
  const views = accounts.map((account) => View.of(account, source));
  const found = views.map(({ database }) => query(database, goal));
  const failed = found.every((answers) => answers.length === 0);
  const nests = views.map((view, index) => ({
    function: accounts[index].decision.function,
    line: accounts[index].decision.line,
    after: accounts[index].variant?.steps,
    answers: found[index].map((each) => reportOf(view, goal, each, withProofs)),
    failures: failed ? failuresOf(view, goal, withProofs) : undefined,
  }));
  return { nests, alike: views.length > 1 && views.every((view) => readsAlike(goal.alternatives, views[0], view)) };
}

function failuresOf(view: View, goal: Goal, withProofs: boolean): Outline[] {
  return outlineOf(view, whyMissing(view.database, goal), withProofs ? WHOLE_PROOF : FIRST_FAILURES);
}

/** A relation that no fact of a nest affects has one table for all nests. */
function readsAlike(alternatives: readonly Conjunction[], a: View, b: View): boolean {
  return alternatives.flat().every((condition) => {
    if (condition.kind === "aggregate") return readsAlike(condition.alternatives, a, b);
    if (condition.kind !== "atom") return condition.kind !== "call";
    const relation = named(a.database.program.relations, condition.relation);
    return a.database.table(relation) === b.database.table(relation);
  });
}

function reportOf(view: View, goal: Goal, found: Answer, withProof: boolean): AnswerReport {
  const values = goal.variables.flatMap((name) => {
    const value = found.bindings.get(name);
    return value === undefined ? [] : [[name, value] as const];
  });
  const names = values.flatMap(([name, value]) => {
    const gloss = isSymbol(view, found.conditions, name) ? undefined : glossOf(view, value);
    const entity = view.names.of(value);
    return gloss === undefined
      ? []
      : [[name, entity?.kind === "access" ? `${gloss} at line ${entity.line}` : gloss] as const];
  });
  return {
    values: Object.fromEntries(values),
    names: Object.fromEntries(names),
    proof: withProof ? outlineOf(view, proveAnswer(view.database, goal, found), WHOLE_PROOF) : undefined,
  };
}

function isSymbol({ database }: View, conditions: Conjunction, variable: string): boolean {
  return conditions.some(
    (condition) =>
      condition.kind === "atom" &&
      named(database.program.declarations, condition.relation).columns.some(({ type }, column) => {
        const term = condition.terms[column];
        return type === "symbol" && term.kind === "variable" && term.name === variable;
      }),
  );
}

export function renderAnswers({ nests, alike }: Answers, file: string): string {
  if (nests.length === 0) return joined([`${file} has no loop nest`]);
  if (alike) return joined(answerLines(nests[0]));
  const answered = nests.filter(({ answers }) => answers.length > 0);
  const shown = answered.length > 0 ? answered : nests.slice(0, MOST_FAILED_NESTS);
  const left = nests.length - shown.length;
  return joined([
    ...shown.flatMap((nest) => [
      `${file}:${nest.line}: @${nest.function}${nest.after ? `, after ${nest.after.join(", ")}` : ""}`,
      ...indented(answerLines(nest)),
    ]),
    ...(left > 0 ? [`no answer in ${left} other nest${left === 1 ? "" : "s"}; --at LINE says why`] : []),
  ]);
}

function answerLines({ answers, failures }: NestAnswers): string[] {
  const steps = (outlines: readonly Outline[] = []): string[] => renderOutline(outlines, "  ").split("\n").slice(0, -1);
  if (failures) return ["no answer", ...steps(failures)];
  return answers.flatMap(({ values, names, proof }) => {
    const cells = Object.entries(values).map(
      ([name, value]) => `${name} = ${renderValue(value)}${name in names ? ` (${names[name]})` : ""}`,
    );
    return [cells.join(", ") || "yes", ...steps(proof)];
  });
}
