/** The answers to a goal in each nest, under the decision that was made for it. */
import { renderOutline, type Outline } from "../datalog/outline.js";
import { named, type Conjunction } from "../datalog/program.js";
import { proveAnswer, whyMissing } from "../datalog/prove.js";
import { query, type Answer, type Goal } from "../datalog/query.js";
import { readersOf, readsAny } from "../datalog/reading.js";
import { renderValue } from "../datalog/render.js";
import type { Value } from "../datalog/values.js";
import { positionsIn } from "../facts/entities.js";
import type { NestHistory } from "../passes/history.js";
import { asksAbout, subjectsOf, type StageResult } from "../passes/stages.js";
import type { Source } from "../source.js";
import { indented, joined } from "./layout.js";
import { glossOf, outlineOf } from "./proofs.js";
import { View } from "./view.js";

export interface AnswerReport {
  readonly values: Readonly<Record<string, Value>>;
  /** For each variable whose value is an id, what that stands for. */
  readonly names: Readonly<Record<string, string>>;
  /** Present if the answer is from outside the nest's own solve. Its ids are then that stage's. */
  readonly stage?: string;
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

/** A goal's answers in one solve. */
interface Found {
  readonly view: View;
  readonly stage?: string;
  readonly answers: readonly Answer[];
}

export function answer(goal: Goal, histories: readonly NestHistory[], source: Source, withProofs: boolean): Answers {
  const found = histories.map((history) => withoutRepeats(foundIn(history, goal, source), goal));
  const failed = found.flat().every(({ answers }) => answers.length === 0);
  const nests = found.map((solves, index) => ({
    function: histories[index].decision.function,
    line: histories[index].decision.line,
    after: histories[index].variant?.steps,
    answers: solves.flatMap((solve) => solve.answers.map((each) => reportOf(solve, goal, each, withProofs))),
    // The last stage that the goal reads has come closest to an answer.
    failures: failed ? failuresOf(solves[solves.length - 1].view, goal, withProofs) : undefined,
  }));
  const isAlike = (solves: readonly Found[]): boolean =>
    solves.length === 1 && readsAlike(goal.alternatives, found[0][0].view, solves[0].view);
  return { nests, alike: found.length > 1 && found.every(isAlike) };
}

/** The nest's own solve comes first, and then each other stage that the goal asks about. */
function foundIn(history: NestHistory, goal: Goal, source: Source): Found[] {
  const { stages = [] } = history;
  const own = View.of(history, source);
  const askedOf = (stage: StageResult): Conjunction[] =>
    goal.alternatives.filter((each) => asksAbout(own.database.program, each, subjectsOf(stage)));
  const others = stages.flatMap((stage) => {
    const alternatives = askedOf(stage);
    if (alternatives.length === 0) return [];
    const view = View.ofStage(history, stage, source);
    const answers = query(view.database, { ...goal, alternatives }).filter((each) => concerns(stage, view, goal, each));
    return { view, stage: stage.name, answers };
  });
  const view = stages.reduce((told, stage) => {
    const isRead = readsAny(
      own.database.program,
      goal.alternatives,
      readersOf(own.database.program, subjectsOf(stage)),
    );
    return stage.inOwnTerms && isRead && askedOf(stage).length === 0 ? told.with(stage.inOwnTerms(own.model)) : told;
  }, own);
  return [{ view, answers: query(view.database, goal) }, ...others];
}

/** A stage may hold several nests. An answer belongs to that of its first statement, loop or access. */
function concerns({ statements }: StageResult, { names, model }: View, goal: Goal, { bindings }: Answer): boolean {
  if (!statements) return true;
  for (const id of goal.variables.flatMap((name) => bindings.get(name) ?? [])) {
    const kind = names.of(id)?.kind;
    if (kind === "statement" || kind === "loop") return statements.includes(positionsIn(id)[0]);
    if (kind === "access") return statements.includes(model.accesses[positionsIn(id)[0]].statement);
  }
  return true;
}

/** Two stages may give the same answer, each with ids of its own. It is kept where it comes first. */
function withoutRepeats(solves: readonly Found[], goal: Goal): Found[] {
  if (solves.length === 1) return [...solves];
  const earlier = new Set<string>();
  return solves.map((solve) => {
    const keyOf = ({ bindings }: Answer): string =>
      goal.variables
        .flatMap((name) => bindings.get(name) ?? [])
        .map((value) => {
          const entity = solve.view.names.of(value);
          return entity ? `${entity.kind} ${entity.name.split("@")[0]} ${entity.line}` : renderValue(value);
        })
        .join();
    const answers = solve.answers.filter((each) => !earlier.has(keyOf(each)));
    for (const each of answers) earlier.add(keyOf(each));
    return { ...solve, answers };
  });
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

function reportOf({ view, stage }: Found, goal: Goal, found: Answer, withProof: boolean): AnswerReport {
  const values = goal.variables.flatMap((name) => {
    const value = found.bindings.get(name);
    return value === undefined ? [] : [[name, value] as const];
  });
  const names = values.flatMap(([name, value]) => {
    // A buffer may be named like an id. A sentence is no name.
    const gloss =
      isSymbol(view, found.conditions, name) && !String(value).includes(" ") ? undefined : glossOf(view, value);
    const entity = view.names.of(value);
    return gloss === undefined
      ? []
      : [[name, entity?.kind === "access" ? `${gloss} at line ${entity.line}` : gloss] as const];
  });
  return {
    values: Object.fromEntries(values),
    names: Object.fromEntries(names),
    stage,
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
