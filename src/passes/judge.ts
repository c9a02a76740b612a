/** Asks the rules and the solver what to do with a nest. Real files repeat a few nests often, so answers are kept. */
import { named, type Conjunction, type Program } from "../datalog/program.js";
import { WorkLimitError } from "../datalog/work.js";
import { decide, type Stage, type Verdict } from "../select/decide.js";
import type { Diagnostic } from "../source.js";
import type { Study } from "./analysis.js";
import { BUILT_IN_RULES } from "./rules.js";

export interface NestStage extends Stage {
  readonly refusal: string;
}

export type Judgement = (Verdict | { readonly kind: "refused" | "too hard"; readonly reason: string }) & {
  /** The first `obstacle`, if nothing is chosen. */
  readonly obstacle?: string;
  /** Why a rule of another rule base stopped, which its author needs to hear. */
  readonly unfinished?: Diagnostic;
};

/** The one input that ties a nest's facts to the module's. */
const LINK = "stands_for";

const MOST_REMEMBERED = 2000;

export class Judge {
  private readonly known = new Map<string, Judgement>();
  private readonly keyRelations: readonly string[];

  constructor(
    private readonly program: Program,
    private readonly stage: NestStage,
  ) {
    this.keyRelations = keyRelations(program, [
      ...stage.choices,
      stage.violation,
      stage.charge,
      stage.refusal,
      "weight",
      "obstacle",
    ]);
  }

  judge(study: Study): Judgement {
    try {
      const key = this.keyOf(study);
      const judgement = this.known.get(key) ?? this.ask(study);
      if (this.known.size >= MOST_REMEMBERED) this.known.clear();
      this.known.set(key, judgement);
      return judgement;
    } catch (error) {
      // A built-in rule ends on any nest, given time. A user's rule may not, and that is an error to report.
      if (!(error instanceof WorkLimitError) || this.isUsers(error)) throw error;
      const { file, line } = error.diagnostic.location ?? {};
      return {
        kind: "too hard",
        reason: `is past the work limit of the rule at ${file?.replace(/.*(?=rules.)/, "")}:${line}`,
        unfinished: file?.startsWith(BUILT_IN_RULES) ? undefined : error.diagnostic,
      };
    }
  }

  private ask({ database }: Study): Judgement {
    const [refusal] = database.rows(this.stage.refusal);
    if (refusal) return { kind: "refused", reason: String(refusal[0]) };
    const [obstacle] = database.rows("obstacle");
    return { ...decide(database, this.stage), obstacle: obstacle && String(obstacle[0]) };
  }

  private isUsers({ diagnostic: { location } }: WorkLimitError): boolean {
    return this.program.rules.some(({ rank, position }) => rank > 0 && position.source.name === location?.file);
  }

  private keyOf({ facts: { layer, geometry }, database }: Study): string {
    let key = geometry;
    for (const name of this.keyRelations) {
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
  const readIn = (alternatives: readonly Conjunction[]): string[] =>
    alternatives.flat().flatMap((condition) => {
      if (condition.kind === "aggregate") return readIn(condition.alternatives);
      return condition.kind === "atom" ? [condition.relation] : [];
    });
  const reached = new Set(roots);
  const settling: string[] = [];
  for (const name of reached) {
    const { declaration, rules, dependsOnChoices } = named(relations, name);
    const read = rules.flatMap(({ alternatives }) => readIn(alternatives));
    if (declaration.input || (read.includes(LINK) && !dependsOnChoices)) settling.push(name);
    else for (const next of read) reached.add(next);
  }
  return settling;
}
