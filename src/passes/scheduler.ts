/** Asks the rules and the solver what to do with a nest. Real files repeat a few nests often, so answers are kept. */
import type { Database, Tuple } from "../datalog/database.js";
import { named, type Program } from "../datalog/program.js";
import { WorkLimitError } from "../datalog/work.js";
import { decide, isEmpty, type Decision, type Stage, type Verdict } from "../select/decide.js";
import type { Diagnostic } from "../source.js";
import type { NestModel } from "./analysis.js";
import { BUILT_IN_RULES } from "./rules.js";

export interface NestStage extends Stage {
  readonly refusal: string;
}

/** A script has decided. The facts say what it did. */
interface Given {
  readonly kind: "given";
  readonly facts: Decision;
}

export type Solution = (Verdict | Given | { readonly kind: "refused" | "too hard"; readonly reason: string }) & {
  /** The first `obstacle`, if nothing is chosen. */
  readonly obstacle?: string;
  /** What the decision gains on the source, and what it keeps, in the rules' words. */
  readonly advantages?: { readonly gained: readonly string[]; readonly kept: readonly string[] };
  /** Why a rule of another rule base stopped, which its author needs to hear. */
  readonly unfinished?: Diagnostic;
};

/** The one input that ties a nest's facts to the module's. */
export const LINK = "stands_for";

/** The rules relate every three loops of a statement, and every two statements or accesses. See docs/results.md. */
const MOST_LOOPS = 32;
const MOST_STATEMENTS = 500;
const MOST_ACCESSES = 2000;

const MOST_REMEMBERED = 2000;
const MOST_CONCLUSIONS = 12;

/** The rows of a relation hold for each nest with the same solution whose `read` relations have the same `key`. */
interface Conclusion {
  readonly relation: string;
  readonly read: readonly string[];
  readonly key: string;
  readonly rows: readonly Tuple[];
}

interface Memory {
  readonly keyRelations: readonly string[];
  /** By the key of a module, and then by the key of a nest. */
  readonly solutions: Map<string, Map<string, Solution>>;
  size: number;
  /** For a relation that is asked for after judging: what settles its rows, beyond what settles the solution. */
  readonly furtherKeys: Map<string, readonly string[]>;
  /** The latest first. */
  readonly conclusions: WeakMap<Solution, readonly Conclusion[]>;
}

/** Schedulers share what they know, since each chunk of a split file has one of its own. */
const memories = new WeakMap<Program, Map<NestStage, Memory>>();

function memoryOf(program: Program, stage: NestStage): Memory {
  const byStage = memories.get(program) ?? new Map<NestStage, Memory>();
  const roots = [...stage.choices, stage.violation, stage.charge, stage.refusal, "weight", "obstacle", "advantage"];
  const memory = byStage.get(stage) ?? {
    keyRelations: keyRelations(program, roots),
    solutions: new Map(),
    size: 0,
    furtherKeys: new Map(),
    conclusions: new WeakMap(),
  };
  memories.set(program, byStage.set(stage, memory));
  return memory;
}

/** Whether the rule that ran past the limit stands in a file of the user's. */
export function isUsersRule({ rules }: Program, { diagnostic: { location } }: WorkLimitError): boolean {
  return rules.some(({ rank, position }) => rank > 0 && position.source.name === location?.file);
}

function excessOf({ nest, accesses }: NestModel): string | undefined {
  if (nest.statements.some(({ loops }) => loops.length > MOST_LOOPS)) return `is more than ${MOST_LOOPS} loops deep`;
  if (nest.statements.length > MOST_STATEMENTS) return `has more than ${MOST_STATEMENTS} statements`;
  return accesses.length > MOST_ACCESSES ? `has more than ${MOST_ACCESSES} accesses` : undefined;
}

export class Scheduler {
  private readonly memory: Memory;
  private readonly moduleKeys = new Map<Database, string>();

  constructor(
    private readonly program: Program,
    private readonly stage: NestStage,
    /** Whether solutions say what a decision gains. */
    private readonly explains = true,
  ) {
    this.memory = memoryOf(program, stage);
  }

  schedule(model: NestModel): Solution {
    const excess = excessOf(model);
    return excess ? { kind: "too hard", reason: excess } : this.orTooHard(() => this.recall(model));
  }

  /** The rows of a relation under a decision. None, if the rule base lacks it or the nest is too hard for it. */
  ask({ database }: NestModel, decision: Decision, relation: string): readonly Tuple[] {
    if (!this.program.declarations.has(relation)) return [];
    try {
      return (isEmpty(decision) ? database : database.extend({ facts: decision })).rows(relation);
    } catch (error) {
      if (error instanceof WorkLimitError && !isUsersRule(this.program, error)) return [];
      throw error;
    }
  }

  /** The rows of a relation under the decision of the nest's own solution. Equal nests share them. */
  conclude(model: NestModel, solution: Solution, relation: string): readonly Tuple[] {
    if (!("decision" in solution)) return [];
    const keyOf = (names: readonly string[]): string =>
      names.map((name) => this.ask(model, {}, name).join(";")).join("\n");
    const { conclusions } = this.memory;
    const known = conclusions.get(solution) ?? [];
    const earlier = known.find((each) => each.relation === relation && keyOf(each.read) === each.key);
    if (earlier) return earlier.rows;
    const rows = this.ask(model, solution.decision, relation);
    const read = this.furtherKeysOf(relation).filter((name) => this.mayHaveRead(model, name));
    conclusions.set(solution, [{ relation, read, key: keyOf(read), rows }, ...known.slice(0, MOST_CONCLUSIONS)]);
    return rows;
  }

  /** A parameter that limits work. It is 0 if the rule base lacks it. */
  limit(model: NestModel, name: string): number {
    return Number(this.ask(model, {}, "parameter").find(([each]) => each === name)?.[1] ?? 0);
  }

  private furtherKeysOf(relation: string): readonly string[] {
    const { keyRelations: settled, furtherKeys } = this.memory;
    const further =
      furtherKeys.get(relation) ?? keyRelations(this.program, [relation]).filter((name) => !settled.includes(name));
    furtherKeys.set(relation, further);
    return further;
  }

  /** Facts that are found on first use, such as lines, and that no rule has asked for, cannot have had a say. */
  private mayHaveRead({ facts, database }: NestModel, name: string): boolean {
    const { id, declaration, dependsOnChoices } = named(this.program.relations, name);
    const isLazy = !declaration.input || typeof facts.layer.facts[name] === "function";
    return !isLazy || dependsOnChoices || database.tables[id] !== undefined;
  }

  private recall(model: NestModel): Solution {
    const { memory } = this;
    const [moduleKey, key] = [this.moduleKeyOf(model.module), this.keyOf(model)];
    const earlier = memory.solutions.get(moduleKey)?.get(key);
    if (earlier) return earlier;
    const solution = this.orTooHard(() => this.solve(model));
    if (++memory.size % MOST_REMEMBERED === 0) memory.solutions.clear();
    const inModule = memory.solutions.get(moduleKey) ?? new Map<string, Solution>();
    memory.solutions.set(moduleKey, inModule.set(key, solution));
    return solution;
  }

  private orTooHard(attempt: () => Solution): Solution {
    try {
      return attempt();
    } catch (error) {
      // A built-in rule ends on any nest, given time. A user's rule may not, and that is an error to report.
      if (!(error instanceof WorkLimitError) || isUsersRule(this.program, error)) throw error;
      const { file, line } = error.diagnostic.location ?? {};
      return {
        kind: "too hard",
        reason: `is past the work limit of the rule at ${file?.replace(/.*(?=rules.)/, "")}:${line}`,
        unfinished: file?.startsWith(BUILT_IN_RULES) ? undefined : error.diagnostic,
      };
    }
  }

  private solve(model: NestModel): Solution {
    const { database } = model;
    const [refusal] = database.rows(this.stage.refusal);
    if (refusal) return { kind: "refused", reason: String(refusal[0]) };
    const [obstacle] = database.rows("obstacle");
    const verdict = decide(database, this.stage);
    return { obstacle: obstacle && String(obstacle[0]), advantages: this.advantagesOf(model, verdict), ...verdict };
  }

  private advantagesOf(model: NestModel, verdict: Verdict): Solution["advantages"] {
    if (!this.explains || !("savings" in verdict) || !verdict.savings) return undefined;
    const facts = { ...verdict.decision, saving: verdict.savings.map(({ term, tier }) => [term, tier]) };
    const rows = this.ask(model, facts, "advantage").toSorted((a, b) => Number(a[1]) - Number(b[1]));
    const phrases = (verb: string): string[] => rows.filter((row) => row[0] === verb).map((row) => String(row[2]));
    return { gained: phrases("gains"), kept: phrases("keeps") };
  }

  /** The facts from outside a nest that its rules read, such as the pass's options and what each function holds. */
  private moduleKeyOf(module: Database): string {
    let key = this.moduleKeys.get(module);
    if (key === undefined) {
      const inputs = this.memory.keyRelations.filter((name) => named(this.program.declarations, name).input);
      const rows = inputs.map((name) => module.rows(name));
      key = JSON.stringify(rows, (_, value: unknown) => (typeof value === "bigint" ? [`${value}`] : value));
      this.moduleKeys.set(module, key);
    }
    return key;
  }

  private keyOf({ facts: { layer, geometry }, database }: NestModel): string {
    let key = this.explains ? geometry : `brief ${geometry}`;
    for (const name of this.memory.keyRelations) {
      const input = named(this.program.declarations, name).input;
      const supplied = input ? layer.facts[name] : database.rows(name);
      key += `\n${(typeof supplied === "function" ? supplied() : supplied)?.join(";") ?? ""}`;
    }
    return key;
  }
}

/**
 * The relations whose rows settle the `roots`: the inputs that they read. Values of the module differ from nest to
 * nest, so where a rule reads them, its own rows stand in.
 */
function keyRelations({ relations }: Program, roots: readonly string[]): string[] {
  const reached = new Set(roots.flatMap((name) => relations.get(name) ?? []));
  const link = relations.get(LINK);
  const settling: string[] = [];
  for (const { declaration, sources, dependsOnChoices } of reached) {
    if (declaration.input || (link && sources.has(link) && !dependsOnChoices)) settling.push(declaration.name);
    else for (const next of sources) reached.add(next);
  }
  return settling;
}
