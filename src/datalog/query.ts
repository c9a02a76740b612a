/** Goals: rule bodies that are run on their own, for the values of their variables. */
import type { Position, Source } from "../source.js";
import { Checker } from "./check.js";
import { boundBy, compile } from "./compile.js";
import type { Database } from "./database.js";
import { execute } from "./execute.js";
import { parseBody } from "./parse.js";
import type { Conjunction, Program } from "./program.js";
import { renderValue } from "./render.js";
import type { Bindings } from "./values.js";
import { WORK_PER_ROW, type Task } from "./work.js";

export interface Goal {
  readonly alternatives: readonly Conjunction[];
  /** In written order, without `_` and the variables that are local to an aggregate. */
  readonly variables: readonly string[];
  readonly position: Position;
}

/** One way in which a body holds. */
export interface Answer {
  readonly conditions: Conjunction;
  /** Holds the value of each `_` too. Lacks a variable that only another branch of a disjunction binds. */
  readonly bindings: Bindings;
}

export function parseGoal(program: Program, source: Source): Goal {
  const alternatives = new Checker(program.scope, source).body(parseBody(source));
  const bound = alternatives.flatMap(boundBy).filter(({ kind }) => kind === "variable");
  const variables = [...new Set(bound.sort((a, b) => a.at - b.at).map(({ name }) => name))];
  return { alternatives, variables, position: { source, offset: 0 } };
}

/** One answer for each distinct binding of the goal's variables. */
export function query(database: Database, goal: Goal): Answer[] {
  return distinctAnswers(database, goal, goal.alternatives, new Map(), goal.variables);
}

export function distinctAnswers(
  database: Database,
  task: Task,
  alternatives: readonly Conjunction[],
  given: Bindings,
  variables: readonly string[],
): Answer[] {
  const answers = new Map<string, Answer>();
  for (const conditions of alternatives) {
    findBindings(database, task, conditions, given, (bindings) => {
      const key = variables
        .map((name) => bindings.get(name))
        .map((value) => (value === undefined ? "" : renderValue(value)))
        .join();
      if (!answers.has(key)) answers.set(key, { conditions, bindings });
      return false;
    });
  }
  return [...answers.values()];
}

/** The first way to extend `given` so that the conditions hold and `accept` agrees. */
export function findBindings(
  database: Database,
  task: Task,
  conditions: Conjunction,
  given: Bindings,
  accept: (bindings: Bindings) => boolean = () => true,
): Bindings | undefined {
  const variables = boundBy(conditions);
  const meter = database.meter(task);
  let found: Bindings | undefined;
  execute(compile(database.program, conditions, variables, given), database, meter, (frame, outputs) => {
    const values = database.codebook.gather(frame, outputs);
    const bindings = new Map(given);
    variables.forEach(({ name }, index) => bindings.set(name, values[index]));
    // A map of bindings takes more room than a row.
    meter.spend(WORK_PER_ROW + bindings.size);
    if (accept(bindings)) found = bindings;
    return found !== undefined;
  });
  return found;
}
